# bash completion for exectime. Written by `make manuals` from --help. Do not edit.

# Sets `kind` and `words` for the value of an option, or fails if it takes none.
_exectime_value() {
	case $1:$2 in
	report:-n | report:--limit) kind='word' words='all' ;;
	report:--sort) kind='word' words='wall self' ;;
	report:--by) kind='word' words='exec program label site' ;;
	report:--format) kind='word' words='text json csv markdown snapd' ;;
	report:--match) kind='word' ;;
	report:--exclude) kind='word' ;;
	report:--min) kind='word' ;;
	report:--stacks) kind='word' words='short full none' ;;
	report:--sysroot) kind='folder' ;;
	report:--debug-dir) kind='folder' ;;
	report:--perf-map-dir) kind='folder' ;;
	report:--unwinder) kind='word' words='auto libunwind libdw' ;;
	report:--addr2line) kind='file' ;;
	report:--jobs) kind='word' ;;
	report:--symbol-timeout) kind='word' ;;
	report:--symbol-memory) kind='word' ;;
	report:--color) kind='word' words='auto always never' ;;
	report:--threads) kind='word' ;;
	blame:--by) kind='word' words='label phase folder site source target' ;;
	blame:--id) kind='word' ;;
	blame:-n | blame:--limit) kind='word' words='all' ;;
	blame:--format) kind='word' words='text json markdown' ;;
	blame:--match) kind='word' ;;
	blame:--exclude) kind='word' ;;
	blame:--min) kind='word' ;;
	blame:--sysroot) kind='folder' ;;
	blame:--debug-dir) kind='folder' ;;
	blame:--perf-map-dir) kind='folder' ;;
	blame:--unwinder) kind='word' words='auto libunwind libdw' ;;
	blame:--addr2line) kind='file' ;;
	blame:--jobs) kind='word' ;;
	blame:--symbol-timeout) kind='word' ;;
	blame:--symbol-memory) kind='word' ;;
	blame:--color) kind='word' words='auto always never' ;;
	blame:--threads) kind='word' ;;
	predict:-j | predict:--jobs) kind='word' ;;
	predict:--cores) kind='word' ;;
	predict:--faster) kind='word' ;;
	predict:-n | predict:--limit) kind='word' words='all' ;;
	predict:--format) kind='word' words='text json markdown' ;;
	predict:--color) kind='word' words='auto always never' ;;
	predict:--threads) kind='word' ;;
	tree:--id) kind='word' ;;
	tree:-n | tree:--limit) kind='word' words='all' ;;
	tree:--depth) kind='word' words='all' ;;
	tree:--format) kind='word' words='text json' ;;
	tree:--match) kind='word' ;;
	tree:--exclude) kind='word' ;;
	tree:--min) kind='word' ;;
	tree:--stacks) kind='word' words='short full none' ;;
	tree:--sysroot) kind='folder' ;;
	tree:--debug-dir) kind='folder' ;;
	tree:--perf-map-dir) kind='folder' ;;
	tree:--unwinder) kind='word' words='auto libunwind libdw' ;;
	tree:--addr2line) kind='file' ;;
	tree:--jobs) kind='word' ;;
	tree:--symbol-timeout) kind='word' ;;
	tree:--symbol-memory) kind='word' ;;
	tree:--color) kind='word' words='auto always never' ;;
	tree:--threads) kind='word' ;;
	explain:--id) kind='word' ;;
	explain:-n | explain:--limit) kind='word' words='all' ;;
	explain:--format) kind='word' words='text json' ;;
	explain:--match) kind='word' ;;
	explain:--exclude) kind='word' ;;
	explain:--min) kind='word' ;;
	explain:--color) kind='word' words='auto always never' ;;
	explain:--threads) kind='word' ;;
	export:--format) kind='word' words='perfetto html folded' ;;
	export:-o | export:--output) kind='file' ;;
	export:-n | export:--limit) kind='word' words='all' ;;
	export:--match) kind='word' ;;
	export:--exclude) kind='word' ;;
	export:--min) kind='word' ;;
	export:--stacks) kind='word' words='short full none' ;;
	export:--sysroot) kind='folder' ;;
	export:--debug-dir) kind='folder' ;;
	export:--perf-map-dir) kind='folder' ;;
	export:--unwinder) kind='word' words='auto libunwind libdw' ;;
	export:--addr2line) kind='file' ;;
	export:--jobs) kind='word' ;;
	export:--symbol-timeout) kind='word' ;;
	export:--symbol-memory) kind='word' ;;
	export:--color) kind='word' words='auto always never' ;;
	export:--threads) kind='word' ;;
	symbolize:-o | symbolize:--output) kind='file' ;;
	symbolize:--color) kind='word' words='auto always never' ;;
	symbolize:--sysroot) kind='folder' ;;
	symbolize:--debug-dir) kind='folder' ;;
	symbolize:--perf-map-dir) kind='folder' ;;
	symbolize:--unwinder) kind='word' words='auto libunwind libdw' ;;
	symbolize:--addr2line) kind='file' ;;
	symbolize:--jobs) kind='word' ;;
	symbolize:--symbol-timeout) kind='word' ;;
	symbolize:--symbol-memory) kind='word' ;;
	diff:-n | diff:--limit) kind='word' words='all' ;;
	diff:--format) kind='word' words='text json markdown csv html' ;;
	diff:-o | diff:--output) kind='file' ;;
	diff:--match) kind='word' ;;
	diff:--exclude) kind='word' ;;
	diff:--min) kind='word' ;;
	diff:--color) kind='word' words='auto always never' ;;
	diff:--threads) kind='word' ;;
	baseline:-o | baseline:--output) kind='file' ;;
	baseline:--match) kind='word' ;;
	baseline:--exclude) kind='word' ;;
	baseline:--color) kind='word' words='auto always never' ;;
	baseline:--threads) kind='word' ;;
	check:--baseline) kind='file' ;;
	check:--accept) kind='word' ;;
	check:--threshold) kind='word' ;;
	check:--slower) kind='word' words='auto fail warn' ;;
	check:--max-total) kind='word' ;;
	check:--max-exec) kind='word' ;;
	check:--max-execs) kind='word' ;;
	check:--budget) kind='file' ;;
	check:--rule) kind='word' ;;
	check:--format) kind='word' words='text json markdown junit github' ;;
	check:-o | check:--output) kind='file' ;;
	check:--json) kind='file' ;;
	check:--markdown) kind='file' ;;
	check:--junit) kind='file' ;;
	check:--github) kind='file' ;;
	check:-n | check:--limit) kind='word' words='all' ;;
	check:--match) kind='word' ;;
	check:--exclude) kind='word' ;;
	check:--color) kind='word' words='auto always never' ;;
	check:--threads) kind='word' ;;
	compare:--git) kind='word' ;;
	compare:--prepare) kind='word' ;;
	compare:--pairs) kind='word' ;;
	compare:--accept) kind='word' ;;
	compare:--threshold) kind='word' ;;
	compare:--slower) kind='word' words='auto fail warn' ;;
	compare:--max-total) kind='word' ;;
	compare:--max-exec) kind='word' ;;
	compare:--max-execs) kind='word' ;;
	compare:--budget) kind='file' ;;
	compare:--rule) kind='word' ;;
	compare:--format) kind='word' words='text json markdown junit github' ;;
	compare:-o | compare:--output) kind='file' ;;
	compare:--json) kind='file' ;;
	compare:--markdown) kind='file' ;;
	compare:--junit) kind='file' ;;
	compare:--github) kind='file' ;;
	compare:-n | compare:--limit) kind='word' words='all' ;;
	compare:--match) kind='word' ;;
	compare:--exclude) kind='word' ;;
	compare:--color) kind='word' words='auto always never' ;;
	compare:--threads) kind='word' ;;
	record:-o | record:--output) kind='file' ;;
	record:--frames) kind='word' ;;
	record:--timeout) kind='word' ;;
	record:--untraced) kind='word' ;;
	record:--repeat) kind='word' ;;
	record:--color) kind='word' words='auto always never' ;;
	*) return 1 ;;
	esac
}

# Sets `first_operand`, which is past the cursor if there is none before it.
_exectime_find_operand() {
	local kind words
	for ((first_operand = 2; first_operand < COMP_CWORD; first_operand++)); do
		case ${COMP_WORDS[first_operand]} in
		--) ((first_operand++)); return ;;
		-*) [[ ${COMP_WORDS[first_operand + 1]} != = ]] || { ((first_operand += 2)); continue; }
			_exectime_value "$1" "${COMP_WORDS[first_operand]}" && ((first_operand++)) ;;
		*) return ;;
		esac
	done
	[[ ${COMP_WORDS[COMP_CWORD]} != -* ]] || ((first_operand++))
}

_exectime() {
	local commands='report blame predict tree explain export symbolize diff baseline check compare record'
	local command=report current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local kind='file' words='' options='' first_operand
	((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && command=${COMP_WORDS[1]}
	case $command in
	report) options='--limit --sort --by --format --match --exclude --min --stacks --sysroot --debug-dir --debuginfod --perf-map-dir --unwinder --addr2line --jobs --symbol-timeout --symbol-memory --color --threads --no-redact --help --version' ;;
	blame) options='--by --id --limit --format --match --exclude --min --sysroot --debug-dir --debuginfod --perf-map-dir --unwinder --addr2line --jobs --symbol-timeout --symbol-memory --color --threads --no-redact --help --version' ;;
	predict) options='--jobs --cores --faster --limit --format --color --threads --no-redact --help --version' ;;
	tree) options='--id --limit --depth --no-fold --format --match --exclude --min --stacks --sysroot --debug-dir --debuginfod --perf-map-dir --unwinder --addr2line --jobs --symbol-timeout --symbol-memory --color --threads --no-redact --help --version' ;;
	explain) options='--id --all --limit --format --match --exclude --min --color --threads --no-redact --help --version' ;;
	export) options='--format --output --limit --match --exclude --min --stacks --sysroot --debug-dir --debuginfod --perf-map-dir --unwinder --addr2line --jobs --symbol-timeout --symbol-memory --color --threads --no-redact --help --version' ;;
	symbolize) options='--output --color --sysroot --debug-dir --debuginfod --perf-map-dir --unwinder --addr2line --jobs --symbol-timeout --symbol-memory --no-redact --help --version' ;;
	diff) options='--limit --format --output --match --exclude --min --color --threads --no-redact --help --version' ;;
	baseline) options='--output --match --exclude --allow-failure --color --threads --no-redact --help --version' ;;
	check) options='--baseline --accept --threshold --slower --same-runner --max-total --max-exec --max-execs --budget --rule --format --output --json --markdown --junit --github --limit --match --exclude --allow-failure --color --threads --no-redact --help --version' ;;
	compare) options='--git --prepare --pairs --in-turns --quiet --accept --threshold --slower --same-runner --max-total --max-exec --max-execs --budget --rule --format --output --json --markdown --junit --github --limit --match --exclude --allow-failure --color --threads --no-redact --help --version' ;;
	record) options='--output --stacks --frames --no-scripts --timeout --untraced --repeat --quiet --color --no-redact --help --version' ;;
	esac

	# bash splits --format=json into three words.
	if [[ $current == = ]]; then
		current=
	elif [[ $previous == = ]]; then
		previous=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	_exectime_find_operand "$command"
	if [[ $command == record ]] && ((first_operand <= COMP_CWORD)); then
		if declare -F _command_offset >/dev/null; then
			_command_offset "$first_operand"
			return
		fi
		((first_operand < COMP_CWORD)) || kind=program
	elif _exectime_value "$command" "$previous"; then
		:
	elif [[ $current == -* ]]; then
		kind=word words=$options
	elif ((COMP_CWORD == 1)); then
		words=$commands
	fi

	mapfile -t COMPREPLY < <(
		compgen -W "$words" -- "$current"
		case $kind in
		file) compgen -f -- "$current" ;;
		folder) compgen -d -- "$current" ;;
		program) compgen -c -- "$current" ;;
		esac
	)
	[[ $kind == word ]] || compopt -o filenames 2>/dev/null
	return 0
}

complete -F _exectime exectime

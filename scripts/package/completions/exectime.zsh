#compdef exectime
# zsh completion for exectime. Written by `make manuals` from --help. Do not edit.

local subcommand=report
local -a summaries=(
	'report:the slowest execs (the default command)'
	'blame:where the elapsed time went; the rows add up to it'
	'predict:what more jobs, more cores or a faster step would save'
	'tree:who ran what'
	'explain:what one exec spent its time on'
	'export:the whole run as a timeline or a flame graph'\''s input'
	'symbolize:the log again, with every -k frame resolved'
	'diff:why one run took longer; the rows add up to the difference'
	'baseline:save runs as a small file for the gate to compare with'
	'check:fail if runs are slower than a baseline or over a budget'
	'compare:run a command on old and new code at once, and fail on a small slowdown'
	'record:run a command, log its execs at almost no cost, and report on them'
)

if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
	_alternative 'commands:command:{_describe command summaries}' 'files:log:_files'
	return
fi
if ((CURRENT > 2)) && [[ ' report blame predict tree explain export symbolize diff baseline check compare record ' == *" $words[2] "* ]]; then
	subcommand=$words[2]
	shift words
	((CURRENT--))
fi

case $subcommand in
report)
	_arguments -s -S \
		'(-n --limit)-n+[how many rows to show]:N|all:(all)' \
		'(-n --limit)--limit=[how many rows to show]:N|all:(all)' \
		'(--sort)--sort=[order by elapsed time, or by the part of it in which no child ran]:wall|self:(wall self)' \
		'(--by)--by=[what a row stands for]:exec|program|label|site:(exec program label site)' \
		'(--format)--format=[the form of the output]:text|json|csv|markdown|snapd:(text json csv markdown snapd)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--stacks)--stacks=[how much of the -k stacks to show for each ancestor]:short|full|none:(short full none)' \
		'(--sysroot)--sysroot=[find the traced programs and libraries under DIR]:DIR:_files -/' \
		'*--debug-dir=[look for separate debug files here too]:DIR:_files -/' \
		'(--debuginfod)--debuginfod[fetch missing debug files from the servers in DEBUGINFOD_URLS]' \
		'(--perf-map-dir)--perf-map-dir=[where the perf-PID.map files of JIT runtimes are]:DIR:_files -/' \
		'(--unwinder)--unwinder=[which library strace was built with]:auto|libunwind|libdw:(auto libunwind libdw)' \
		'(--addr2line)--addr2line=[use this one, such as llvm-addr2line or a cross build]:PROGRAM:_files' \
		'(--jobs)--jobs=[keep up to N addr2line processes busy]:N: ' \
		'(--symbol-timeout)--symbol-timeout=[replace an addr2line that is silent for this long]:DURATION: ' \
		'(--symbol-memory)--symbol-memory=[replace one that grows past this]:MIB: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
blame)
	_arguments -s -S \
		'(--by)--by=[what a row is\: a command, a step of the run, a working folder, a script line, the folder of a compiled source or a build target]:label|phase|folder|site|source|target:(label phase folder site source target)' \
		'(--id)--id=[take the exec with this id as the root]:ID: ' \
		'(-n --limit)-n+[how many rows to show before one that sums the rest]:N|all:(all)' \
		'(-n --limit)--limit=[how many rows to show before one that sums the rest]:N|all:(all)' \
		'(--format)--format=[how to write the result]:text|json|markdown:(text json markdown)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--sysroot)--sysroot=[find the traced programs and libraries under DIR]:DIR:_files -/' \
		'*--debug-dir=[look for separate debug files here too]:DIR:_files -/' \
		'(--debuginfod)--debuginfod[fetch missing debug files from the servers in DEBUGINFOD_URLS]' \
		'(--perf-map-dir)--perf-map-dir=[where the perf-PID.map files of JIT runtimes are]:DIR:_files -/' \
		'(--unwinder)--unwinder=[which library strace was built with]:auto|libunwind|libdw:(auto libunwind libdw)' \
		'(--addr2line)--addr2line=[use this one, such as llvm-addr2line or a cross build]:PROGRAM:_files' \
		'(--jobs)--jobs=[keep up to N addr2line processes busy]:N: ' \
		'(--symbol-timeout)--symbol-timeout=[replace an addr2line that is silent for this long]:DURATION: ' \
		'(--symbol-memory)--symbol-memory=[replace one that grows past this]:MIB: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
predict)
	_arguments -s -S \
		'(-j --jobs)-j+[run this many jobs at once]:N: ' \
		'(-j --jobs)--jobs=[run this many jobs at once]:N: ' \
		'(--cores)--cores=[on this many cores]:N: ' \
		'(--faster)--faster=[the execs that match, and all that they start, take this much less time]:RE=PERCENT: ' \
		'(-n --limit)-n+[how many steps of the chain, and how many savings, to show]:N|all:(all)' \
		'(-n --limit)--limit=[how many steps of the chain, and how many savings, to show]:N|all:(all)' \
		'(--format)--format=[how to write the result]:text|json|markdown:(text json markdown)' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
tree)
	_arguments -s -S \
		'(--id)--id=[take the exec with this id as the root]:ID: ' \
		'(-n --limit)-n+[how many lines of text to show below one parent, longest first]:N|all:(all)' \
		'(-n --limit)--limit=[how many lines of text to show below one parent, longest first]:N|all:(all)' \
		'(--depth)--depth=[how many levels to show below the roots]:N|all:(all)' \
		'(--no-fold)--no-fold[give similar siblings, and the execs of a shim, a line each]' \
		'(--format)--format=[how to write the result]:text|json:(text json)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--stacks)--stacks=[how much of the -k stacks to show for each ancestor]:short|full|none:(short full none)' \
		'(--sysroot)--sysroot=[find the traced programs and libraries under DIR]:DIR:_files -/' \
		'*--debug-dir=[look for separate debug files here too]:DIR:_files -/' \
		'(--debuginfod)--debuginfod[fetch missing debug files from the servers in DEBUGINFOD_URLS]' \
		'(--perf-map-dir)--perf-map-dir=[where the perf-PID.map files of JIT runtimes are]:DIR:_files -/' \
		'(--unwinder)--unwinder=[which library strace was built with]:auto|libunwind|libdw:(auto libunwind libdw)' \
		'(--addr2line)--addr2line=[use this one, such as llvm-addr2line or a cross build]:PROGRAM:_files' \
		'(--jobs)--jobs=[keep up to N addr2line processes busy]:N: ' \
		'(--symbol-timeout)--symbol-timeout=[replace an addr2line that is silent for this long]:DURATION: ' \
		'(--symbol-memory)--symbol-memory=[replace one that grows past this]:MIB: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
explain)
	_arguments -s -S \
		'(--id)--id=[the exec with this id, as `exectime tree` and the JSON show it]:ID: ' \
		'(--all)--all[sum the system calls of the whole run]' \
		'(-n --limit)-n+[how many rows to show in each list]:N|all:(all)' \
		'(-n --limit)--limit=[how many rows to show in each list]:N|all:(all)' \
		'(--format)--format=[how to write the result]:text|json:(text json)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
export)
	_arguments -s -S \
		'(--format)--format=[what to write]:perfetto|html|folded:(perfetto html folded)' \
		'(-o --output)-o+[write to this file]:FILE:_files' \
		'(-o --output)--output=[write to this file]:FILE:_files' \
		'(-n --limit)-n+[only this many of the slowest execs]:N|all:(all)' \
		'(-n --limit)--limit=[only this many of the slowest execs]:N|all:(all)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--stacks)--stacks=[how much of the -k stacks to show for each ancestor]:short|full|none:(short full none)' \
		'(--sysroot)--sysroot=[find the traced programs and libraries under DIR]:DIR:_files -/' \
		'*--debug-dir=[look for separate debug files here too]:DIR:_files -/' \
		'(--debuginfod)--debuginfod[fetch missing debug files from the servers in DEBUGINFOD_URLS]' \
		'(--perf-map-dir)--perf-map-dir=[where the perf-PID.map files of JIT runtimes are]:DIR:_files -/' \
		'(--unwinder)--unwinder=[which library strace was built with]:auto|libunwind|libdw:(auto libunwind libdw)' \
		'(--addr2line)--addr2line=[use this one, such as llvm-addr2line or a cross build]:PROGRAM:_files' \
		'(--jobs)--jobs=[keep up to N addr2line processes busy]:N: ' \
		'(--symbol-timeout)--symbol-timeout=[replace an addr2line that is silent for this long]:DURATION: ' \
		'(--symbol-memory)--symbol-memory=[replace one that grows past this]:MIB: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
symbolize)
	_arguments -s -S \
		'(-o --output)-o+[where to write]:FILE:_files' \
		'(-o --output)--output=[where to write]:FILE:_files' \
		'(--color)--color=[has no effect\: a log is written without colour]:auto|always|never:(auto always never)' \
		'(--sysroot)--sysroot=[find the traced programs and libraries under DIR]:DIR:_files -/' \
		'*--debug-dir=[look for separate debug files here too]:DIR:_files -/' \
		'(--debuginfod)--debuginfod[fetch missing debug files from the servers in DEBUGINFOD_URLS]' \
		'(--perf-map-dir)--perf-map-dir=[where the perf-PID.map files of JIT runtimes are]:DIR:_files -/' \
		'(--unwinder)--unwinder=[which library strace was built with]:auto|libunwind|libdw:(auto libunwind libdw)' \
		'(--addr2line)--addr2line=[use this one, such as llvm-addr2line or a cross build]:PROGRAM:_files' \
		'(--jobs)--jobs=[keep up to N addr2line processes busy]:N: ' \
		'(--symbol-timeout)--symbol-timeout=[replace an addr2line that is silent for this long]:DURATION: ' \
		'(--symbol-memory)--symbol-memory=[replace one that grows past this]:MIB: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
diff)
	_arguments -s -S \
		'(-n --limit)-n+[how many rows to show before one that sums the rest]:N|all:(all)' \
		'(-n --limit)--limit=[how many rows to show before one that sums the rest]:N|all:(all)' \
		'(--format)--format=[how to write the result]:text|json|markdown|csv|html:(text json markdown csv html)' \
		'(-o --output)-o+[write to this file]:FILE:_files' \
		'(-o --output)--output=[write to this file]:FILE:_files' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--min)--min=[leave out execs shorter than this, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
baseline)
	_arguments -s -S \
		'(-o --output)-o+[where to save it]:FILE:_files' \
		'(-o --output)--output=[where to save it]:FILE:_files' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--allow-failure)--allow-failure[accept a run whose command failed]' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
check)
	_arguments -s -S \
		'*--baseline=[the old side\: a file from `exectime baseline`, a run, or a quoted wildcard such as '\''old/*.log'\'']:FILE_OR_RUN:_files' \
		'*--accept=[let an intended slowdown of this step or program pass, and show it as accepted]:PATTERN: ' \
		'*--threshold=[change the rule count, new, wait, gross, changed, slower, memory or parallelism, as in '\''slower 30% 100ms'\'' or '\''gross off ld *'\'']:TEXT: ' \
		'(--slower)--slower=[what a small slowdown does]:auto|fail|warn:(auto fail warn)' \
		'(--same-runner)--same-runner[blame steps even when everything is slower across the board]' \
		'(--max-total)--max-total=[fail if the run takes longer, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--max-exec)--max-exec=[fail if any exec takes longer, its children'\''s time included]:DURATION: ' \
		'(--max-execs)--max-execs=[fail if there are more execs]:N: ' \
		'*--budget=[read rules from a file]:FILE:_files' \
		'*--rule=[one line of a budget, such as '\''max-self 5s cc1'\'', '\''max-count 40 sed'\'', '\''forbid curl'\'' or '\''ignore sleep'\'']:LINE: ' \
		'(--format)--format=[default\: text]:text|json|markdown|junit|github:(text json markdown junit github)' \
		'(-o --output)-o+[write that to a file instead of standard output]:FILE:_files' \
		'(-o --output)--output=[write that to a file instead of standard output]:FILE:_files' \
		'(--json)--json=[also write JSON]:FILE:_files' \
		'(--markdown)--markdown=[also write Markdown]:FILE:_files' \
		'(--junit)--junit=[also write JUnit XML]:FILE:_files' \
		'(--github)--github=[also write GitHub annotations]:FILE:_files' \
		'(-n --limit)-n+[findings in each section of text and Markdown]:N|all:(all)' \
		'(-n --limit)--limit=[findings in each section of text and Markdown]:N|all:(all)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--allow-failure)--allow-failure[accept a run whose command failed]' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
compare)
	_arguments -s -S \
		'(--git)--git=[compare this commit with the tracked files of the working tree, both in temporary copies]:REF: ' \
		'(--prepare)--prepare=[run this shell command on each side before each pair, such as '\''make clean'\'']:CMD: ' \
		'(--pairs)--pairs=[measure exactly N pairs]:N: ' \
		'(--in-turns)--in-turns[never run both sides at once, for a command that needs a port or a lock]' \
		'(-q --quiet)-q[show no progress]' \
		'(-q --quiet)--quiet[show no progress]' \
		'*--accept=[let an intended slowdown of this step or program pass, and show it as accepted]:PATTERN: ' \
		'*--threshold=[change the rule count, new, wait, gross, changed, slower, memory or parallelism, as in '\''slower 30% 100ms'\'' or '\''gross off ld *'\'']:TEXT: ' \
		'(--slower)--slower=[what a small slowdown does]:auto|fail|warn:(auto fail warn)' \
		'(--same-runner)--same-runner[blame steps even when everything is slower across the board]' \
		'(--max-total)--max-total=[fail if the run takes longer, such as 250ms, 1.5s or 2min]:DURATION: ' \
		'(--max-exec)--max-exec=[fail if any exec takes longer, its children'\''s time included]:DURATION: ' \
		'(--max-execs)--max-execs=[fail if there are more execs]:N: ' \
		'*--budget=[read rules from a file]:FILE:_files' \
		'*--rule=[one line of a budget, such as '\''max-self 5s cc1'\'', '\''max-count 40 sed'\'', '\''forbid curl'\'' or '\''ignore sleep'\'']:LINE: ' \
		'(--format)--format=[default\: text]:text|json|markdown|junit|github:(text json markdown junit github)' \
		'(-o --output)-o+[write that to a file instead of standard output]:FILE:_files' \
		'(-o --output)--output=[write that to a file instead of standard output]:FILE:_files' \
		'(--json)--json=[also write JSON]:FILE:_files' \
		'(--markdown)--markdown=[also write Markdown]:FILE:_files' \
		'(--junit)--junit=[also write JUnit XML]:FILE:_files' \
		'(--github)--github=[also write GitHub annotations]:FILE:_files' \
		'(-n --limit)-n+[findings in each section of text and Markdown]:N|all:(all)' \
		'(-n --limit)--limit=[findings in each section of text and Markdown]:N|all:(all)' \
		'*--match=[only execs whose path or command line matches this PCRE2 pattern]:RE: ' \
		'*--exclude=[leave out execs that match]:RE: ' \
		'(--allow-failure)--allow-failure[accept a run whose command failed]' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--threads)--threads=[how many threads to use, up to 8]:N: ' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'*:log:_files'
	;;
record)
	_arguments -s -S \
		'(-o --output)-o+[write the log here, compressed if it ends in .zst]:LOG:_files' \
		'(-o --output)--output=[write the log here, compressed if it ends in .zst]:LOG:_files' \
		'(-k --stacks)-k[take the stack at each fork, to show which function started each program]' \
		'(-k --stacks)--stacks[take the stack at each fork, to show which function started each program]' \
		'(--frames)--frames=[keep this many frames of a stack]:N: ' \
		'(--no-scripts)--no-scripts[do not find the line of the script, Makefile or Python program that started each exec]' \
		'(--timeout)--timeout=[after this long, end the command and all that it started, say what was running, and exit with 124]:DURATION: ' \
		'*--untraced=[time, but do not trace, the programs whose path or command line matches]:RE: ' \
		'(--repeat)--repeat=[record N runs, as NAME-1.log and so on for -o NAME.log]:N: ' \
		'(-q --quiet)-q[write the log and print no report]' \
		'(-q --quiet)--quiet[write the log and print no report]' \
		'(--color)--color=[when to use colour]:auto|always|never:(auto always never)' \
		'(--no-redact)--no-redact[do not mask likely secrets]' \
		'(-h --help)-h[show this help]' \
		'(-h --help)--help[show this help]' \
		'(--version)--version[show the version]' \
		'(-)*::command:_normal'
	;;
esac

# fish completion for exectime. Written by `make manuals` from --help. Do not edit.

function __exectime_is_first
    test (count (commandline -opc)) -eq 1
end

function __exectime_runs -a wanted
    set -l words (commandline -opc)
    contains -- -- $words; and return 1
    contains -- "$words[2]" report blame tree explain export symbolize record; or set words[2] report
    test $words[2] = $wanted
end

function __exectime_complete_program
    set -l words (commandline -opc)
    set -l dashes (contains -i -- -- $words)
    set -e words[1..$dashes]
    complete -C (string join ' ' -- (string escape -- $words) (commandline -ct))
end

complete -c exectime -n '__fish_seen_subcommand_from record; and contains -- -- (commandline -opc)' \
    -f -a '(__exectime_complete_program)'

complete -c exectime -n __exectime_is_first -a report -d 'the slowest execs (the default command)'
complete -c exectime -n __exectime_is_first -a blame -d 'where the elapsed time went; the rows add up to it'
complete -c exectime -n __exectime_is_first -a tree -d 'who ran what'
complete -c exectime -n __exectime_is_first -a explain -d 'what one exec spent its time on'
complete -c exectime -n __exectime_is_first -a export -d 'the whole run as a timeline or a flame graph\'s input'
complete -c exectime -n __exectime_is_first -a symbolize -d 'the log again, with every -k frame resolved'
complete -c exectime -n __exectime_is_first -a record -d 'run a command, log its execs at almost no cost, and report on them'

complete -c exectime -n '__exectime_runs report' -s n -l limit -x -a 'all' -d 'how many rows to show'
complete -c exectime -n '__exectime_runs report' -l sort -x -a 'wall self' -d 'order by elapsed time, or by the part of it in which no child ran'
complete -c exectime -n '__exectime_runs report' -l by -x -a 'exec program label site' -d 'what a row stands for'
complete -c exectime -n '__exectime_runs report' -l format -x -a 'text json csv markdown snapd' -d '(default: text)'
complete -c exectime -n '__exectime_runs report' -l no-redact -d 'do not mask likely secrets in Markdown'
complete -c exectime -n '__exectime_runs report' -l match -x -d 'only execs whose path or command line matches this PCRE2 pattern'
complete -c exectime -n '__exectime_runs report' -l exclude -x -d 'leave out execs that match'
complete -c exectime -n '__exectime_runs report' -l min -x -d 'leave out execs shorter than this, such as 250ms, 1.5s or 2min'
complete -c exectime -n '__exectime_runs report' -l stacks -x -a 'short full none' -d 'how much of the -k stacks to show for each ancestor'
complete -c exectime -n '__exectime_runs report' -l sysroot -x -a '(__fish_complete_directories)' -d 'find the traced programs and libraries under DIR'
complete -c exectime -n '__exectime_runs report' -l debug-dir -x -a '(__fish_complete_directories)' -d 'look for separate debug files here too'
complete -c exectime -n '__exectime_runs report' -l debuginfod -d 'let addr2line fetch debug files from the servers in DEBUGINFOD_URLS'
complete -c exectime -n '__exectime_runs report' -l perf-map-dir -x -a '(__fish_complete_directories)' -d 'where the perf-PID.map files of JIT runtimes are'
complete -c exectime -n '__exectime_runs report' -l unwinder -x -a 'auto libunwind libdw' -d 'which library strace was built with'
complete -c exectime -n '__exectime_runs report' -l addr2line -r -F -d 'use this one, such as llvm-addr2line or a cross build'
complete -c exectime -n '__exectime_runs report' -l jobs -x -d 'keep up to N addr2line processes busy'
complete -c exectime -n '__exectime_runs report' -l symbol-timeout -x -d 'replace an addr2line that is silent for this long'
complete -c exectime -n '__exectime_runs report' -l symbol-memory -x -d 'replace one that grows past this'
complete -c exectime -n '__exectime_runs report' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs report' -l threads -x -d 'read the log with 1 or 2 threads'
complete -c exectime -n '__exectime_runs report' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs report' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs blame' -s n -l limit -x -a 'all' -d 'how many rows to show before one that sums the rest'
complete -c exectime -n '__exectime_runs blame' -l format -x -a 'text json markdown' -d 'how to write the result'
complete -c exectime -n '__exectime_runs blame' -l no-redact -d 'do not mask likely secrets in Markdown'
complete -c exectime -n '__exectime_runs blame' -l match -x -d 'only execs whose path or command line matches this PCRE2 pattern'
complete -c exectime -n '__exectime_runs blame' -l exclude -x -d 'leave out execs that match'
complete -c exectime -n '__exectime_runs blame' -l min -x -d 'leave out execs shorter than this, such as 250ms, 1.5s or 2min'
complete -c exectime -n '__exectime_runs blame' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs blame' -l threads -x -d 'read the log with 1 or 2 threads'
complete -c exectime -n '__exectime_runs blame' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs blame' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs tree' -s n -l limit -x -a 'all' -d 'how many lines of text to show below one parent, longest first'
complete -c exectime -n '__exectime_runs tree' -l depth -x -a 'all' -d 'how many levels to show below the roots'
complete -c exectime -n '__exectime_runs tree' -l no-fold -d 'give like siblings a line each'
complete -c exectime -n '__exectime_runs tree' -l format -x -a 'text json' -d 'how to write the result'
complete -c exectime -n '__exectime_runs tree' -l match -x -d 'only execs whose path or command line matches this PCRE2 pattern'
complete -c exectime -n '__exectime_runs tree' -l exclude -x -d 'leave out execs that match'
complete -c exectime -n '__exectime_runs tree' -l min -x -d 'leave out execs shorter than this, such as 250ms, 1.5s or 2min'
complete -c exectime -n '__exectime_runs tree' -l stacks -x -a 'short full none' -d 'how much of the -k stacks to show for each ancestor'
complete -c exectime -n '__exectime_runs tree' -l sysroot -x -a '(__fish_complete_directories)' -d 'find the traced programs and libraries under DIR'
complete -c exectime -n '__exectime_runs tree' -l debug-dir -x -a '(__fish_complete_directories)' -d 'look for separate debug files here too'
complete -c exectime -n '__exectime_runs tree' -l debuginfod -d 'let addr2line fetch debug files from the servers in DEBUGINFOD_URLS'
complete -c exectime -n '__exectime_runs tree' -l perf-map-dir -x -a '(__fish_complete_directories)' -d 'where the perf-PID.map files of JIT runtimes are'
complete -c exectime -n '__exectime_runs tree' -l unwinder -x -a 'auto libunwind libdw' -d 'which library strace was built with'
complete -c exectime -n '__exectime_runs tree' -l addr2line -r -F -d 'use this one, such as llvm-addr2line or a cross build'
complete -c exectime -n '__exectime_runs tree' -l jobs -x -d 'keep up to N addr2line processes busy'
complete -c exectime -n '__exectime_runs tree' -l symbol-timeout -x -d 'replace an addr2line that is silent for this long'
complete -c exectime -n '__exectime_runs tree' -l symbol-memory -x -d 'replace one that grows past this'
complete -c exectime -n '__exectime_runs tree' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs tree' -l threads -x -d 'read the log with 1 or 2 threads'
complete -c exectime -n '__exectime_runs tree' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs tree' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs explain' -l id -x -d 'the exec with this id, as `exectime tree` and the JSON show it'
complete -c exectime -n '__exectime_runs explain' -s n -l limit -x -a 'all' -d 'how many rows to show in each list'
complete -c exectime -n '__exectime_runs explain' -l format -x -a 'text json' -d 'how to write the result'
complete -c exectime -n '__exectime_runs explain' -l match -x -d 'only execs whose path or command line matches this PCRE2 pattern'
complete -c exectime -n '__exectime_runs explain' -l exclude -x -d 'leave out execs that match'
complete -c exectime -n '__exectime_runs explain' -l min -x -d 'leave out execs shorter than this, such as 250ms, 1.5s or 2min'
complete -c exectime -n '__exectime_runs explain' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs explain' -l threads -x -d 'read the log with 1 or 2 threads'
complete -c exectime -n '__exectime_runs explain' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs explain' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs export' -l format -x -a 'perfetto html folded' -d 'what to write'
complete -c exectime -n '__exectime_runs export' -s o -l output -r -F -d 'write to this file'
complete -c exectime -n '__exectime_runs export' -l no-redact -d 'do not mask likely secrets in arguments'
complete -c exectime -n '__exectime_runs export' -l match -x -d 'only execs whose path or command line matches this PCRE2 pattern'
complete -c exectime -n '__exectime_runs export' -l exclude -x -d 'leave out execs that match'
complete -c exectime -n '__exectime_runs export' -l min -x -d 'leave out execs shorter than this, such as 250ms, 1.5s or 2min'
complete -c exectime -n '__exectime_runs export' -l stacks -x -a 'short full none' -d 'how much of the -k stacks to show for each ancestor'
complete -c exectime -n '__exectime_runs export' -l sysroot -x -a '(__fish_complete_directories)' -d 'find the traced programs and libraries under DIR'
complete -c exectime -n '__exectime_runs export' -l debug-dir -x -a '(__fish_complete_directories)' -d 'look for separate debug files here too'
complete -c exectime -n '__exectime_runs export' -l debuginfod -d 'let addr2line fetch debug files from the servers in DEBUGINFOD_URLS'
complete -c exectime -n '__exectime_runs export' -l perf-map-dir -x -a '(__fish_complete_directories)' -d 'where the perf-PID.map files of JIT runtimes are'
complete -c exectime -n '__exectime_runs export' -l unwinder -x -a 'auto libunwind libdw' -d 'which library strace was built with'
complete -c exectime -n '__exectime_runs export' -l addr2line -r -F -d 'use this one, such as llvm-addr2line or a cross build'
complete -c exectime -n '__exectime_runs export' -l jobs -x -d 'keep up to N addr2line processes busy'
complete -c exectime -n '__exectime_runs export' -l symbol-timeout -x -d 'replace an addr2line that is silent for this long'
complete -c exectime -n '__exectime_runs export' -l symbol-memory -x -d 'replace one that grows past this'
complete -c exectime -n '__exectime_runs export' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs export' -l threads -x -d 'read the log with 1 or 2 threads'
complete -c exectime -n '__exectime_runs export' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs export' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs symbolize' -s o -l output -r -F -d 'where to write'
complete -c exectime -n '__exectime_runs symbolize' -l sysroot -x -a '(__fish_complete_directories)' -d 'find the traced programs and libraries under DIR'
complete -c exectime -n '__exectime_runs symbolize' -l debug-dir -x -a '(__fish_complete_directories)' -d 'look for separate debug files here too'
complete -c exectime -n '__exectime_runs symbolize' -l debuginfod -d 'let addr2line fetch debug files from the servers in DEBUGINFOD_URLS'
complete -c exectime -n '__exectime_runs symbolize' -l perf-map-dir -x -a '(__fish_complete_directories)' -d 'where the perf-PID.map files of JIT runtimes are'
complete -c exectime -n '__exectime_runs symbolize' -l unwinder -x -a 'auto libunwind libdw' -d 'which library strace was built with'
complete -c exectime -n '__exectime_runs symbolize' -l addr2line -r -F -d 'use this one, such as llvm-addr2line or a cross build'
complete -c exectime -n '__exectime_runs symbolize' -l jobs -x -d 'keep up to N addr2line processes busy'
complete -c exectime -n '__exectime_runs symbolize' -l symbol-timeout -x -d 'replace an addr2line that is silent for this long'
complete -c exectime -n '__exectime_runs symbolize' -l symbol-memory -x -d 'replace one that grows past this'
complete -c exectime -n '__exectime_runs symbolize' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs symbolize' -l version -d 'show the version'

complete -c exectime -n '__exectime_runs record' -s o -l output -r -F -d 'write the log here'
complete -c exectime -n '__exectime_runs record' -s k -l stacks -d 'take the stack at each fork, to show which function started each program'
complete -c exectime -n '__exectime_runs record' -l frames -x -d 'keep this many frames of a stack'
complete -c exectime -n '__exectime_runs record' -l repeat -x -d 'record N runs, as NAME-1.log and so on for -o NAME.log'
complete -c exectime -n '__exectime_runs record' -s q -l quiet -d 'write the log and print no report'
complete -c exectime -n '__exectime_runs record' -l color -x -a 'auto always never' -d 'when to use colour'
complete -c exectime -n '__exectime_runs record' -s h -l help -d 'show this help'
complete -c exectime -n '__exectime_runs record' -l version -d 'show the version'

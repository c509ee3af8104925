"""Builds and traces tests/programs/launcher.c, and reads launch chains."""
import functools
import re
import shutil
import subprocess

from harness import ROOT, all_execs, strace

SOURCE = ROOT / 'tests' / 'programs' / 'launcher.c'
STAND_IN = ROOT / 'tests' / 'programs' / 'faulty-addr2line'
LINE = {match[1]: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
        if (match := re.search(r'\S /\* (\w+) \*/$', text))}
FORK_CALLS = [('run', LINE['fork'], True), ('by_fork', LINE['run'], False), ('main', LINE['main'], False)]


def tool(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@functools.cache
def strace_unwinder():
    """The library that the installed strace takes stacks with: libunwind or libdw."""
    return re.search(r'stack-trace=(\w+)', tool('strace', '-V'))[1]


def build(program, *flags, edit=None, compiler='gcc'):
    """Compiles a copy of the source, beside the program."""
    program.parent.mkdir(parents=True, exist_ok=True)
    source = shutil.copy(SOURCE, program.parent)
    if edit:
        (program.parent / SOURCE.name).write_text(edit(SOURCE.read_text()))
    tool(compiler, '-g', '-O1', *flags, source, '-o', program)
    return program


def trace(log, *command, calls='%process,rt_sigprocmask', flags=()):
    return strace(log, *command, flags=('-f', '-ttt', '-k', '-e', f'trace={calls}', *flags))


def chain_of(document, mark):
    """The launch chain of the one `true` that was given this argument."""
    (row,) = [row for row in document['execs'] if row['path'] == '/bin/true' and row['argv'][1:] == [mark]]
    return row['launch']


def own_calls(step):
    return [(frame['function'], frame['line'], frame['inlined']) for frame in step['frames']
            if (frame['file'] or '').endswith(SOURCE.name)]


def fork_calls(log, *options):
    return own_calls(chain_of(all_execs(log, *options), 'fork')[0])


def warnings_about(document, text):
    return [warning for warning in document['warnings'] if str(text) in warning]

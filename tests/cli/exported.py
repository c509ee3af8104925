"""Logs for the tests of `export`, and readers of what it writes."""
import json
from decimal import Decimal

from harness import DATA, run
from story import Story

BUILD_LOG = DATA / 'workloads' / 'cmake-build.log'


def escaped(text):
    data = text if isinstance(text, bytes) else text.encode()
    return ''.join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f'\\{byte:03o}' for byte in data)


def log_of(processes):
    """Takes (parent's index or None, start, end, arguments of any bytes), with times in microseconds."""
    story, pids = Story(None), {None: None}
    for index, (parent, start, end, arguments) in enumerate(processes):
        pids[index] = story.run(pids[parent], list(map(escaped, arguments)), start / 1000, end / 1000, wait=None)
    return str(story)


def one_after_another(commands):
    """A log in which a shell runs each for a millisecond."""
    return log_of([(None, 0, 1000 * len(commands) + 10, ['sh'])] +
                  [(0, 1000 * i + 1, 1000 * i + 1000, command) for i, command in enumerate(commands)])


def chain(depth):
    return log_of([(i - 1 if i else None, 10 * i, 20 * depth - 10 * i, [f'p{i}']) for i in range(depth)])


def scripted_log(folder='/work/app'):
    """A recorded log: make runs gen.sh from line 88, which runs sed twice from line 7; then cc from line 12."""
    story, recipe = Story(None), [('make', 'Makefile', 88, 'docs')]
    loop = [('shell', 'gen.sh', 7, 'emit'), ('shell', 'gen.sh', 20, '')]
    notes = {}

    def add(parent, command, start, end, cwd, frames):
        pid = story.run(parent, command, start, end)
        notes[pid, 'execve'] = ['format 1'] * (not parent) + [f'context pid={pid} cwd="{folder}{cwd}"'] + [
            f'script pid={pid} language={language} file="{folder}/{file}" line={line} function="{function}"'
            for language, file, line, function in frames]
        notes[pid, 'exit_group'] = [f'usage pid={pid} cpu_ns={(end - start) * 500_000} max_rss_bytes=12000000']
        story.line(pid, end - 0.001, 'exit_group(0) = ?')
        return pid

    make = add(None, 'make', 0, 1000, '', [])
    script = add(make, 'sh gen.sh', 10, 700, '', recipe)
    add(script, 'sed', 20, 520, '/docs', loop)
    add(script, 'sed', 530, 690, '/docs', loop)
    add(make, 'cc a.c', 710, 990, '/src', [('make', 'Makefile', 12, 'a.o')])
    lines = []
    for line in str(story).splitlines():
        pid, _, call = line.split('(')[0].split(' ', 2)
        lines += [line] + [f' * exectime {note}' for note in notes.get((int(pid), call), [])]
    return '\n'.join(lines) + '\n'


def export(format_, *arguments, **options):
    return run('export', '--format', format_, *arguments, **options).stdout


def perfetto_events(phase, *arguments, **options):
    document = json.loads(export('perfetto', *arguments, **options), parse_float=Decimal)
    return [event for event in document['traceEvents'] if event['ph'] in phase]


def folded_stacks(*arguments, **options):
    lines = [line.rsplit(' ', 1) for line in export('folded', *arguments, **options).splitlines()]
    stacks = {tuple(stack.split(';')): int(count) for stack, count in lines}
    assert len(stacks) == len(lines)
    return stacks

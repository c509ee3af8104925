"""Logs for the tests of `export`, and readers of what it writes."""
import json
import re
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


def page_data(*arguments, **options):
    page = export('html', *arguments, **options)
    return json.loads(re.search(r'<script id="run" type="application/json">([^<]*)</script>', page)[1])

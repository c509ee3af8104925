"""Logs of very large process trees, for tests and benchmarks. Every exec has a label of its own, the worst case."""
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = 1000
EPOCH_US = 1_700_000_000_000_000
STEP_US = 50
JOBS = 8

Lines = Iterator[tuple[int, str]]


def command(pid: int) -> list[str]:
    """The path, then the arguments. A label would mask a number of seven digits, so letters count the millions."""
    source = f'unit{pid % 1_000_000}{"m" * (pid // 1_000_000)}.c'
    return ['/usr/bin/make', 'make'] if pid == ROOT else ['/usr/bin/cc', 'cc', '-c', source]


def execute(pid: int) -> Lines:
    path, *arguments = command(pid)
    listed = ', '.join(f'"{argument}"' for argument in arguments)
    yield pid, f'execve("{path}", [{listed}], 0x7ffd1000 /* 9 vars */) = 0'


def spawn(parent: int, child: int) -> Lines:
    yield parent, f'clone(child_stack=NULL, flags=SIGCHLD) = {child}'
    yield from execute(child)


def reap(parent: int, child: int) -> Lines:
    yield child, '+++ exited with 0 +++'
    yield parent, f'wait4(-1, [{{WIFEXITED(s) && WEXITSTATUS(s) == 0}}], 0, NULL) = {child}'


def deep(count: int) -> Lines:
    """Each process starts the next and waits for it."""
    for pid in range(ROOT, ROOT + count - 1):
        yield from spawn(pid, pid + 1)
    for pid in reversed(range(ROOT, ROOT + count - 1)):
        yield from reap(pid, pid + 1)


def wide(count: int) -> Lines:
    """All the children are alive at once."""
    for pid in range(ROOT + 1, ROOT + count):
        yield from spawn(ROOT, pid)
    for pid in range(ROOT + 1, ROOT + count):
        yield from reap(ROOT, pid)


def build(count: int, jobs: int = JOBS) -> Lines:
    """A few children at a time, as under make -j."""
    for pid in range(ROOT + 1, ROOT + count + jobs):
        if pid - jobs > ROOT:
            yield from reap(ROOT, pid - jobs)
        if pid < ROOT + count:
            yield from spawn(ROOT, pid)


def serial(count: int) -> Lines:
    """One child at a time, so that each is on the critical path."""
    return build(count, jobs=1)


SHAPES: dict[str, Callable[[int], Lines]] = {'build': build, 'serial': serial, 'wide': wide, 'deep': deep}


def write(path: Path, shape: str, count: int) -> Path:
    """Writes a log of `count` processes with one exec each."""
    with path.open('w') as log:
        now = EPOCH_US
        for part in (execute(ROOT), SHAPES[shape](count), iter([(ROOT, '+++ exited with 0 +++')])):
            for pid, text in part:
                log.write(f'{pid} {now // 1_000_000}.{now % 1_000_000:06} {text}\n')
                now += STEP_US
    return path

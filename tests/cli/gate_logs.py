"""Writes strace logs with exact times, so that tests of the gate's rules depend on no clock, and reads verdicts."""
import itertools
import json
from dataclasses import dataclass, field

from harness import run

EPOCH = 1_800_000_000
SCRATCH_NAMES = (f'x{n % 10**5:05}' for n in itertools.count())


@dataclass
class Step:
    """A command that works for `ms` and then runs its children one after another."""
    command: str
    ms: float = 2
    children: list = field(default_factory=list)
    cpu_ms: float = None
    rss_mib: int = None
    sleeps: bool = False  # for all of `ms`, in a recorded log
    status: int = 0  # None leaves it running
    site: str = None  # FILE:LINE, in a recorded log
    jobs: int = 1  # how many children start at once


def job(*steps, ms=5, **details):
    return Step('ci.sh', ms, list(steps), **details)


def pipeline(*stages):
    """Stages that start together, and end in this order when the first has done its work."""
    return Step('', stages[0].ms, list(stages))


def log_text(root, *, started=EPOCH, scale=1, recorder=False, cores=None):
    lines, now, pids = [], started * 10**6, iter(range(100, 10**6))

    def emit(pid, text):
        lines.append([now, f'{pid} {now // 10**6}.{now % 10**6:06} {text}\n'])

    def start(step, pid):
        words = step.command.split(' ')
        quoted = ', '.join(f'"{word}"' for word in words)
        path = words[0] if '/' in words[0] else f'/usr/bin/{words[0]}'
        emit(pid, f'execve("{path}", [{quoted}], 0x7ffd /* 9 vars */) = 0')
        if recorder and step is root:
            lines[-1][1] += ' * exectime format 1\n' + (f' * exectime machine cores={cores}\n' if cores else '')
        if step.site:
            file, line = step.site.rsplit(':', 1)
            lines[-1][1] += f' * exectime script pid={pid} language=shell file="{file}" line={line}\n'

    def play_pipeline(whole, pid):
        nonlocal now
        stages = list(zip(whole.children, pids))
        for stage, stage_pid in stages:
            emit(pid, f'clone(child_stack=NULL, flags=SIGCHLD) = {stage_pid}')
            start(stage, stage_pid)
        now += round(whole.ms * scale * 1000)
        for stage, stage_pid in stages:
            now += 100
            end(stage, stage_pid)

    def play(step, pid):
        nonlocal now
        start(step, pid)
        if recorder and step.sleeps:
            lines[-1][1] += f' * exectime blocked pid={pid} cause=timer from_ns=0 until_ns={round(step.ms * 10**6)}\n'
        now += round(step.ms * scale * 1000)
        began = ended = now
        for number, child in enumerate(step.children):
            ended = max(ended, now)
            now = began = began if number % step.jobs else ended
            if not child.command:
                play_pipeline(child, pid)
                continue
            child_pid = next(pids)
            emit(pid, f'clone(child_stack=NULL, flags=SIGCHLD) = {child_pid}')
            play(child, child_pid)
            if child.cpu_ms is not None and not recorder:
                emit(pid, f'--- SIGCHLD {{si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid={child_pid}, si_uid=0, '
                          f'si_status=0, si_utime={round(child.cpu_ms * scale / 10)}, si_stime=0}} ---')
        now = max(ended, now)
        end(step, pid)

    def end(step, pid):
        if step.status is None:
            return
        emit(pid, f'+++ exited with {step.status} +++')
        if recorder:
            lines[-1][1] = (f' * exectime usage pid={pid} cpu_ns={round((step.cpu_ms or 1) * 10**6)} '
                            f'max_rss_bytes={(step.rss_mib or 2) << 20}\n') + lines[-1][1]

    play(root, next(pids))
    return ''.join(text for _, text in sorted(lines, key=lambda line: line[0]))


def compile_c(name, ms, flags='-O0', root='.', **details):
    """The assembler's time follows the compiler's, as its input does."""
    source, scratch = f'{root}/src/{name}.c', f'/tmp/cc{next(SCRATCH_NAMES)}.s'
    return Step(f'cc {flags} -I{root}/include -c {source} -o {name}.o', 4, [
        Step(f'cc1 -I{root}/include {source} {flags} -o {scratch}', ms, **details),
        Step(f'as -o {name}.o {scratch}', ms / 20)])


def build(*more, factor=1, jobs=1, files=12, **options):
    units = [compile_c(f'unit{n}', (200 + 5 * n) * factor, cpu_ms=190 * factor, **options) for n in range(files)]
    return Step(f'make -j{jobs}', 20, [*units, *more], jobs=jobs)


def without_forks(text):
    return ''.join(line for line in text.splitlines(True) if 'clone' not in line)


class Logs:
    """Numbered logs in a folder."""

    def __init__(self, folder):
        self.folder, self.count = folder, 0

    def file(self, content, suffix='log'):
        self.count += 1
        path = self.folder / f'{self.count}.{suffix}'
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write(self, root, **options):
        return self.file(log_text(root, **options))


def compare(old, new, *options):
    old, new = (side if isinstance(side, list) else [side] for side in (old, new))
    result = run('check', '--format', 'json', *(f'--baseline={log}' for log in old), *options, *new, status=None)
    assert result.returncode in (0, 1), result.stderr
    verdict = json.loads(result.stdout)
    assert (verdict['verdict'], bool(verdict['findings'])) == (('pass', False), ('fail', True))[result.returncode]
    return verdict


def found(verdict):
    return [(finding['rule'], finding['label']) for finding in verdict['findings']]


def noted(verdict, kind):
    return [(note['rule'], note['label']) for note in verdict['notes'] if note['kind'] == kind]

"""Writes strace logs with exact times, so that tests of the gate's rules depend on no clock."""
from dataclasses import dataclass, field

EPOCH = 1_800_000_000


@dataclass
class Step:
    """A command that works for `ms` and then runs its children one after another."""
    command: str
    ms: float = 2
    children: list = field(default_factory=list)
    cpu_ms: float = None
    rss_mib: int = None
    status: int = 0  # None leaves it running


def job(*steps, ms=5, **details):
    return Step('ci.sh', ms, list(steps), **details)


def pipeline(*stages):
    """Stages that start together, and end in this order when the first has done its work."""
    return Step('', stages[0].ms, list(stages))


def log_text(root, *, started=EPOCH, scale=1, recorder=False):
    lines, now, pids = [], started * 10**6, iter(range(100, 10**6))

    def emit(pid, text):
        lines.append(f'{pid} {now // 10**6}.{now % 10**6:06} {text}\n')

    def start(step, pid):
        words = step.command.split(' ')
        quoted = ', '.join(f'"{word}"' for word in words)
        emit(pid, f'execve("/usr/bin/{words[0]}", [{quoted}], 0x7ffd /* 9 vars */) = 0')
        if recorder and step is root:
            lines.append(' * exectime format 1\n')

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
        now += round(step.ms * scale * 1000)
        for child in step.children:
            if not child.command:
                play_pipeline(child, pid)
                continue
            child_pid = next(pids)
            emit(pid, f'clone(child_stack=NULL, flags=SIGCHLD) = {child_pid}')
            play(child, child_pid)
            if child.cpu_ms is not None and not recorder:
                emit(pid, f'--- SIGCHLD {{si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid={child_pid}, si_uid=0, '
                          f'si_status=0, si_utime={round(child.cpu_ms * scale / 10)}, si_stime=0}} ---')
        end(step, pid)

    def end(step, pid):
        if step.status is None:
            return
        if recorder:
            lines.append(f' * exectime usage pid={pid} cpu_ns={round((step.cpu_ms or 1) * 10**6)} '
                         f'max_rss_bytes={(step.rss_mib or 2) << 20}\n')
        emit(pid, f'+++ exited with {step.status} +++')

    play(root, next(pids))
    return ''.join(lines)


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

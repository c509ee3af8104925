"""Writes a log from a description of who ran what and when. Times are in milliseconds."""
EXITED = '[{WIFEXITED(s) && WEXITSTATUS(s) == 0}]'


class Story:
    def __init__(self, command='sh job.sh', end=1000):
        """Starts with one root, `self.root`, unless `command` is None."""
        self.lines = []
        self.last_pid = 100
        self.root = command and self.run(None, command, 0, end)

    def line(self, pid, time, text):
        self.lines.append((round(time * 1000), pid, text))

    def execute(self, pid, time, command):
        words = command.split() if isinstance(command, str) else command
        listed = ', '.join(f'"{word}"' for word in words)
        self.line(pid, time, f'execve("/usr/bin/{words[0]}", [{listed}], 0x7ffd1000 /* 9 vars */) = 0')

    def run(self, parent, command, start, end, wait='blocking', cpu=None, signal=None, status=0):
        """A process, which execs at once unless `command` is None. `wait` may also be 'polling' or None."""
        self.last_pid = pid = self.last_pid + 1
        if parent:
            self.line(parent, start, f'clone(child_stack=NULL, flags=SIGCHLD) = {pid}')
        if command:
            self.execute(pid, start, command)
        if end is None:
            return pid
        self.line(pid, end, f'+++ killed by {signal} +++' if signal else f'+++ exited with {status} +++')
        if parent and cpu is not None:
            self.line(parent, end, f'--- SIGCHLD {{si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid={pid}, si_uid=0, '
                                   f'si_status=0, si_utime={cpu // 10}, si_stime=0}} ---')
        if parent and wait:
            self.reap(parent, pid, end, wait)
        return pid

    def reap(self, parent, child, time, wait='blocking'):
        self.line(parent, time, f'wait4(-1, {EXITED}, {"0" if wait == "blocking" else "WNOHANG"}, NULL) = {child}')

    def __str__(self):
        return ''.join(f'{pid} {1_700_000_000 + us // 1_000_000}.{us % 1_000_000:06} {text}\n'
                       for us, pid, text in sorted(self.lines, key=lambda line: line[0]))

"""Writes the log of a build as `exectime record` would, with exact times. Times are in milliseconds."""
from harness import MS, run_json
from story import Story

EPOCH_NS = 1_700_000_000 * 10**9


class Build(Story):
    def __init__(self, command, end, cores=2):
        super().__init__(None)
        self.cores, self.versions = cores, {}
        self.root = self.run(None, command, 0, end)

    def run(self, parent, command, start, end, cpu=0, core_wait=0, target=None, reads=(), writes=None, written=None,
            line=1):
        """`target` is that of make's recipe, or '' for a $(shell). The file `writes` gets its time from `written`."""
        pid = super().run(parent, command, start, None)
        if target is not None:
            self.line(None, start, f'script pid={pid} language=make file="/src/Makefile" line={line} '
                                   f'function="{target}"')
        if writes:
            self.versions[writes] = len(self.versions) + 1, EPOCH_NS + MS * (end - 1 if written is None else written)
        for path in (*reads, *filter(None, [writes])):
            inode, time = self.versions[path]
            self.line(None, end, f'file pid={pid} inode={inode} mtime_ns={time} path="/src/{path}"')
        self.line(None, end, f'usage pid={pid} cpu_ns={cpu * MS} core_wait_ns={core_wait * MS}')
        self.line(pid, end, '+++ exited with 0 +++')
        return pid

    def __str__(self):
        first, *rest = (' * exectime ' + line.split(' ', 2)[2] if line.startswith('None ') else line
                        for line in super().__str__().splitlines(keepends=True))
        return f'{first} * exectime format 1\n * exectime machine cores={self.cores}\n' + ''.join(rest)

    def predict(self, *options):
        return run_json('predict', *options, stdin=str(self))

    def ms(self, *options):
        return round(self.predict(*options)['predicted_ns'] / MS)


def library():
    """Two jobs at a time: a generated header, four objects that need it, and the link."""
    build = Build('make -j2', 1600)
    build.run(build.root, 'gen', 0, 300, cpu=300, target='table.h', writes='table.h')
    for name, start, end in ('a', 300, 1100), ('b', 300, 900), ('c', 900, 1200), ('d', 1100, 1300):
        build.run(build.root, f'cc {name}.c', start, end, cpu=end - start, target=f'{name}.o', reads=['table.h'],
                  writes=f'{name}.o')
    build.run(build.root, 'ld -o app', 1300, 1600, cpu=300, target='app', reads=['a.o', 'b.o', 'c.o', 'd.o'])
    return build

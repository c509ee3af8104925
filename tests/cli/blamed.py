"""What the tests of blame's groupings and findings share."""
from harness import MS, run, run_json
from story import Story


class Recorded(Story):
    """A story as `exectime record` writes it, with folders, script lines and CPU times."""

    def __init__(self, command='sh job.sh', end=1000, cores=2, cpu=0):
        super().__init__(None)
        self.cores = cores
        self.root = self.run(None, command, 0, end, cpu=cpu)

    def note(self, time, text):
        self.line(None, time, text)

    def run(self, parent, command, start, end, cwd='/src', at=None, cpu=0, **ending):
        """`at` is the script's line, as 'FILE:LINE'."""
        pid = super().run(parent, None, start, None)
        self.execute(pid, start, command)
        self.note(start, f'context pid={pid} cwd="{cwd}"')
        if at:
            file, line = at.split(':')
            self.note(start, f'script pid={pid} language=shell file="/src/{file}" line={line}')
        self.note(end, f'usage pid={pid} cpu_ns={cpu * MS} max_rss_bytes=1000')
        self.line(pid, end, f'+++ exited with {ending.get("status", 0)} +++')
        if parent:
            self.reap(parent, pid, end)
        return pid

    def __str__(self):
        first, *rest = (line if not line.startswith('None ') else ' * exectime ' + line.split(' ', 2)[2]
                        for line in super().__str__().splitlines(keepends=True))
        return ''.join([first, ' * exectime format 1\n', f' * exectime machine cores={self.cores}\n', *rest])


def source_of(log):
    return ([], {'stdin': str(log)}) if isinstance(log, (Story, str)) else ([log], {})


def blame(log, *options):
    """The JSON with every row, which must add up."""
    operands, keywords = source_of(log)
    document = run_json('blame', '-n', 'all', *options, *operands, **keywords)
    assert sum(row['path_ns'] for row in document['rows']) == document['total_ns']
    return document


def screen(log, *options, command='blame', **keywords):
    operands, source = source_of(log)
    return run(command, *options, *operands, **source, **keywords).stdout


def waited(log, *options):
    """Milliseconds by row, for those on the path."""
    return {row['label']: row['path_ns'] / MS for row in blame(log, *options)['rows'] if row['path_ns']}


def findings(log, *options):
    return {finding['kind']: finding for finding in blame(log, *options)['findings']}

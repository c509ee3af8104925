"""What the tests of `exectime record` share."""
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from harness import EXECTIME, ROOT, all_execs, environment, run

PROGRAMS = ROOT / 'tests' / 'programs'


def python(code):
    return [sys.executable, '-I', '-S', '-c', code]


def record(folder, *command, flags=(), **options):
    """Records a command that runs in `folder`, and gives the log's path."""
    log = folder / 'recorded.log'
    run('record', '-q', '-o', log, *flags, '--', *command, cwd=folder, **options)
    return log


def recorded_execs(folder, *command, **options):
    document = all_execs(record(folder, *command, **options))
    assert document['warnings'] == []
    return document['execs']


def compile_program(name, output, *flags, compiler='cc'):
    subprocess.run([compiler, *flags, '-o', output, PROGRAMS / name], check=True)
    return output


def write_script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def status_field(pid, key):
    lines = Path(f'/proc/{pid}/status').read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(key + ':'))


@contextlib.contextmanager
def job(folder, *command, flags=('-q', '-o', 'exectime.log')):
    """Starts a recording in a process group of its own, as a shell would, and ends what is left of that group."""
    with subprocess.Popen([EXECTIME, 'record', *flags, '--', *command], cwd=folder, env=environment(), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          process_group=0) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

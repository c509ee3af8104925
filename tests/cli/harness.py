"""Runs the program under test, and real strace."""
import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / 'tests' / 'data'
EXECTIME = os.environ.get('EXECTIME', str(ROOT / 'build' / 'exectime'))
SANITIZED = bool(os.environ.get('EXECTIME_SANITIZED'))
MS = 1_000_000


def environment(**changes):
    """The same for every developer. A sanitizer's finding gets a status that exectime never uses."""
    kept = {name: value for name, value in os.environ.items()
            if name not in ('NO_COLOR', 'COLUMNS', 'MAKEFLAGS', 'MAKELEVEL', 'MFLAGS', 'CC', 'CFLAGS',
                            'DEBUGINFOD_URLS')}
    return {**kept, 'LC_ALL': 'C.UTF-8', 'TERM': 'xterm', 'ASAN_OPTIONS': 'exitcode=99',
            'UBSAN_OPTIONS': 'exitcode=99:print_stacktrace=1', **changes}


def run(*arguments, status=0, stdin=b'', env=None, **options):
    """Runs exectime and checks its status, unless that is None. Gives stdout and stderr as text."""
    result = subprocess.run([EXECTIME, *map(str, arguments)], capture_output=True, timeout=120,
                            input=stdin.encode() if isinstance(stdin, str) else stdin,
                            env=environment(**(env or {})), **options)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert status is None or result.returncode == status, f'status {result.returncode}: {result.stderr}'
    return result


def run_json(*arguments, **options):
    return json.loads(run(*arguments, '--format', 'json', **options).stdout)


def all_execs(*arguments, **options):
    """The report's JSON with every exec, in order of start."""
    document = run_json(*arguments, '-n', 'all', **options)
    document['execs'].sort(key=lambda row: (row['start_ns'], row['id']))
    return document


def strace(log, *command, flags=('-f', '-ttt'), **options):
    """Traces a command into `log`, whatever its status."""
    subprocess.run(['strace', *flags, '-o', str(log), *map(str, command)], capture_output=True, timeout=120,
                   stdin=subprocess.DEVNULL, env=environment(), **options)
    return log


def wait_until(condition):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, 'timed out'
        time.sleep(0.01)
    return result

"""What the tests of `exectime compare` and of the GitHub Action share."""
import json
import os
import subprocess
from pathlib import Path

from harness import environment, run
from recording import write_script

# So that a busy machine fails nothing. The unit tests hold the rule to its thresholds.
LENIENT = tuple(f'--threshold={rule} off' for rule in ('slower', 'gross', 'changed', 'parallelism', 'wait'))
QUICK = ('--pairs', '1', '--threshold=new off', *LENIENT)
MANY_EXECS = 'n=0; while [ $((n += 1)) -le 40 ]; do /bin/true; done'


def burn(rounds):
    """A script that computes for a few milliseconds a round."""
    return f'#!/bin/sh\nn=0\nwhile [ $n -lt {rounds * 2000} ]; do n=$((n + 1)); done\n'


def make_side(folder, job, **scripts):
    """A folder with the script ./job, and others by their names."""
    folder.mkdir(exist_ok=True)
    for name, text in {'job': f'#!/bin/sh\n{job}\n', **scripts}.items():
        write_script(folder / name, text)
    return folder


def scratch_of(tmp_path):
    (tmp_path / 'scratch').mkdir(exist_ok=True)
    return tmp_path / 'scratch'


def compare(tmp_path, *arguments, cwd=None, env=None, **options):
    """Runs it with a TMPDIR of its own, which it must leave empty."""
    scratch = scratch_of(tmp_path)
    result = run('compare', *arguments, cwd=cwd or tmp_path, env={'TMPDIR': str(scratch), **(env or {})}, **options)
    assert list(scratch.iterdir()) == []
    return result


def verdict(tmp_path, *flags, **options):
    """Of ./job in the folders old and new."""
    return json.loads(compare(tmp_path, 'old', 'new', '--format', 'json', *flags, '--', './job', **options).stdout)


def failures(document):
    return [(finding['rule'], finding['label']) for finding in document['findings']]


def git(folder, *arguments):
    settings = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'protocol.file.allow=always']
    return subprocess.run(['git', *settings, *map(str, arguments)], cwd=folder, check=True, text=True,
                          capture_output=True, env=environment(GIT_CONFIG_GLOBAL=os.devnull)).stdout.strip()


def commit(folder, job, **scripts):
    make_side(folder, job, **scripts)
    if not (folder / '.git').exists():
        git(folder, 'init', '-b', 'main')
    git(folder, 'add', '-A')
    git(folder, 'commit', '--allow-empty', '-m', 'Change the job')
    return git(folder, 'rev-parse', 'HEAD')


def snapshot(folder):
    """Every file's date and contents, those under .git too."""
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in Path(folder).rglob('*')}

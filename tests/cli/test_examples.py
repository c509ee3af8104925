"""Runs the commands of docs/examples.md, and checks that they still lead where the page says."""
import os
import re
import subprocess
from pathlib import Path

from harness import EXECTIME, ROOT, environment

PAGE = (ROOT / 'docs' / 'examples.md').read_text()


def follow(title, folder):
    """The status and output of each exectime command that prints a report."""
    section = PAGE.split(f'\n## {title}\n')[1].split('\n## ')[0]
    for name, text in re.findall(r'^`(\S+)`:\n\n```\w+\n(.*?)^```', section, re.M | re.S):
        (folder / name).write_text(text)
    reports = []
    for command in re.findall(r'^\$ (.*)', section, re.M):
        result = subprocess.run(['bash', '-ec', command], cwd=folder, capture_output=True, text=True, timeout=300,
                                env=environment(PATH=f'{Path(EXECTIME).parent}:/usr/bin:/bin', HOME=str(folder)))
        if re.match('exectime (?!record)', command):
            reports.append((result.returncode, result.stdout))
        else:
            assert result.returncode == 0, result.stderr
    return reports


def test_a_slow_script(tmp_path):
    (blamed, blame), (diffed, diff) = follow('A slow script', tmp_path)
    assert (blamed, diffed) == (0, 0)
    assert 'sed x300, started at stamp.sh:2' in blame
    assert re.search(r'300 \S+ 1\b.*sed|sed.*300 \S+ 1\b', diff)


def test_a_slow_build(tmp_path):
    (blamed, blame), (diffed, diff) = follow('A slow build', tmp_path)
    assert (blamed, diffed) == (0, 0)
    assert 'Makefile:3' in blame and 'cc1' in diff
    assert 'jobs one at a time' in blame or len(os.sched_getaffinity(0)) == 1


def test_a_regression_in_ci(tmp_path):
    (slower, verdict), (mended, _) = follow('A regression in CI', tmp_path)
    assert (slower, mended) == (1, 0)
    assert 'python3 tables.py' in verdict

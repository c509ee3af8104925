"""Runs the commands of the guides in docs/, and checks that they still lead where the pages say."""
import os
import re
import subprocess
from pathlib import Path

from harness import EXECTIME, ROOT, environment


def follow(page, folder):
    """The status and output of each exectime command that prints a report."""
    guide = (ROOT / 'docs' / page).read_text()
    for name, text in re.findall(r'^`(\S+)`:\n\n```\w+\n(.*?)^```', guide, re.M | re.S):
        (folder / name).write_text(text)
    reports = []
    for command in re.findall(r'^\$ (.*)', guide, re.M):
        result = subprocess.run(['bash', '-ec', command], cwd=folder, capture_output=True, text=True, timeout=300,
                                env=environment(PATH=f'{Path(EXECTIME).parent}:/usr/bin:/bin', HOME=str(folder)))
        if re.match('exectime (?!record)', command):
            reports.append((result.returncode, result.stdout))
        else:
            assert result.returncode == 0, result.stderr
    return reports


def test_a_slow_script(tmp_path):
    (blamed, blame), (diffed, diff) = follow('slow-startup.md', tmp_path)
    assert (blamed, diffed) == (0, 0)
    assert 'sed x300, started at stamp.sh:2' in blame
    assert re.search(r'300 \S+ 1\b.*sed|sed.*300 \S+ 1\b', diff)


def test_a_slow_build(tmp_path):
    (blamed, blame), (diffed, diff) = follow('slow-build.md', tmp_path)
    assert (blamed, diffed) == (0, 0)
    assert 'Makefile:3' in blame and 'cc1' in diff
    assert 'jobs one at a time' in blame or len(os.sched_getaffinity(0)) == 1


def test_a_regression_in_ci(tmp_path):
    [(status, verdict)] = follow('ci.md', tmp_path)
    assert status == 1
    assert 'python3 tables.py' in verdict

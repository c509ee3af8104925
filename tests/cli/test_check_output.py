"""The gate's formats, and the commands of docs/gate.md."""
import json
import os
import re
import subprocess
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_logs import Logs, Step, job
from harness import EXECTIME, ROOT, environment, run

HOSTILE = r'a<b>&|`%\n::error::\33[31m'
MESSAGE = 'under ci.sh: sed 20 -> 120 execs (+200ms)'


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


@pytest.fixture
def sides(logs):
    return '--baseline', logs.write(job(*[Step('sed')] * 20)), logs.write(job(*[Step('sed')] * 120))


def test_one_run_prints_text_and_writes_the_rest(sides, tmp_path):
    formats = 'json', 'markdown', 'junit', 'github'
    text = run('check', *sides, *(f'--{name}={tmp_path / name}' for name in formats), status=1).stdout
    assert text.startswith('FAIL  1 regression (1 old run, 1 new); total 45.0ms -> 245ms')
    assert f'  count  {MESSAGE}\n' in text
    for name in formats:
        assert (tmp_path / name).read_text() == run('check', *sides, '--format', name, status=1).stdout
    assert json.loads((tmp_path / 'json').read_text())['findings'][0]['message'] == MESSAGE
    assert '| count | `sed` | 20 -&gt; 120 execs (+200ms) | `ci.sh` |\n' in (tmp_path / 'markdown').read_text()
    assert (tmp_path / 'github').read_text() == f'::error title=exectime count::{MESSAGE}\n'


def test_junit_counts_its_cases(sides):
    for options, status in (sides, 1), (['--max-execs=999', sides[1]], 0):
        suite = ElementTree.fromstring(run('check', *options, '--format=junit', status=status).stdout)[0]
        assert int(suite.get('tests')) == len(suite.findall('testcase')) > 0
        assert [failure.get('message') for failure in suite.iter('failure')] == [MESSAGE] * status
        assert int(suite.get('failures')) == status


def test_log_text_stays_text(logs):
    def output(name):
        return run('check', '--rule', 'forbid a*', logs.write(job(Step(HOSTILE))), '--format', name, status=1).stdout
    assert '\033' not in output('text')
    assert r'a<b>&|`%\n' in ElementTree.fromstring(output('junit')).find('.//failure').text
    assert len(output('github').splitlines()) == 1 and '`%25' in output('github')
    assert r'`` a<b>&\|`%\n::error::\x1b[31m ``' in output('markdown')


@pytest.mark.parametrize('name', ['markdown', 'junit', 'github'])
def test_published_formats_mask_secrets(logs, name):
    arguments = 'check', '--rule', 'max-count 0 /curl --token=hunter2/', logs.write(job()), '--format', name
    assert 'hunter2' not in run(*arguments).stdout
    assert 'hunter2' in run(*arguments, '--no-redact').stdout


def test_long_lists_are_shortened_for_people_only(logs):
    arguments = 'check', '--rule', 'max-self 9ms', logs.write(job(*(Step(f'tool{n}', 20) for n in range(14))))
    assert 'and 4 more' in run(*arguments, status=1).stdout
    assert run(*arguments, '-n', 'all', status=1).stdout.count('max-self') == 14
    assert len(json.loads(run(*arguments, '--format=json', status=1).stdout)['findings']) == 14


def test_an_output_that_fails_is_no_pass(sides, tmp_path):
    result = run('check', '--max-execs=999', sides[1], '--junit', tmp_path / 'missing' / 'out.xml', status=2)
    assert 'out.xml' in result.stderr


def documented_scripts():
    """The shell blocks, and the scripts within the YAML blocks."""
    blocks = re.findall(r'^```(sh|yaml)\n(.*?)^```', (ROOT / 'docs' / 'gate.md').read_text(), re.S | re.M)
    return [text if kind == 'sh' else textwrap.dedent(re.search(r'\|\n(( +).*\n(\2.*\n)*)', text)[1])
            for kind, text in blocks]


def test_the_documented_commands_make_a_working_gate(tmp_path):
    def shell(script):
        path = f'{Path(EXECTIME).parent}:{os.environ["PATH"]}'
        env = environment(PATH=path, BASE='base', GITHUB_STEP_SUMMARY='summary.md', TMPDIR=str(tmp_path),
                          GIT_CONFIG_GLOBAL=os.devnull)
        return subprocess.run(['sh', '-ec', script], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)

    def commit(script):
        (tmp_path / 'ci.sh').write_text(f'#!/bin/sh\n{script}\n')
        (tmp_path / 'ci.sh').chmod(0o755)
        shell('git init -q; git add ci.sh; git -c user.name=ci -c user.email=ci@example.invalid commit -qm change;'
              'git tag base || :').check_returncode()

    scripts = documented_scripts()
    commit('echo a | sed s/a/b/')
    for script in scripts:
        result = shell(script)
        # A stalled machine can slow a real run. No verdict of that kind is asserted.
        assert result.returncode == 0 or re.search(r'^  (gross|slower) ', result.stdout, re.M), script + result.stderr

    commit('for n in $(seq 40); do echo a | sed s/a/b/; done')
    gates = [script for script in scripts if 'strace' in script and 'check --baseline' in script]
    assert len(gates) == 4
    for script in gates:
        result = shell(script)
        assert result.returncode == 1 and 'under ci.sh: sed 1 -> 40 execs' in result.stdout, script + result.stderr
    assert '`sed`' in (tmp_path / 'summary.md').read_text()
    assert 'sed 1 -> 40' in ''.join(ElementTree.parse(tmp_path / 'exectime.xml').getroot().itertext())

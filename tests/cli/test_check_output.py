"""The gate's formats, and the commands of docs/gate.md."""
import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_logs import Logs, Step, job
from harness import EXECTIME, ROOT, environment, run

HOSTILE = r'a<b>&|`%\n::error::\33[31m'
MESSAGE = 'sed 20 -> 120 execs (+200ms); under ci.sh'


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
    assert '  count  sed 20 -> 120 execs (+200ms)\n           under ci.sh\n' in text
    assert 'not compared, because' in text and 'fewer than 3 runs' in text
    for name in formats:
        assert (tmp_path / name).read_text() == run('check', *sides, '--format', name, status=1).stdout
    assert json.loads((tmp_path / 'json').read_text())['findings'][0]['message'] == MESSAGE
    assert '| count | `sed` | 20 -&gt; 120 execs (+200ms) | `ci.sh` |\n' in (tmp_path / 'markdown').read_text()
    assert (tmp_path / 'github').read_text() == f'::error title=exectime count::{MESSAGE}\n'


@pytest.mark.parametrize('name', ['text', 'json', 'markdown', 'junit', 'github'])
def test_an_accepted_step_passes_and_is_shown(sides, name):
    output = run('check', *sides, '--accept', 'sed', '--format', name).stdout.replace('\\', '')
    assert '120 execs (+200ms); accepted by --accept' in output
    assert '1 accepted' in output or json.loads(output)['notes'][0]['accepted_by'] == '--accept'


def test_accepting_lifts_no_limit_and_a_misspelt_step_is_pointed_out(sides):
    run('check', *sides, '--accept', 'sed', '--rule', 'max-count 99 sed', status=1)
    assert "'sde' matches nothing" in run('check', *sides, '--accept', 'sde', status=1).stderr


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


def test_the_job_summary_is_added_to_and_any_other_file_replaced(sides, tmp_path):
    summary, other = tmp_path / 'summary.md', tmp_path / 'other.md'
    for path in summary, other:
        path.write_text('Built.')
        run('check', *sides, '--markdown', path, status=1, env={'GITHUB_STEP_SUMMARY': str(summary)})
    assert summary.read_text() == 'Built.\n\n' + other.read_text() and other.read_text().startswith('### exectime')


@pytest.mark.parametrize('count, last', [(10, 'tool9 self time'), (11, '2 more, of 11 failures in all: tool9, tool10')])
def test_the_ten_annotations_that_github_shows_account_for_all(logs, count, last):
    log = logs.write(job(*(Step(f'tool{n}', 90 - n) for n in range(count))))
    lines = run('check', '--rule', 'max-self 9ms', '--format=github', log, status=1).stdout.splitlines()
    assert len(lines) == 10 and last in lines[-1]


def test_junit_has_a_case_for_each_warning(logs):
    report = run('check', '--max-execs=9', '--rule', 'ignore misspelt', '--format=junit', logs.write(job())).stdout
    suite = ElementTree.fromstring(report)[0]
    assert int(suite.get('tests')) == len(suite.findall('testcase'))
    assert sum('misspelt' in output.text for output in suite.findall('testcase/system-out')) == 1


def seds(script, counts):
    return job(*(Step('sed', site=f'{script}:{line}') for line, count in counts.items() for _ in range(count)))


@pytest.mark.parametrize('new_lines, blamed', [({4: 90, 9: 50}, 9), ({4: 50, 7: 90}, 4), ({4: 140}, 4)])
def test_the_line_that_grew_is_named_although_the_script_moved(logs, tmp_path, new_lines, blamed):
    saved = run('baseline', logs.write(seds('/old/checkout/ci/a,b.sh', {4: 90}), recorder=True)).stdout
    assert 'checkout' not in saved
    arguments = ('check', '--baseline', logs.file(saved, 'json'),
                 logs.write(seds(tmp_path.resolve() / 'ci/a,b.sh', new_lines), recorder=True))

    def output(name, workspace=tmp_path):
        return run(*arguments, '--format', name, status=1, env={'GITHUB_WORKSPACE': str(workspace)}).stdout
    assert f'started at ci/a,b.sh:{blamed}\n' in output('text') and f'`ci/a,b.sh:{blamed}`' in output('markdown')
    assert output('github').startswith(f'::error file=ci/a%2Cb.sh,line={blamed},title=')
    assert output('github', workspace=tmp_path / 'c').startswith('::error title=')
    assert json.loads(output('json'))['findings'][0]['started_at']['line'] == blamed


def test_a_broken_limit_names_the_line_of_the_nearest_script(logs, tmp_path):
    log = logs.write(job(Step('cc a.c', 1, [Step('cc1 a.c', 900)], site=f'{tmp_path.resolve()}/Makefile:8')),
                     recorder=True)
    result = run('check', '--rule', 'max-self 1ms cc1', '--format=github', log, status=1, cwd=tmp_path,
                 env={'GITHUB_WORKSPACE': ''})
    assert result.stdout.startswith('::error file=Makefile,line=8,')


def documented_scripts():
    return re.findall(r'^```sh\n(.*?)^```', (ROOT / 'docs' / 'gate.md').read_text(), re.S | re.M)


def test_the_documented_commands_make_a_working_gate(tmp_path):
    def shell(script):
        path = f'{Path(EXECTIME).parent}:{os.environ["PATH"]}'
        env = environment(PATH=path)
        return subprocess.run(['sh', '-ec', script], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)

    def write_script(script):
        (tmp_path / 'ci.sh').write_text(f'#!/bin/sh\n{script}\n')
        (tmp_path / 'ci.sh').chmod(0o755)

    scripts = documented_scripts()
    write_script('echo a | sed s/a/b/')
    for script in scripts:
        result = shell(script)
        # A stalled machine can slow a real run. No verdict of that kind is asserted.
        is_slow = re.search(r'^  (gross|slower|parallelism) ', result.stdout, re.M)
        assert result.returncode == 0 or is_slow, script + result.stderr

    write_script('for n in $(seq 40); do echo a | sed s/a/b/; done')
    [gate] = [script for script in scripts if 'check --baseline' in script]
    result = shell(gate)
    assert result.returncode == 1 and 'sed 1 -> 40 execs' in result.stdout, result.stderr

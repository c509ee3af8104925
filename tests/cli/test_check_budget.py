"""Budgets: their syntax, and what each limit holds."""
import json

import pytest
from gate_logs import Logs, Step, job, log_text, without_forks
from harness import DATA, MS, run
from story import Story

BUILD = job(Step('make', 10, [Step('cc1 -O0 a.c', 900), Step('cc1 b.c', 300), *[Step('sed')] * 5]), Step('curl x', 75))


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


def broken(*arguments):
    result = run('check', '--format', 'json', *arguments, status=None)
    findings = json.loads(result.stdout)['findings']
    assert result.returncode == bool(findings)
    return [(row['label'], row['old'], row['new']) for row in findings]


@pytest.mark.parametrize('options, expected', [
    (['--max-total', '1.3s', '--max-exec', '1.3s', '--max-execs', '10'], []),
    (['--max-total', '1299ms'], [('(whole run)', 1299 * MS, 1300 * MS)]),
    (['--max-execs', '9'], [('(whole run)', 9, 10)]),
    (['--max-execs', '0'], [('(whole run)', 0, 10)]),
    (['--max-exec', '500ms'], [('cc1 a.c', 500 * MS, 900 * MS)]),
    (['--max-exec', '1s'], [('make', 1000 * MS, 1220 * MS)]),
])
def test_limits_on_the_command_line(logs, options, expected):
    assert broken(*options, logs.write(BUILD)) == expected


@pytest.mark.parametrize('text, expected', [
    ('max-self 1s', []),
    ('max-self 200ms cc1', [('cc1 a.c', 200 * MS, 900 * MS), ('cc1 b.c', 200 * MS, 300 * MS)]),
    ('max-self 200ms cc1 b*', [('cc1 b.c', 200 * MS, 300 * MS)]),
    ('max-self-sum 1s cc1', [('cc1', 1000 * MS, 1200 * MS)]),
    ('max-wall 1s make', [('make', 1000 * MS, 1220 * MS)]),
    ('max-count 4 sed', [('sed', 4, 5)]),
    ('max-count 5 sed', []),
    ('forbid curl', [('curl', 0, 1)]),
    ('forbid /usr/bin/cu*', [('curl', 0, 1)]),
    (r'forbid / -O0\b/', [('cc1 a.c', 0, 1)]),
    ('forbid cur', []),
    ('max-execs 5\nignore sed', []),
])
def test_limits_in_a_file(logs, text, expected):
    assert broken('--budget', logs.file(text, 'budget'), logs.write(BUILD)) == expected


@pytest.mark.parametrize('content', [
    b'max-self 0.5s cc1 a.c',
    b'\xef\xbb\xbf# limits\r\n\r\n\tMAX-SELF\t500 ms\t"cc1 a.c"   # the big one\r\n',
    b'# limits\rmax-self: 500ms cc1  a.c\r',
    'max-self = 500\u00a0ms \u201ccc1 a.c\u201d\n'.encode(),
    'max-self 500ms cc1 a.c\r\n'.encode('utf-16'),
])
def test_a_budget_reads_however_it_was_typed(logs, content):
    assert broken('--budget', logs.file(content, 'budget'), logs.write(BUILD)) == [('cc1 a.c', 500 * MS, 900 * MS)]


@pytest.mark.parametrize('line, cause', [
    ('max-slef 1s', "unknown rule 'max-slef'"), ('max-self 500 cc1', 'with its unit'), ('max-self 1,5s', "'1,5s'"),
    ('max-self -1s', "'-1s'"), ('max-self', 'duration'), ('max-total 1min 30s', "'30s' is left over"),
    ('max-self 1min 30s', 'left over'), ('max-count 1 000', 'left over'), ('max-count 1.5', 'whole number'),
    ('max-memory 512', 'a size'), ('forbid', 'needs a pattern'), ('forbid curl, wget', 'one pattern a line'),
    ('forbid "curl', 'quotes'), ('forbid /(/', 'parenthes'), ('threshold faster 5%', "'faster' has no threshold"),
    ('threshold new 5%', 'duration'), ('forbid a\0b', 'not plain text'),
])
def test_a_mistake_gives_file_line_and_cause(logs, line, cause):
    budget = logs.file(f'# fine\nmax-total 1h\n{line}\n', 'budget')
    message = run('check', '--budget', budget, logs.write(BUILD), status=2).stderr
    assert f'{budget}:3: ' in message and cause in message


def test_a_rule_that_matches_nothing_warns(logs):
    budget = logs.file('max-self 1s rustc\nignore sleep\nforbid wget\nmax-count 9 sed\n', 'budget')
    warnings = [line for line in run('check', '--budget', budget, logs.write(BUILD)).stderr.splitlines()
                if 'matches nothing' in line]
    assert len(warnings) == 2 and f"{budget}:1: 'rustc'" in warnings[0] and f"{budget}:2: 'sleep'" in warnings[1]


def test_times_go_by_the_median_run_and_counts_by_the_worst(logs):
    quick, slow = logs.write(job(Step('xz', 100))), logs.write(job(Step('xz', 900), Step('curl')))
    for limit in ['--max-total', '500ms'], ['--rule', 'max-self 500ms']:
        assert not broken(*limit, quick, slow, quick)
        assert broken(*limit, quick, slow)
    assert broken('--rule', 'forbid curl', quick, slow, quick) == [('curl', 0, 1)]


def test_a_limit_on_what_the_log_does_not_tell_gives_no_verdict(logs):
    link = job(Step('ld', 50, rss_mib=600, cpu_ms=40))
    assert 'exectime record' in run('check', '--rule', 'max-memory 1GB', logs.write(link), status=2).stderr
    recorded = logs.write(link, recorder=True)
    assert broken('--rule', 'max-memory 0.5GiB', recorded) == [('ld', 512 << 20, 600 << 20)]
    assert broken('--rule', 'max-cpu 30ms', recorded) == [('ld', 30 * MS, 40 * MS)]


def test_a_budget_from_the_first_release_means_the_same():
    findings = broken('--budget', DATA / 'gate' / 'version-1.budget', DATA / 'workloads' / 'cmake-build.log')
    assert sorted((label, limit) for label, limit, _ in findings) == [
        ('cc1 parser_big.c', 1000 * MS), ('cmake -E cmake_echo_color', 20), ('python3 gen_tables.py', 0)]


@pytest.mark.parametrize('pattern, status', [
    ('bin/gzip', 1), ('./gzip', 1), ('./usr/*/gzip', 1), ('/usr/bin/gzip', 1), ('in/gzip', 0), ('/bin/gzip', 0)])
def test_a_relative_pattern_matches_the_end_of_a_path(tmp_path, pattern, status):
    run('check', '--rule', f'forbid {pattern}', Logs(tmp_path).write(job(Step('gzip'))), status=status)


def test_a_list_after_forbid_does_not_pass_in_silence(tmp_path):
    log = Logs(tmp_path).write(job(Step('wget'), Step('git status')))
    assert "but 'wget' ran" in run('check', '--rule', 'forbid curl wget', log).stderr
    assert run('check', '--rule', 'forbid git clone', log).stderr == ''


def test_the_total_shown_is_the_mean_of_the_middle_two(logs):
    verdict = json.loads(run('check', '--format=json', '--max-total=1min', logs.write(job(ms=1000)),
                             logs.write(job(ms=3000))).stdout)
    assert verdict['new_total_ns'] == 2000 * MS


def test_the_total_ends_with_the_command_and_not_with_its_daemon(logs):
    text = log_text(job(Step('agent', status=None), Step('xz', 993))) + '101 1800000060.000000 +++ exited with 0 +++\n'
    assert broken('--max-total=900ms', logs.file(text)) == [('(whole run)', 900 * MS, 1000 * MS)]


def test_a_peak_that_a_replaced_exec_took_with_it_is_pointed_out(logs):
    first, *rest = log_text(Step('true'), recorder=True).splitlines(True)
    log = logs.file(''.join([first.replace('true', 'loader'), rest[0], first, *rest[1:]]))
    assert "1 exec whose peak memory" in run('check', '--rule', 'max-memory 80MiB', log).stderr
    assert run('check', '--rule', 'max-memory 80MiB true', log).stderr == ''


@pytest.mark.parametrize('rule, count', [('max-count 0 lint', 3), ('max-count 0 /usr/bin/node', 3), ('max-count 0', 7)])
def test_a_pattern_counts_an_env_script_once(logs, rule, count):
    story = Story()
    for start in 100, 200, 300:
        story.execute(story.run(story.root, 'lint a', start, start + 50), start + 1, 'node /usr/bin/lint a')
    found = broken('--budget', logs.file(rule, 'budget'), logs.file(str(story), 'log'))
    assert [new for label, old, new in found] == [count]


@pytest.mark.parametrize('rule, metric, strace_helps', [('max-self 1s', 'self time', True),
                                                        ('max-memory 1GiB', 'peak memory', False)])
def test_a_limit_that_the_log_cannot_show_says_how_to_record(logs, rule, metric, strace_helps):
    story = Story()
    story.run(story.root, 'cc a.c', 100, 200, wait=None)
    complaint = run('check', '--rule', rule, logs.file(without_forks(str(story)), 'log'), status=2).stderr
    assert f'does not show the {metric}' in complaint and '`exectime record`' in complaint
    assert ('-e trace=%process -s 4096' in complaint) == strace_helps

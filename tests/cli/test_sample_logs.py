"""Real logs of every form, against values that a separate script worked out."""
import json

import pytest

from harness import DATA, run, run_json

LOGS = sorted([*DATA.glob('forms/*.log'), *DATA.glob('forms/*.ff'), *DATA.glob('workloads/*.log')])
SETTLED = [log for log in LOGS if log.with_suffix('.expect.json').exists()]
IDENTITY = ('start_ns', 'pid', 'path', 'argv')


def assert_matches(expected, document):
    for key in expected.keys() & {'total_ns', 'failed_exec_count'}:
        assert document[key] == expected[key]
    assert len(document['execs']) == document['exec_count'] == len(expected['execs'])
    unmatched, twins = list(document['execs']), []
    for row in expected['execs']:
        twins.append(next(twin for twin in unmatched if all(twin[key] == row[key] for key in IDENTITY if key in row)))
        unmatched.remove(twins[-1])
    for row, twin in zip(expected['execs'], twins):
        if row.get('parent') is not None:
            row = {**row, 'parent': twins[row['parent']]['id']}
        assert {key: twin[key] for key in row} == row


@pytest.mark.parametrize('log', SETTLED, ids=lambda log: log.stem)
def test_expected_values(log):
    expected = json.loads(log.with_suffix('.expect.json').read_text())
    tree = run_json('tree', log)
    assert_matches(expected, tree)
    assert not any('could not be read' in warning for warning in tree['warnings'])
    if not expected['timed']:
        assert '-ttt' in run(log, status=2).stderr
        return
    report = run_json('-n', 'all', log)
    assert report['execs'] == sorted(tree['execs'], key=lambda row: (-row['duration_ns'], row['start_ns'], row['id']))


def ends(name):
    return [(row['path'], row['end'], row['duration_ns']) for row in run_json('tree', DATA / 'forms' / name)['execs']]


def test_an_exec_that_strace_lets_go_of_counts_and_ends_at_its_sigchld():
    assert ends('detach-on-execve.log')[1] == ('/bin/true', 'exit', 1_588_000)


def test_raw_arguments_give_times_and_a_tree_but_no_paths():
    document = run_json('tree', DATA / 'forms' / 'execve-raw.log')
    assert [(row['path'], row['parent']) for row in document['execs']] == [(None, None), *[(None, 1)] * 3, (None, None)]
    assert document['execs'][-1]['exit_code'] == 1
    assert '-e raw' in document['warnings'][0]


def test_a_threads_exec_whose_first_half_was_filtered_out_still_ends_the_old_program():
    assert ends('thread-execve-z.log') == [('./demo', 'exec', 25_967_000), (None, 'exit', 23_741_000)]


def test_under_qq_a_child_with_no_end_is_measured_to_its_own_last_event():
    assert ends('sigchld-coalesced-qq.log')[2:] == [('/bin/true', 'unknown', 0)] * 2


@pytest.mark.parametrize(
    'name, flag',
    [
        ('prefix-file-no-follow.log', 'with -f'),
        ('snapd-trace-exec-style.log', '-e trace=%process'),
        ('prefix-file.log', '-s 4096'),
        ('time-t.log', '-ttt'),
        ('truncated-strace-killed.log', 'cut off'),
        ('quiet-qq.log', '-qq'),
        ('quiet-q-stderr.log', '-o FILE'),
        ('signal-none-hides-killed.log', '-e signal='),
        ('attach-p-detached.log', 'no successful exec'),
    ],
)
def test_what_a_log_cannot_tell_is_said_once(name, flag):
    result = run('--format', 'json', DATA / 'forms' / name)
    assert result.stderr.count(flag) == 1
    assert [
        f'exectime: warning: {warning}' for warning in json.loads(result.stdout)['warnings']
    ] == result.stderr.splitlines()


@pytest.mark.parametrize('name', ['prefix-file-no-follow.log', 'snapd-trace-exec-style.log', 'fork-family.log'])
def test_self_time_is_null_where_children_are_hidden(name):
    assert run_json('tree', DATA / 'forms' / name)['execs'][0]['self_ns'] is None


def test_a_good_log_draws_no_warning():
    assert run(DATA / 'workloads' / 'background-children.log').stderr == ''

"""exectime explain: what one exec spent its time on."""
import re
import sys

import pytest
from harness import DATA, MS, run, run_json, strace
from story import Story

CONNECT = 'connect(3, {sa_family=AF_INET, sin_port=htons(80)}, 16'


def explain(story, *options):
    return run_json('explain', *options, stdin=str(story))


def stretches(rows):
    return [(row['name'], row['start_ns'] / MS, row['duration_ns'] / MS, row['upper_bound']) for row in rows]


def client(timed):
    story = Story('client', end=9000)
    for time, text, took in [(1, 'brk(NULL) = 0x1000', 1), (2000, CONNECT + ') = 0', 5000),
                             (7010, 'read(3, "a", 1) = 1', 100), (7200, 'read(3, "b", 1) = 1', 300)]:
        story.line(story.root, time, text + (f' <{took / 1000:.6f}>' if timed else ''))
    story.line(story.root, 8999, 'exit_group(0) = ?')
    return story


def test_with_call_times_calls_and_gaps_are_exact():
    document = explain(client(timed=True), '-n', 2)
    assert [(row['name'], row['count'], row['total_ns'] / MS, row['longest_ns'] / MS, row['upper_bound'])
            for row in document['syscalls']] == [('connect', 1, 5000, 5000, False), ('read', 2, 400, 300, False)]
    assert stretches(document['calls']) == [('connect', 2000, 5000, False), ('read', 7200, 300, False)]
    assert stretches(document['gaps']) == [('brk', 2, 1998, False), ('read', 7500, 1499, False)]
    assert document['calls'][0]['text'].startswith(CONNECT)
    assert [document[key] / MS for key in ('in_calls_ns', 'in_gaps_ns', 'unsplit_ns')] == [5401, 3597, 1]


def test_without_them_times_are_marked_as_bounds():
    document = explain(client(timed=False), '-n', 2)
    assert stretches(document['calls']) == [('connect', 2000, 5010, True), ('brk', 1, 1999, True)]
    assert document['syscalls'][0]['upper_bound']
    text = run('explain', stdin=str(client(timed=False))).stdout
    assert '<=5.01s' in text and 'upper bound' in text and 'strace -T' in text


def test_a_resumed_line_ends_its_call_and_threads_are_timed_apart():
    story = Story('client')
    story.line(story.root, 1, 'clone(child_stack=0x1000, flags=CLONE_VM|CLONE_THREAD|CLONE_SIGHAND) = 500')
    story.line(story.root, 10, 'read(3,  <unfinished ...>')
    story.line(500, 20, 'getpid() = 101')
    story.line(500, 50, 'exit(0) = ?')
    story.line(500, 51, '+++ exited with 0 +++')
    story.line(story.root, 910, '<... read resumed>"late", 4) = 4')
    document = explain(story)
    assert stretches(document['calls'])[:2] == [('read', 10, 900, False), ('getpid', 20, 30, True)]
    assert document['calls'][0]['text'] == 'read(3, "late", 4) = 4'
    assert (document['thread_count'], document['calls'][1]['tid']) == (2, 500)
    assert stretches(document['gaps'])[0] == ('read', 910, 90, False)


def test_a_call_that_never_returned_lasts_to_the_end():
    story = Story(None)
    story.line(story.run(None, 'client', 0, 3000, signal='SIGKILL'), 100, CONNECT + ' <unfinished ...>')
    call = explain(story)['calls'][0]
    assert (call['duration_ns'], call['unfinished']) == (2900 * MS, True)
    assert '[never returned]' in run('explain', stdin=str(story)).stdout


def family():
    story = Story()
    for name, start, end in [('quick', 10, 110), ('slow', 200, 900)]:
        story.line(story.run(story.root, name, start, end), start + 1, f'open("{name}", O_RDONLY) = 3')
    return story


@pytest.mark.parametrize('options, label', [((), 'slow'), (('--match', 'quick'), 'quick'), (('--id', 2), 'quick')])
def test_which_exec_is_chosen(options, label):
    document = explain(family(), *options)
    assert document['exec']['label'] == label
    assert [row['text'] for row in document['calls']] == [f'open("{label}", O_RDONLY) = 3']


@pytest.mark.parametrize('options', [('--id', 0), ('--id', 99), ('--match', 'absent')])
def test_a_choice_of_nothing_is_an_error(options):
    assert 'exectime tree' in run('explain', *options, stdin=str(family()), status=2).stderr


def test_the_next_exec_is_not_a_call_of_this_one():
    story = Story('first')
    story.line(story.root, 1, 'getpid() = 101 <0.001000>')
    story.line(story.root, 700, 'execve("/usr/bin/next", ["next"], 0x7ffd1000 /* 9 vars */) = 0 <0.200000>')
    assert [row['name'] for row in explain(story)['syscalls']] == ['getpid']


@pytest.mark.parametrize('form', ['text', 'json'])
def test_the_environment_is_never_printed(form):
    story = Story()
    story.line(story.root, 10, 'execve("/no/tool", ["tool"], ["KEY=hunter2"]) = -1 ENOENT (No such file)')
    text = run('explain', '--format', form, stdin=str(story)).stdout
    assert '/no/tool' in text and 'hunter2' not in text


def test_a_log_of_process_calls_alone_gets_a_warning():
    assert '-T' in run('explain', DATA / 'workloads' / 'pipeline.log').stderr


@pytest.mark.parametrize('flags', [('-f', '-ttt'), ('-f', '-ttt', '-T')])
def test_a_fresh_trace_through_a_pipe(tmp_path, flags):
    log = strace(tmp_path / 'log', sys.executable, '-S', '-c', 'import time; time.sleep(0.4)', flags=flags)
    document = run_json('explain', '-', '-n', 'all', stdin=log.read_bytes())
    slept = [row for row in document['calls'] if 'nanosleep' in row['name'] or 'select' in row['name']]
    assert slept[0]['duration_ns'] >= 390 * MS
    assert slept[0]['upper_bound'] == ('-T' not in flags)
    assert not document['warnings']


def totals(document):
    return [(row['name'], row['count'], row['total_ns'] / MS) for row in document['syscalls']]


ATTACH = '''strace: Process 812 attached with 2 threads
[pid   812] 10:00:00.000000 read(7, "save", 4096) = 4 <0.200000>
[pid   813] 10:00:00.300000 futex(0x7f10, FUTEX_WAIT, 0, NULL <unfinished ...>
[pid   812] 10:00:00.400000 fsync(9) = 0 <3.000000>
[pid   812] 10:00:03.500000 write(7, "ok", 2) = 2 <0.001000>
'''


def test_an_attach_has_no_exec_and_is_explained_as_a_whole():
    document = explain(ATTACH)
    assert totals(document) == [('futex', 1, 3200), ('fsync', 1, 3000), ('read', 1, 200), ('write', 1, 1)]
    assert (document['exec'], document['thread_count'], document['warnings']) == (None, 2, [])
    assert 'fsync(9)' in run('explain', stdin=ATTACH).stdout
    assert 'no exec to select' in run('explain', '--id', 1, stdin=ATTACH, status=2).stderr


UNTIMED = '''7 execve("/bin/sh", ["sh"], NULL) = 0 <0.000300>
7 vfork() = 8 <0.000100>
7 wait4(-1,  <unfinished ...>
8 execve("/bin/lookup", ["lookup"], NULL) = 0 <0.000300>
8 poll([{fd=3, events=POLLIN}], 1, 5000) = 0 (Timeout) <5.000000>
8 +++ exited with 0 +++
7 <... wait4 resumed>NULL, 0, NULL) = 8 <5.100000>
7 +++ exited with 0 +++
'''


def test_call_times_are_enough_without_timestamps():
    document = explain(UNTIMED)
    assert (document['exec']['label'], totals(document)) == ('lookup', [('poll', 1, 5000)])
    assert [document['exec']['duration_ns'], document['calls'][0]['start_ns'], document['in_gaps_ns']] == [None] * 3
    assert ' 0s' not in run('explain', stdin=UNTIMED).stdout
    assert '-T' in run('explain', stdin=re.sub(r' <[\d.]+>', '', UNTIMED), status=2).stderr


def test_all_sums_every_process_up_to_its_own_end():
    story = Story(end=5000)
    for command, start in [('cc', 100), (None, 1000)]:
        pid = story.run(story.root, command, start, start + 300, signal='SIGKILL', wait=None)
        story.line(pid, start + 10, 'fsync(3) = 0 <0.040000>')
        story.line(pid, start + 100, 'pause( <unfinished ...>')
    document = explain(story, '--all')
    assert {('fsync', 2, 80), ('pause', 2, 400)} < set(totals(document))
    assert [row['exec_id'] for row in document['calls'] if row['name'] == 'pause'] == [2, None]
    assert '--all' in run('explain', '--all', '--match', 'cc', stdin=str(story), status=2).stderr


def test_the_first_process_on_standard_error_is_one_thread_before_and_after_it_has_a_pid():
    document = explain('''1700000000.000000 execve("/bin/sh", ["sh"], NULL) = 0
1700000000.100000 vfork(strace: Process 8 attached
 <unfinished ...>
[pid     8] 1700000000.200000 execve("/bin/true", ["true"], NULL) = 0
[pid     7] 1700000000.300000 <... vfork resumed>) = 8
[pid     7] 1700000000.400000 getpid() = 7 <0.001000>
[pid     8] 1700000000.500000 +++ exited with 0 +++
1700000009.000000 +++ exited with 0 +++
''')
    assert (document['thread_count'], totals(document)) == (1, [('vfork', 1, 200), ('getpid', 1, 1)])


def test_a_recorded_log_shows_what_is_known_and_how_to_get_more(tmp_path):
    code = 'import threading, time; threading.Thread(target=time.sleep, args=[0.6]).start()'
    run('record', '-q', '-o', tmp_path / 'log', '--', sys.executable, '-S', '-c', code)
    document = run_json('explain', tmp_path / 'log')
    assert [document[key] for key in ('activity', 'thread_count', 'call_count', 'syscalls')] == ['waiting', 2, None, []]
    result = run('explain', tmp_path / 'log')
    assert '2 threads' in result.stdout and '  timer\n' in result.stdout and 'strace -f -ttt -T' in result.stderr
    assert sum(cause['self_ns'] for cause in document['causes']) == document['exec']['self_ns']
    assert [cause['self_ns'] > 4e8 for cause in document['causes'] if cause['cause'] == 'timer'] == [True]
    assert 'no system calls' in run('explain', '--all', tmp_path / 'log', status=2).stderr

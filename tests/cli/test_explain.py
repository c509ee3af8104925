"""exectime explain: what one exec spent its time on."""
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

"""The estimate of how much of a log's time is strace's own."""
import gzip
import itertools

import pytest

from harness import DATA, MS, all_execs, run, run_json, strace
from story import Story

CALLS = ['newfstatat(AT_FDCWD, "/usr/share/doc/a", {st_mode=S_IFREG|0644, st_size=9, ...}, 0) = 0', 'close(4) = 0',
         'getdents64(4, 0x5591d0 /* 0 entries */, 32768) = 0']


def make_calls(story, pid, start, gaps, count):
    """Times are in milliseconds."""
    for call, gap in itertools.islice(zip(itertools.cycle(CALLS), itertools.cycle(gaps)), count):
        start += gap
        story.line(pid, start, call)
    return start


def job(gaps, count, child_ms=0):
    story = Story(end=None)
    start = make_calls(story, story.root, 0, [0.03], 200) + 1
    tool = story.run(story.root, 'tool', start, None)
    end = make_calls(story, tool, start, gaps, count) + 1
    if child_ms:
        story.run(tool, 'child', end, end + child_ms)
    story.line(tool, end + child_ms + 1, '+++ exited with 0 +++')
    story.line(story.root, end + child_ms + 2, '+++ exited with 0 +++')
    return str(story)


@pytest.mark.parametrize('gaps, count, tracer_ms', [
    ([0.031], 300, 7.5),  # a short exec
    ([0.051], 5000, 225),  # stops have become dearer since the log began
    ([0.031] * 400 + [400], 5000, 125),  # it computes now and then
    ([2.001], 500, 15),  # it computes between all its calls
])
def test_each_line_costs_one_stop(gaps, count, tracer_ms):
    """A stop is the usual gap between two calls, less 6 microseconds for the program's own work."""
    tool = all_execs(stdin=job(gaps, count))['execs'][1]
    assert tool['tracer_ns'] == pytest.approx(tracer_ms * MS, rel=0.25)
    assert tool['mostly_tracer'] == (len(gaps) == 1 and gaps[0] < 1)


def test_the_report_orders_programs_by_the_estimate():
    log = job([0.031], 9000, child_ms=100)
    assert [row['program'] for row in run_json('--by', 'program', stdin=log)['rows'][:2]] == ['child', 'tool']
    result = run(stdin=log)
    assert 'EST. UNTRACED' in result.stdout and "% of the self time" in result.stdout
    assert 'exectime record' in result.stderr and '--seccomp-bpf' in result.stderr
    document = all_execs(stdin=log)
    assert document['tracer_ns'] == sum(row['tracer_ns'] for row in document['execs'])


def test_the_calls_of_tasks_that_take_turns_are_told_apart():
    story = Story(end=None)
    start = make_calls(story, story.root, 0, [0.03], 200) + 1
    busy, quiet = (story.run(story.root, name, start, None) for name in ('busy', 'quiet'))
    end = make_calls(story, busy, start, [0.031], 3000)
    make_calls(story, quiet, start, [10], 9)
    for pid in (busy, quiet, story.root):
        story.line(pid, end + 1, '+++ exited with 0 +++')
    assert [row['mostly_tracer'] for row in all_execs(stdin=str(story))['execs'][1:]] == [True, False]


def test_the_answer_does_not_depend_on_how_the_log_is_saved(tmp_path):
    text = job([0.031, 0.07, 0.043], 20000)
    (tmp_path / 'log').write_text(text)
    expected = all_execs(tmp_path / 'log')
    for saved in (gzip.compress(text.encode()), text.replace('\n', '\r\n'), '\n' * 5000 + text.replace('\n', '\n  ')):
        assert all_execs(stdin=saved) == expected


def test_a_log_without_the_calls_does_not_tell():
    assert {row['mostly_tracer'] for row in all_execs(DATA / 'workloads' / 'pipeline.log')['execs']} == {None}


def test_the_recorder_stops_no_call(tmp_path):
    run('record', '-q', '-o', tmp_path / 'log', '--', 'true')
    assert all_execs(tmp_path / 'log')['execs'][0]['mostly_tracer'] is False


def test_a_real_sleep_is_not_marked(tmp_path):
    assert all_execs(strace(tmp_path / 'log', 'sleep', '0.1'))['execs'][0]['mostly_tracer'] is False

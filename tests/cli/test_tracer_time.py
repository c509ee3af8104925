"""Execs whose time is mostly strace's own are marked, and no others."""
import gzip
import itertools

import pytest

from harness import DATA, all_execs, run, strace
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


@pytest.mark.parametrize('gaps, count, child_ms, is_marked', [
    ([0.05], 5000, 0, True),
    ([0.03] * 40 + [6], 5000, 0, True),  # on a busy machine
    ([0.2], 5000, 0, False),  # it computes between all its calls
    ([0.03] * 40 + [40], 5000, 0, False),
    ([0.05], 300, 0, False),
    ([0.05], 5000, 2000, False),
])
def test_which_execs_are_marked(gaps, count, child_ms, is_marked):
    document = all_execs(stdin=job(gaps, count, child_ms))
    assert [row['mostly_tracer'] for row in document['execs'][:2]] == [False, is_marked]
    assert ['exectime record' in warning and '--seccomp-bpf' in warning
            for warning in document['warnings']] == [True] * is_marked


def test_the_answer_does_not_depend_on_how_the_log_is_read(tmp_path):
    """Close to the limit, where any change in the lines that are drawn would show."""
    for count in range(940, 1120, 30):
        text = job([0.5], 3000) + job([0.05], count).replace('1700000', '1700001')
        (tmp_path / 'log').write_text(text)
        assert all_execs(tmp_path / 'log') == all_execs(stdin=gzip.compress(text.encode()))


def test_a_log_without_the_calls_does_not_tell():
    assert {row['mostly_tracer'] for row in all_execs(DATA / 'workloads' / 'pipeline.log')['execs']} == {None}


def test_the_recorder_stops_no_call(tmp_path):
    run('record', '-q', '-o', tmp_path / 'log', '--', 'true')
    assert all_execs(tmp_path / 'log')['execs'][0]['mostly_tracer'] is False


def test_a_real_sleep_is_not_marked(tmp_path):
    assert all_execs(strace(tmp_path / 'log', 'sleep', '0.1'))['execs'][0]['mostly_tracer'] is False

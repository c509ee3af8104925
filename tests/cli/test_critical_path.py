"""How the critical path uses evidence of waiting, and what it doubts without any. The logs are invented."""
import random

import pytest
from harness import MS, run_json
from story import Story
from test_blame import adds_up, blame, charges, damage, random_story


def recorded(story, *notes):
    """A note is (pid, peer, how), and for a stretch also its times, in ms from the start of `pid`."""
    lines = [' * exectime format 1\n']
    for pid, peer, how, *times in [(story.root, story.root, 'watched'), *notes]:
        stretch = ''.join(f' {key}_ns={time * MS}' for key, time in zip(['from', 'until'], times))
        lines.append(f' * exectime wait pid={pid} on={peer} how={how}{stretch}\n')
    return str(story) + ''.join(lines)


def doubts(source):
    return [(doubt['label'], doubt['other_label'], doubt['path_ns'] / MS) for doubt in blame(source)['doubts']]


@pytest.mark.parametrize('how', ['pipe', 'woken', 'napping'])
def test_a_verdict_that_the_parent_waited_beats_timing(how):
    story = Story()
    log = recorded(story, (story.root, story.run(story.root, 'work', 100, 600, wait=None), how))
    assert charges(log) == {'work': 500, 'sh job.sh': 500} and not doubts(log)


@pytest.mark.parametrize('how', ['busy', 'elsewhere'])
def test_a_verdict_that_it_did_not_beats_timing_too(how):
    story = Story()
    log = recorded(story, (story.root, story.run(story.root, 'work', 100, 995), how))
    assert charges(log) == {'sh job.sh': 1000} and not doubts(log)


def test_a_kind_of_wait_from_a_later_release_is_passed_over():
    story = Story()
    log = recorded(story, (story.root, story.run(story.root, 'work', 100, 995), 'telepathy'))
    assert charges(log)['work'] == 895 and not blame(log)['warnings']


def test_each_stage_is_charged_while_the_others_are_blocked_on_it():
    story = Story()
    fetch, parse, store = (story.run(story.root, name, 0, end)
                           for name, end in [('fetch', 700), ('parse', 800), ('store', 1000)])
    log = recorded(story, (store, parse, 'read', 0, 800), (parse, fetch, 'read', 0, 200),
                   (fetch, parse, 'write', 200, 500), (parse, fetch, 'read', 500, 700))
    assert charges(log) == {'fetch': 400, 'parse': 400, 'store': 200}


def test_the_walk_takes_up_a_build_where_it_left_it():
    story = Story()
    driver, tee = story.run(story.root, 'driver', 0, 950), story.run(story.root, 'tee', 0, 1000)
    story.run(driver, 'compile', 0, 940)
    log = recorded(story, *[(tee, driver, 'read', *times) for times in [(0, 300), (310, 600), (610, 900)]])
    assert charges(log) == {'compile': 880, 'tee': 120}


def test_siblings_that_end_together_are_no_pipeline_where_pipes_would_show():
    story = Story()
    story.run(story.root, 'one', 0, 999)
    story.run(story.root, 'two', 0, 1000)
    assert charges(story) == {'one | two': 1000} and charges(recorded(story)) == {'two': 1000}


def test_processes_that_seem_blocked_on_each_other_end_the_search():
    story = Story()
    one, two = story.run(story.root, 'one', 0, 900), story.run(story.root, 'two', 0, 1000)
    log = recorded(story, (two, one, 'read', 100, 500), (one, two, 'read', 0, 900))
    assert charges(log) == {'one': 400, 'two': 600}


def test_an_orphan_is_charged_while_a_subreaper_waits_for_it():
    story = Story('init')
    orphan = story.run(story.run(story.root, 'launcher', 100, 200), 'daemon', 150, 900, wait=None)
    story.reap(story.root, orphan, 900)
    assert charges(story)['daemon'] == 750


def test_a_parent_that_asks_again_and_again_is_waiting():
    story = Story('python3 job.py')
    child = story.run(story.root, 'work', 100, 600, wait='polling')
    assert charges(story) == {'python3 job.py': 1000}
    for time in range(110, 600, 50):
        story.line(story.root, time, f'wait4({child}, 0x7ffd1000, WNOHANG, NULL) = 0')
    assert charges(story)['work'] == 500 and not doubts(story)


def test_a_child_that_may_have_been_read_from_is_named_as_the_other_candidate():
    story = Story()
    story.run(story.run(story.root, None, 100, 700, wait='polling'), 'work', 110, 690)
    assert doubts(story) == [('sh job.sh', 'work', 600)]
    assert 'exectime record' in blame(story)['warnings'][0]


def test_a_descendant_that_ends_just_before_the_parent_goes_on_is_a_candidate():
    story = Story()
    story.run(story.run(story.root, None, 0, 20), 'work', 10, 800, wait=None)
    story.run(story.root, 'next', 805, 999)
    assert doubts(story) == [('sh job.sh', 'work', 780)]


def test_so_is_a_child_that_dies_just_after_its_parent_went_on():
    story = Story()
    story.run(story.root, 'work', 10, 802, wait='polling')
    story.run(story.root, 'next', 800, 999)
    assert doubts(story) == [('sh job.sh', 'work', 790)]


def test_a_child_that_is_left_running_does_not_end_with_the_log():
    story = Story()
    story.run(story.root, 'server', 100, None)
    story.run(story.root, 'client', 500, 900)
    assert charges(story) == {'client': 400, 'sh job.sh': 600}


def test_a_worker_that_is_killed_right_after_its_job_was_waited_for():
    story = Story('python3 pool.py')
    story.run(story.run(story.root, None, 100, 910, signal='SIGTERM'), 'work', 110, 900)
    story.run(story.root, None, 101, 905)
    assert charges(story)['work'] == 790 and not doubts(story)


def test_small_doubts_add_up_and_are_told_only_if_large():
    story = Story()
    story.run(story.root, 'probe', 0, 100, wait='polling')
    assert not doubts(story)
    for start in 200, 400:
        story.run(story.root, 'probe', start, start + 100, wait='polling')
    assert doubts(story) == [('sh job.sh', 'probe', 300)]


def test_a_parent_that_used_its_core_throughout_leaves_no_doubt():
    story = Story()
    story.run(story.run(story.root, 'busy', 0, 1000, cpu=990), 'work', 100, 600, wait='polling')
    assert not doubts(story)


@pytest.mark.parametrize('parent, expected', [('python3 job.py', [('server', 'python3 job.py', 890)]), ('timeout', [])])
def test_a_killed_child_may_have_been_a_server(parent, expected):
    story = Story(parent)
    story.run(story.root, 'server', 100, 990, signal='SIGTERM')
    assert charges(story)['server'] == 890 and doubts(story) == expected


@pytest.mark.parametrize('cpu, expected', [(None, [('load', 'fetch', 599)]), (880, [])])
def test_a_sibling_may_have_been_reading_from_the_one_before(cpu, expected):
    story = Story()
    story.run(story.root, 'fetch', 100, 700)
    story.run(story.root, 'load', 101, 990, cpu=cpu)
    assert doubts(story) == expected


def test_a_stage_that_begins_with_a_filter_was_reading():
    story = Story()
    story.run(story.root, 'fetch', 100, 700)
    stage = story.run(story.root, None, 101, 990)
    story.run(stage, 'cat', 102, 702)
    story.run(stage, 'load', 702, 989)
    assert charges(story) == {'fetch': 600, 'cat': 2, 'load': 287, 'sh job.sh': 111} and not doubts(story)


def test_long_stages_may_start_further_apart_on_a_busy_machine():
    story = Story()
    story.run(story.root, 'fetch', 100, 900)
    story.run(story.root, 'tee log', 150, 930)
    assert charges(story)['fetch'] == 800


def test_filters_are_not_charged_for_what_feeds_them():
    story = Story()
    for index, name in enumerate(['fetch', 'sort', 'tee log']):
        story.run(story.root, name, 100 + index, 900 + index)
    assert charges(story)['fetch'] == 800


def test_stretches_that_each_lead_down_a_deep_chain_take_linear_time():
    story = Story(end=40_000)
    top = bottom = story.run(story.root, 'level', 0, 39_000)
    for _ in range(10_000):
        bottom = story.run(bottom, 'level', 0, 39_000, wait=None)
    log = recorded(story, *[(story.root, top, 'read', time, time + 1) for time in range(0, 38_000, 2)],
                   (story.root, top, 'busy'))
    assert run_json('blame', stdin=log)['total_ns'] == 40_000 * MS


@pytest.mark.parametrize('seed', range(5))
def test_rows_add_up_whatever_the_evidence(seed):
    rng = random.Random(seed)
    for _ in range(10):
        story = random_story(rng)
        story.root, last = 101, story.lines and max(time for time, _, _ in story.lines) // 1000
        notes = [(rng.randint(101, story.last_pid), rng.randint(101, story.last_pid),
                  rng.choice(['read', 'write', 'poll', 'stop', 'pipe', 'busy', 'unclear']),
                  *sorted(rng.randint(0, last) for _ in range(2))) for _ in range(100)]
        log = recorded(story, *notes)
        assert adds_up('-n', 'all', stdin=log)
        adds_up('-n', 'all', stdin=damage(rng, str(story)) + log[len(str(story)):])


@pytest.mark.parametrize('reader, is_fed', [('filter x', True), ('sleep 5', False), ('usleep 5000000', False)])
def test_a_sleep_is_no_stage_of_a_pipeline(reader, is_fed):
    story = Story(end=5100)
    story.run(story.root, 'work', 10, 3000)
    story.run(story.root, reader, 10.2, 5000)
    assert ('work' in str(doubts(story))) == is_fed

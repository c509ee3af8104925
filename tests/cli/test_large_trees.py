"""Trees 100,000 deep and 100,000 wide, in 1 GB of address space. scripts/bench/bench-trees times them."""
import json
import re
import resource
import sys

import pytest
from blamed import Recorded, blame
from harness import MS, ROOT, SANITIZED, run
from story import Story

sys.path.insert(0, str(ROOT / 'scripts/bench'))
import tree_shapes  # noqa: E402

# The sanitizers need the shapes, not the size: the plain build shows that nothing recurses or grows too fast.
COUNT = 10_000 if SANITIZED else 100_000
WAITS = 20_000


@pytest.fixture(scope='module', params=['deep', 'wide'])
def log(request, tmp_path_factory):
    return tree_shapes.write(tmp_path_factory.mktemp('large') / f'{request.param}.log', request.param, COUNT)


def limit_address_space():
    """A sanitizer reserves terabytes."""
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def run_limited(*arguments):
    return run(*arguments, preexec_fn=limit_address_space).stdout


def test_report(log):
    assert json.loads(run_limited('report', '--format', 'json', log))['exec_count'] == COUNT


def test_blame(log):
    document = json.loads(run_limited('blame', '--format', 'json', log))
    assert sum(row['path_ns'] for row in document['rows']) == document['total_ns'] > 0
    assert sum(row['count'] for row in document['rows']) == COUNT


def test_tree_as_text(log):
    lines = run_limited('tree', log).splitlines()
    assert max(map(len, lines)) <= 140
    if log.stem == 'deep':
        assert f'[depth {COUNT - 1}]' in lines[-1]
    else:
        assert len(lines) < 10


def test_tree_as_json(log):
    execs = json.loads(run_limited('tree', '--format', 'json', log))['execs']
    assert len(execs) == COUNT
    assert execs[-1]['parent'] == execs[-2 if log.stem == 'deep' else 0]['id']


@pytest.mark.parametrize('form', ['perfetto', 'folded', 'html'])
def test_export(log, form, tmp_path):
    output = tmp_path / 'out'
    run_limited('export', '--format', form, '-o', output, log)
    text = output.read_text()
    assert len(text) < 2000 * COUNT
    if form == 'folded' and log.stem == 'deep':
        # The deeper levels share a frame, which keeps their time.
        assert sum(int(line.rsplit(' ', 1)[1]) for line in text.splitlines()) == (4 * COUNT - 3) * tree_shapes.STEP_US
    else:
        assert len(set(re.findall(r'cc unit\d+\.c', text))) == COUNT - 1


def test_processes_keep_their_parents_among_thousands_of_threads():
    """The room of a dead thread is used again, for a thread or a process."""
    story = Story(end=9000)
    for start in range(1, 4000, 2):
        child = story.run(story.root, f'job{start}', start, start + 1)
        story.last_pid = thread = story.last_pid + 1
        story.line(child, start + .1, f'clone3({{flags=CLONE_VM|CLONE_SIGHAND|CLONE_THREAD}}, 88) = {thread}')
        story.run(thread, f'under{start}', start + .2, start + .3)
        story.line(thread, start + .4, '+++ exited with 0 +++')
    execs = json.loads(run('tree', '--format', 'json', stdin=str(story)).stdout)['execs']
    names = {row['id']: row['argv'][0] for row in execs}
    parents = {row['argv'][0]: names.get(row['parent']) for row in execs}
    assert all((parents[f'under{n}'], parents[f'job{n}']) == (f'job{n}', 'sh') for n in range(1, 4000, 2))


def test_many_short_waits_beside_a_long_one():
    """A subshell is blocked throughout, while the script itself waits on a timer between its commands."""
    story = Recorded(end=2 * WAITS)
    subshell = Story.run(story, story.root, None, 0, None)
    story.note(0, f'blocked pid={subshell} cause=pipe from_ns=0 until_ns={2 * WAITS * MS} ns={2 * WAITS * MS} count=1')
    for start in range(0, 2 * WAITS, 2):
        times = f'from_ns={start * MS} until_ns={(start + 1) * MS} ns={MS}'
        story.note(start + 1, f'blocked pid={story.root} cause=timer {times} count=1')
        Story.run(story, story.root, 'true', start + 1, start + 2)
    causes = {cause['cause']: cause['path_ns'] for cause in blame(story)['causes']}
    assert causes['timer'] == WAITS * MS

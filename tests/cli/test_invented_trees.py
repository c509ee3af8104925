"""Whatever the form in which a tree is written, the same tree comes back."""
import pytest

from harness import run_json
from invented import Form, World

SEEDS = range(25)
FORMS = {
    'plain': Form(),
    'nanoseconds-T': Form(clock='ns', elapsed=True),
    'tt-over-midnight': Form(clock='tt'),
    'r': Form(clock='r'),
    'Y-xx-n-i': Form(comm=True, hex=True, columns=True),
    'k': Form(stacks=True),
    'stderr': Form(stderr=True),
    'stderr-r-Y': Form(stderr=True, clock='r', comm=True),
    'stderr-q': Form(stderr=True, quiet=True),
    'z': Form(whole_calls='at end'),
    'merged': Form(whole_calls='at start'),
    'merged-T': Form(whole_calls='at start', elapsed=True),
    'pidns-translation': Form(namespace='translated', comm=True),
}


def comparable(document, like):
    paths = {row['id']: row['path'] for row in document['execs']}
    return {
        row['path']: {**{key: row[key] for key in like}, 'parent': paths.get(row['parent'])}
        for row in document['execs']
    }


def assert_same_tree(world, document, has_bare_lines=False):
    expected = world.expected()
    actual = comparable(document, next(iter(expected.values())))
    for path, row in actual.items():
        if has_bare_lines and row['pid'] is None and path in expected:
            row['pid'] = world.root.tid
    assert actual == expected
    assert (document['total_ns'], document['failed_exec_count']) == (world.us * 1000, world.failed)
    assert document['warnings'] == []


@pytest.mark.parametrize('name', FORMS)
def test_one_log(name):
    for seed in SEEDS:
        world = World(seed)
        assert_same_tree(
            world, run_json('-n', 'all', '--stacks', 'none', stdin=FORMS[name].write(world)), FORMS[name].stderr
        )


@pytest.mark.parametrize('clock', ['ttt', 'tt'])
def test_a_file_per_task(clock, tmp_path):
    for seed in SEEDS:
        world, folder = World(seed), tmp_path / str(seed)
        folder.mkdir()
        Form(clock=clock).write_files(world, folder)
        assert_same_tree(world, run_json('-n', 'all', folder))


def test_a_namespace_without_translation_is_right_or_says_that_it_guessed():
    exact = 0
    for seed in range(100):
        world = World(seed, size=4)
        document = run_json('-n', 'all', stdin=Form(namespace='bare').write(world))
        if not any('--pidns-translation' in warning for warning in document['warnings']):
            assert_same_tree(world, document)
            exact += 1
    assert exact >= 30

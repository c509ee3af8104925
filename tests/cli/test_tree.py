"""exectime tree: who ran what."""
import pytest
from blamed import Recorded
from harness import DATA, all_execs, run, run_json
from story import Story


def drawing(story, *options, env=None):
    """The lines from the critical path's mark on."""
    title, *lines = run('tree', *options, stdin=str(story), env=env).stdout.splitlines()
    return [line[title.index('COMMAND') - 2:] for line in lines]


def small_job():
    story = Story()
    story.run(story.root, 'watch files', 5, 400, wait='polling', status=3)
    wrapper = story.run(story.root, 'wrapper', 100, 900)
    story.run(wrapper, 'prepare', 150, 200)
    story.execute(wrapper, 300, 'real --fast')
    story.run(wrapper, 'helper', 400, 800)
    return story


def test_times_branches_exec_chains_and_the_critical_path():
    assert run('tree', stdin=str(small_job())).stdout == '''\
ID   START    TIME    SELF   COMMAND (* on the critical path)
 1      0s   1.00s   105ms * sh job.sh
 2   5.0ms   395ms   395ms   ├─ watch files  [exit 3]
 3   100ms   200ms   150ms * ├─ wrapper
 4   150ms  50.0ms  50.0ms * │  └─ prepare
 5   300ms   600ms   200ms * └→ real --fast
 6   400ms   400ms   400ms *    └─ helper
'''


def test_ascii_outside_utf8_locales():
    assert drawing(small_job(), env={'LC_ALL': 'C'})[1:] == [
        '  |- watch files  [exit 3]', '* |- wrapper', '* |  `- prepare', '* `> real --fast', '*    `- helper']


def test_depth_counts_parents_and_not_exec_chains():
    assert drawing(small_job(), '--depth', 0) == ['* sh job.sh']
    assert drawing(small_job(), '--depth', 1)[2:] == ['* ├─ wrapper', '* └→ real --fast']
    assert [row['id'] for row in run_json('tree', '--depth', 1, stdin=str(small_job()))['execs']] == [1, 2, 3, 5]


def test_a_selected_exec_is_shown_with_what_led_to_it():
    expected = ['* sh job.sh', '* ├─ wrapper', '* └→ real --fast', '*    └─ helper']
    assert drawing(small_job(), '--match', 'helper') == expected
    assert drawing(small_job(), '--min', '400ms') == expected


def compile_many():
    story = Story('make', end=10_000)
    for i in range(40):
        driver = story.run(story.root, f'cc -c f{i}.c', 100 * i, 100 * i + 50, status=int(i == 7))
        story.run(driver, f'cc1 f{i}.c', 100 * i + 10, 100 * i + 40)
        story.run(story.root, 'touch stamp', 100 * i + 50, 100 * i + 60)
    story.run(story.root, 'cc -c big.c', 5000, 9000)
    return story


def test_like_siblings_fold_with_their_children_but_one_that_matters_stays_apart():
    assert drawing(compile_many()) == [
        '* make',
        '* ├─ cc x40  (longest 50.0ms)  [1 failed]',
        '* │  └─ cc1 x40  (longest 30.0ms)',
        '* ├─ touch x40  (longest 10.0ms)',
        '* └─ cc -c big.c']
    assert run('tree', stdin=str(compile_many())).stdout.splitlines()[2].split()[:3] == ['0s', '2.00s', '800ms']


def test_unfolded_and_unlimited_it_has_a_line_for_each_exec():
    assert len(drawing(compile_many(), '--no-fold', '-n', 'all')) == 122


def test_siblings_past_the_limit_share_a_line():
    story = Story()
    for i in range(6):
        story.run(story.root, f'tool{"abcdef"[i]}', 100 * i, 100 * i + (30 if i in (1, 4) else 10))
    assert drawing(story, '-n', 2)[1:] == ['* ├─ toolb', '* ├─ toole', '* └─ … 4 more  (longest 10.0ms)']


def test_indentation_stops_at_a_stated_depth():
    story = Story()
    pid = story.root
    for depth in range(1, 40):
        pid = story.run(pid, 'nested', depth, 1000 - depth)
    lines = drawing(story)
    assert lines[16] == '* ' + '   ' * 15 + '└─ nested'
    assert lines[39] == '* ' + '   ' * 15 + '└─ [depth 39] nested'


def test_lines_fit_the_terminal():
    text = run('tree', DATA / 'workloads' / 'cmake-build.log', env={'COLUMNS': '90'}).stdout
    assert max(map(len, text.splitlines())) <= 90
    assert len(text.splitlines()) < 50 and 'parser_big.c' in text


def test_a_log_without_timestamps():
    log = DATA / 'forms' / 'time-none.log'
    text = run('tree', log).stdout
    assert text.split()[:2] == ['ID', 'COMMAND'] and '└─' in text
    assert {row['start_ns'] for row in run_json('tree', log)['execs']} == {None}
    assert '-ttt' in run('tree', '--min', '1s', log, status=2).stderr


def test_without_fork_lines_no_path_is_claimed():
    title, *lines = run('tree', DATA / 'forms' / 'prefix-stderr-exec-only.log').stdout.splitlines()
    assert title.split() == ['ID', 'START', 'TIME', 'SELF', 'COMMAND']
    assert [line.split(None, 3)[3] for line in lines[:4]] == [
        "?  sh -c '/bin/true; sleep 0.02 | cat; exe'...", '?  ├─ /bin/true', '?  ├─ sleep 0.02', '?  └─ cat']
    assert len(lines) == 5 and lines[4].endswith('→ /bin/false  [exit 1]')


@pytest.mark.parametrize('name', ['cmake-build', 'pyenv-shim', 'script-loop'])
def test_json_is_the_report_with_every_exec_in_order_of_start(name):
    log = DATA / 'workloads' / f'{name}.log'
    assert run_json('tree', log) == all_execs(log)


def test_each_arrow_follows_the_execs_that_were_replaced():
    story = Story(end=10_000)
    for i, program in enumerate(['alpha', 'beta'] * 4):
        story.execute(story.run(story.root, 'launcher', 100 * i, 100 * i + 50), 100 * i + 10, program)
    assert [line.split('  (')[0] for line in drawing(story)[1:]] == [
        '* ├─ launcher x4', '* ├→ alpha x4', '* ├─ launcher x4', '* └→ beta x4']


def test_one_exec_as_the_root():
    assert drawing(small_job(), '--id', 3) == ['* wrapper', '* └─ prepare', '* → real --fast', '* └─ helper']
    assert [row['id'] for row in run_json('tree', '--id', 5, stdin=str(small_job()))['execs']] == [5, 6]


def test_a_shim_takes_one_line_unless_it_is_asked_for():
    log = DATA / 'workloads' / 'pyenv-shim.log'
    shim, real = run('tree', log).stdout.splitlines()[1:]
    assert shim.split() == ['1', '0s', '253ms', '253ms', '*', 'python3', '-V', '[shim]']
    assert real.endswith('→ /home/dev/.pyenv/versions/3.11.7/bin/python3 -V')
    for options in ['--no-fold'], ['--id', 1], ['--match', 'pyenv-hooks']:
        assert 'pyenv-hooks' in run('tree', *options, log).stdout


def test_a_line_says_where_its_execs_were_started_if_they_agree():
    story = Recorded(end=10_000)
    story.run(story.root, 'prepare', 0, 50, at='job.sh:1')
    for i in range(1, 5):
        story.run(story.root, 'sed', 100 * i, 100 * i + 10, at='job.sh:3')
        story.run(story.root, 'cat', 100 * i + 10, 100 * i + 20, at=f'job.sh:{10 + i}')
    assert drawing(story)[1:] == ['* ├─ prepare  started at job.sh:1',
                                  '* ├─ sed x4  (longest 10.0ms)  started at job.sh:3',
                                  '* └─ cat x4  (longest 10.0ms)']
    assert max(map(len, run('tree', stdin=str(story), env={'COLUMNS': '84'}).stdout.splitlines())) <= 84

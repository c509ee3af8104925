"""Each remedy for a job runner, applied as written to the real tool. test_findings.py has the exact figures."""
import sys

import pytest
from remedies import Project, several_cores

pytestmark = several_cores
JOBS = 'all: a b c\na b c:\n\t@sleep 0.25\n'
CMAKE = 'cmake_minimum_required(VERSION 3.16)\nproject(x NONE)\n'


def check_gain(before, after):
    assert not before.sleeps_overlap() and after.sleeps_overlap() and 'no_jobs' not in after.kinds


@pytest.mark.parametrize('slow, advice, quick', [
    ('make', 'Give make at ci.sh:1 the option -j $(nproc)', 'make -j $(nproc)'),
    ('make -j1', 'Change the limit of 1 that make is given at ci.sh:1 to -j $(nproc)', 'make -j $(nproc)'),
    ('MAKEFLAGS=-j1 make', 'Set MAKEFLAGS=-j$(nproc)', 'MAKEFLAGS=-j$(nproc) make'),
    ('yes .25 | head -3 | xargs -n1 sleep', '-P $(nproc)', 'yes .25 | head -3 | xargs -P $(nproc) -n1 sleep')])
def test_more_jobs(tmp_path, slow, advice, quick):
    project = Project(tmp_path, Makefile=JOBS)
    before = project.record(slow)
    assert advice in before.remedy('no_jobs')
    check_gain(before, project.record(quick))


def test_more_jobs_for_the_make_that_cmake_starts(tmp_path):
    targets = ''.join(f'add_custom_target({name} ALL sleep 0.4)\n' for name in 'ab')
    project = Project(tmp_path, CMakeLists__txt=CMAKE + targets)
    project.prepare('cmake -B b')
    before = project.record('cmake --build b')
    assert '--parallel $(nproc)' in before.remedy('no_jobs') and 'NOTPARALLEL' not in str(before.findings)
    check_gain(before, project.record('cmake --build b --parallel $(nproc)'))


def test_ctest_under_make(tmp_path):
    tests = ''.join(f'add_test(NAME {name} COMMAND sleep 0.3)\n' for name in 'ab')
    project = Project(tmp_path, CMakeLists__txt=CMAKE + 'enable_testing()\n' + tests)
    project.prepare('cmake -B b')
    before = project.record('make -C b -j2 test')
    assert 'CTEST_PARALLEL_LEVEL=$(nproc)' in before.remedy('no_jobs')
    check_gain(before, project.record('CTEST_PARALLEL_LEVEL=$(nproc) make -C b test'))


def test_a_recipe_that_loses_the_jobserver(tmp_path):
    """make 4.4 shares its slots through a named pipe, which cannot be lost, unless it is told otherwise."""
    project = Project(tmp_path, Makefile='all:\n\tmake -f part.mk\n', part__mk=JOBS)
    make = 'make -j2 $(make --help | grep -q jobserver-style && echo --jobserver-style=pipe)'
    before = project.record(make)
    assert 'Write $(MAKE) in place of make at Makefile:2' in before.remedy('no_jobs')
    project.edit('Makefile', 'make', '$(MAKE)')
    check_gain(before, project.record(make))

    project.write('Makefile', f'all:\n\t+{sys.executable} -I -S build.py\n')
    project.write('build.py', 'import subprocess\nsubprocess.run(["make", "-f", "part.mk"])\n')
    before = project.record(make)
    assert 'close_fds=False to the subprocess call at build.py:2' in before.remedy('no_jobs')
    project.edit('build.py', '])', '], close_fds=False)')
    check_gain(before, project.record(make))


def test_notparallel(tmp_path):
    project = Project(tmp_path, Makefile='.NOTPARALLEL:\n' + JOBS)
    before = project.record('make -j2')
    assert 'Remove .NOTPARALLEL' in before.remedy('no_jobs')
    assert 'Then give make at ci.sh:1 the option -j' in project.record('make').remedy('no_jobs')
    project.write('Makefile', JOBS)
    check_gain(before, project.record('make -j2'))


def test_a_chain_is_not_blamed_on_the_options(tmp_path):
    project = Project(tmp_path, Makefile=JOBS + 'b: a\nc: b\n')
    before = project.record('MAKEFLAGS=-j2 make')
    assert 'chain' in before.remedy('job_chain') and 'no_jobs' not in before.kinds
    project.edit('Makefile', 'b: a\n', '')
    check_gain(before, project.record('MAKEFLAGS=-j2 make'))


def test_the_commands_of_one_recipe_are_one_job(tmp_path):
    project = Project(tmp_path, Makefile='all:\n\t@sleep 0.1\n\t@sleep 0.11\n\t@sleep 0.12\n')
    assert 'no_jobs' not in project.record('make').kinds


def test_the_same_recipe_for_two_targets_is_no_repeat(tmp_path):
    assert 'repeat' not in Project(tmp_path, Makefile='all: a b\na b:\n\t@uname\n').record('make').kinds


def test_a_pool_of_ninja(tmp_path):
    targets = ''.join(f'add_custom_target({name} ALL sleep 0.3{n} USES_TERMINAL)\n' for n, name in enumerate('ab'))
    project = Project(tmp_path, CMakeLists__txt=CMAKE + targets)
    project.prepare('cmake -G Ninja -B b')
    before = project.record('ninja -C b')
    assert 'at CMakeLists.txt:4 out of its pool: drop USES_TERMINAL' in before.remedy('no_jobs')
    project.edit('CMakeLists.txt', ' USES_TERMINAL', '')
    check_gain(before, project.record('ninja -C b'))


def test_the_long_job_first(tmp_path):
    rules = ''.join(f'{name}:\n\t@sleep {seconds}\n' for name, seconds in (('a', .3), ('b', .8), ('long', 1.2)))
    project = Project(tmp_path, Makefile='all: a b long\n' + rules)
    before = project.record('make -j2')
    assert 'List long first' in before.remedy('late_start')
    project.edit('Makefile', 'a b long', 'long a b')
    after = project.record('make -j2')
    assert before.matching('sleep')[2]['label'] == 'sleep 1.2' != after.matching('sleep')[2]['label']
    assert 'late_start' not in after.kinds


def test_goals_that_rely_on_their_order_are_separated_first(tmp_path):
    project = Project(tmp_path, Makefile='both: clean all\nclean all:\n\tsleep 0.3\n')
    assert 'each goal a make of its own' in project.record('make clean all').remedy('no_jobs')
    assert 'each goal' not in project.record('make -C . both A=b').remedy('no_jobs')


@pytest.mark.parametrize('depth, order', [(1, ''), (4, '|| 1')])
def test_only_a_pool_of_one_job_makes_jobs_serial(tmp_path, depth, order):
    project = Project(tmp_path, build__ninja=f'pool few\n  depth = {depth}\n'
                      f'rule step\n  command = sleep 0.3$out\n  pool = few\nbuild 1: step\nbuild 2: step {order}\n')
    assert ('no_jobs' in project.record('ninja -j4').kinds) == (depth == 1)

"""An exec's working folder in an strace log: given where the log proves it, and null everywhere else."""
import os
import sys

import pytest

from harness import all_execs, strace
from test_model import EXITED, FORK, execve, log

LOADER = 'openat(AT_FDCWD<{0}>, "/etc/ld.so.cache", O_RDONLY|O_CLOEXEC) = 3</etc/ld.so.cache>'.format
OPEN = 'openat(AT_FDCWD<{0}>, "a", O_RDONLY) = 3<{0}/a>'.format


def chdir(path, result='0'):
    return f'chdir("{path}") = {result}'


def folders(*lines):
    text = log(*((pid, number / 100, body) for number, (pid, body) in enumerate(lines)))
    return {row['path'][5:]: row['cwd'] for row in all_execs(stdin=text)['execs']}


@pytest.mark.parametrize('calls, folder', [
    ([], None),
    ([chdir('/a/b')], '/a/b'),
    ([chdir('/')], '/'),
    ([chdir('/a//./b/'), chdir('c/d')], '/a/b/c/d'),
    ([chdir('/'), chdir('etc')], '/etc'),
    ([chdir(r'/caf\303\251 \") = 0')], '/café ") = 0'),
    ([chdir('/a'), chdir('/none', '-1 ENOENT (No such file or directory)')], '/a'),
    ([chdir('sub')], None),
    ([chdir('/a/link'), chdir('..')], None),
    ([chdir('/a'), 'fchdir(3) = 0'], None),
    ([chdir('/a'), 'chdir(0x7ffc1000) = 0'], None),
    ([chdir('/proc/self/fd/3')], None),
    (['fchdir(3</a/b>) = 0', chdir('../c')], '/a/c'),
    (['fchdir(3</a/b>(deleted)) = 0'], None),
    ([chdir('sub'), 'getcwd("/a/sub", 4096) = 7'], '/a/sub'),
    (['chdir("/a" <unfinished ...>', '<... chdir resumed>) = 0'], '/a'),
    ([chdir('/a'), '<... chdir resumed>) = 0'], None),
    # The filter may hide a chdir after these.
    (['getcwd("/a", 4096) = 3'], None),
    ([OPEN('/a')], None),
])
def test_a_child_starts_where_its_parent_is(calls, folder):
    lines = [(10, execve('sh')), *((10, call) for call in calls), (10, FORK(11)), (11, execve('cc')), (11, EXITED)]
    assert folders(*lines, (10, EXITED))['cc'] == folder


def test_a_move_changes_neither_the_parent_nor_the_exec_that_made_it():
    found = folders((10, chdir('/top')), (10, execve('sh')), (10, FORK(11)), (11, chdir('sub')), (11, execve('make')),
                    (11, chdir('/else')), (10, FORK(12)), (12, execve('cc')))
    assert found == {'sh': '/top', 'make': '/top/sub', 'cc': '/top'}


def test_a_vfork_returns_after_its_child_has_moved_and_made_its_exec():
    found = folders((10, execve('python')), (10, chdir('/top')), (10, 'vfork( <unfinished ...>'), (11, chdir('sub')),
                    (11, execve('cc')), (10, '<... vfork resumed>) = 11'))
    assert found == {'python': None, 'cc': '/top/sub'}


def test_threads_share_a_folder():
    thread = 'clone(child_stack=0x1000, flags=CLONE_VM|CLONE_FS|CLONE_THREAD) = 11'
    assert folders((10, execve('node')), (10, chdir('/a')), (10, thread), (11, chdir('/b')), (10, FORK(12)),
                   (12, execve('cc')))['cc'] == '/b'


def test_the_loader_tells_the_folder_whatever_the_filter_hides():
    found = folders((10, execve('sh')), (10, LOADER('/a')), (10, FORK(11)), (11, execve('cc')), (11, LOADER('/b')),
                    (11, OPEN('/c')), (10, FORK(12)), (12, execve('static')), (12, OPEN('/d')))
    assert found == {'sh': '/a', 'cc': '/b', 'static': None}


def test_find_moves_by_fchdir_which_a_filter_may_hide():
    assert folders((10, chdir('/a')), (10, execve('find', '-execdir', 'cc', ';')), (10, FORK(11)),
                   (11, execve('cc'))) == {'find': '/a', 'cc': None}


@pytest.mark.parametrize('flags, knows_all', [
    (['-y'], True),
    (['-y', '-e', 'trace=%process,openat'], True),
    ([], False),
    (['-e', 'trace=%process,chdir,fchdir'], False),
    (['-e', 'trace=%file,%process'], False),
])
def test_real_programs_are_where_they_say_they_are(flags, knows_all, tmp_path):
    top = tmp_path.resolve()
    (top / 'a' / 'b').mkdir(parents=True)
    (top / 'link').symlink_to('a/b')
    (top / 'job.py').write_text(f'''import os, subprocess
say = ['/bin/sh', '-c', 'pwd -P > {top}/$$.folder']
subprocess.run(say)
subprocess.run(say, cwd='a')
subprocess.run(say, cwd='{top}/a')
os.chdir('{top}')
subprocess.run(say, cwd='a/b')
subprocess.run(say, cwd='link/..')
subprocess.run(['find', 'a', '-name', 'b', '-execdir', *say, ';'])
''')
    trace = strace(top / 'log', sys.executable, '-S', 'job.py', flags=['-f', '-ttt', '-s', '4096', *flags], cwd=top)
    shells = [row for row in all_execs(trace)['execs'] if row['path'] == '/bin/sh']
    known = [row for row in shells if row['cwd']]
    assert len(shells) == 6 and len(known) >= (6 if knows_all else 2)
    for row in known:
        assert os.path.realpath(row['cwd']) == (top / f'{row["pid"]}.folder').read_text().strip()

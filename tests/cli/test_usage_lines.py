"""What an exec used and where it began, from the recorder's own lines and from strace's ticks."""
import subprocess

import pytest

from harness import EXECTIME, MS, SANITIZED, all_execs, run_json
from test_model import EXITED, FORK, execve, log, sigchld


def recorded(*lines):
    """A string is one of the recorder's own lines."""
    lines = [(10, 0, execve('sh')), 'format 1', *lines, (10, 9, EXITED)]
    return ''.join(f' * exectime {line}\n' if isinstance(line, str) else log(line) for line in lines)


def execs(text, warnings=0):
    document = all_execs(stdin=text)
    assert len(document['warnings']) == warnings
    return {row['path'][5:]: row for row in document['execs']}


def used(row):
    return row['cpu_ns'], row['max_rss_bytes']


FORKS = [(10, 1, FORK(11)), (11, 2, FORK(12)), 'usage pid=12 cpu_ns=20 max_rss_bytes=900', (12, 3, EXITED),
         'usage pid=11 cpu_ns=300', (11, 4, execve('cc')), 'usage pid=11 cpu_ns=4000 max_rss_bytes=5000',
         (11, 5, EXITED)]


def test_forks_count_for_their_owner_until_they_exec():
    rows = execs(recorded(*FORKS, 'usage later=1 pid=10 max_rss_bytes=70 cpu_ns=1'))
    assert (used(rows['sh']), used(rows['cc'])) == ((321, 900), (4000, 5000))


def test_what_forks_used_does_not_pass_for_the_whole():
    assert used(execs(recorded(*FORKS, 'usage pid=10 cpu_ns=1'))['sh']) == (321, None)


def test_a_replaced_exec_keeps_its_peak():
    rows = execs(recorded('usage pid=10 cpu_ns=5 max_rss_bytes=800', (10, 1, execve('cc')),
                          'usage pid=10 cpu_ns=1 max_rss_bytes=2'))
    assert (used(rows['sh']), used(rows['cc'])) == ((5, 800), (1, 2))


def straced_shell(*lines):
    return execs(log((9, 0, execve('make')), (9, 0, FORK(10)), (10, 0, execve('sh')), (10, 1, FORK(11)), *lines,
                     (10, 8, EXITED), (9, 8, sigchld(10, ticks=4)), (9, 9, EXITED)))['sh']


def test_the_ticks_of_a_subshell_count_for_its_script():
    assert straced_shell((11, 3, EXITED), (10, 3, sigchld(11, ticks=99)))['cpu_ns'] == 1050 * MS


@pytest.mark.parametrize('end, cpu_ns', [(1.01, 50 * MS), (3, None)])
def test_a_long_subshell_without_a_figure_leaves_the_cpu_time_unknown(end, cpu_ns):
    assert straced_shell((11, end, EXITED))['cpu_ns'] == cpu_ns


@pytest.mark.parametrize('seconds, ticks, cpu_ns', [
    (0.008, 'si_utime=0, si_stime=0', None),
    (2, 'si_utime=0, si_stime=0', 0),
    (2, 'si_utime=50 /* 0.50 s */, si_stime=1 /* 0.01 s */', 510 * MS),
    (2, 'si_utime=512 /* 0.5000 s */, si_stime=0', 500 * MS),  # Alpha has 1,024 a second
])
def test_ticks(seconds, ticks, cpu_ns):
    signal = sigchld(11).replace('si_utime=0, si_stime=1', ticks)
    rows = execs(log((10, 0, execve('sh')), (10, 1, FORK(11)), (11, 1, execve('cc')), (11, 1 + seconds, EXITED),
                     (10, 4, signal), (10, 5, EXITED)))
    assert rows['cc']['cpu_ns'] == cpu_ns


FRAME = 'script pid=11 language=shell file="/src/a b.sh" line=7 function="f" digest=00ff'


def started(*notes, warnings=0):
    lines = [(10, 1, FORK(11)), (11, 1, execve('cc')), *notes, (11, 2, execve('next')), (11, 3, EXITED)]
    rows = execs(recorded(*lines), warnings)
    assert not (rows['next']['cwd'] or rows['next']['script'] or rows['sh']['cwd'])
    return rows['cc']


def test_an_exec_has_its_folder_and_its_frames():
    row = started(r'context pid=11 new="x pid=10" cwd="/caf\303\251 \"a\\"', 'later pid=11', FRAME,
                  'script pid=11 language=make file="/src/Makefile" line=3 new')
    assert row['cwd'] == '/café "a\\'
    assert [(frame['language'], frame['file'], frame['line'], frame['function']) for frame in row['script']] == [
        ('shell', '/src/a b.sh', 7, 'f'), ('make', '/src/Makefile', 3, None)]


@pytest.mark.parametrize('inner, warnings', [('script pid=11 language=cobol file="/a" line=1', 0),
                                             ('script pid=11 language=shell file="/a', 1)])
def test_a_stack_with_a_frame_that_cannot_be_read_is_left_out(inner, warnings):
    row = started('context pid=11 cwd="/a"', inner, FRAME, warnings=warnings)
    assert (row['cwd'], row['script']) == ('/a', None)


@pytest.mark.parametrize('cores, shown', [('1.5', 1.5), ('8', 8), ('0', None), ('many', None)])
def test_the_cores(cores, shown):
    assert run_json('blame', stdin=recorded(f'machine cores={cores}'))['cores'] == shown


def respawning(count, step):
    lines = [(1, 0, execve('again')), 'format 1']
    for pid in range(1, count):
        lines += [(pid, pid / 1000, FORK(pid + 1)), (pid, pid / 1000, EXITED)]
        if step == 'exec' or (step == 'daemon' and pid % 3 == 0):
            lines += [(pid + 1, pid / 1000, execve('again')), f'context pid={pid + 1} cwd="/tmp/{pid}"']
    lines += [(count, count / 1000, execve('last')), (count, count / 1000 + 5, EXITED)]
    return ''.join(f' * exectime {line}\n' if isinstance(line, str) else log(line) for line in lines)


@pytest.mark.parametrize('step', ['fork', 'exec', 'daemon'])
def test_a_process_that_respawns_itself_is_read_in_flat_memory(step, tmp_path):
    def peak(count):
        (tmp_path / 'chain.log').write_text(respawning(count, step))
        timed = subprocess.run(['time', '-f', '%M', EXECTIME, '--threads', '1', tmp_path / 'chain.log'],
                               capture_output=True, check=True)
        return 1024 * int(timed.stderr.split()[-1])

    (tmp_path / 'short.log').write_text(respawning(6000, step))
    whole = {row['id']: row for row in run_json('tree', tmp_path / 'short.log')['execs']}
    for row in run_json('-n', 5, tmp_path / 'short.log')['execs']:
        assert row == whole[row['id']]
    assert SANITIZED or peak(80_000) < peak(20_000) + (2 << 20)

"""Logs on standard error, where a program's output lands inside strace's lines and looks like part of them."""
import subprocess
import sys
from collections import Counter

import pytest

from harness import all_execs, environment

START = '1800000000.000000 execve("/bin/sh", ["sh"], 0x7f /* 1 var */) = 0\n'
PROBE = '1800000001.000000 execve("/bin/job", ["job", "(a"], 0x7f /* 1 var */'
END = '1800000002.000000 +++ exited with 0 +++\n'
FAILS = ') = -1 ENOENT (No such file or directory)\n'


@pytest.mark.parametrize('rest, has_run', [
    ('f(x) = 0\n' + FAILS, False),
    ('f("x") = 0\ng(h(y)) = 0\n' + FAILS, False),
    ('noise\nf(x) = 0\n' + FAILS + 'f(x) = 0\n', False),
    ('f(x) = 0\nworking 12' + FAILS, False),
    ('open (\n' + FAILS + 'f(x) = 0\n', False),
    ('noise\nopen (' + FAILS, False),
    ('f(x) = 7\n) = 0\n', True),
    ('open () = 0\n', True),
    ('noise\nopen () = 0\n', True),
])
def test_output_that_ends_like_a_result_is_not_taken_for_one(rest, has_run):
    document = all_execs(stdin=START + PROBE + rest + END)
    assert [row['argv'] for row in document['execs']] == [['sh']] + [['job', '(a']] * has_run
    assert document['failed_exec_count'] == (not has_run)
    assert not any('could not be read' in warning for warning in document['warnings'])


def test_two_ends_that_cannot_be_told_apart_give_a_warning():
    document = all_execs(stdin=START + PROBE + 'f(x) = 0\nopen (' + FAILS + END)
    assert any('could not be read, the first at line 2' in warning for warning in document['warnings'])


def test_a_call_with_a_doubtful_end_keeps_its_stack():
    document = all_execs(stdin=(
        START + '1800000000.500000 vfork(open () = 11\n > /none/sh() [0x10]\n'
        '[pid    11] ' + PROBE + ') = 0\n[pid    11] ' + END + END))
    assert [frame['address'] for frame in document['execs'][1]['launch'][0]['frames']] == ['0x10']


@pytest.mark.parametrize('name', ['', '<a 1>'])
@pytest.mark.parametrize('output', ['7', '12', '000', '123456789', 'working ', 'working 3', '\r 50%'])
def test_output_that_runs_into_a_pid_column_is_parted_from_it(output, name):
    def log(noise):
        return (f'5636{name} {START}'
                f'{noise}5636{name} 1800000000.500000 vfork(strace: Process 5637 attached\n <unfinished ...>\n'
                f'{noise}5637{name} {PROBE}) = 0\n'
                f'5636{name} 1800000001.100000 <... vfork resumed>) = 5637\n'
                f'{noise}5637{name} {END}5636{name} {END}')

    document = all_execs(stdin=log(output))
    assert [(row['pid'], row['exit_code']) for row in document['execs']] == [(5636, 0), (5637, 0)]
    assert document == all_execs(stdin=log(''))


@pytest.mark.parametrize('options', ['-ttt', '-tt -q -e trace=%process'])
def test_real_strace_beside_a_program_that_never_stops_printing(options, tmp_path):
    noise = ('import itertools, os, time\n'
             'for text in itertools.cycle([b"f(x) = 0\\n", b"12", b"g(\\"a\\") = 7\\n", b"working ", b"\\n"]):\n'
             '  os.write(2, text); time.sleep(0.0001)')
    script = 'for i in $(seq 50); do env PATH=/no/a:/no/b:/bin true; done'
    with (tmp_path / 'log').open('ab') as log, subprocess.Popen([sys.executable, '-c', noise], stderr=log) as other:
        try:
            subprocess.run(['strace', '-f', *options.split(), 'sh', '-c', script], stderr=log, env=environment())
        finally:
            other.kill()
    document = all_execs(tmp_path / 'log')
    assert Counter(row['argv'][0] for row in document['execs']) == {'sh': 1, 'seq': 1, 'env': 50, 'true': 50}
    assert document['failed_exec_count'] == 100


@pytest.mark.parametrize('marker', ['<pid changed to 100 ...>', '<unfinished ...>'])
def test_a_thread_may_exec_after_its_leader_has_exited(marker):
    document = all_execs(stdin=f'''1700000000.000000 execve("./app", ["./app"], NULL) = 0
1700000000.001000 clone(child_stack=0x7f00, flags=CLONE_VM|CLONE_SIGHAND|CLONE_THREAD) = 101
[pid   100] 1700000000.002000 exit(0)   = ?
[pid   101] 1700000001.000000 execve("/bin/sleep", ["sleep", "2"], NULL {marker}
1700000001.000500 +++ superseded by execve in pid 101 +++
1700000001.000600 <... execve resumed>) = 0
1700000003.000000 +++ exited with 0 +++
''')
    assert [(row['path'], row['pid'], row['end']) for row in document['execs']] == [
        ('./app', 100, 'exec'), ('/bin/sleep', 100, 'exit')]


@pytest.mark.parametrize('announcement', ['strace: Process 101 attached\n', ''])
def test_a_threads_exec_may_be_the_first_line_to_name_its_leader(announcement):
    document = all_execs(stdin=f'''1700000000.000000 execve("./app", ["./app"], NULL) = 0
{announcement}[pid   101] 1700000001.000000 execve("/bin/sleep", ["sleep", "2"], NULL <pid changed to 100 ...>
1700000001.000500 +++ superseded by execve in pid 101 +++
1700000001.000600 <... execve resumed>) = 0
1700000003.000000 +++ exited with 0 +++
''')
    assert [(row['path'], row['pid'], row['end']) for row in document['execs']] == [
        ('./app', 100, 'exec'), ('/bin/sleep', 100, 'exit')]


@pytest.mark.parametrize('time', ['1700000000.', '10:00:00.'])
def test_the_time_may_come_before_the_pid(time):
    lines = [(10, 'execve("/bin/sh", ["sh"], NULL) = 0'), (10, 'vfork() = 11'),
             (11, 'execve("/bin/a", ["a"], NULL) = 0'), (11, '+++ exited with 0 +++'),
             (10, '+++ exited with 0 +++')]
    usual = ''.join(f'{pid}  {time}{i}00000 {body}\n' for i, (pid, body) in enumerate(lines))
    swapped = ''.join(f'{time}{i}00000 {pid}  {body}\n' for i, (pid, body) in enumerate(lines))
    assert all_execs(stdin=swapped) == all_execs(stdin=usual)


def test_a_child_from_before_the_attach_does_not_mean_that_f_was_missing():
    assert not all_execs(stdin='''10:00:00.000000 wait4(-1, NULL, 0, NULL) = 650
10:00:01.001000 vfork( <unfinished ...>
[pid   701] 10:00:01.002000 execve("/usr/bin/gzip", ["gzip"], NULL) = 0
[pid   700] 10:00:01.003000 <... vfork resumed>) = 701
[pid   701] 10:00:02.002000 +++ exited with 0 +++
10:00:02.005000 +++ exited with 0 +++
''')['warnings']

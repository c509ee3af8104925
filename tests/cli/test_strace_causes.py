"""The causes that blame takes from the calls of a full strace log."""
import socket
import sys

import pytest

from harness import run_json, strace

START = ['execve("/bin/tool", ["tool"], NULL) = 0', 'brk(NULL) = 0x1000', 'close(3) = 0', 'close(3) = 0']
CONNECT = ['socket(AF_INET, SOCK_STREAM, IPPROTO_IP) = 3',
           'connect(3, {sa_family=AF_INET, sin_port=htons(5432), sin_addr=inet_addr("10.0.0.7")}, 16) = 0']
OPEN = ['openat(AT_FDCWD, "out/db", O_RDWR) = 3']
THREAD = 'clone(child_stack=0x7f00, flags=CLONE_VM|CLONE_SIGHAND|CLONE_THREAD) = 11'


def main_cause(*lines):
    """A number among the lines is a pause in seconds. A line is task 10's unless it starts with a pid."""
    log, now = '', 0
    for line in [*START, *lines, 'exit_group(0) = ?', '+++ exited with 0 +++']:
        if isinstance(line, int):
            now += line * 1_000_000
            continue
        now += 30
        pid, body = line.split(' ', 1) if line[0].isdigit() else (10, line)
        log += f'{pid} {1700000000 + now // 1_000_000}.{now % 1_000_000:06} {body}\n'
    row = run_json('blame', stdin=log)['rows'][0]
    assert sum(cause['path_ns'] for cause in row['causes']) == row['path_ns']
    return row['causes'][0]['cause'], row['causes'][0]['on']


@pytest.mark.parametrize('lines, expected', [
    (['brk(0x2000) = 0x2000', 2], ('cpu', None)),
    (['clock_nanosleep(CLOCK_REALTIME, 0, {tv_sec=2, tv_nsec=0}, NULL) = 0', 2], ('timer', None)),
    (['clock_nanosleep(CLOCK_REALTIME, 0, {tv_sec=1, tv_nsec=0}, NULL) = 0', 5], ('cpu', None)),
    (['pselect6(0, NULL, NULL, NULL, {tv_sec=2, tv_nsec=0}, NULL) = 0 (Timeout)', 2], ('timer', None)),
    ([*CONNECT, 'recvfrom(3, "a", 1, 0, NULL, NULL) = 1', 2], ('network', '10.0.0.7:5432')),
    ([*CONNECT, 'dup2(3, 0) = 0', 'close(3) = 0', 'read(0, "a", 1) = 1', 2], ('network', '10.0.0.7:5432')),
    ([*CONNECT, 'read(3, "a", 1) = 1 <0.000010>', 2], ('cpu', None)),
    ([*CONNECT, 'poll([{fd=3, events=POLLIN}], 1, -1) = 1 ([{fd=3, revents=POLLIN}])', 'read(3, "a", 1) = 1', 2],
     ('cpu', None)),
    ([*CONNECT, 'pselect6(4, [3], NULL, NULL, NULL, NULL) = 1 (in [3])', 2], ('network', '10.0.0.7:5432')),
    ([*CONNECT, 'epoll_ctl(4, EPOLL_CTL_ADD, 3, {events=EPOLLIN}) = 0', 'epoll_wait(4, [], 8, 2000) = 0', 2],
     ('network', '10.0.0.7:5432')),
    (['read(7<TCPv6:[[::1]:4000->[::1]:80]>, "a", 1) = 1 <2.000000>', 2], ('network', '[::1]:80')),
    (['connect(3, {sa_family=AF_UNIX, sun_path="/run/db.sock"}, 16) = 0', 2], ('network', '/run/db.sock')),
    ([*OPEN, 'flock(3, LOCK_EX) = 0', 2], ('lock', 'out/db')),
    ([*OPEN, 'flock(3, LOCK_EX|LOCK_NB) = 0', 2], ('cpu', None)),
    (['fcntl(5</var/db>, F_SETLKW, {l_type=F_WRLCK}) = 0', 2], ('lock', '/var/db')),
    ([*OPEN, 'fsync(3) = 0', 2], ('disk', 'out/db')),
    ([*OPEN, 'read(3, "a", 1) = 1', 2], ('cpu', None)),
    ([*OPEN, 'read(3, "a", 1) = 1 <2.000000>', 2], ('disk', 'out/db')),
    (['mknodat(AT_FDCWD, "queue", S_IFIFO|0666) = 0', 'openat(AT_FDCWD, "queue", O_RDONLY) = 3', 2], ('pipe', 'queue')),
    ([*OPEN, 2, 'newfstatat(3, "", {st_mode=S_IFIFO|0644, st_size=0, ...}, AT_EMPTY_PATH) = 0'], ('pipe', 'out/db')),
    ([*OPEN, 2], ('unknown', None)),
    (['epoll_pwait(4, [], 8, 2000, NULL, 8) = 0', 2], ('timer', None)),
    (['ioctl(0, TCGETS, {c_iflag=ICRNL}) = 0', 'read(0, "y", 1) = 1', 2], ('input', None)),
    (['read(0, "y", 1) = 1', 2], ('unknown', None)),
    (['close(3) = 0'] * 2000, ('tracer', None)),
    ([*CONNECT, THREAD, 'futex(0x10, FUTEX_WAIT, 0, NULL <unfinished ...>', '11 read(3, "a", 1) = 1', 2,
      '11 exit(0) = ?', '<... futex resumed>) = 0'], ('network', '10.0.0.7:5432')),
    ([*CONNECT, THREAD, '11 read(3,  <unfinished ...>', 'brk(0x2000) = 0x2000', 2], ('cpu', None)),
])
def test_the_main_cause(lines, expected):
    assert main_cause(*lines) == expected


@pytest.mark.parametrize('flags', [[], ['-T', '-yy']])
def test_a_real_wait_for_the_network(tmp_path, flags):
    with socket.create_server(('127.0.0.1', 0)) as server:
        port = server.getsockname()[1]
        code = f'import _socket, select; s = _socket.socket(); s.connect(("127.0.0.1", {port}))\n'
        code += 'select.select([s], [], [], .3)'
        log = strace(tmp_path / 'log', sys.executable, '-ISc', code, flags=['-f', '-ttt', *flags])
    waits = {(cause['cause'], cause['on']): cause['path_ns'] for cause in run_json('blame', log)['causes']}
    assert waits['network', f'127.0.0.1:{port}'] >= 290_000_000


@pytest.mark.parametrize('count, expected', [(511, 'timer'), (512, 'unknown')])
def test_the_calls_of_very_many_threads_are_not_looked_at(count, expected):
    threads = [line for tid in range(11, 11 + count) for line in (
        THREAD.replace('= 11', f'= {tid}'), f'{tid} futex(0x7f00, FUTEX_WAIT, 0, NULL <unfinished ...>')]
    sleep = 'clock_nanosleep(CLOCK_REALTIME, 0, {tv_sec=2, tv_nsec=0}, NULL) = 0'
    assert main_cause(*threads, sleep, 2) == (expected, None)

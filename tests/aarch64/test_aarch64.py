"""The recorder on aarch64. The recordings are made in the emulator, and read on this machine."""
import errno
import shlex
import shutil

import pytest

import test_script_sites
from guest import SYSTEM
from harness import DATA, MS, all_execs, run, run_json
from recording import compile_program, python
from script_marks import check_marks
from test_record_let_go import INTERRUPTED_CALLS, READS_LATE, WRITES_WHILE_CHILDREN_END


def cross_compile(name, output, *flags):
    return compile_program(name, output, '-O1', *flags, compiler='aarch64-linux-gnu-gcc')


def test_the_neon_search_agrees_with_the_plain_one(guest, tmp_path):
    assert 'neon: 0 disagreements' in guest.run(tmp_path, 'scan').lower()


def test_the_static_program_reads_and_records(guest, tmp_path):
    shutil.copy(DATA / 'workloads' / 'cmake-build.log', tmp_path / 'build.txt')
    assert guest.run(tmp_path, 'exectime-static blame --format json build.txt') == run(
        'blame', '--format', 'json', 'build.txt', cwd=tmp_path).stdout
    guest.run(tmp_path, 'exectime-static record -q -o run.log sh -c "sleep 0.3; exit 3"', status=3)
    shell, sleep = all_execs(tmp_path / 'run.log')['execs']
    assert (shell['exit_code'], sleep['argv'], sleep['parent']) == (3, ['sleep', '0.3'], shell['id'])
    assert sleep['duration_ns'] >= 300 * MS and sleep['cpu_ns'] > 0


def test_a_setuid_program_keeps_its_ids_and_arguments(guest, tmp_path):
    cross_compile('record_ids.c', tmp_path / 'ids')
    output = guest.run(tmp_path, 'chown 60001:60002 ids; chmod 4755 ids; chmod 777 .\n'
                                 'WORD=kept /usr/sbin/chroot --userspec=65534:65534 --skip-chdir / '
                                 'exectime record -q -o run.log sh -c \'./ids "two words"\'', status=7)
    assert output.startswith('60001 65534 1 kept <./ids> <two words>')
    row = all_execs(tmp_path / 'run.log')['execs'][-1]
    assert (row['let_go'], row['exit_code']) == ('privileges', 7)


def test_a_tracer_works_inside(guest, tmp_path):
    outer = guest.record(tmp_path, 'exectime', 'record', '-q', '-o', 'inner.log', '/bin/true')
    assert [row['let_go'] for row in all_execs(outer)['execs']] == ['debugger']
    assert [row['path'] for row in all_execs(tmp_path / 'inner.log')['execs']] == ['/bin/true']


def test_an_ignored_signal_neither_ends_a_call_nor_restarts_its_timeout(guest, tmp_path):
    cross_compile('record_interrupted.c', tmp_path / 'interrupted')
    script = ''.join(f'./interrupted {call}; ' for call, _ in INTERRUPTED_CALLS)
    lines = guest.run(tmp_path, f'exectime record -q sh -c "{script}"').splitlines()
    for (call, code), line in zip(INTERRUPTED_CALLS, lines, strict=True):
        result, milliseconds = map(int, line.split())
        assert result == code and (code == errno.EINTR or 600 <= milliseconds < 1100), call


def test_an_ignored_signal_does_not_cut_a_write_short(guest, tmp_path):
    script = f'{shlex.join(python(WRITES_WHILE_CHILDREN_END))} | {shlex.join(python(READS_LATE))}'
    assert guest.run(tmp_path, f'exectime record -q sh -c {shlex.quote(script)}').split() == ['1000000', 'True']


WAITS = '''
import fcntl, os, select, socket, time
time.sleep(.3)
for family, address in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "my.socket"):
    server, client = socket.socket(family), socket.socket(family)
    server.bind(address)
    server.listen()
    client.connect(server.getsockname())
    peer = server.accept()
    with select.epoll() as events:
        events.register(client, select.EPOLLIN)
        events.poll(.3) if family == socket.AF_INET else select.select([client], [], [], .3)
'''


def test_waits_have_their_causes(guest, tmp_path):
    causes = run_json('blame', guest.record(tmp_path, *python(WAITS)))['causes']
    found = sorted((row['cause'], (row['on'] or '').split(':')[0]) for row in causes if row['path_ns'] > 250 * MS)
    assert [cause for cause in found if cause[0] != 'cpu'] == [
        ('network', '127.0.0.1'), ('network', 'my.socket'), ('timer', '')]


def test_the_step_that_was_waited_for_is_charged(guest, tmp_path):
    log = guest.record(tmp_path, 'bash', '-c', 'sleep 0.2 & x=$(sleep 0.4 | cat); sleep 0.3; :')
    charged = {row['label'] for row in run_json('blame', log)['rows'] if row['path_ns'] > 100 * MS}
    assert charged == {'sleep 0.4', 'sleep 0.3'}


@pytest.mark.parametrize('sample, command', [
    ('shell', '/bin/dash main.sh'), ('bash', '/bin/bash main.sh'), ('zsh', 'zsh -f main.zsh'), ('make', 'make'),
    ('python', 'python3 -B main.py')], ids=['dash', 'bash', 'zsh', 'make', 'python'])
def test_script_lines(tmp_path, sample, command):
    check_marks(tmp_path, sample, *command.split())


def test_dash_is_read_from_its_stack_and_jump_buffers(tmp_path):
    test_script_sites.test_a_string_is_not_taken_for_the_same_command_in_the_file(tmp_path, '/bin/dash')
    test_script_sites.test_the_same_command_on_many_lines(tmp_path, '/bin/dash', 'aarch64')


WAYS = {'system': ['by_system', 'main'], 'thread': ['by_spawn', 'in_thread'],
        'handler': ['by_fork', 'in_handler', 'by_handler', 'main'],
        'recursion': ['by_fork', *['descend'] * 101, 'by_recursion', 'main']}


@pytest.mark.parametrize('protection', ['none', 'standard'])
def test_stacks_are_whole_whether_or_not_return_addresses_are_signed(guest, tmp_path, protection):
    program = cross_compile('record_launcher.c', tmp_path / 'launcher', '-g', '-fomit-frame-pointer',
                            f'-mbranch-protection={protection}')
    log = guest.record(tmp_path, 'sh', '-c', ''.join(f'{program} {way}; ' for way in WAYS), flags=['--frames', 200])
    (tmp_path / 'root' / program.parent.relative_to('/')).mkdir(parents=True)
    shutil.copy(program, tmp_path / 'root' / program.relative_to('/'))
    (tmp_path / 'root' / 'usr').symlink_to(SYSTEM / 'usr')
    document = all_execs(log, '--sysroot', tmp_path / 'root', '--addr2line', 'aarch64-linux-gnu-addr2line')
    stacks = [row['launch'][-2]['frames'] for row in document['execs'] if row['path'] == '/bin/true']
    assert [[frame['function'] for frame in frames if (frame['file'] or '').endswith('record_launcher.c')]
            for frames in stacks] == list(WAYS.values())

"""A recorded command behaves as it does untraced."""
import errno
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import EXECTIME, all_execs, environment, run, run_json
from recording import compile_program, job, python, record, write_script

MS = 1_000_000
NOBODY = {'user': 65534, 'group': 65534, 'extra_groups': []}
LEAKS = '#include <stdlib.h>\nvoid *volatile p; int main(void) { for (int i = 0; i < 9; i++) p = malloc(9); }'


def run_both_ways(folder, script, program=EXECTIME, **options):
    """Checks that recording changes neither output nor status. Returns the recording, and the execs by name."""
    env = {name: value for name, value in environment(WORD='kept').items() if 'SAN_OPTIONS' not in name}
    plain, recorded = (subprocess.run([*prefix, 'sh', '-c', script], cwd=folder, env=env, text=True, timeout=120,
                                      capture_output=True, **options)
                       for prefix in ([], [program, 'record', '-q', '-o', 'run.log', '--']))
    assert (recorded.returncode, recorded.stdout) == (plain.returncode, plain.stdout)
    return recorded, {Path(row['path']).name: row for row in all_execs(folder / 'run.log')['execs']}


@pytest.fixture
def open_folder():
    """A folder that another user can use, with exectime and a program that prints its ids."""
    with tempfile.TemporaryDirectory() as name:
        if os.geteuid() or os.statvfs(name).f_flag & os.ST_NOSUID:
            pytest.skip('needs root, and a temporary folder in which setuid works')
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copy(EXECTIME, folder / 'exectime')
        os.chown(compile_program('record_ids.c', folder / 'ids'), 60001, 60002)
        yield folder


@pytest.mark.parametrize('mode, ids', [(0o4755, '60001 65534'), (0o2755, '65534 60002')], ids=['setuid', 'setgid'])
@pytest.mark.parametrize('script', ['./ids "two words"; echo $?', 'exec ./ids', './script x; echo $?'])
def test_a_privileged_program_keeps_its_ids_and_arguments(open_folder, mode, ids, script):
    (open_folder / 'ids').chmod(mode)
    write_script(open_folder / 'script', f'#!{open_folder}/ids -v\n')
    result, execs = run_both_ways(open_folder, script, './exectime', **NOBODY)
    assert result.stdout.startswith(f'{ids} 1 kept')
    row = execs.get('ids') or execs['script']
    assert (row['let_go'], row['exit_code']) == ('privileges', 7)


def test_file_capabilities_are_kept(open_folder):
    net_raw = (0x02000001).to_bytes(4, 'little') + (1 << 13).to_bytes(16, 'little')
    os.setxattr(open_folder / 'ids', 'security.capability', net_raw)
    result, execs = run_both_ways(open_folder, './ids; echo $?', './exectime', **NOBODY)
    assert '0000000000002000' in result.stdout and execs['ids']['let_go'] == 'privileges'


def test_a_program_that_gains_nothing_stays_traced(open_folder):
    (open_folder / 'ids').chmod(0o4755)
    _, execs = run_both_ways(open_folder, 'setpriv --no-new-privs ./ids', './exectime', **NOBODY)
    assert execs['ids']['let_go'] is None


def test_root_without_the_ptrace_capability_lets_go_for_another_user(open_folder):
    (open_folder / 'ids').chmod(0o4755)
    script = 'cd "$0"; exec setpriv --reuid=65534 --regid=65534 --clear-groups sh -c ./ids'
    result = subprocess.run(['setpriv', '--bounding-set=-sys_ptrace', EXECTIME, 'record', '-q', '-o', '/dev/null',
                             'sh', '-c', script, open_folder], env=environment(), text=True, capture_output=True)
    assert result.stdout.startswith('60001 ')


def test_a_program_that_cannot_be_let_go_is_named_once(open_folder):
    (open_folder / 'ids').chmod(0o4111)
    result = subprocess.run(['./exectime', 'record', '-q', 'sh', '-c', './ids; ./ids'], cwd=open_folder, text=True,
                            env=environment(), capture_output=True, **NOBODY)
    assert result.stderr.count("'./ids' runs without its privileges") == 1


@pytest.mark.parametrize('flags', [['-fsanitize=address'], ['-fsanitize=address', '-static-libasan', '-s'],
                                   ['-fsanitize=leak']], ids=' '.join)
def test_a_leak_is_still_reported(tmp_path, flags):
    subprocess.run(['gcc', *flags, '-xc', '-o', tmp_path / 'leaks', '-'], input=LEAKS, text=True, check=True)
    result, execs = run_both_ways(tmp_path, './leaks 2>&1 | grep -c "detected memory leaks"')
    assert result.stdout == '1\n' and execs['leaks']['let_go'] == 'sanitizer' and execs['leaks']['exit_code'] > 0
    assert run_both_ways(tmp_path, 'ASAN_OPTIONS=detect_leaks=0 LSAN_OPTIONS=detect_leaks=0 ./leaks')[1]['leaks'][
        'let_go'] is None


@pytest.mark.parametrize('tracer', ['strace -f -o inner.log', f'{EXECTIME} record -q -o inner.log'],
                         ids=['strace', 'self'])
def test_a_tracer_works_inside(tmp_path, tracer):
    result, execs = run_both_ways(tmp_path, f'{tracer} /bin/echo inside; grep -c "^[0-9. ]*execve" inner.log')
    assert result.stdout == 'inside\n1\n' and execs[Path(tracer.split()[0]).name]['let_go'] == 'debugger'


def test_an_exec_that_was_let_go_is_timed_and_blamed(tmp_path):
    command = python('import subprocess, time; subprocess.run(["sh", "-c", "sleep 0.4; kill $$"]); time.sleep(0.1)')
    log = record(tmp_path, *command, flags=['--untraced', '^sh -c'])
    document = all_execs(log)
    _, shell = document['execs']
    assert (shell['let_go'], shell['signal']) == ('asked', 'SIGTERM') and shell['duration_ns'] >= 400 * MS
    warning, = document['warnings']
    assert 'was not seen' in warning and 'sh (--untraced)' in warning
    assert {row['id']: row['path_ns'] for row in run_json('blame', log)['rows']}[shell['id']] == shell['duration_ns']


def test_the_command_itself_can_be_let_go(tmp_path):
    row, = all_execs(record(tmp_path, 'sh', '-c', 'sleep 0.1; exit 3', flags=['--untraced', '.'], status=3))['execs']
    assert row['exit_code'] == 3 and row['duration_ns'] >= 100 * MS


def test_a_bad_pattern_runs_nothing(tmp_path):
    run('record', '--untraced', '(', 'mkdir', 'ran', cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope='module')
def interrupted(tmp_path_factory):
    return compile_program('record_interrupted.c', tmp_path_factory.mktemp('signals') / 'interrupted')


INTERRUPTED_CALLS = [('epoll_wait', 0), ('read', errno.EAGAIN), ('sigtimedwait', errno.EAGAIN),
                     ('handled', errno.EINTR), ('handled-first', errno.EINTR), ('handled-second', errno.EINTR)]


@pytest.mark.parametrize('call, code', INTERRUPTED_CALLS)
def test_an_ignored_signal_neither_ends_a_call_nor_restarts_its_timeout(tmp_path, interrupted, call, code):
    result, milliseconds = map(int, run('record', '-q', interrupted, call, cwd=tmp_path).stdout.split())
    assert result == code
    # Starting again at each of the three signals would take 1,100 ms.
    assert code == errno.EINTR or 600 <= milliseconds < 1100


WRITES_WHILE_CHILDREN_END = """
import os, sys, time
for delay in 0.05, 0.1, 0.1:
    if not os.fork():
        os._exit(time.sleep(delay) or 0)
print(os.write(1, bytes(range(250)) * 4000), file=sys.stderr)
"""
READS_LATE = 'import sys, time; time.sleep(0.4); print(sys.stdin.buffer.read() == bytes(range(250)) * 4000)'


def test_an_ignored_signal_does_not_cut_a_write_short(tmp_path):
    script = f'{shlex.join(python(WRITES_WHILE_CHILDREN_END))} | {shlex.join(python(READS_LATE))}'
    result = run('record', '-q', 'sh', '-c', script, cwd=tmp_path)
    assert (result.stdout, result.stderr) == ('True\n', '1000000\n')


def test_a_daemon_in_a_resumed_write_gets_the_true_count_when_the_recorder_leaves(tmp_path):
    with job(tmp_path, 'sh', '-c', f'{shlex.join(python(WRITES_WHILE_CHILDREN_END))} & sleep 0.4') as process:
        process.wait(timeout=60)
        assert len(process.stdout.buffer.read()) == int(process.stderr.read())

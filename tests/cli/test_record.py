"""What `exectime record` puts in its log, and how it fails."""
import os
import platform
import re
import resource
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from harness import EXECTIME, MS, all_execs, environment, run, run_json, wait_until
from recording import compile_program, job, python, record, recorded_execs, write_script

PTRACE_SEIZE = '0x4206'
PTRACE_GET_SYSCALL_INFO = '0x420e'
MB = 1 << 20

EARLIER = '7 1700000000.000000 execve("/bin/earlier", ["earlier"], 0x1 /* 0 vars */) = 0\n'


def lineages(log):
    """Each exec as the chain of what it and its ancestors were, free of pids, times and temporary names."""
    chains = {}
    for row in all_execs(log)['execs']:
        arguments = tuple(re.sub(r'/cc\w{6}\.', '/TEMP.', argument) for argument in row['argv'][1:])
        own = (row['path'], row['label'], arguments, row['end'], row['exit_code'], row['signal'])
        chains[row['id']] = chains.get(row['parent'], ()) + (own,)
    return Counter(chains.values())


def assert_same_as_strace(folder, *command, env=None):
    log = folder / 'strace.log'
    subprocess.run(['strace', '-f', '-ttt', '-s', '4096', '-o', log, *command], cwd=folder, check=True,
                   env=environment(**(env or {})), capture_output=True)
    recorded = lineages(record(folder, *command, env=env))
    assert recorded == lineages(log)
    return recorded


def test_a_build_gives_the_same_execs_labels_and_tree_as_strace(tmp_path):
    (tmp_path / 'a.c').write_text('int b(void);\nint main(void) { return b(); }\n')
    (tmp_path / 'b.c').write_text('int b(void) { return 0; }\n')
    (tmp_path / 'bin').mkdir()
    write_script(tmp_path / 'bin' / 'on-path', '#!/bin/sh -e\n(cat /dev/null; cat /dev/null) | wc -c\nexec true\n')
    write_script(tmp_path / 'hop.sh', '#!/usr/bin/env sh\nsh -c \'kill $$\'\nfalse\n./missing\nenv false\ntrue\n')
    write_script(tmp_path / 'nested', f'#!{tmp_path}/bin/on-path option\n')
    (tmp_path / 'Makefile').write_text(
        'app: a.o b.o\n\tcc -o $@ $^\n\t./app\n\ton-path "two words"\n\t./hop.sh x\n\t./nested y\n')
    chains = assert_same_as_strace(tmp_path, 'make', '-B', '-j2', env={'PATH': f'{tmp_path}/bin:/usr/bin:/bin'})
    assert {'./app', './hop.sh', './nested', f'{tmp_path}/bin/on-path'} <= {chain[-1][0] for chain in chains}


@pytest.mark.parametrize('code', [
    'import os, threading, time\n'
    'threading.Thread(target=time.sleep, args=[60]).start()\n'
    'threading.Thread(target=os.execv, args=["/bin/sh", ["sh", "-c", "/bin/true; :"]]).start()\ntime.sleep(60)',
    'import subprocess, threading\n'
    'for n in range(8): threading.Thread(target=subprocess.run, args=[["/bin/echo", str(n)]]).start()',
    'import ctypes, subprocess, threading, time\n'
    'threading.Thread(target=lambda: (time.sleep(.05), subprocess.run("/bin/true"), ctypes.CDLL(None)._exit(0)))'
    '.start()\nctypes.CDLL(None).pthread_exit(None)',
    'import os\nos.execve(os.open("/bin/true", os.O_RDONLY), ["by-descriptor", "x"], {})',
    'import os\nos.execve("/bin/echo", ["other-name", "/bin/echo"], {})',
], ids=['exec from a thread', 'forks in threads', 'leader leaves first', 'fexecve', 'path among the arguments'])
def test_odd_launches_come_out_as_with_strace(tmp_path, code):
    assert len(assert_same_as_strace(tmp_path, *python(code))) >= 2


def test_arguments_are_whole_whatever_they_hold(tmp_path):
    arguments = ['', ') = 0', 'a"b\\c\n\t\x011', 'café', 'x' * 100_000, *map(str, range(3000)), '']
    [row] = recorded_execs(tmp_path, '/bin/true', *arguments)
    assert (row['argv'], row['argv_truncated']) == (['/bin/true', *arguments], False)


def test_a_script_appears_as_it_was_called(tmp_path):
    write_script(tmp_path / 'job.sh', '#!/bin/sh -e\n')
    [row] = recorded_execs(tmp_path, './job.sh', './job.sh', 'x')
    assert (row['path'], row['argv']) == ('./job.sh', ['./job.sh', './job.sh', 'x'])


@pytest.mark.skipif(platform.machine() != 'x86_64', reason='the program is x86 assembly')
def test_a_32_bit_program_has_its_path_and_arguments(tmp_path):
    subprocess.run(['cc', '-m32', '-nostdlib', '-static', '-x', 'assembler', '-o', tmp_path / 'narrow', '-'],
                   input=b'.globl _start\n_start: mov $1, %eax\nmov $0, %ebx\nint $0x80\n', check=True)
    try:
        subprocess.run(tmp_path / 'narrow', check=True)
    except OSError:
        pytest.skip('this kernel runs no 32-bit programs')
    row = recorded_execs(tmp_path, *python('import os; os.execv("./narrow", ["name", "x"])'))[1]
    assert (row['path'], row['argv']) == ('./narrow', ['name', 'x'])


def test_cpu_and_memory_are_each_execs_own(tmp_path):
    burn = 'import os, time\nstart = time.process_time()\nwhile time.process_time() < start + {}: pass\n'
    child = burn.format(0.3) + 'os.execv("/bin/true", ["true"])'
    parent, burner, true = recorded_execs(tmp_path, *python(
        f'import subprocess\nballast = b"x" * {100 * MB}\nsubprocess.run({python(child)!r})\n'
        'import time\nopen("used", "w").write(str(time.process_time_ns()))'))
    assert abs(parent['cpu_ns'] - int((tmp_path / 'used').read_text())) < 150 * MS
    assert burner['cpu_ns'] >= 300 * MS and true['cpu_ns'] < 150 * MS
    assert parent['max_rss_bytes'] > 100 * MB and true['max_rss_bytes'] < 10 * MB
    assert (burner['max_rss_bytes'] or 0) < 50 * MB


def test_a_replaced_exec_keeps_its_peak(tmp_path):
    filler, true = recorded_execs(tmp_path, *python(
        f'import os\ndata = b"x" * {60 * MB}\nos.execv("/bin/true", ["true"])'))
    assert 60 * MB < filler['max_rss_bytes'] < 90 * MB and true['max_rss_bytes'] < 10 * MB


def test_a_childs_peak_is_not_taken_for_that_of_a_replaced_exec(tmp_path):
    shell, _, _ = recorded_execs(tmp_path, 'sh', '-c', '"$@"; exec /bin/true', 'sh', *python(f'b"x" * {60 * MB}'))
    assert shell['max_rss_bytes'] is None


def test_a_fork_that_never_execs_counts_towards_its_program(tmp_path):
    [row] = recorded_execs(tmp_path, *python(
        f'import os, time\nif os.fork(): os.wait()\nelse:\n  data = b"x" * {60 * MB}\n'
        '  while time.process_time() < 0.2: pass'))
    assert row['cpu_ns'] >= 200 * MS and row['max_rss_bytes'] > 60 * MB


def test_cpu_times_add_up_to_what_the_kernel_counts(tmp_path):
    script = 'for i in $(seq 100); do x=$(echo $i | cat); (/bin/true; :); done'
    _, *rows = recorded_execs(tmp_path, *python(
        f'import os, resource\nos.spawnlp(os.P_WAIT, "sh", "sh", "-c", {script!r})\n'
        'open("used", "w").write(str(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])))'))
    assert sum(row['cpu_ns'] for row in rows) / 1e9 == pytest.approx(float((tmp_path / 'used').read_text()), rel=0.05)


def test_a_daemon_that_is_let_go_has_its_usage_so_far(tmp_path):
    log = record(tmp_path, 'sh', '-c', 'mkfifo up; sh -c "echo >up; exec sleep 5" >&- 2>&- & read x <up')
    daemon = all_execs(log)['execs'][-1]
    assert daemon['end'] == 'unknown' and daemon['cpu_ns'] is not None and daemon['max_rss_bytes'] > 0


def context_lines(log):
    return re.findall(r'^ \* exectime context pid=\d+ (.*)', log.read_text(), re.M)


def test_each_exec_has_its_folder(tmp_path):
    rows = recorded_execs(tmp_path, 'sh', '-c', 'mkdir \'a "b\'; cd a*; rmdir "$PWD"; /bin/true; cd /; exec /bin/true')
    here = str(tmp_path.resolve())
    assert [row['cwd'] for row in rows] == [here, here, f'{here}/a "b', f'{here}/a "b', '/']


@pytest.mark.parametrize('outer, inner, expected', [
    ('CARGO_PKG_NAME=ring', 'TOKEN=hunter2', 'package="ring"'),
    ('npm_package_name=app', 'npm_lifecycle_event=postinstall', 'package="app" hook="postinstall"'),
    ('CARGO_PKG_NAME=ring', 'npm_package_name=app', 'package="app"'),
    ('npm_lifecycle_event=build', 'CARGO_PKG_NAME=ring', 'package="ring"'),
    ('CARGO_PKG_NAME_=hunter2', 'CARGO_PKG_NAME=' + 'x' * 1000, ''),
])
def test_the_nearest_package_is_all_that_is_read_from_the_environment(tmp_path, outer, inner, expected):
    log = record(tmp_path, 'sh', '-c', 'cd /; export "$A"; sh -c \'export "$B"; /bin/true\'',
                 env={'A': outer, 'B': inner})
    assert context_lines(log)[-1] == f'cwd="/" {expected}'.strip()
    assert 'hunter2' not in log.read_text()


def test_the_cores_follow_the_affinity(tmp_path):
    log = record(tmp_path, '/bin/true', preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    assert 0 < float(re.search(r'exectime machine cores=([\d.]+)\n', log.read_text())[1]) <= 1


def test_no_scripts_leaves_out_the_lines(tmp_path):
    write_script(tmp_path / 'job.sh', '#!/bin/bash\n/bin/true\n:\n')
    assert [row['script'] for row in recorded_execs(tmp_path, './job.sh', flags=['--no-scripts'])] == [None, None]


def test_a_crowd_of_threads_loses_no_event(tmp_path):
    log = record(tmp_path, *python(
        'import subprocess, threading\nthreading.stack_size(1 << 17)\ngo = threading.Event()\n'
        'def work(n):\n  go.wait()\n  if n % 40 == 0: subprocess.run("/bin/true")\n'
        'for n in range(800): threading.Thread(target=work, args=[n]).start()\ngo.set()'))
    assert [row['exit_code'] for row in all_execs(log)['execs']] == [0] * 21
    assert log.read_text().count('CLONE_THREAD') == 800


def test_cpu_includes_every_thread(tmp_path):
    [row] = recorded_execs(tmp_path, *python(
        'import threading, time\ndef burn():\n  while time.thread_time() < 0.1: pass\n'
        'for _ in range(2): threading.Thread(target=burn).start()'))
    assert row['cpu_ns'] >= 200 * MS


def test_thousands_of_processes_at_once(tmp_path):
    with job(tmp_path, 'sh', '-c', 'exec 3<&0; for i in $(seq 2000); do cat <&3 & done; echo started; wait') as process:
        assert process.stdout.readline() == 'started\n'
        process.communicate()
    assert process.returncode == 0
    root, _, *cats = all_execs(tmp_path / 'exectime.log')['execs']
    assert Counter((row['argv'][0], row['parent'], row['exit_code']) for row in cats) == {('cat', root['id'], 0): 2000}


def test_processes_killed_while_they_fork_do_not_hang_the_recording(tmp_path):
    document = all_execs(record(tmp_path, *python(
        'import os, subprocess, time\n'
        'for n in range(40):\n'
        '  shell = subprocess.Popen(["sh", "-c", "echo; while :; do (:); done"], stdout=subprocess.PIPE)\n'
        '  shell.stdout.readline()\n  time.sleep(n / 10000)\n  shell.kill()\n  shell.communicate()')))
    assert [row['signal'] for row in document['execs']] == [None] + ['SIGKILL'] * 40


def test_a_process_killed_around_its_exec_is_listed_rightly_or_not_at_all(tmp_path):
    """Popen returns while execve is still at work, so the kill lands before, in or after the stop for the exec."""
    log = record(tmp_path, *python(
        'import subprocess, time\n'
        'for n in range(400):\n'
        '  child = subprocess.Popen(["other-name", "60"], executable="/bin/sleep")\n'
        '  if n % 40: time.sleep(n % 40 / 1000000)\n'
        '  child.kill()\n  child.wait()'))
    assert log.read_text().count('+++ killed by SIGKILL +++') == 400
    assert {(row['path'], *row['argv'], row['signal']) for row in all_execs(log)['execs'][1:]} \
        <= {('/bin/sleep', 'other-name', '60', 'SIGKILL')}


@pytest.mark.parametrize('wait, is_logged', [
    ('os.waitpid(child, 0)', True),
    ('os.waitid(os.P_ALL, 0, os.WEXITED)', True),
    ('threading.Thread(target=os.wait).start()', True),
    ('while not os.waitpid(child, os.WNOHANG)[0]: time.sleep(0.01)', False),
])
def test_a_parent_blocked_in_a_wait_gets_a_wait_line(tmp_path, wait, is_logged):
    log = record(tmp_path, *python(
        f'import os, threading, time\nchild = os.posix_spawn("/bin/sleep", ["sleep", "0.4"], {{}})\n{wait}'))
    child = all_execs(log)['execs'][1]['pid']
    assert (f'WEXITSTATUS(s) == 0}}], 0, NULL) = {child}\n' in log.read_text()) == is_logged


def test_blame_charges_a_child_that_was_waited_for(tmp_path):
    log = record(tmp_path, *python('import subprocess, time\nsubprocess.run(["sleep", "0.4"])\ntime.sleep(0.1)'))
    rows = {row['label']: row['path_ns'] for row in run_json('blame', log)['rows']}
    assert rows['sleep 0.4'] >= 400 * MS


def test_the_report_goes_to_standard_error(tmp_path):
    result = run('record', 'sh', '-c', 'echo out; sleep 0.01', cwd=tmp_path)
    assert result.stdout == 'out\n'
    assert 'recorded in exectime.log' in result.stderr and 'sleep 0.01' in result.stderr
    assert (tmp_path / 'exectime.log').read_text().splitlines()[1] == ' * exectime format 1'


def test_failed_execs_are_unknown_rather_than_zero(tmp_path):
    log = record(tmp_path, 'sh', '-c', './missing; true')
    assert run_json(log)['failed_exec_count'] is None and 'failed' not in run(log).stdout


def test_repeat_numbers_the_logs(tmp_path):
    result = run('record', '--repeat', 3, '-o', 'ci.log', 'sh', '-c', 'echo run; /bin/true', cwd=tmp_path)
    assert result.stdout == 'run\n' * 3
    logs = sorted(tmp_path.iterdir())
    assert [log.name for log in logs] == ['ci-1.log', 'ci-2.log', 'ci-3.log']
    assert [len(all_execs(log)['execs']) for log in logs] == [2, 2, 2]
    assert "'ci-3.log' is left from" in run('record', '--repeat', 2, '-o', 'ci', 'true', cwd=tmp_path).stderr


def test_repeat_makes_no_files_beside_a_device(tmp_path):
    (tmp_path / 'null').symlink_to('/dev/null')
    assert 'cannot number' in run('record', '--repeat', 2, '-o', 'null', 'true', cwd=tmp_path, status=2).stderr


def test_repeat_stops_at_a_run_that_fails(tmp_path):
    run('record', '--repeat', 5, 'sh', '-c', 'mkdir once || exit 7', cwd=tmp_path, status=7)
    assert sorted(log.name for log in tmp_path.glob('*.log')) == ['exectime-1.log', 'exectime-2.log']


def test_a_compressed_log_is_whole_at_any_time(tmp_path):
    (tmp_path / 'run.log.zst').write_text(EARLIER * 1000)
    with job(tmp_path, 'sh', '-c', '/bin/true; /bin/echo started; read line',
             flags=['-q', '-o', 'run.log.zst']) as process:
        process.stdout.readline()
        wait_until(lambda: b'/bin/echo", [' in subprocess.run(['zstd', '-dc', tmp_path / 'run.log.zst'],
                                                              capture_output=True).stdout)
    assert process.returncode == -signal.SIGKILL
    subprocess.run(['zstd', '-qt', tmp_path / 'run.log.zst'], check=True)
    assert [row['argv'][0] for row in all_execs(tmp_path / 'run.log.zst')['execs']] == ['sh', '/bin/true', '/bin/echo']


def test_compressed_logs_are_numbered_and_reported(tmp_path):
    result = run('record', '--repeat', 2, '-o', 'ci.log.zst', 'sh', '-c', 'sleep 0.03; /bin/true "$0"', 'x' * 100_000,
                 cwd=tmp_path)
    assert '3 execs' in result.stderr
    assert {log.name for log in tmp_path.iterdir() if log.stat().st_size < 5000} == {'ci-1.log.zst', 'ci-2.log.zst'}


def test_a_new_log_replaces_a_longer_one(tmp_path):
    record(tmp_path, 'sh', '-c', '/bin/true; /bin/true')
    assert len(recorded_execs(tmp_path, 'true')) == 1


@pytest.mark.parametrize('command, status, message', [
    ('no-such-command', 127, 'command not found; check its spelling and PATH'),
    ('./no-such-file', 127, 'No such file or directory; check the path'),
    ('./orphan', 127, 'its interpreter is missing'),
    ('./notes', 126, 'Permission denied'),
])
def test_a_command_that_cannot_start_leaves_the_logs_alone(tmp_path, command, status, message):
    write_script(tmp_path / 'orphan', '#!/no/such/interpreter\n')
    (tmp_path / 'notes').write_text('no program')
    (tmp_path / 'old.log').write_text(EARLIER)
    for log in 'old.log', 'new.log':
        result = run('record', '-o', log, command, cwd=tmp_path, status=status, env={'PATH': '/usr/bin'})
        assert message in result.stderr
    assert (tmp_path / 'old.log').read_text() == EARLIER and not (tmp_path / 'new.log').exists()


@pytest.mark.parametrize('arguments, message', [
    ([], 'no command to record'),
    (['-o', '-', 'mkdir', 'ran'], 'standard output'),
    (['-o', 'missing/x.log', 'mkdir', 'ran'], "cannot write 'missing/x.log'"),
    (['-o', 'x.log.gz', 'mkdir', 'ran'], 'compress it afterwards'),
    (['--repeat', '0', 'mkdir', 'ran'], '--repeat cannot be 0'),
    (['--repeat', '2', '-o', './', 'mkdir', 'ran'], 'cannot number its logs'),
    (['--frames', '0', 'mkdir', 'ran'], '--frames cannot be 0'),
])
def test_wrong_usage_runs_nothing(tmp_path, arguments, message):
    assert message in run('record', *arguments, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_the_log_does_not_replace_a_file_that_the_command_names(tmp_path):
    script = write_script(tmp_path / 'job.sh', 'mkdir ran\n')
    assert 'would replace' in run('record', '-o', script, 'sh', 'job.sh', cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == [script] and script.read_text() == 'mkdir ran\n'


@pytest.mark.parametrize('text', ['all:\n', 'print("x")\n', 'grep x <<END\n' + EARLIER])
def test_only_a_log_is_replaced(tmp_path, text):
    (tmp_path / 'file').write_text(text)
    (tmp_path / 'exectime.log').symlink_to('file')
    for flags in ['-o', 'file'], []:
        assert 'is not a log' in run('record', *flags, 'true', cwd=tmp_path, status=2).stderr
    assert (tmp_path / 'file').read_text() == text


def test_no_file_is_created_through_a_link(tmp_path):
    (tmp_path / 'exectime.log').symlink_to('profile')
    assert 'leads nowhere' in run('record', 'true', cwd=tmp_path, status=2).stderr
    assert not (tmp_path / 'profile').exists()


@pytest.mark.parametrize('flags, logs', [([], ['exectime.log']),
                                         (['--repeat', 2], ['exectime-1.log', 'exectime-2.log'])])
def test_the_command_never_sees_a_default_log(tmp_path, flags, logs):
    for _ in 'first', 'with the earlier logs':
        assert run('record', '-q', *flags, 'ls', '-A', cwd=tmp_path, env={'TMPDIR': str(tmp_path)}).stdout == ''
        assert sorted(os.listdir(tmp_path)) == logs


def test_the_default_log_is_announced_and_outlasts_its_temporary_file(tmp_path):
    work, temporary = tmp_path / 'work', tmp_path / 'tmp'
    work.mkdir()
    temporary.mkdir()
    result = run('record', 'sh', '-c', 'ls "$TMPDIR"/*; rm "$TMPDIR"/*', cwd=work, env={'TMPDIR': str(temporary)})
    assert f'recording in {result.stdout.strip()},' in result.stderr
    assert len(all_execs(work / 'exectime.log')['execs']) == 3


def test_the_default_log_makes_way_for_a_file_of_the_command(tmp_path):
    assert 'appeared while' in run('record', 'sh', '-c', 'echo mine >exectime.log', cwd=tmp_path).stderr
    log, = tmp_path.glob('exectime-*.log')
    assert (tmp_path / 'exectime.log').read_text() == 'mine\n' and len(all_execs(log)['execs']) == 1


def test_a_log_that_cannot_be_written_does_not_stop_the_command(tmp_path):
    result = run('record', '-o', '/dev/full', 'sh', '-c', '/bin/true; /bin/echo done', status=2)
    assert result.stdout == 'done\n' and 'the log is incomplete' in result.stderr
    result = run('record', 'sh', '-c', '/bin/true; /bin/true; exit 5', cwd=tmp_path, status=5,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert 'the log is incomplete' in result.stderr


def test_a_log_that_the_command_removes_is_missed(tmp_path):
    assert 'was removed or replaced' in run('record', '-o', 'x.log', 'rm', 'x.log', cwd=tmp_path, status=2).stderr


def test_a_log_can_go_to_a_stream(tmp_path):
    result = run('record', '-o', '/dev/stderr', '/bin/true')
    assert [row['path'] for row in all_execs('-', stdin=result.stderr)['execs']] == ['/bin/true']


def test_two_recordings_cannot_share_a_log(tmp_path):
    with job(tmp_path, 'sh', '-c', 'echo started; read line') as process:
        process.stdout.readline()
        assert 'another recording' in run('record', '-o', 'exectime.log', 'true', cwd=tmp_path, status=2).stderr


def run_under(folder, *wrapper):
    """LeakSanitizer needs ptrace too."""
    return subprocess.run([*wrapper, EXECTIME, 'record', '-q', '--', './job.sh', 'x'], cwd=folder, text=True,
                          capture_output=True, env=environment(ASAN_OPTIONS='detect_leaks=0'), timeout=120)


def test_a_refused_ptrace_names_the_remedy_and_runs_nothing(tmp_path):
    write_script(tmp_path / 'job.sh', '#!/bin/sh\necho ran\n')
    (tmp_path / 'exectime.log').write_text(EARLIER)
    sandbox = compile_program('record_sandbox.c', tmp_path / 'sandbox')
    for wrapper, remedy in [([sandbox, PTRACE_SEIZE], '--cap-add=SYS_PTRACE'),
                            (['strace', '-f', '-o', '/dev/null'], 'outside that debugger')]:
        result = run_under(tmp_path, *wrapper)
        assert (result.returncode, result.stdout) == (2, '') and remedy in result.stderr
    assert (tmp_path / 'exectime.log').read_text() == EARLIER


def test_a_kernel_before_5_3_gives_the_same_path(tmp_path):
    write_script(tmp_path / 'job.sh', '#!/bin/sh\n')
    sandbox = compile_program('record_sandbox.c', tmp_path / 'sandbox')
    assert run_under(tmp_path, sandbox, PTRACE_GET_SYSCALL_INFO).returncode == 0
    assert all_execs(tmp_path / 'exectime.log')['execs'][0]['argv'] == ['./job.sh', 'x']


def test_it_needs_no_root_even_for_a_program_that_it_may_not_read():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        Path(shutil.copy('/bin/true', folder / 'private')).chmod(0o111)
        nobody = {'user': 65534, 'group': 65534, 'extra_groups': []} if os.geteuid() == 0 else {}
        subprocess.run([shutil.copy(EXECTIME, folder), 'record', '--', 'sh', '-c', './private x; :'], cwd=folder,
                       check=True, env=environment(PATH='/usr/bin:/bin'), **nobody)
        shell, private = all_execs(folder / 'exectime.log')['execs']
        assert (private['path'], private['argv'], private['parent']) == ('./private', ['./private', 'x'], shell['id'])

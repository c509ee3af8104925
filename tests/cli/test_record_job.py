"""Under `exectime record`, a command's streams, signals, job control and status are as if it ran alone."""
import fcntl
import os
import select
import shlex
import signal
import subprocess
import termios
from pathlib import Path

import pytest
from harness import EXECTIME, all_execs, environment, run, wait_until
from recording import job, python, record, status_field, write_script

WAITS_FOR_A_LINE = ['sh', '-c', 'echo $$; read line; /bin/true; echo finished']
STOPS = [signal.SIGTSTP, signal.SIGSTOP]


def test_streams_and_status_are_the_commands(tmp_path):
    result = run('record', '-q', 'sh', '-c', 'cat; echo err >&2; exit 42', stdin='in\n', cwd=tmp_path, status=42)
    assert (result.stdout, result.stderr) == ('in\n', 'err\n')


@pytest.mark.parametrize('number', [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE, signal.SIGRTMIN + 1])
def test_death_by_a_signal_is_passed_on_after_the_report(tmp_path, number):
    result = run('record', 'sh', '-c', f'kill -{int(number)} $$', cwd=tmp_path, status=-number)
    assert 'sh -c' in result.stderr
    assert all_execs(tmp_path / 'exectime.log')['execs'][0]['end'] == 'signal'


def test_the_command_inherits_what_the_recorder_did(tmp_path):
    def prepare():
        os.close(0)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    def output(*command):
        return subprocess.run(command, cwd=tmp_path, preexec_fn=prepare, env=environment(), check=True,
                              stdout=subprocess.PIPE).stdout

    for command in ['grep', '-E', '^(Sig(Blk|Ign)|NoNewPrivs|Seccomp):', '/proc/self/status'], \
            ['ls', '/proc/self/fd'], ['env']:
        assert output(EXECTIME, 'record', '-q', '-k', '--repeat', '2', *command) == output(*command) * 2


def test_output_ends_when_the_command_closes_it(tmp_path):
    with job(tmp_path, 'sh', '-c', 'exec >&-; read line') as process:
        assert select.select([process.stdout], [], [], 60)[0] and process.stdout.read() == ''
        assert process.poll() is None


def test_any_inherited_pipe_ends_when_the_command_closes_it(tmp_path):
    reader, writer = os.pipe()
    with subprocess.Popen([EXECTIME, 'record', '-q', *python(f'import os; os.close({writer}); os.read(0, 1)')],
                          cwd=tmp_path, env=environment(), pass_fds=[writer], stdin=subprocess.PIPE) as process:
        os.close(writer)
        assert select.select([reader], [], [], 60)[0] and process.poll() is None
    os.close(reader)


@pytest.mark.parametrize('send', [os.kill, os.killpg])
@pytest.mark.parametrize('leaves_the_group', [False, True])
def test_a_signal_arrives_exactly_once(tmp_path, send, leaves_the_group):
    """Real-time signals are queued, so a second copy could not hide behind the first."""
    counted, last = signal.SIGRTMIN + 1, signal.SIGRTMIN + 2
    with job(tmp_path, *python(
            f'import os, signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, [{counted}, {last}])\n'
            f'if {leaves_the_group}: os.setpgid(0, 0)\nprint(flush=True)\nsignal.sigtimedwait([{last}], 60)\n'
            f'print(len(list(iter(lambda: signal.sigtimedwait([{counted}], 0), None))))')) as process:
        process.stdout.readline()
        send(process.pid, counted)
        os.kill(process.pid, last)
        assert process.communicate()[0] == '1\n'


def test_a_signal_for_the_commands_parent_does_not_come_back(tmp_path):
    assert run('record', 'sh', '-c', 'kill -USR1 $PPID; sleep 0.1; echo alive', cwd=tmp_path).stdout == 'alive\n'


def test_an_interrupt_ends_the_repeats(tmp_path):
    with job(tmp_path, 'sh', '-c', 'trap "exit 0" TERM; echo; while :; do sleep 0.01; done',
             flags=['--repeat', '3']) as process:
        process.stdout.readline()
        process.terminate()
        assert 'interrupted after 1 of 3 runs' in process.communicate()[1] and process.returncode == 2


def test_an_ignored_hangup_does_not_end_the_repeats(tmp_path):
    result = run('record', '-q', '--repeat', 2, 'sh', '-c', 'kill -HUP $PPID; echo run', cwd=tmp_path,
                 preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert result.stdout == 'run\nrun\n'


def next_stop(process):
    return wait_until(lambda: os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG)).si_status


@pytest.mark.parametrize('stop', STOPS)
def test_the_job_stops_and_continues_as_a_group(tmp_path, stop):
    with job(tmp_path, *WAITS_FOR_A_LINE) as process:
        process.stdout.readline()
        for _ in range(20):
            os.killpg(process.pid, stop)
            assert next_stop(process) == stop
            os.killpg(process.pid, signal.SIGCONT)
        assert process.communicate('\n', timeout=60)[0] == 'finished\n' and process.returncode == 0


def test_a_stop_of_the_group_that_misses_the_recorder_still_stops_it(tmp_path):
    """This is what remains when the tracer's SIGCONT for one stop comes after the next."""
    with job(tmp_path, *WAITS_FOR_A_LINE) as process:
        command = int(process.stdout.readline())
        os.kill(int(status_field(command, 'TracerPid')), signal.SIGSTOP)
        os.kill(command, signal.SIGSTOP)
        assert next_stop(process) == signal.SIGSTOP
        process.send_signal(signal.SIGCONT)
        assert process.communicate('\n', timeout=60)[0] == 'finished\n'


@pytest.mark.parametrize('stop', STOPS)
@pytest.mark.parametrize('continued', ['recorder', 'command'])
def test_a_stopped_command_stays_so_and_stops_the_recorder(tmp_path, stop, continued):
    with job(tmp_path, *WAITS_FOR_A_LINE) as process:
        command = int(process.stdout.readline())
        os.kill(command, stop)
        assert next_stop(process) == stop
        process.stdin.write('\n')
        process.stdin.flush()
        assert not select.select([process.stdout], [], [], 0.1)[0]
        os.kill(command if continued == 'command' else process.pid, signal.SIGCONT)
        assert process.communicate(timeout=60)[0] == 'finished\n'
    assert f'--- stopped by {stop.name} ---' in (tmp_path / 'exectime.log').read_text()


@pytest.mark.parametrize('stop', STOPS)
def test_killing_a_stopped_command_ends_the_recording(tmp_path, stop):
    with job(tmp_path, *WAITS_FOR_A_LINE) as process:
        command = int(process.stdout.readline())
        os.kill(command, stop)
        next_stop(process)
        os.kill(command, signal.SIGKILL)
        assert process.wait(timeout=60) == -signal.SIGKILL


def test_ctrl_c_that_is_still_pending_at_the_end_does_not_lose_the_log(tmp_path):
    """On a busy machine, the recorder may first run again after `fg` when both of its children have ended."""
    with job(tmp_path, *WAITS_FOR_A_LINE, flags=['-q']) as process:
        command = int(process.stdout.readline())
        tracer = int(status_field(command, 'TracerPid'))
        tracer = int(status_field(tracer, 'Tgid'))
        os.kill(command, signal.SIGTSTP)
        next_stop(process)
        # The tracer goes first, since it would wake the recorder.
        for child in tracer, command:
            os.kill(child, signal.SIGKILL)
            wait_until(lambda: (status_field(child, 'State'), status_field(child, 'Threads')) == ('Z', '1'))
        os.kill(process.pid, signal.SIGINT)
        os.kill(process.pid, signal.SIGCONT)
        assert process.wait(timeout=60) == -signal.SIGKILL
    assert (tmp_path / 'exectime.log').exists()


@pytest.mark.parametrize('wrapper', ['', 'timeout 100'], ids=['plain', 'in-a-group-of-its-own'])
def test_ctrl_z_fg_and_ctrl_c_at_a_real_shell(tmp_path, wrapper):
    def take_terminal():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        for number in signal.SIGINT, signal.SIGTSTP:
            signal.signal(number, signal.SIG_DFL)

    def exchange(keys, expected):
        os.write(keyboard, keys.encode())
        screen = b''
        while expected.encode() not in screen:
            assert select.select([keyboard], [], [], 60)[0], screen
            screen += os.read(keyboard, 4096)

    write_script(tmp_path / 'upper', '#!/bin/sh\necho $$ >pid\nexec tr a-z "$1"\n')
    keyboard, terminal = os.openpty()
    shell = subprocess.Popen(['sh', '-i'], stdin=terminal, stdout=terminal, stderr=terminal, cwd=tmp_path,
                             env=environment(PS1='ready>', ENV=''), start_new_session=True, preexec_fn=take_terminal)
    try:
        exchange('', 'ready>')
        exchange(f'{shlex.quote(EXECTIME)} record -- {wrapper} ./upper A-Z\n', 'A-Z\r\n')
        exchange('one\n', 'ONE')
        exchange('\x1a', 'ready>')
        # The shell waits only for the job's first process. Until tr has stopped too, it would take the next line.
        wait_until(lambda: status_field(int((tmp_path / 'pid').read_text()), 'State') == 't')
        exchange('fg\n', 'A-Z')
        exchange('two\n', 'TWO')
        exchange('\x03', 'ready>')
        exchange('echo status $?\n', 'status 130')
    finally:
        os.close(keyboard)
        os.close(terminal)
        shell.kill()
        shell.wait()
    assert all_execs(tmp_path / 'exectime.log')['execs'][-1]['signal'] == 'SIGINT'


def test_a_daemon_is_left_running_and_shown_as_unfinished(tmp_path):
    for name in 'started', 'go':
        os.mkfifo(tmp_path / name)
    daemon = 'echo >started; read line <go; /bin/echo unharmed >result'
    log = record(tmp_path, 'sh', '-c', f'setsid sh -c "{daemon}" >/dev/null 2>&1 & read line <started')
    try:
        document = all_execs(log)
        assert [row['end'] for row in document['execs']] == ['exit', 'exec', 'unknown']
        assert status_field(document['execs'][-1]['pid'], 'TracerPid') == '0'
    finally:
        (tmp_path / 'go').write_text('\n')
    wait_until(lambda: (tmp_path / 'result').exists() and (tmp_path / 'result').read_text() == 'unharmed\n')


def log_holds(folder, text):
    return text in Path(folder, 'exectime.log').read_text()


@pytest.mark.parametrize('send, survives', [(os.kill, True), (os.killpg, False)])
def test_a_killed_recorder_leaves_a_usable_log(tmp_path, send, survives):
    with job(tmp_path, 'sh', '-c', '/bin/echo $$; read line; /bin/echo finished') as process:
        command = int(process.stdout.readline())
        wait_until(lambda: log_holds(tmp_path, '+++ exited'))
        send(process.pid, signal.SIGKILL)
        if survives:
            wait_until(lambda: status_field(command, 'TracerPid') == '0')
        assert process.communicate('\n')[0] == ('finished\n' if survives else '')
    assert [row['end'] for row in all_execs(tmp_path / 'exectime.log')['execs']] == ['unknown', 'exit']


def test_a_killed_tracer_is_reported_and_the_command_goes_on(tmp_path):
    with job(tmp_path, *WAITS_FOR_A_LINE) as process:
        os.kill(int(status_field(int(process.stdout.readline()), 'TracerPid')), signal.SIGKILL)
        output, errors = process.communicate('\n')
    assert (output, process.returncode) == ('finished\n', 2) and 'is incomplete' in errors

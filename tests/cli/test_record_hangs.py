"""What a hung, cancelled or timed-out recording shows."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import run, run_json, wait_until
from recording import job, write_script
from story import Story

SECOND = 1_000_000_000
# The first sleep has the most self time, and tee is blocked too: neither is what the job is stuck on.
HANGS = '#!/bin/bash\nsleep 0.1\necho started\ncat never | tee out\n'


@pytest.fixture
def folder(tmp_path):
    os.mkfifo(tmp_path / 'never')
    write_script(tmp_path / 'ci.sh', HANGS)
    return tmp_path


def running(log):
    return run_json('blame', log)['running']


def wait_for_the_hang(process, log):
    process.stdout.readline()
    wait_until(lambda: any(row['on'] and row['age_ns'] > SECOND / 2 for row in running(log)))


def test_a_hang_shows_while_it_lasts_and_after_sigkill(folder):
    log = folder / 'exectime.log'
    with job(folder, './ci.sh') as process:
        wait_for_the_hang(process, log)
    stuck, other = running(log)
    assert (stuck['label'], stuck['site']['line'], stuck['cause'], other['label']) == ('cat', 4, 'pipe', 'tee')
    assert Path(stuck['on']).name == 'never'
    for command in ['report'], ['blame'], ['--format', 'markdown'], ['blame', '--format', 'markdown']:
        opening = run(*command, log).stdout
        assert opening.startswith('Still running') and opening.index('cat never') < opening.index('ci.sh:4')


@pytest.mark.parametrize('send, number', [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_cancelled_recording_says_what_was_running(folder, send, number):
    with job(folder, './ci.sh', flags=['-o', 'run.log']) as process:
        wait_for_the_hang(process, folder / 'run.log')
        send(process.pid, number)
        assert process.wait(timeout=60) == -number
        if send is os.kill:
            (folder / 'never').write_text('')
        assert f'Cancelled by {number.name}' in process.stderr.read()
    assert running(folder / 'run.log')[0]['label'] == 'cat'


def test_a_command_that_ignores_sigterm_is_shown_before_sigkill_comes(folder):
    with job(folder, 'sh', '-c', 'trap "" TERM; ./ci.sh', flags=['-o', 'run.log']) as process:
        wait_for_the_hang(process, folder / 'run.log')
        process.terminate()
        assert process.stderr.readline().startswith('Still running') and 'cat never' in process.stderr.readline()


def is_alive(pid):
    return subprocess.run(['ps', '-o', 'stat=', '-p', pid], capture_output=True, text=True).stdout[:1] not in ('', 'Z')


def test_a_timeout_ends_everything_and_says_what_was_stuck(folder):
    script = """sh -c 'sleep 100 & echo $!; wait' untraced & (trap "" TERM; setsid sleep 101 & echo $!); cat never"""
    result = run('record', '-q', '--timeout', '1s', '--untraced', 'untraced$', '-o', 'run.log', 'sh', '-c', script,
                 cwd=folder, status=124)
    assert result.stderr.startswith('Timed out after') and 'cat never' in result.stderr
    assert [is_alive(pid) for pid in result.stdout.split()] == [False, False]
    assert running(folder / 'run.log')[0]['label'] == 'cat'
    refusal = run('check', '--allow-failure', '--max-total', '1min', folder / 'run.log', status=2)
    assert 'cancelled or timed out' in refusal.stderr


def test_a_run_within_its_timeout_is_not_affected(tmp_path):
    assert 'running' not in run('record', '--timeout', '1min', '-o', 'run.log', 'false', cwd=tmp_path, status=1).stderr
    assert running(tmp_path / 'run.log') == []


def test_explain_chooses_the_exec_that_is_stuck(tmp_path):
    (tmp_path / 'run.log').write_text('''\
1 100.000000 execve("/bin/sh", ["sh"], 0x1 /* 0 vars */) = 0
 * exectime format 1
1 100.100000 vfork() = 2
2 100.100000 execve("/bin/slow", ["slow"], 0x1 /* 0 vars */) = 0
2 109.000000 +++ exited with 0 +++
1 109.000000 vfork() = 3
3 109.000000 execve("/bin/stuck", ["stuck"], 0x1 /* 0 vars */) = 0
 * exectime time epoch_ns=1700000111000000000
'''.replace(' 10', ' 170000010'))
    assert [(row['label'], row['age_ns']) for row in running(tmp_path / 'run.log')] == [('stuck', 2 * SECOND)]
    assert run_json('explain', tmp_path / 'run.log')['exec']['label'] == 'stuck'


def test_the_gate_refuses_a_run_that_timed_out_but_exited_with_0(tmp_path):
    run('record', '--timeout', '0.3s', '-o', 'run.log', 'sh', '-c', 'trap "exit 0" TERM; sleep 100 & wait',
        cwd=tmp_path, status=124)
    assert 'record it again' in run('check', '--max-total', '1min', tmp_path / 'run.log', status=2).stderr


def test_a_background_command_that_execs_late_is_not_what_the_script_waits_for(folder):
    story = Story(end=None)
    subshell = story.run(story.root, None, 10, 40, wait=None)
    story.run(story.root, 'cat never', 20, None)
    story.run(subshell, 'server', 30, None)
    (folder / 'run.log').write_text(str(story))
    assert [row['label'] for row in running(folder / 'run.log')] == ['cat', 'server']

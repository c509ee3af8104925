"""Real parents and pipelines under `exectime record`: blame charges what was waited for, and nothing else."""
import sys

import pytest
from harness import EXECTIME, MS, ROOT, run_json
from recording import python, record

sys.path.append(str(ROOT / 'scripts/measure'))
import known_jobs  # noqa: E402

STEP = 'sleep 0.4'
BASH_WORKS = 'end=$((${EPOCHREALTIME/./} + MS000)); while ((${EPOCHREALTIME/./} < end)); do :; done'
PYTHON_HEAD = ('import ctypes, os, socket, threading, time\nfrom subprocess import *\nSTEP = ["sleep", "0.4"]\n'
               'def work(seconds):\n  end = time.time() + seconds\n  while time.time() < end: pass\n')


def in_bash(text, then_ms=100):
    return ['bash', '-c', f'{text}\n' + BASH_WORKS.replace('MS', str(then_ms))]


def in_python(text):
    return python(f'{PYTHON_HEAD}{text}\nwork(0.1)')


def in_node(text):
    return ['node', '-e', 'const cp = require("child_process");'
            'const work = () => { for (const end = Date.now() + 100; Date.now() < end;); };' + text]


def waited_ms(folder, command, label=STEP):
    rows = run_json('blame', '-n', 'all', record(folder, *command))['rows']
    return {row['label']: row['path_ns'] / MS for row in rows}[label]


WAITING = {
    'substitution': in_bash(f'x=$({STEP}; echo done)'),
    'process substitution': in_bash(f'source <({STEP})'),
    'a line from a server': in_bash(f'read -r line < <({STEP}; echo ready; exec sleep 1 2>&-)'),
    'an orphan that holds the pipe': in_bash(f'x=$({STEP} &)'),
    'first stage of three': in_bash(f'{STEP} | tr a b | grep -c x'),
    'a stage that works on afterwards': in_bash(f'{STEP} | (cat; sleep 0.1)'),
    'a reader that is slow to start': in_bash(f'head -c 200000 /dev/zero | ({STEP}; cat >/dev/null)'),
    'a stage that polls': in_bash(f'{STEP} | {sys.executable} -IS -c "import select; select.select([0], [], [])"'),
    'sigsuspend': ['sh', '-c', f'{STEP} & wait; i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done'],
    'naps': in_python('run(STEP, timeout=60)'),
    'poll': in_python('run(STEP, capture_output=True, timeout=60)'),
    'a child that closes its pipes early': in_python(
        f'run(["sh", "-c", "{STEP}; exec sleep 0.008 >&- 2>&-"], capture_output=True, timeout=60)'),
    'a socket pair': in_python('a, b = socket.socketpair()\njob = Popen(STEP, stdout=b)\nb.close()\na.recv(1)'),
    'a thread that reads': in_python('t = threading.Thread(target=check_output, args=[STEP])\nt.start()\nt.join()'),
    'a subreaper': in_python(f'ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)\nrun(["sh", "-c", "{STEP} &"])\nos.wait()'),
    'an event loop': in_node('cp.spawn("sleep", ["0.4"], {stdio: "ignore"}).on("exit", work)'),
}
NOT_WAITING = {
    'a busy shell': in_bash(f'{STEP} &', then_ms=800),
    'a shell that reads another child': in_bash(f'{STEP} & x=$(sleep 0.8)'),
    'one long sleep': in_python('job = Popen(STEP)\ntime.sleep(0.8)\njob.wait()'),
    'a long sleep after its first line': in_python(
        f'job = Popen(["sh", "-c", "sleep 0.05; echo ready; {STEP}"], stdout=PIPE)\n'
        'job.stdout.readline()\ntime.sleep(0.8)'),
    'naps that never ask': in_python('job = Popen(STEP)\nfor _ in range(16): time.sleep(0.05)'),
    'an event loop with a timer': in_node('cp.spawn("sleep", ["0.4"]); setTimeout(work, 900)'),
}


@pytest.mark.parametrize('case', WAITING)
def test_a_step_that_was_waited_for_is_charged(tmp_path, case):
    assert waited_ms(tmp_path, WAITING[case]) > 200


@pytest.mark.parametrize('case', NOT_WAITING)
def test_a_step_in_the_background_is_not(tmp_path, case):
    assert waited_ms(tmp_path, NOT_WAITING[case]) < 100


def test_a_server_that_is_killed_is_not_charged_for_its_life(tmp_path):
    command = in_python('job = Popen(["sleep", "60"])\ntime.sleep(0.5)\njob.terminate()\njob.wait()')
    assert waited_ms(tmp_path, command, 'sleep 60') < 250


def test_a_step_that_runs_into_a_timeout_is_charged(tmp_path):
    command = in_python('try: run(["sleep", "60"], capture_output=True, timeout=0.5)\nexcept TimeoutExpired: pass')
    assert waited_ms(tmp_path, command, 'sleep 60') > 250


def test_a_helper_that_only_waited_for_its_parent_is_not_charged(tmp_path):
    command = in_python('job = Popen(["cat"], stdin=PIPE)\nwork(0.6)\njob.stdin.close()\njob.wait()')
    assert waited_ms(tmp_path, command, 'cat') < 300


@pytest.mark.parametrize('seed', range(len(known_jobs.LANGUAGES)))
def test_the_largest_row_of_a_random_job(tmp_path, seed):
    """A busy machine can make an interpreter's start the largest cost, so a miss is tried again with longer steps."""
    for scale in 1, 3, 9:
        outcome = known_jobs.check(known_jobs.make_job(seed, scale), str(EXECTIME), tmp_path, 'record')
        if outcome.is_right:
            break
    assert outcome.got == outcome.expected

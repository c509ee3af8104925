"""Why the time passed: exact values on written logs, and each kind of wait once under the real recorder."""
import fcntl
import json
import shutil
import subprocess
from collections import Counter

import pytest
from blamed import Recorded, blame, findings, screen, waited
from harness import MS, run, run_json
from recording import python, record


def block(story, pid, start, cause, since, until, on=None, more=''):
    """`start` is that of the process."""
    name = f' on="{on}"' if on else ''
    story.note(until - .001, f'blocked pid={pid} cause={cause}{name} from_ns={(since - start) * MS} '
                             f'until_ns={(until - start) * MS}{more}')


def wait(story, pid, start, how, peer, since, until):
    story.note(until, f'wait pid={pid} on={peer} how={how} from_ns={(since - start) * MS} '
                      f'until_ns={(until - start) * MS}')


def waits_for_core(story, pid, end, ms):
    story.note(end - .001, f'usage pid={pid} core_wait_ns={ms * MS}')


def in_ms(causes, key='path_ns'):
    return {(cause['cause'], cause['on']): round(cause[key] / MS) for cause in causes}


def causes_of(document, label):
    assert all(sum(cause['path_ns'] for cause in row['causes']) == row['path_ns'] for row in document['rows'])
    assert sum(cause['path_ns'] for cause in document['causes']) == document['total_ns']
    return in_ms(next(row for row in document['rows'] if row['label'] == label)['causes'])


@pytest.fixture
def mixed():
    story = Recorded('client', cpu=100)
    block(story, story.root, 0, 'network', 100, 600, '127.0.0.1:5432')
    block(story, story.root, 0, 'disk', 600, 900, '/src/db', f' ns={150 * MS} count=30')
    waits_for_core(story, story.root, 1000, 50)
    return story


MIXED = {('network', '127.0.0.1:5432'): 500, ('unknown', None): 200, ('disk', '/src/db'): 150, ('cpu', None): 100,
         ('core', None): 50}
MIXED_TEXT = 'network 127.0.0.1:5432 50%, unknown 20%, disk db 15%, CPU 10%, no free core 5%'


def test_what_was_not_seen_is_unknown(mixed):
    assert causes_of(blame(mixed), 'client') == MIXED
    assert f'By cause: {MIXED_TEXT}\n' in screen(mixed) and 'client  network 127.0.0.1:5432 (50%)' in screen(mixed)


def test_explain_and_the_exports_agree_with_blame(mixed):
    assert in_ms(run_json('explain', stdin=str(mixed))['causes'], 'self_ns') == MIXED
    events = json.loads(run('export', '--format', 'perfetto', stdin=str(mixed)).stdout)['traceEvents']
    assert [event['args']['causes'] for event in events if event.get('cat') == 'exec'] == [MIXED_TEXT]
    assert MIXED_TEXT in run('export', '--format', 'html', stdin=str(mixed)).stdout


def test_rows_that_are_summed_keep_their_causes():
    story = Recorded()
    for index in range(30):
        start = 10 + 33 * index
        pid = story.run(story.root, f'cc1 f{index}.c' if index % 3 else f'tool{index}', start, start + 30)
        block(story, pid, start, 'timer', start, start + 20)
    document = run_json('blame', '-n', '1', stdin=str(story))
    assert causes_of(document, 'cc1 (various)')['timer', None] == 400
    assert causes_of(document, '(everything else)')['timer', None] == 200


def test_a_subshell_off_the_path_lends_its_script_no_cause():
    story = Recorded(cpu=1000)
    subshell = super(Recorded, story).run(story.root, None, 10, 900, wait=None)
    block(story, subshell, 10, 'timer', 10, 890)
    story.note(900, f'wait pid={story.root} on={subshell} how=busy')
    assert causes_of(blame(story), 'sh job.sh') == {('cpu', None): 1000}


def test_an_open_wait_is_replaced_by_the_next_line_or_lasts_to_the_end():
    story = Recorded('client')
    block(story, story.root, 0, 'timer', 0, 100, more=' open=1')
    block(story, story.root, 0, 'timer', 0, 300)
    block(story, story.root, 0, 'lock', 300, 400, '/src/lock', ' open=1')
    story.note(900, 'time epoch_ns=1700000000900000000')
    story.lines = [line for line in story.lines if line[0] < 1000_000]
    assert causes_of(blame(story), 'client') == {('lock', '/src/lock'): 600, ('timer', None): 300}


def test_a_lock_names_its_file_and_its_holder():
    story = Recorded()
    holder = story.run(story.root, 'indexer', 10, 800)
    waiter = story.run(story.root, 'builder', 100, 990, at='job.sh:3')
    block(story, waiter, 100, 'lock', 110, 800, '/src/build.lock')
    wait(story, waiter, 100, 'lock', holder, 110, 800)
    story.note(0, f'wait pid={story.root} on={story.root} how=watched')
    assert waited(story)['indexer'] == 700
    found = findings(story)['lock']
    assert found['cost_ns'] == 690 * MS
    assert all(word in found['remedy'] for word in ('builder', 'job.sh:3', '/src/build.lock', 'indexer'))


@pytest.mark.parametrize('cpu, core, other, words', [
    (2000, 6000, 0, '-j2'), (250, 750, 1700, 'other load'), (2000, 1000, 0, None), (250, 750, 0, None)])
def test_too_many_jobs_are_told_from_other_load(cpu, core, other, words):
    story = Recorded('builder', cpu=cpu)
    waits_for_core(story, story.root, 1000, core)
    story.note(1000, f'machine other_cpu_ns={other * MS}')
    found = findings(story).get('overloaded')
    assert words in found['remedy'] if words else found is None


SERVE = 'import socket, select\ns = socket.socket({})\ns.bind({})\ns.listen()\nc = socket.socket(s.family)\n' \
        'c.connect(s.getsockname())\npeer = s.accept()\nselect.select([c], [], [], .3)'
TCP = SERVE.format('', '("127.0.0.1", 0)')
REAL_WAITS = {
    'timer': (['sleep', '.3'], None),
    'network': (python(TCP), '127.0.0.1:'),
    'network, local': (python(SERVE.format('socket.AF_UNIX', '"my.socket"')), 'my.socket'),
    'network, in a thread': (python(f'from threading import Thread\nThread(target=exec, args=[{TCP!r}]).start()'),
                             '127.0.0.1:'),
    'lock': (['flock', '-E', '0', '-w', '.3', 'held.lock', 'true'], '/held.lock'),
    'pipe': (python('import os, signal\nos.mkfifo("my.pipe")\nsignal.signal(14, lambda *a: os._exit(0))\n'
                    'signal.setitimer(0, .3)\nopen("my.pipe")'), '/my.pipe'),
    'input': (python('import os, select\nselect.select([os.openpty()[1]], [], [], .3)'), None),
    'stopped': (['sh', '-c', '( (sleep .5; kill -CONT $$) &); kill -STOP $$'], None),
}


@pytest.mark.parametrize('case', REAL_WAITS)
def test_the_recorder_names_a_wait(tmp_path, case):
    command, name = REAL_WAITS[case]
    with open(tmp_path / 'held.lock', 'w') as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        log = record(tmp_path, *command)
    blocked = Counter({(cause['cause'], cause['on']): cause['path_ns'] for cause in blame(log)['causes']
                       if cause['cause'] not in ('cpu', 'core', 'unknown')})
    [((cause, on), ns)] = blocked.most_common(1)
    assert cause == case.split(',')[0] and ns > 150 * MS
    assert name in on if name else on is None


HOLD = 'import fcntl, os, time\nr, w = os.pipe()\ndef lock(): f = open("file", "w"); {}; return f\n' \
       'if not os.fork(): f = lock(); os.write(w, b"x"); time.sleep(.4); os._exit(0)\nos.read(r, 1)\nlock()'
FOUND = {
    'lock, flock in a shell': ['sh', '-c', 'exec 9>file; flock 9; sleep .4 & exec 9>&-; flock file true'],
    'lock, fcntl': python(HOLD.format('fcntl.lockf(f, fcntl.LOCK_EX)')),
    'lock, OFD': python(HOLD.format('fcntl.fcntl(f, fcntl.F_OFD_SETLKW, bytes([fcntl.F_WRLCK]) + bytes(31))')),
    'held_pipe': ['sh', '-c', 'x=$(sh -c "sleep .4 &")'],
    'deadlock, on a pipe': python('import subprocess\njob = subprocess.Popen(["seq", "200000"], stdout=-1)\n'
                                  'try: job.wait(1)\nexcept subprocess.TimeoutExpired: job.kill(); job.wait()'),
    'deadlock, on a lock': ['sh', '-c', 'flock file flock -w 1 file true; :'],
}


@pytest.mark.parametrize('case', FOUND)
def test_processes_that_block_each_other_are_found(tmp_path, case):
    found = findings(record(tmp_path, *FOUND[case]))[case.split(',')[0]]
    assert found['cost_ns'] > 150 * MS and 'does not show who' not in found['remedy']


def test_a_child_of_a_background_thread_is_not_charged(tmp_path):
    code = 'import subprocess, threading, time\n' \
           'threading.Thread(target=subprocess.run, args=[["sleep", ".2"]]).start()\ntime.sleep(.9)'
    assert 'sleep .2' not in waited(record(tmp_path, *python(code)))


GO = '''package main
import ("os/exec"; "time")
func main() {
    go exec.Command("sleep", ".2").Run()
    time.Sleep(900 * time.Millisecond)
    exec.Command("sleep", ".3").Run()
    time.Sleep(100 * time.Millisecond)
}
'''


@pytest.mark.skipif(not shutil.which('go'), reason='needs go')
def test_a_child_of_a_goroutine_is_charged_only_if_the_program_waited(tmp_path):
    (tmp_path / 'job.go').write_text(GO)
    subprocess.run(['go', 'build', 'job.go'], cwd=tmp_path, check=True)
    rows = waited(record(tmp_path, './job'))
    assert 'sleep .2' not in rows and rows['sleep .3'] > 250

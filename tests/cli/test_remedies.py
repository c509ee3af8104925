"""Each remedy, applied to a real job, gains no more than blame said. `pytest -s` prints the gains."""
import os
import shutil
import subprocess
import sys

import pytest
from blamed import blame, findings, waited
from harness import MS
from recording import record, write_script

# A busy machine can slow the first run of a pair and not the second, or blur a pattern. A wrong bound fails always.
TRIES = 8


def check_remedy(folder, kind, before, after, sure_gain_ms=0):
    """`sure_gain_ms` is what the remedy takes off the job's sleeps, which no load makes shorter."""
    for _ in range(TRIES):
        slow, quick = (blame(record(folder, 'sh', '-c', command)) for command in (before, after))
        bounds = [finding['max_gain_ns'] for finding in slow['findings'] if finding['kind'] == kind]
        gain = slow['total_ns'] - quick['total_ns']
        if bounds and 0 < gain <= bounds[0] and sure_gain_ms * MS <= bounds[0] <= slow['total_ns']:
            print(f'\n{kind}: {slow["total_ns"] // MS} ms, bound {bounds[0] // MS} ms, gained {gain // MS} ms')
            return
    pytest.fail(f'gained {gain} ns; {slow["findings"]}')


def makefile(folder, **seconds):
    rules = ''.join(f'{target}:\n\t@sleep {length}\n' for target, length in seconds.items())
    (folder / 'Makefile').write_text(rules)
    if blame(record(folder, 'true'))['cores'] <= 1:
        pytest.skip('more jobs are advised only on several cores')


def test_more_jobs(tmp_path):
    makefile(tmp_path, a=0.1, b=0.1, c=0.1, d=0.1)
    check_remedy(tmp_path, 'no_jobs', 'make a b c d', 'make -j2 a b c d', 200)


def test_the_long_job_first(tmp_path):
    makefile(tmp_path, a=0.2, b=0.3, c=0.2, long=0.5)
    check_remedy(tmp_path, 'late_start', 'make -j2 a b c long', 'make -j2 long a b c', 100)


def test_one_command_in_place_of_a_loop(tmp_path):
    for number in range(40):
        (tmp_path / f'{number}.txt').write_text('a\n')
    check_remedy(tmp_path, 'tiny_execs', 'for f in *.txt; do sed s/a/b/ $f; done', 'sed s/a/b/ *.txt')


def test_waiting_for_the_event_in_place_of_a_sleep(tmp_path):
    check_remedy(tmp_path, 'sleep', 'sleep 0.05 & sleep 0.3; :', 'sleep 0.05 & wait', 250)


def test_keeping_a_result(tmp_path):
    write_script(tmp_path / 'version', '#!/bin/sh\nsleep 0.1; echo 1\n')
    work = 'sleep 0.01'
    check_remedy(tmp_path, 'repeat', f'for i in 1 2 3; do echo $(./version); done; {work}',
                 f'v=$(./version); for i in 1 2 3; do echo $v; {work}; done', 180)


def test_going_past_a_shim(tmp_path):
    (tmp_path / 'shims').mkdir()
    write_script(tmp_path / 'shims' / 'cat', f'#!/bin/sh\nsleep 0.1\nexec {shutil.which("cat")} "$@"\n')
    job = 'cat /dev/null; cat /dev/null; :'
    check_remedy(tmp_path, 'wrapper', f'PATH=$PWD/shims:$PATH; {job}', job, 200)


def test_closing_fewer_descriptors(tmp_path):
    (tmp_path / 'job.py').write_text('''import os, sys
for _ in range(3):
    if os.fork() == 0:
        for descriptor in range(3, int(sys.argv[1])):
            try: os.close(descriptor)
            except OSError: pass
        os.execv("/bin/true", ["true"])
    os.wait()
''')
    job = f'{sys.executable} -I -S job.py'
    check_remedy(tmp_path, 'before_exec', f'{job} 50000', f'{job} 1024')


@pytest.mark.skipif(not shutil.which('autoconf'), reason='autoconf is not installed')
def test_a_cache_for_configure(tmp_path):
    (tmp_path / 'configure.ac').write_text('AC_INIT\nAC_PROG_CC\nAC_CHECK_FUNCS([fork pipe])\n')
    subprocess.run('autoconf && ./configure -C', shell=True, cwd=tmp_path, check=True, capture_output=True)
    check_remedy(tmp_path, 'configure', './configure', './configure -C')


def test_recording_the_daemon_too(tmp_path):
    """The client and its daemon are stand-ins that talk through two named pipes."""
    for name in 'requests', 'answers':
        os.mkfifo(tmp_path / name)
    write_script(tmp_path / 'docker', '#!/bin/sh\necho build >requests; read -r answer <answers\n')
    write_script(tmp_path / 'daemon', '#!/bin/sh\nread -r request <requests; sleep 0.2; echo done >answers\n')
    with subprocess.Popen('./daemon', cwd=tmp_path) as daemon:
        try:
            alone = findings(record(tmp_path, './docker'))['daemon']
        finally:
            daemon.kill()
    assert alone['cost_ns'] >= 200 * MS and alone['max_gain_ns'] is None
    log = record(tmp_path, 'sh', '-c', './daemon & ./docker; wait')
    daemon_id = next(row['id'] for row in blame(log)['rows'] if row['label'] == 'daemon')
    assert waited(log, '--id', daemon_id)['sleep 0.2'] >= 200

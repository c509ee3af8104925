"""Each remedy for the user's own scripts, applied as written to a real job. test_findings.py has the exact figures."""
import os
import shutil
import subprocess

import pytest
from blamed import blame, findings, waited
from harness import MS
from recording import record, write_script
from remedies import Project


@pytest.mark.parametrize('slow, advice, quick, count', [
    ('for f in *.txt; do sed s/a/b/ $f; done', 'Take sed at ci.sh:1 out of its loop', 'sed s/a/b/ *.txt', 1),
    ('for f in *.txt; do basename ./$f; done', '${path##*/}', 'for f in ./*.txt; do echo ${f##*/}; done', 0),
    ('echo *.txt | xargs -n1 sed s/a/b/', 'Drop -n', 'echo *.txt | xargs sed s/a/b/', 1),
    (r'find *.txt -exec sed s/a/b/ {} \;', '{} +', 'find *.txt -exec sed s/a/b/ {} +', 1)])
def test_one_command_in_place_of_a_loop(tmp_path, slow, advice, quick, count):
    project = Project(tmp_path, **{f'f{number}__txt': 'a\n' for number in range(40)})
    before, after = project.record(slow), project.record(quick)
    assert advice in before.remedy('tiny_execs')
    assert (before.count('sed|basename'), after.count('sed|basename')) == (40, count)


def test_waiting_for_the_event_in_place_of_a_sleep(tmp_path):
    project = Project(tmp_path)
    assert 'Replace sleep 0.3 at ci.sh:1' in project.record('touch ready & sleep 0.3').remedy('sleep')
    assert project.record('touch ready & wait $!').count('sleep') == 0


def test_removing_the_stale_lock_that_a_loop_polls(tmp_path):
    project = Project(tmp_path, lock='',
                      tool='#!/bin/bash\nfor n in {1..6}; do ls lock || break\nsleep 0.05; done; :\n')
    before = project.record('./tool')
    assert 'A loop at tool:3 polled' in before.remedy('polling') and before.kinds == {'polling'}
    (tmp_path / 'lock').unlink()
    assert project.record('./tool').count('sleep') == 0


def test_keeping_a_result(tmp_path):
    project = Project(tmp_path)
    before = project.record('for i in 1 2 3; do echo $(uname -m); done')
    assert 'Run uname -m once' in before.remedy('repeat')
    after = project.record('m=$(uname -m); for i in 1 2 3; do echo $m; done')
    assert (before.count('uname'), after.count('uname'), after.findings) == (3, 1, [])


def test_a_simple_assignment_in_make(tmp_path):
    project = Project(tmp_path, Makefile='HOST = $(shell $(UNAME) -m)\nUNAME = uname\n'
                                         'all:\n\t@: $(HOST) $(HOST) $(HOST)\n')
    before = project.record('make')
    assert 'at Makefile:1 to a variable with :=' in before.remedy('repeat')
    project.edit('Makefile', 'HOST = $(shell $(UNAME)', 'HOST := $(shell uname')
    assert (before.count('uname'), project.record('make').count('uname')) == (3, 1)


def test_saving_what_a_tool_prints_for_an_rc_file(tmp_path):
    project = Project(tmp_path, tool='#!/bin/sh\nsleep 0.1; echo A=1\n', __bashrc='eval "$(./tool init)"\n')
    command = 'HOME=$PWD setsid -w bash -i -c \'[ "$A" = 1 ]\''
    before = project.record(command)
    assert 'source that file at .bashrc:1' in before.remedy('shell_init') and 'sleep' not in before.kinds
    project.prepare('./tool init >saved')
    project.write('.bashrc', 'source saved\n')
    assert project.record(command).count('tool') == 0


def test_going_past_a_shim(tmp_path):
    project, real = Project(tmp_path), shutil.which('cat')
    project.write('shims/cat', f'#!/bin/sh\nsleep 0.1\nexec {real} "$@"\n')
    before = project.record('shims/cat /dev/null')
    assert f'Run {real} directly' in before.remedy('wrapper') and before.kinds == {'wrapper'}
    assert project.record(f'{real} /dev/null').count('sleep') == 0


def test_libtools_wrapper_is_never_to_be_bypassed(tmp_path):
    project = Project(tmp_path, probe='#!/bin/sh\nsleep 0.1\nexec .libs/probe\n')
    project.write('.libs/probe', '#!/bin/sh\n')
    assert project.record('./probe').findings == []


def test_closing_fewer_descriptors(tmp_path):
    """A busy machine rightly silences this finding, so this counts the calls. test_findings.py has the finding."""
    project = Project(tmp_path, job__pl='use POSIX; if (!fork) { POSIX::close($_) for 3 .. sysconf(_SC_OPEN_MAX); '
                                        'exec "true" } wait')
    counts = []
    for limit in 2048, 1024:
        project.prepare(f'ulimit -n {limit} && strace -f -o calls -e trace=close perl job.pl')
        counts.append((tmp_path / 'calls').read_text().count('EBADF'))
    assert counts[0] - counts[1] == 1024


def test_a_shorter_search_of_path(tmp_path):
    project, logs = Project(tmp_path), []
    for path in ':'.join(f'/none/{number}' for number in range(100)) + ':/usr/bin:/bin', '/usr/bin:/bin':
        project.prepare(f'strace -ttt -f -e trace=%process -o calls env PATH={path} true')
        logs.append((tmp_path / 'calls').read_text())
    assert findings(logs[0])['path_probe']['count'] == 100 and 'path_probe' not in findings(logs[1])


def test_stopping_a_survivor(tmp_path):
    job = 'strace -ttt -f -e trace=%process -o calls sh -c "sleep 0.4 & {}"'
    project = Project(tmp_path)
    project.prepare(job.format('exit'))
    assert 'Stop sleep 0.4' in findings(tmp_path / 'calls')['survivor']['remedy']
    project.prepare(job.format(r'kill \$!; wait'))
    assert 'survivor' not in findings(tmp_path / 'calls')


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


def test_the_site_is_the_caller_of_a_helper_on_one_line_of_zsh(tmp_path):
    project = Project(tmp_path, job__zsh='run() { "$@" }\nrun sleep 0.01\ntrue\n')
    assert project.record('zsh -f job.zsh').matching('sleep')[0]['site']['line'] == 2


def test_a_shell_function_that_reads_a_file_of_the_tree_stays_lazy(tmp_path):
    project = Project(tmp_path, Makefile='RELEASE = $(shell sleep 0.05; cat release 2>/dev/null)\n'
                                         'all: release\n\t@: $(RELEASE) $(RELEASE) $(RELEASE)\n'
                                         'release:\n\techo 1 >$@\n')
    assert 'repeat' not in project.record('make').kinds


def test_a_build_after_a_clean_is_no_repeat(tmp_path):
    project = Project(tmp_path, Makefile='out:\n\tsleep 0.1; touch out\nclean:\n\trm out\n')
    assert 'repeat' not in project.record('make; make clean; make').kinds
    assert 'repeat' in project.record('make -B; make -B').kinds


def test_a_command_with_another_environment_is_no_repeat(tmp_path):
    project = Project(tmp_path, suite='#!/bin/sh\nsleep 0.1\n')
    assert 'repeat' in project.record('for mode in a b c; do cd .; MODE=a ./suite; done').kinds
    assert 'repeat' not in project.record('for mode in a b c; do MODE=$mode ./suite; done').kinds

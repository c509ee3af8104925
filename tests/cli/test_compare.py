"""`exectime compare` on two folders: the verdict, the holding, and what it leaves behind."""
import json
import os
import re
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from comparing import LENIENT, MANY_EXECS, QUICK, burn, compare, failures, make_side, scratch_of, verdict
from harness import EXECTIME, environment, wait_until

# Ends a job early in the two pairs in turns that come first.
ONLY_AT_ONCE = 'for mark in warm timed; do [ -e $mark ] || { : >$mark; exec date; }; done; '


def both_sides(tmp_path, job, **scripts):
    for side in 'old', 'new':
        make_side(tmp_path / side, job, **scripts)


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


def are_gone(pids):
    return not any(Path(f'/proc/{pid}').exists() for pid in pids)


def test_a_slower_step_is_named_in_every_format(tmp_path):
    make_side(tmp_path / 'old', './work; ./rest', work=burn(5), rest=burn(0))
    make_side(tmp_path / 'new', './work; ./rest', work=burn(40), rest=burn(0))
    result = compare(tmp_path, 'old', 'new', '--json', 'v.json', '--markdown', 'v.md', '--junit', 'v.xml',
                     '--github', 'v.txt', '--threshold', 'gross off', '--', './job', status=1)
    document = json.loads((tmp_path / 'v.json').read_text())
    assert failures(document) == [('slower', 'work')]
    assert document['findings'][0]['under'] == 'job'
    step = document['steps'][0]
    assert step['label'] == 'work' and 1 < step['ratio_low'] < step['ratio'] < step['ratio_high']
    assert step['new_cpu_ns'] / step['old_cpu_ns'] == pytest.approx(step['ratio'])
    assert 3 <= document['pairs'] == len(step['new_samples_ns']) < 10
    assert result.stdout.startswith('FAIL  1 regression') and 'Interval' in result.stdout
    assert re.search(r'pair 1 of at most 10; about \d+s left, \d+s at most', result.stderr)
    assert '`work`' in (tmp_path / 'v.md').read_text()
    assert ElementTree.parse(tmp_path / 'v.xml').getroot().get('failures') == '1'
    assert (tmp_path / 'v.txt').read_text().startswith('::error file=new/job,line=2,title=exectime slower::')


def test_a_pattern_that_matches_nothing_gets_a_warning(tmp_path):
    both_sides(tmp_path, 'ls; cat job')
    warnings = verdict(tmp_path, '--pairs', 1, '--rule', 'ignore ls', '--rule', 'ignore lss', '--threshold',
                       'slower 9% cat', '--threshold', 'slower 9% catt', *LENIENT)['warnings']
    assert [text.split("'")[1] for text in warnings if 'matches nothing' in text] in (['lss', 'catt'], ['catt', 'lss'])


def test_prepare_runs_before_each_pair_and_is_not_measured(tmp_path):
    both_sides(tmp_path, 'rm token; echo run >>events')
    document = verdict(tmp_path, '--pairs', 2, '--prepare', 'touch token; echo prepare >>events',
                       '--rule', 'forbid touch', *LENIENT)
    assert (document['verdict'], document['pairs']) == ('pass', 2)
    # The warm-up, a pair in turns, and two at once.
    assert lines_of(tmp_path / 'old/events') == lines_of(tmp_path / 'new/events') == ['prepare', 'run'] * 4


def test_the_sides_wait_for_each_other(tmp_path):
    job = './work; echo worked >>../events; ./mark'
    mark = '#!/bin/sh\necho marked >>../events\n'
    make_side(tmp_path / 'old', job, work=burn(0), mark=mark)
    make_side(tmp_path / 'new', job, work=burn(5), mark=mark)
    verdict(tmp_path, '--prepare', 'rm -f ../events', *QUICK)
    assert lines_of(tmp_path / 'events') == ['worked', 'worked', 'marked', 'marked']


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason='needs two cores')
def test_only_the_two_execs_of_a_large_step_share_a_core(tmp_path):
    """Each step notes its own cores, and the number that a program which it starts sees."""
    work = burn(30) + 'grep Cpus_allowed_list /proc/$$/status >$0.cores; nproc >$0.child\n'
    both_sides(tmp_path, './a & ./b; wait; grep Cpus_allowed_list /proc/$$/status >job.cores', a=work, b=work)
    verdict(tmp_path, *QUICK)
    a, b, job = ({(tmp_path / side / f'{name}.cores').read_text().split()[1] for side in ('old', 'new')}
                 for name in ('a', 'b', 'job'))
    assert len(a) == len(b) == 1 and a != b and all(core.isdigit() for core in a | b)
    assert not any(cores.isdigit() for cores in job)
    assert {int(path.read_text()) for path in tmp_path.glob('*/*.child')} == {len(os.sched_getaffinity(0))}


def test_new_steps_and_counts_are_judged_in_turns(tmp_path):
    make_side(tmp_path / 'old', 'for n in 1 2; do /bin/true; done')
    make_side(tmp_path / 'new', MANY_EXECS + '; sleep 0.15')
    document = verdict(tmp_path, '--pairs', 1, *LENIENT, status=1)
    assert {('count', 'true'), ('new', 'sleep 0.15')} <= set(failures(document))
    assert (document['old_runs'], document['new_runs']) == (1, 1)


def test_lost_parallelism_is_judged_in_turns(tmp_path):
    make_side(tmp_path / 'old', 'for n in 1 2 3 4 5 6; do sleep 0.1 & done; wait')
    make_side(tmp_path / 'new', 'for n in 1 2 3 4 5 6; do sleep 0.1; done')
    assert ('parallelism', '(whole run)') in failures(verdict(tmp_path, '--pairs', 1, status=1))


def test_one_slow_run_in_turns_is_no_failure(tmp_path):
    # The second run is the first that is timed.
    job = 'echo >>runs; [ $(wc -l <runs) = {} ] && pause=0.6; read -t ${{pause:-0.01}} <><(:) || true'
    for side, slow_run in ('old', 0), ('new', 2):
        make_side(tmp_path / side, './pause', pause='#!/bin/bash\n' + job.format(slow_run))
    document = verdict(tmp_path, '--pairs', 1, '--threshold', 'new off', *LENIENT,
                       '--threshold', 'gross 100% 400ms pause')
    assert (document['verdict'], document['new_runs']) == ('pass', 2)


def test_a_budget_is_held_against_the_new_side(tmp_path):
    make_side(tmp_path / 'old', 'uname')
    make_side(tmp_path / 'new', 'date')
    document = verdict(tmp_path, '--pairs', 1, '--rule', 'forbid uname', '--rule', 'forbid date',
                       '--threshold', 'new off', *LENIENT, status=1)
    assert failures(document) == [('forbid', 'date')]


def test_in_turns_never_overlaps_and_alternates(tmp_path):
    both_sides(tmp_path, 'set -e; mkdir ../lock; echo ${PWD##*/} >>../events; rmdir ../lock')
    document = verdict(tmp_path, '--in-turns', '--pairs', 2, *LENIENT)
    assert (document['in_turns'], document['pairs'], document['new_runs']) == (True, 2, 2)
    assert lines_of(tmp_path / 'events')[2:] == ['old', 'new', 'new', 'old']


def test_in_turns_sees_a_longer_wait(tmp_path):
    make_side(tmp_path / 'old', './wait', wait='#!/bin/bash\nread -t 0.01 <><(:) || true\n')
    make_side(tmp_path / 'new', './wait', wait='#!/bin/bash\nread -t 0.4 <><(:) || true\n')
    document = verdict(tmp_path, '--in-turns', '--pairs', 1, '--threshold', 'gross 50% 100ms', status=1)
    assert 'wait' in [label for _, label in failures(document)]


SPIN = 'rm -f done; ({0}; : >done) & while [ ! -e done ]; do :; done; {1}'


@pytest.mark.parametrize('old, new', [
    ('uname; date', 'date; uname'),
    (SPIN.format('uname', 'date'), SPIN.format('date', 'uname')),
    ('flock ../lock sh -c "uname; date; uname"',) * 2,
    ('uname | cat | sort', 'sort </dev/null; cat </dev/null | uname'),
    ('uname & kill -9 $!; wait; date', 'date; uname'),
    ('cat; cat /dev/tty; true',) * 2,
], ids=['opposite order', 'polling for a held process', 'shared lock', 'pipelines', 'killed', 'reads input'])
def test_holding_never_hangs(tmp_path, old, new):
    make_side(tmp_path / 'old', old)
    make_side(tmp_path / 'new', new)
    assert verdict(tmp_path, '--pairs', 1, '--threshold', 'new off', *LENIENT)['pairs'] == 1


def test_a_failing_side_ends_the_other_and_shows_its_last_output(tmp_path):
    make_side(tmp_path / 'old', ONLY_AT_ONCE + 'echo $$ >../pid; exec sleep 1000')
    make_side(tmp_path / 'new',
              ONLY_AT_ONCE + 'until [ -s ../pid ]; do sleep 0.01; done; seq 100; printf "\\033bad\\n" >&2; exit 3')
    result = compare(tmp_path, 'old', 'new', '--', './job', status=2)
    assert result.stdout == '' and 'failed on the new side (status 3)' in result.stderr
    assert '| 100\n' in result.stderr and '| 50\n' not in result.stderr
    assert 'bad\n' in result.stderr and '\033' not in result.stderr
    assert are_gone(lines_of(tmp_path / 'pid'))


def test_allow_failure(tmp_path):
    both_sides(tmp_path, 'exit 1')
    assert verdict(tmp_path, '--pairs', 1, '--allow-failure', *LENIENT)['verdict'] == 'pass'


def test_daemons_end_with_their_pair(tmp_path):
    both_sides(tmp_path, 'kill -0 $(cat server) && { setsid sleep 1000 & echo $! >>../pids; }')
    verdict(tmp_path, '--pairs', 1, '--prepare', 'sleep 1000 & echo $! | tee server >>../pids', *LENIENT)
    assert len(lines_of(tmp_path / 'pids')) >= 8 and are_gone(lines_of(tmp_path / 'pids'))


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process(tmp_path, number):
    # In the third pair the old side is held at `date`, while the new one spins and ignores SIGTERM.
    start = 'echo $$ >>../pids; ' + ONLY_AT_ONCE
    make_side(tmp_path / 'old', start + 'date; exec sleep 1000')
    make_side(tmp_path / 'new', start + 'trap "" TERM; : >../ready; while :; do :; done')
    with subprocess.Popen([EXECTIME, 'compare', '-q', 'old', 'new', '--', './job'], cwd=tmp_path,
                          env=environment(TMPDIR=str(scratch_of(tmp_path))),
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            wait_until((tmp_path / 'ready').exists)
        finally:
            process.send_signal(number)
    assert process.returncode == -number
    if number == signal.SIGKILL:
        wait_until(lambda: are_gone(lines_of(tmp_path / 'pids')))
    else:
        assert are_gone(lines_of(tmp_path / 'pids')) and list(scratch_of(tmp_path).iterdir()) == []


def test_work_that_is_done_only_once_is_no_pass(tmp_path):
    both_sides(tmp_path, '[ -e built ] || { ./work; touch built; }', work=burn(50))
    assert '--prepare' in compare(tmp_path, 'old', 'new', '--', './job', status=2).stderr


def test_too_little_work_is_a_warning(tmp_path):
    both_sides(tmp_path, 'true')
    assert 'too little to compare' in verdict(tmp_path, '--pairs', 1, *LENIENT)['warnings'][0]


@pytest.mark.parametrize('arguments, complaint', [
    (['old', 'new'], 'give two folders and a command'),
    (['old', 'new', '--same-runner', 'true', '--', 'false'], "unexpected 'true' before '--'"),
    (['old', '--', 'new', 'true'], "two folders before '--'"),
    (['old', 'missing', '--', 'true'], "new side's folder 'missing'"),
    (['old', 'new/job', '--', 'true'], 'is not a folder'),
    (['--pairs', '0', 'old', 'new', '--', 'true'], '--pairs cannot be 0'),
    (['old', 'new', '--json', 'missing/v.json', '--', 'false'], 'missing/v.json'),
    (['old', 'new', '--', 'no-such-program'], 'command not found'),
    (['old', 'new', '--prepare', 'echo oops; false', '--', 'true'], '| oops\nexectime: --prepare failed on the old'),
])
def test_mistakes(tmp_path, arguments, complaint):
    both_sides(tmp_path, 'true')
    assert complaint in compare(tmp_path, *arguments, status=2).stderr

"""The causes with which exectime diff opens."""
import pytest
from gate_logs import Logs, Step, build, compile_c, job, log_text, pipeline
from harness import MS, run, run_json


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


def causes(logs, old, new, *options, **recording):
    paths = [logs.file(side) if isinstance(side, str) else logs.write(side, **recording) for side in (old, new)]
    return [(cause['message'], round(cause['change_ns'] / MS))
            for cause in run_json('diff', *options, *paths)['causes']]


def recorded(step, line):
    """A recorded log in which the job's one step has this line about its time."""
    text = log_text(job(step), recorder=True, cores=2)
    return text.replace(' * exectime usage pid=101 ', f' * exectime {line}\n * exectime usage pid=101 ')


def compilers(flags, ms, **details):
    return [Step(f'cc1 {flags} f{n}.c', ms, cpu_ms=ms, **details) for n in range(8)]


def test_a_flag_and_the_number_of_jobs_share_the_difference(logs):
    """Eight files go from 100 to 300 ms. Four at once, that costs 400 ms; one at a time, 1800 ms more."""
    old, new = Step('make -j4', 0, compilers('-O0', 100), jobs=4), Step('make -j1', 0, compilers('-O2', 300))
    assert causes(logs, old, new) == [
        ('make: 4 -> 1 jobs at once (-j4 -> -j1)', 1800), ('cc1 (8 files): arguments -O0 -> -O2', 400)]
    paths = logs.write(old), logs.write(new)
    assert run('diff', *paths).stdout.splitlines()[1:3] == [
        '  +1.80s   82%  make: 4 -> 1 jobs at once (-j4 -> -j1)', '  +400ms   18%  cc1 (8 files): arguments -O0 -> -O2']
    assert '| +400ms | 18% | `cc1 (8 files): arguments -O0 -> -O2` |' in run('diff', '--format=markdown', *paths).stdout
    assert run_json('diff', *paths)['causes'][0] == {
        'kind': 'jobs', 'change_ns': 1800 * MS, 'message': 'make: 4 -> 1 jobs at once (-j4 -> -j1)', 'label': 'make',
        'steps': 1, 'old': 4, 'new': 1, 'arguments_added': ['-j1'], 'arguments_removed': ['-j4'], 'wait': None,
        'on': None}


def test_files_that_shared_the_cores_did_not_get_faster_with_fewer_jobs(logs):
    crowded = [Step(step.command, 400, cpu_ms=100) for step in compilers('-O0', 100)]
    old, new = Step('make -j8', 0, crowded, jobs=8), Step('make', 0, compilers('-O0', 100))
    assert causes(logs, old, new) == [('make: 8 -> 1 jobs at once (-j8 gone)', 400)]


def test_without_cpu_times_a_slowdown_that_crowding_explains_is_no_cause(logs):
    old, new = (Step(f'make -j{jobs}', 0, [Step(f'tool{n}', ms) for n in range(8)], jobs=jobs)
                for jobs, ms in ((2, 100), (8, 400)))
    assert causes(logs, old, new) == [('make: 2 -> 8 jobs at once (-j2 -> -j8)', 0)]


def test_noise_is_called_that(logs):
    old, new = (logs.write(job(Step('xz', ms))) for ms in (1000, 1100))
    assert run('diff', old, new).stdout.splitlines()[1] == 'No single change stands out from noise.'


def test_a_job_limit_without_effect_gets_no_share(logs):
    old, new = Step('make -j4', 0, [Step('xz', 500, cpu_ms=500)]), Step('make -j2', 0, [Step('xz', 900, cpu_ms=900)])
    assert causes(logs, old, new) == [
        ('xz: CPU time 500ms -> 900ms', 400), ('make: 4 -> 2 jobs at once (-j4 -> -j2)', 0)]


def test_a_flag_is_found_among_arguments_that_differ_in_each_step(logs):
    old, new = ([Step(f'cc1 {flag} -Dseed={side}{n} f{n}.c', ms) for n in range(30)]
                for flag, side, ms in (('-O0', 'a', 100), ('-O2', 'b', 200)))
    assert causes(logs, job(*old), job(*new)) == [('cc1 (30 files): arguments -O0 -> -O2', 3000)]


@pytest.mark.parametrize('old, new, expected', [
    ([Step('lint', 300)], [Step('docs', 900)], [('docs: added', 900), ('lint: removed', -300)]),
    ([Step('sed', 10)] * 5, [Step('sed', 10)] * 50, [('sed: 5 -> 50 execs', 450)]),
    ([Step('sleep 1', 1000)], [Step('sleep 30', 30000)], [('sleep 30: self time 1.00s -> 30.00s', 29000)]),
    ([Step('/usr/bin/node a.js', 200)], [Step('/opt/bin/node a.js', 700)],
     [('node a.js: program /usr/bin/node -> /opt/bin/node', 500)]),
    (compilers('-O0', 100), [*compilers('-O0', 100), *(Step(f'cc1 new{n}.c', 50) for n in range(10))],
     [('cc1 (10 files): added', 500)]),
    ([Step('xz', 1000), Step('tar a', 100)], [Step('xz', 1050), Step('tar b', 101)], []),
    ([Step('xz', 900)], [pipeline(Step('pv', 900), Step('xz'))], []),
    ([pipeline(Step('gen', 200), Step('xz'))], [pipeline(Step('gen', 900), Step('xz'))],
     [('gen | xz: self time 200ms -> 900ms', 700)]),
    ([Step('xz', 900)], [Step('server', 0, status=None), Step('xz', 900)], []),
])
def test_each_kind_of_cause(logs, old, new, expected):
    assert causes(logs, job(*old), job(*new)) == expected


def test_a_longer_wait_says_what_for(logs):
    old, new = (recorded(Step('pip install', ms + 100, cpu_ms=100),
                         f'blocked pid=101 cause=network on="10.0.0.7:443" from_ns=0 until_ns={ms * MS}')
                for ms in (200, 3000))
    assert causes(logs, old, new) == [('pip install: longer wait for the network (10.0.0.7:443)', 2800)]
    assert causes(logs, new, old) == [
        ('pip install: shorter wait for the network (10.0.0.7:443)', -2800)]


def test_a_busy_machine_is_not_the_fault_of_a_step(logs):
    old, new = (recorded(Step('xz', 500 + ms, cpu_ms=500), 'ignored').replace(
        'cpu_ns=500000000', f'cpu_ns=500000000 core_wait_ns={ms * MS}') for ms in (0, 700))
    assert causes(logs, old, new) == [('longer waits for a free core', 700)]


def test_parallelism_that_was_lost_without_a_flag(logs):
    steps = compilers('-O0', 100)
    assert causes(logs, job(*steps, jobs=4), job(*steps)) == [('fewer processes ran at once', 600)]


def test_a_step_that_takes_a_slot_off_the_path_still_gets_its_share(logs):
    old, new = build(jobs=2), build(*(compile_c(f'new{n}', 250) for n in range(4)), jobs=2)
    assert causes(logs, old, new)[0][0] == 'cc1 (4 files): added'


def test_what_a_cut_off_log_never_reached_is_no_cause(logs):
    old = job(Step('xz', 200), Step('tar', 300), Step('docs', 2000))
    new = log_text(job(Step('xz', 900), Step('tar', 100)))
    new = ''.join(new.splitlines(True)[:-2])
    assert causes(logs, old, new) == [('xz: self time 200ms -> 900ms', 700)]
    text = run('diff', logs.write(old), logs.file(new)).stdout
    assert 'The new log is cut off' in text and 'docs  [cut off]' in text and 'removed' not in text


def test_what_is_not_selected_is_no_cause(logs):
    old, new = (job(Step('xz', ms), Step('tar', 2 * ms)) for ms in (100, 600))
    assert causes(logs, old, new, '--match', 'xz') == [('xz: self time 100ms -> 600ms', 500)]

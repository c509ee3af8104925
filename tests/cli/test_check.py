"""The gate's comparison of two sides."""
import re
import shutil
import subprocess
import sys

import pytest
from gate_logs import EPOCH, Logs, Step, compare, found, job, log_text, noted, pipeline, without_forks
from harness import DATA, EXECTIME, MS, ROOT, environment, run

JITTER = (1.0, 1.02, 0.98, 1.01, 0.99)
TOOLS = [Step(name, 30) for name in ('tar', 'gzip', 'cp', 'date')]


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


def series(logs, ms, runs=5, jitter=JITTER, **options):
    return [logs.write(job(Step('python3 wait.py', ms * factor), *TOOLS), **options) for factor in jitter[:runs]]


def test_an_unchanged_run_passes(logs):
    verdict = compare(logs.write(job(*TOOLS)), logs.write(job(*reversed(TOOLS))))
    assert verdict['format_version'] == 1
    assert verdict['notes'] == []


@pytest.mark.parametrize('ms, rule_list', [(40, 'none'), (90, 'near_miss'), (150, 'findings')])
def test_a_new_step_counts_by_its_time(logs, ms, rule_list):
    verdict = compare([logs.write(job(*TOOLS))] * 3, [logs.write(job(*TOOLS, Step('python3 lint.py', ms)))] * 3)
    assert found(verdict) == [('new', 'python3 lint.py')] * (rule_list == 'findings')
    assert noted(verdict, 'near_miss') == [('new', 'python3 lint.py')] * (rule_list == 'near_miss')


def test_a_slow_leaf_is_one_finding_with_its_ancestry(logs):
    def build(ms):
        return logs.write(job(Step('make', 5, [Step('make', 5, [Step('cc a.c', 3, [Step('cc1 a.c', ms)])])]), *TOOLS))
    assert compare(build(300), build(1200))['findings'] == [{
        'rule': 'gross', 'label': 'cc1 a.c', 'under': 'ci.sh > make > cc a.c', 'metric': 'self_ns', 'old': 300 * MS,
        'new': 1200 * MS, 'started_at': None,
        'message': 'cc1 a.c self time 300ms -> 1.20s (+300%); under ci.sh > make > cc a.c'}]


def test_more_execs_take_in_their_wrapper_and_their_parents_forking(logs):
    def suite(count):
        loop = Step('test.sh', 8 * count, [Step('wrap', 1, [Step('sed')])] * count)
        return logs.write(job(Step('configure', 5, [Step('sed')] * 200), loop))
    [finding] = compare(suite(20), suite(120))['findings']
    assert finding['message'] == 'sed 220 -> 320 execs (+200ms); test.sh itself +800ms; under ci.sh > test.sh > wrap'


def test_a_parents_own_slowdown_is_not_folded_away(logs):
    old = logs.write(job(Step('test.sh', 100, [Step('sed')] * 20)))
    new = logs.write(job(Step('test.sh', 9000, [Step('sed')] * 50)))
    assert found(compare(old, new)) == [('gross', 'test.sh'), ('count', 'sed')]


def test_cpu_time_shows_a_doubling_that_self_time_cannot(logs):
    old = logs.write(job(Step('xz', 400, cpu_ms=400)))
    assert compare(old, logs.write(job(Step('xz', 900, cpu_ms=900))))['findings'][0]['metric'] == 'cpu_ns'
    assert not found(compare(old, logs.write(job(Step('xz', 900, cpu_ms=400)))))
    assert not found(compare(old, logs.write(job(Step('xz', 900)))))


def test_a_recorded_run_is_gated_on_memory(logs):
    old, new = (logs.write(job(Step('ld', 50, rss_mib=size)), recorder=True) for size in (100, 400))
    [finding] = compare(old, new)['findings']
    assert (finding['rule'], finding['old'], finding['new']) == ('memory', 100 << 20, 400 << 20)


def test_a_small_slowdown_needs_several_runs(logs):
    verdict = compare(series(logs, 300, 1), series(logs, 390, 1))
    assert (found(verdict), verdict['notes']) == ([], [])
    assert found(compare(series(logs, 300), series(logs, 390))) == [('slower', 'python3 wait.py')]


def test_a_small_slowdown_within_the_noise_passes(logs):
    noisy = (1, 1.15, 0.85, 1.12, 0.88)
    verdict = compare(series(logs, 300, 3, noisy), series(logs, 410, 3, noisy))
    assert (found(verdict), noted(verdict, 'near_miss')) == ([], [('slower', 'python3 wait.py')])


def test_the_finest_rule_only_warns_across_hours(logs):
    old, new = series(logs, 300, started=EPOCH - 7200), series(logs, 390)
    verdict = compare(old, new)
    assert (found(verdict), noted(verdict, 'warning')) == ([], [('slower', 'python3 wait.py')])
    assert found(compare(old, new, '--slower', 'fail'))
    assert not found(compare(series(logs, 300), new, '--slower', 'warn'))
    assert found(compare(old, series(logs, 1500))) == [('gross', 'python3 wait.py')]


@pytest.mark.parametrize('runs', [3, 5])
def test_the_stated_sensitivity_is_where_the_gate_starts_to_fail(logs, runs):
    old = series(logs, 400, runs)
    [limit] = [note['new'] / MS for note in compare(old, series(logs, 400, runs))['notes']
               if (note['kind'], note['label']) == ('detectable', 'python3 wait.py')]
    assert not found(compare(old, series(logs, limit * 0.99, runs)))
    assert found(compare(old, series(logs, limit * 1.01, runs)))


def test_one_slow_run_among_several_passes(logs):
    assert not found(compare(series(logs, 300, 3), series(logs, 300, 3, (1, 9, 1))))


def test_a_step_that_only_some_old_runs_have_is_not_slower_than_nothing(logs):
    with_step = job(Step('git gc', 800), *TOOLS)
    assert not found(compare([logs.write(with_step), logs.write(job(*TOOLS))], [logs.write(with_step)] * 2))


@pytest.mark.parametrize('name', ['python3 generate.py', 'python3.12 gen.py', 'codegen'])
def test_a_renamed_step_is_not_new(logs, name):
    verdict = compare(logs.write(job(Step('python3 gen.py', 400))), logs.write(job(Step(name, 450))))
    assert (found(verdict), noted(verdict, 'rename')) == ([], [('renamed', name)])


@pytest.mark.parametrize('before, after, expected', [
    ('python3 gen.py', 'python3 generate.py', ['changed']),
    ('bench --iterations 1000', 'bench --iterations 2500', ['changed']),
    ('python3 src/a/gen.py', 'python3 src/b/gen.py', []),
    ('bench --parent 4711', 'bench --parent 4735', []),
])
def test_a_new_name_or_a_chosen_number_is_a_cause_for_a_slowdown(logs, before, after, expected):
    verdict = compare(logs.write(job(Step(before, 400), *TOOLS)), logs.write(job(Step(after, 1000), *TOOLS)))
    assert [rule for rule, _ in found(verdict)] == expected


def test_each_file_of_a_moved_folder_finds_its_old_self(logs):
    old, new = (logs.write(job(*(Step(f'cc1 {folder}/f{n}.c', 200 + n * way) for n in range(300))))
                for folder, way in (('a', 0.1), ('b', -0.1)))
    renames = [note for note in compare(old, new)['notes'] if note['kind'] == 'rename']
    assert len(renames) == 300
    assert all(f'was probably {note["label"].replace("b/", "a/")},' in note['message'] for note in renames)


def test_a_vanished_step_excuses_only_a_single_replacement_that_is_no_slower(logs):
    old = logs.write(job(Step('python3 a.py', 400)))
    for steps, expected in (({'b': 420}, ''), ({'b': 900}, 'b'), ({'b': 400, 'c': 380}, 'bc')):
        new = logs.write(job(*(Step(f'python3 {name}.py', ms) for name, ms in steps.items())))
        assert found(compare(old, new)) == [('new', f'python3 {name}.py') for name in expected]


def test_a_slower_runner_is_reported_as_that(logs):
    def steps(ms):
        return job(Step('cc1 a.c', ms, cpu_ms=ms), Step('python3 gen.py', 500, cpu_ms=500), *TOOLS)
    old, slow = logs.write(steps(400)), logs.write(steps(400), scale=4)
    verdict = compare(old, slow)
    assert (found(verdict), noted(verdict, 'warning')) == ([], [('runner', '(whole run)')])
    assert '4.0 times slower' in verdict['notes'][0]['message']
    assert len(found(compare(old, slow, '--same-runner'))) == 2
    assert found(compare(old, logs.write(steps(1600), scale=4))) == [('gross', 'cc1 a.c')]


def test_a_busy_runner_stretches_the_least_rise_too(logs):
    old = logs.write(job(Step('loop.sh', 25), *TOOLS))
    assert not found(compare(old, logs.write(job(Step('loop.sh', 200), *TOOLS), scale=4)))
    assert found(compare(old, logs.write(job(Step('loop.sh', 800), *TOOLS))))


def test_a_slow_stage_is_one_finding_and_not_a_slower_runner(logs):
    old, new = (logs.write(job(pipeline(Step('fetch', ms), *TOOLS))) for ms in (100, 2000))
    verdict = compare(old, new)
    assert (found(verdict), noted(verdict, 'warning')) == ([('gross', 'fetch')], [])
    assert verdict['findings'][0]['message'].endswith('; in step with it: tar, gzip, cp, date; under ci.sh')


def test_the_stage_that_computes_is_blamed_for_its_pipeline(logs):
    old, new = (logs.write(job(pipeline(Step('tar', ms), Step('xz', cpu_ms=ms), Step('tee'))), recorder=True)
                for ms in (200, 2000))
    assert found(compare(old, new)) == [('gross', 'xz')]


def test_a_daemon_is_not_blamed_for_the_steps_after_it(logs):
    old, new = (logs.write(job(Step('server', status=None), Step('ld', 900), Step('xz', ms)), recorder=True)
                for ms in (100, 9000))
    assert found(compare(old, new)) == [('gross', 'xz')]


@pytest.mark.parametrize('steps, blamed', [([Step('ld', 900)], []), ([], [('gross', 'server')])])
def test_a_killed_step_is_excused_only_if_it_ran_beside_later_ones(logs, steps, blamed):
    def build(ms):
        text = log_text(job(Step('server', status=None), *steps, Step('xz', ms, status=0 if steps else None)))
        last = text.splitlines(True)[-1]
        return logs.file(text.removesuffix(last) + f'101 {last.split()[1]} +++ killed by SIGTERM +++\n' + last)
    assert found(compare(build(100), build(9000), '--exclude', 'xz')) == blamed


def test_a_recorded_daemon_gets_no_advice_that_cannot_help(logs):
    log = logs.write(job(Step('server', status=None), Step('xz', 900, cpu_ms=900)), recorder=True)
    result = run('check', '--rule', 'max-cpu 500ms', '--rule', 'max-memory 1G', log, status=1)
    assert 'xz CPU 900ms' in result.stdout
    assert '1 exec outlived the command' in result.stderr and 'strace' not in result.stderr


def test_two_gross_slowdowns_do_not_excuse_each_other(logs):
    old, new = (logs.write(job(Step('xz', 400 * n), Step('ld', 300 * n), *TOOLS)) for n in (1, 4))
    assert found(compare(old, new)) == [('gross', 'xz'), ('gross', 'ld')]


def test_load_between_the_sides_does_not_blame_an_unsteady_step(logs):
    def side(own, others):
        return [logs.write(job(Step('tr', 400 * own * factor), Step('xz', 900 * others * factor * factor), *TOOLS))
                for factor in (1, 1.15, 0.85, 1.12, 0.88)]
    assert ('slower', 'tr') in found(compare(side(1, 1), side(1.7, 1)))
    assert ('slower', 'tr') not in found(compare(side(1, 1), side(1.7, 1.3)))


def sources(count, ms):
    return job(Step('make', 9, [Step(f'cc1 f{n}.c', ms) for n in range(count)]), *TOOLS)


def test_a_compiler_that_is_slower_on_every_file_is_one_finding(logs):
    [finding] = compare(logs.write(sources(40, 30)), logs.write(sources(40, 120)))['findings']
    assert finding['message'] == 'cc1 self time 1.20s -> 4.80s (+300%), over 40 labels; under ci.sh > make'


def test_a_group_is_under_the_ancestors_that_all_its_steps_share(logs):
    def side(ms):
        return logs.write(job(*[Step(script, 9, [Step(f'cc1 {script}{n}.c', ms) for n in range(20)])
                                for script in ('build', 'build-tests')], *TOOLS))
    [finding] = compare(side(30), side(120))['findings']
    assert (finding['label'], finding['under']) == ('cc1', 'ci.sh')


def test_many_small_new_labels_are_one_finding(logs):
    assert found(compare(logs.write(sources(10, 30)), logs.write(sources(210, 30)))) == [('count', 'cc1')]
    scattered = job(*TOOLS, *(Step(f'tool{n}', 1) for n in range(50)))
    assert found(compare(logs.write(job(*TOOLS)), logs.write(scattered))) == [('count', '(whole run)')]


def test_improvements_are_shown_and_pass(logs):
    old = logs.write(job(Step('xz', 2000), Step('lint', 900), *[Step('sed')] * 90, *TOOLS))
    verdict = compare(old, logs.write(job(Step('xz', 200), Step('sed'), *TOOLS)))
    assert not found(verdict)
    assert noted(verdict, 'improvement') == [('faster', 'xz'), ('gone', 'lint'), ('count', 'sed')]


@pytest.mark.parametrize('options, labels', [
    ([], []),
    (['--threshold', 'gross 50% 100ms'], ['xz', 'ld']),
    (['--threshold', 'gross 100ms 50% ld'], ['ld']),
    (['--threshold', 'gross off xz', '--threshold', 'gross 50% 100ms'], ['ld']),
    (['--threshold', 'gross 50% 100ms', '--rule', 'ignore ld'], ['xz']),
    (['--threshold', 'gross 50% 100ms', '--exclude', 'xz'], ['ld']),
])
def test_thresholds_hold_overall_and_by_label(logs, options, labels):
    old, new = (logs.write(job(Step('xz', 400 * n), Step('ld', 300 * n), *TOOLS)) for n in (1, 2))
    assert [label for _, label in found(compare(old, new, *options))] == labels


GOOD = log_text(job(*TOOLS))
ROOT_ONLY = ''.join(line for line in GOOD.splitlines(True) if line.startswith('100 '))


@pytest.mark.parametrize('text, cause', [
    ('', 'empty'),
    ('100 1800000000.000000 +++ exited with 0 +++\n', 'no exec'),
    (GOOD[:GOOD.rindex('\n100 ') + 1], 'cut off'),
    (GOOD[:len(GOOD) // 2], 'cut off'),
    (log_text(job(*TOOLS, status=3)), 'failed (exit 3)'),
    (GOOD.replace('+++ exited with 0 +++', '+++ killed by SIGSEGV +++'), 'failed (SIGSEGV)'),
    (without_forks(GOOD), 'no fork lines'),
    (ROOT_ONLY.replace('100 18', '18'), 'child processes'),
    (log_text(job(*TOOLS), recorder=True), 'by exectime record'),
    (GOOD.replace('\n', '\n100 1800000000.000000 brk(NULL) = 0x1000\n', 1), 'calls beyond'),
    (GOOD.replace('["ci.sh"]', '["ci.s"...]'), 'cut short'),
    (GOOD + log_text(job(*TOOLS), started=EPOCH + 9), 'more than one run'),
    (log_text(job(*TOOLS, Step('agent', status=None))) + log_text(job(), started=EPOCH + 9), 'more than one run'),
    *((''.join(GOOD.splitlines(True)[cut:]), 'lost its head') for cut in range(1, 6)),
    (log_text(Step('true')), 'no step in common'),
], ids=lambda value: value[:20])
def test_an_unusable_side_gives_no_verdict(logs, text, cause):
    good, bad = logs.file(GOOD), logs.file(text)
    result = run('check', '--baseline', good, bad, status=2)
    assert cause in result.stderr and not result.stdout
    if cause != 'no step in common':
        assert cause in run('check', '--baseline', bad, good, status=2).stderr


def test_a_failed_command_can_be_allowed(logs):
    assert not found(compare(logs.file(GOOD), logs.write(job(*TOOLS, status=1)), '--allow-failure'))


@pytest.mark.parametrize('options, cause', [
    ([], 'no rule'), (['--rule', 'ignore tar'], 'no rule'), (['--threshold', 'new 1s'], 'no rule'),
    (['--max-execs', '9', '--match', 'nothing'], 'no exec'), (['--baseline', 'missing-*.log'], 'missing-*.log'),
])
def test_checking_nothing_is_an_error(logs, options, cause):
    assert cause in run('check', *options, logs.file(GOOD), status=2).stderr


def test_a_wildcard_is_expanded_if_quoted_and_noticed_if_not(tmp_path):
    for name, ms in ('old-1', 300), ('old-2', 300), ('new-1', 2000), ('new-2', 2000):
        (tmp_path / f'{name}.log').write_text(log_text(job(Step('xz', ms))))
    assert '2 old runs, 2 new' in run('check', '--baseline', 'old-*.log', 'new-1.log', 'new-2.log', status=1,
                                      cwd=tmp_path).stdout
    assert 'quote' in run('check', '--baseline', 'old-1.log', 'old-2.log', 'new-1.log', status=2, cwd=tmp_path).stderr


def test_a_run_on_both_sides_is_pointed_out(logs, tmp_path):
    old, new = series(logs, 300, 2)
    run('baseline', '-o', tmp_path / 'saved.json', old)
    assert compare(old, new)['warnings'] == []
    for verdict in compare([old, new], new), compare(tmp_path / 'saved.json', old):
        assert ['in the baseline too' in warning for warning in verdict['warnings']] == [True]


def test_resampled_real_runs():
    """A small seeded draw, which can show a broken rule but not a rate of 1%: the script's default draw does that."""
    script = ROOT / 'scripts/measure/gate-resample'
    result = subprocess.run([sys.executable, script, '--exectime', EXECTIME, '--trials=5'],
                            capture_output=True, text=True, env=environment())
    rates = {line[:24].strip(): list(map(float, re.findall(r'([\d.]+)%', line)))
             for line in result.stdout.splitlines()}
    assert max(rates['false alarms']) <= 4, result.stdout
    assert rates['caught new-step'] == rates['caught 200-more-execs'] == [100] * 3
    assert rates['caught wait-30pct'][2] >= 70


def test_real_changes_are_named_and_nothing_else(tmp_path):
    shutil.unpack_archive(DATA / 'gate-runs.tar.xz', tmp_path)
    runs = tmp_path / 'gate-runs'
    old = runs / 'unchanged' / '01.log'
    assert found(compare(old, runs / 'new-step' / '05.log')) == [('new', 'python3 lint.py')]
    findings = compare(old, runs / '200-more-execs' / '03.log')['findings']
    assert sorted((row['label'], row['under'], row['old'], row['new']) for row in findings) == [
        ('grep', 'ci.sh > test.sh', 20, 120), ('sed', 'ci.sh > test.sh', 20, 120)]

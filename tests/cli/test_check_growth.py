"""The gate on a project that changes: more files, other flags, renames, and what could hide a slow step."""
import pytest
from gate_logs import EPOCH, Logs, Step, build, compare, compile_c, found, job, log_text, noted
from harness import DATA, run


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


@pytest.fixture(params=['log', 'stored'])
def judge(logs, request):
    """Compares with a run of yesterday, or with its baseline. `new` is a step, or one for each run."""
    def verdict(old, new, *options, scale=1, recorder=False, cores=(None, None)):
        before = logs.write(old, started=EPOCH - 86400, recorder=recorder, cores=cores[0])
        if request.param == 'stored':
            before = logs.file(run('baseline', before).stdout, 'json')
        runs = new if isinstance(new, list) else [new]
        return compare(before, [logs.write(one, scale=scale, recorder=recorder, cores=cores[1]) for one in runs],
                       *options)
    return verdict


def test_a_source_file_like_its_siblings_gets_a_note(judge):
    verdict = judge(build(), build(compile_c('extra', 300)))
    assert (found(verdict), noted(verdict, 'growth')) == ([], [('growth', 'cc1 extra.c')])


def test_a_new_file_that_only_waited_for_the_runner_is_ordinary(judge):
    assert not found(judge(build(), build(compile_c('extra', 1500, cpu_ms=200)), recorder=True))


@pytest.mark.parametrize('old, new, finding', [
    (build(), build(compile_c('huge', 900)), ('new', 'cc1 huge.c')),
    (build(files=3), build(compile_c('extra', 200), files=3), ('new', 'cc1 extra.c')),
    (build(), build(*(compile_c(f'extra{n}', 200) for n in range(9))), ('new', 'cc1')),
    (*(job(*(Step(f'python3 step{n}.py', 200) for n in range(count))) for count in (9, 10)),
     ('new', 'python3 step9.py')),
], ids=['costly', 'few-siblings', 'many-files', 'script'])
def test_other_growth_fails(judge, old, new, finding):
    assert finding in found(judge(old, new))


def test_a_file_that_the_old_side_linked_but_did_not_compile_is_no_growth(judge):
    link = Step('ld -o app extra.o ' + ' '.join(f'unit{n}.o' for n in range(12)))
    [finding] = judge(build(link), build(compile_c('extra', 300), link))['findings']
    assert finding['label'] == 'cc1 extra.c' and 'did not rebuild it' in finding['message']


def test_many_rebuilt_files_are_one_finding(judge):
    link = Step('ld ' + ' '.join(f'unit{n}.o' for n in range(40)))
    assert found(judge(build(link, files=10), build(link, files=40))) == [('count', 'cc1')]


@pytest.mark.parametrize('old_sleeps, before', [(True, 'sleep 1.00s'), (False, 'sleep at most 1.00s')])
def test_a_longer_sleep_fails_with_one_run(judge, old_sleeps, before):
    old, new = job(Step('waitdb', 1000, sleeps=old_sleeps)), job(Step('waitdb', 1400, sleeps=True))
    [finding] = judge(old, new, recorder=True, cores=(2, 2))['findings']
    assert (finding['rule'], finding['metric'], finding['new']) == ('wait', 'timer_ns', 1400 * 10**6)
    assert finding['message'].startswith(f'waitdb {before} -> 1.40s')


def test_accepting_a_new_step_accepts_what_it_starts_and_nothing_else(judge):
    added = Step('sh test_new.sh', 200, [Step('sleep 1', 1000), *[Step('sed')] * 30])
    verdict = judge(job(Step('sed')), job(Step('sed'), added, Step('lint', 300)), '--accept', 'sh test_new.sh')
    assert found(verdict) == [('new', 'lint')]
    assert noted(verdict, 'accepted') == [('new', 'sleep 1'), ('count', 'sed')]


def test_polling_in_place_of_a_long_sleep_gets_a_note(judge):
    verdict = judge(job(Step('sleep 1.5', 1500)), job(*[Step('sleep 0.01', 10)] * 25))
    assert (found(verdict), noted(verdict, 'offset')) == ([], [('count', 'sleep 0.01')])


@pytest.mark.parametrize('scale', [1, 2])
def test_a_build_that_doubled_with_its_flags_is_one_finding(judge, scale):
    [finding] = judge(build(), build(flags='-O2', factor=1.9), scale=scale)['findings']
    assert finding['label'] == 'cc1' and 'over 12 labels, with other arguments' in finding['message']


@pytest.mark.parametrize('new', [build(flags='-O0 -Wall'), build(root='/another/checkout')], ids=['flag', 'folder'])
@pytest.mark.parametrize('scale', [1, 2.5])
def test_a_change_that_costs_nothing_passes_on_any_runner(judge, new, scale):
    assert not found(judge(build(root='/srv/project'), new, scale=scale))


@pytest.mark.parametrize('scale', [0.8, 1, 1.4])
def test_lost_parallelism_fails_and_names_what_changed(judge, scale):
    [finding] = judge(build(jobs=4), build(jobs=1), scale=scale)['findings']
    assert finding['rule'] == 'parallelism' and 'the arguments of make changed' in finding['message']


@pytest.mark.parametrize('tests_ms, jobs, failures', [
    (60_000, 1, [('parallelism', '(whole run)')]),
    (600_000, 1, [('parallelism', '(whole run)')]),
    (60_000, 4, []),
])
def test_a_long_serial_step_does_not_hide_lost_parallelism(judge, tests_ms, jobs, failures):
    old, new = (job(build(jobs=count), Step('pytest', tests_ms)) for count in (4, jobs))
    assert found(judge(old, new)) == failures


def test_a_parallel_step_that_became_faster_is_not_lost_parallelism(judge):
    old, new = (job(Step('xargs', children=[Step('xz', 3000), Step('gzip', gzip_ms)], jobs=2), Step('pytest', tests_ms))
                for gzip_ms, tests_ms in ((3000, 60_000), (100, 63_000)))
    assert not found(judge(old, new))


def test_more_parallelism_is_an_improvement(judge):
    assert noted(judge(build(), build(jobs=4)), 'improvement') == [('parallelism', '(whole run)')]


def test_parallelism_lost_to_a_smaller_runner_only_warns(judge):
    verdict = judge(build(jobs=4), build(jobs=2), recorder=True, cores=(4, 2))
    assert (found(verdict), noted(verdict, 'warning')) == ([], [('parallelism', '(whole run)')])


@pytest.mark.parametrize('ms, options', [(2500, []), (9000, ['--rule', 'ignore curl'])])
def test_a_longer_serial_step_is_not_lost_parallelism(judge, ms, options):
    assert not found(judge(job(Step('curl', 900), build(jobs=6)), job(Step('curl', ms), build(jobs=6)), *options))


@pytest.mark.parametrize('cpu_ms, failures', [(1200, [('gross', 'cc1 f0.c')]), (300, [])])
def test_a_file_that_only_waited_for_a_core_is_not_slower(judge, cpu_ms, failures):
    old, new = (job(Step('cc1 f0.c', *times)) for times in ((300, [], 300), (1200, [], cpu_ms)))
    assert found(judge(old, new)) == failures


def steps(*commands_and_times):
    return job(Step('tar', 30), *map(Step, commands_and_times[::2], commands_and_times[1::2]))


@pytest.mark.parametrize('old, new', [
    (('python3 gen.py', 'node bundle.js'), ('python3 gen_all.py', 'node bundle_all.js')),
    (('python3 gen.py', 'node bundle.js'), ('python3 tables.py', 'node pack.js')),
    (('python3 gen.py', 'python3 bundle.py'), ('python3 tables.py', 'python3 pack.py')),
])
def test_a_slower_step_does_not_take_the_former_name_of_a_faster_one(judge, old, new):
    verdict = judge(steps(old[0], 400, old[1], 2400), steps(new[0], 2000, new[1], 700))
    assert found(verdict)[0] == ('new', new[0])


def test_like_names_count_for_more_than_like_times(judge):
    verdict = judge(steps('python3 lexer.py', 300, 'python3 report.py', 360),
                    steps('python3 report_v2.py', 310, 'python3 lexer_v2.py', 350))
    assert [note['message'].split(',')[0] for note in verdict['notes']] == [
        f'python3 {name}_v2.py was probably python3 {name}.py' for name in ('lexer', 'report')]


@pytest.mark.parametrize('command', ['sleep 1.{}', 'probe{}'])
def test_a_new_step_fails_although_its_label_varies(judge, command):
    varying = [steps('sleep 2', 2000, command.format(n), 1000) for n in range(3)]
    assert [rule for rule, _ in found(judge(steps('sleep 2', 2000), varying))] == ['new']
    assert not found(judge(steps('sleep 2', 2000, command.format(7), 1000), varying))
    assert not found(judge(steps('sleep 2', 2000), varying[:2] + [steps('sleep 2', 2000)]))


@pytest.mark.parametrize('pattern, still_runs', [
    ('/usr/bin/sleep', ['sleep 1', 1000]), ('/usr/bin/sleep', []), ('/bin.sleep/', ['sleep 1', 1000])])
def test_an_ignored_step_is_no_former_name(judge, pattern, still_runs):
    verdict = judge(steps('sleep 1', 1000), steps(*still_runs, 'python3 lint.py', 900), '--rule', f'ignore {pattern}')
    assert found(verdict) == [('new', 'python3 lint.py')]


def test_a_step_that_is_ignored_in_part_is_pointed_out(logs):
    log = logs.write(steps('curl mirror', 900, 'curl origin', 100))
    verdict = compare(logs.file(run('baseline', log).stdout, 'json'), log, '--rule', 'ignore /mirror/')
    assert noted(verdict, 'warning') == [('ignore', 'curl')]


@pytest.mark.parametrize('beside_ms, failures', [(2500, []), (60000, [('gross', 'itest')])])
def test_a_step_that_no_longer_ends_is_named(judge, beside_ms, failures):
    verdict = judge(job(Step('itest', 2000), Step('docs', beside_ms)),
                    job(Step('itest', status=None), Step('docs', beside_ms)))
    assert (found(verdict), noted(verdict, 'warning')) == (failures, [('unfinished', 'itest')])
    assert not noted(verdict, 'improvement')


def test_a_step_that_ends_again_is_no_regression(judge):
    assert not found(judge(job(Step('itest', status=None), Step('docs', 2500)),
                           job(Step('itest', 2000), Step('docs', 2500))))


def test_a_server_beside_an_ignored_step_stays_a_server(logs):
    *lines, last = log_text(job(Step('server', status=None), Step('sleep 2', 2000))).splitlines(True)
    log = logs.file(''.join([*lines, f'101 {last.split()[1]} +++ killed by SIGTERM +++\n', last]))
    verdict = compare(logs.file(run('baseline', log).stdout, 'json'), log, '--rule', 'ignore sleep')
    assert (found(verdict), verdict['notes']) == ([], [])


def test_an_attach_gets_a_verdict_against_its_kind(logs):
    log = DATA / 'forms' / 'attach-p.log'
    for old in log, logs.file(run('baseline', log).stdout, 'json'):
        assert any("lacks its command's start" in warning for warning in compare(old, log)['warnings'])


def test_a_slower_compiler_under_another_name_fails(judge):
    old, new = (job(*(Step(f'{cc} f{n}.c', ms) for n in range(9))) for cc, ms in (('gcc', 300), ('clang', 660)))
    assert found(judge(old, new)) == [('changed', 'clang')]


def test_work_that_is_done_twice_fails_unless_it_is_a_small_part(judge):
    tests, fetch, files = Step('pytest', 6000), Step('curl', 900), [Step(f'cc1 f{n}.c', 400) for n in range(9)]
    assert found(judge(job(fetch, tests), job(fetch, tests, tests))) == [('changed', 'pytest')]
    assert found(judge(job(fetch, *files), job(fetch, *files, *files))) == [('changed', 'cc1')]
    assert not found(judge(job(fetch, tests), job(fetch, fetch, tests)))


def test_the_first_releases_recorder_left_out_the_memory_of_forks(judge):
    old, new = (job(Step('sub.sh', 90, [Step('cat')], rss_mib=size)) for size in (3, 90))
    assert not found(judge(old, new, recorder=True, cores=(None, 2)))
    assert found(judge(old, new, recorder=True, cores=(2, 2))) == [('memory', 'sub.sh')]

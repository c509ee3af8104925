"""exectime predict, on written logs whose answers can be worked out by hand."""
import random

import pytest

from built import Build, library
from harness import DATA, MS, run, run_json
from page_tools import selected
from story import Story

MANY = '--jobs', 16, '--cores', 16


def test_the_recording_is_played_back_as_it_was():
    answer = library().predict()
    assert answer['total_ns'] == answer['replay_ns'] == answer['predicted_ns'] == 1600 * MS
    assert answer['warnings'] == [] and answer['recorded_jobs'] == 2 and not answer['best_case']


def test_the_curve_and_where_it_levels_off():
    answer = library().predict()
    assert [(point['jobs'], point['predicted_ns'] // MS, point['best_case']) for point in answer['curve']] == [
        (1, 2500, False), (2, 1600, False), (4, 1400, True), (8, 1400, True), (16, 1400, True), (None, 1400, True)]
    assert all(point['low_ns'] < point['predicted_ns'] < point['high_ns'] for point in answer['curve'])
    assert answer['enough_cores'] == 3
    assert [(step['target'], step['duration_ns'] // MS) for step in answer['chain']] == [
        ('table.h', 300), ('a.o', 800), ('app', 300)]


def test_more_jobs_than_cores_share_the_cores():
    # Four objects of 800, 600, 300 and 200 ms on two cores: 400 + 150 + 300 + 200.
    assert library().ms('--jobs', 8) == 300 + 1050 + 300
    assert library().ms('--cores', 1) == 2500


def test_a_faster_step_uncovers_the_next_longest():
    assert library().ms(*MANY, '--faster', r'a\.c=50%') == 1200
    assert library().ms(*MANY, '--faster', r'a\.c=100', '--faster', r'b\.c=25%') == 1050
    savings = {row['label']: row['saving_ns'] // MS for row in library().predict(*MANY)['savings']}
    assert savings == {'gen': 300, 'ld app': 300, 'cc a.c': 200}


def test_a_faster_step_includes_what_it_starts():
    build = Build('sh ci.sh', 1000)
    tests = build.run(build.root, 'sh tests.sh', 0, 600)
    build.run(tests, 'unit', 100, 500)
    build.run(build.root, 'pack', 600, 1000)
    assert build.ms('--faster', 'tests=100%') == 400


def test_a_step_that_waits_needs_no_core_and_one_with_threads_needs_several():
    build = Build('make -j4', 1000, cores=4)
    build.run(build.root, 'download', 0, 1000)
    build.run(build.root, 'compress', 0, 500, cpu=2000)
    assert [build.ms('--cores', cores) for cores in (1, 2, 4)] == [2000, 1000, 1000]


def test_the_wait_for_a_core_is_left_out():
    build = Build('make -j4', 1000)
    for name in 'abcd':
        build.run(build.root, f'cc {name}.c', 0, 1000, cpu=500, core_wait=500)
    assert [build.ms(), build.ms('--cores', 4), build.ms('--jobs', 1)] == [1000, 500, 2000]
    answer = build.predict()
    assert '50% of their time waiting for a core' in answer['warnings'][0]
    assert answer['high_ns'] >= 1.25 * answer['predicted_ns']


def test_a_free_slot_shows_a_barrier_that_no_file_does():
    build = Build('make -j2', 1100)
    for name, start, end in ('x0', 0, 400), ('x1', 0, 300), ('x2', 300, 500), ('y0', 500, 800), ('y1', 500, 800), (
            'y2', 800, 1100):
        build.run(build.root, name, start, end)
    answer = build.predict(*MANY)
    assert answer['predicted_ns'] == 700 * MS and answer['low_ns'] < 500 * MS and answer['high_ns'] > 1100 * MS


def test_a_recipe_that_was_expanded_early_waits_for_no_slot_once_there_are_enough():
    build = Build('make -j2', 800)
    for name in 'ab':
        build.run(build.root, name, 0, 400, target=name)
    build.run(build.root, 'uname', 1, 10, target='')
    build.run(build.root, 'c', 400, 800, target='c')
    assert build.ms(*MANY) == 409


def test_the_commands_of_a_recipe_and_the_steps_of_a_script_keep_their_order():
    build = Build('sh ci.sh', 1300)
    build.run(build.root, 'configure', 0, 200)
    make = build.run(build.root, 'make -j1', 200, 1100)
    build.run(make, 'uname', 200, 300, target='')
    for number, target in enumerate('aabb'):
        build.run(make, f'step {number}', 300 + 200 * number, 500 + 200 * number, target=target)
    build.run(build.root, 'pack', 1100, 1300)
    answer = build.predict(*MANY)
    assert answer['predicted_ns'] == 900 * MS and answer['high_ns'] > 1300 * MS
    assert 'one job ran at a time' in answer['warnings'][0]
    assert [step['label'] for step in answer['chain']] == ['configure', 'uname', 'step', 'step', 'pack']


def test_double_colon_rules_of_one_target_are_separate_jobs():
    build = Build('make', 1200)
    for number, target in enumerate('xcxa'):
        build.run(build.root, f'cc {number}.c', 300 * number, 300 * number + 300, cpu=300, target=target,
                  line=number + 1)
    assert build.predict()['replay_ns'] == 1200 * MS
    [finding] = run_json('blame', stdin=str(build))['findings']
    assert (finding['kind'], finding['count'], finding['max_gain_ns']) == ('no_jobs', 4, 600 * MS)


def test_sub_makes_share_the_slots_and_a_file_ties_the_jobs_that_hold_them():
    build = Build('make -j1', 1200)
    for number, folder in enumerate(('lib', 'app', 'docs')):
        start = 400 * number
        inner = build.run(build.root, f'make -C {folder}', start, start + 400, target=folder)
        build.run(inner, 'one', start, start + 200, target='one', writes=f'{folder}/one')
        build.run(inner, 'two', start + 200, start + 400, target='two', reads=['lib/one'] * (folder == 'app'))
    assert [build.ms('--jobs', jobs) for jobs in (1, 2, 16)] == [1200, 600, 400]


def test_blame_names_only_the_serial_makes_that_would_gain_however_many_there_are():
    build = Build('sh ci.sh', 80 * 200)
    for number in range(80):
        start, is_chain = 200 * number, number % 2
        make = build.run(build.root, f'make -C d{number}', start, start + 200)
        build.run(make, 'cc a.c', start, start + 100, cpu=100, target='a', writes=f'a{number}')
        build.run(make, 'cc b.c', start + 100, start + 200, cpu=100, target='b', reads=[f'a{number}'] * is_chain)
    [finding] = (row for row in run_json('blame', stdin=str(build))['findings'] if row['kind'] == 'no_jobs')
    assert (finding['count'], finding['max_gain_ns']) == (40 * 2, 40 * 100 * MS)


def test_jobs_apply_to_the_parallel_runner_of_a_script():
    build = Build('sh ci.sh', 1000)
    make = build.run(build.root, 'make -j2', 0, 800)
    for number in range(4):
        build.run(make, 'cc', number // 2 * 400, number // 2 * 400 + 400)
    install = build.run(build.root, 'make install', 800, 1000)
    build.run(install, 'cp', 800, 900)
    build.run(install, 'strip', 900, 1000)
    assert build.ms(*MANY) == 600


def test_a_job_can_start_on_a_file_before_its_writer_ends():
    build = Build('cargo build -j2', 1000)
    build.run(build.root, 'rustc --crate-name dep', 0, 800, writes='dep.rmeta', written=300)
    build.run(build.root, 'rustc --crate-name top', 300, 1000, reads=['dep.rmeta'])
    assert [build.ms(*MANY), build.ms('--jobs', 1), build.ms('--faster', 'dep=50%')] == [1000, 1500, 850]


def test_a_stage_that_reads_a_pipe_does_not_hide_a_gain():
    build = Build('sh ci.sh', 1000)
    make = build.run(build.root, 'make -j1', 0, 990)
    build.run(make, 'a', 0, 500)
    build.run(make, 'b', 500, 990)
    tee = build.run(build.root, 'tee log', 0, 1000)
    build.line(None, 989, f'wait pid={tee} on={make} how=read from_ns=0 until_ns={990 * MS}')
    assert build.ms('--jobs', 2) == 510


def test_an_unknown_runner_gives_a_wide_range_and_no_conclusion():
    build = Build('scons', 1000)
    for number in range(8):
        build.run(build.root, 'cc', number // 2 * 250, number // 2 * 250 + 250, cpu=250)
    answer = build.predict('--cores', 8)
    assert answer['low_ns'] < 250 * MS and answer['enough_cores'] is None
    assert 'scons ran jobs at once' in answer['warnings'][0]
    assert 'does not show how many cores' in run('predict', stdin=str(build)).stdout
    assert '--jobs has nothing to change' in run('predict', '-j4', stdin=str(build), status=2).stderr


def test_an_strace_log_gives_a_wide_range_or_no_answer():
    story = Story('make -j2', 401)
    for number in range(4):
        story.run(story.root, 'cc', number // 2 * 200, number // 2 * 200 + 200)
    answer = run_json('predict', '--jobs', 4, stdin=str(story))
    assert answer['predicted_ns'] == 201 * MS and answer['high_ns'] > 400 * MS
    assert 'exectime record' in answer['warnings'][0]
    assert 'exectime record' in run('predict', '--cores', 4, stdin=str(story), status=2).stderr


def test_a_run_that_did_not_finish_has_no_answer():
    cancelled = library()
    cancelled.line(None, 1500, 'time epoch_ns=1700000001500000000 cancelled_by=timeout')
    for log in Story('make', None), cancelled:
        assert 'cancelled or had not ended' in run('predict', stdin=str(log), status=2).stderr


@pytest.mark.parametrize('options, message', [
    (['--jobs', 0], 'from 1 to'), (['--cores', 0], 'from 1 to'), (['--faster', 'cc'], 'a pattern and a percentage'),
    (['--faster', 'cc=101%'], 'up to 100'), (['--faster', 'cc=-5'], 'a pattern and'), (['--faster', '=5'], 'a pattern'),
    (['--faster', 'cc=5x'], 'a pattern'), (['--faster', 'rustc=5%'], 'matches no exec'),
    (['--faster', '(=5'], 'pattern')])
def test_a_question_that_cannot_be_asked(options, message):
    assert message in run('predict', *options, stdin=str(library()), status=2).stderr


def test_text_and_markdown():
    text = run('predict', stdin=str(library())).stdout
    assert 'The recording took 1.60s with 2 jobs on 2 cores' in text and 'is a best case' in ' '.join(text.split())
    assert text.splitlines()[-1].startswith('More than 3 cores gain under 5%')
    markdown = run('predict', '--format', 'markdown', stdin=str(library())).stdout
    assert '| `cc a.c` | `a.o` |' in markdown and '| unlimited | 1.40s |' in markdown
    asked = run('predict', *MANY, '--faster', 'gen=100%', stdin=str(library())).stdout
    assert asked.startswith('About 1.10s (') and 'on 16 cores, with gen removed. That saves 500ms (31%).' in asked


@pytest.mark.parametrize('seed', range(12))
def test_random_builds_replay_exactly_and_stay_in_range(seed):
    rng = random.Random(seed)
    lengths = [rng.randrange(30, 400) for _ in range(25)]
    needs = [rng.sample(range(job), min(job, rng.choice([0, 0, 1, 3]))) for job in range(25)]

    def schedule(slots):
        spans, now = {}, 0
        while len(spans) < len(lengths):
            for job, length in enumerate(lengths):
                is_ready = job not in spans and all(spans.get(need, (0, 1e9))[1] <= now for need in needs[job])
                if is_ready and sum(end > now for _, end in spans.values()) < slots:
                    spans[job] = now, now + length
            now = min(end for _, end in spans.values() if end > now)
        return spans, max(end for _, end in spans.values())

    spans, total = schedule(3)
    build = Build('make -j3', total)
    for job, span in spans.items():
        build.run(build.root, f'step {job}', *span, reads=[f'{need}.o' for need in needs[job]], writes=f'{job}.o')
    answer = build.predict()
    assert answer['replay_ns'] == total * MS
    assert answer['curve'][0]['predicted_ns'] == sum(lengths) * MS
    assert answer['curve'][-1]['predicted_ns'] == schedule(99)[1] * MS
    for point in answer['curve'][:-1]:
        assert point['low_ns'] * .9 <= schedule(point['jobs'])[1] * MS <= point['high_ns'] * 1.1


def test_every_stored_log_is_predicted():
    logs = [*(DATA / 'workloads').glob('*.log'), *(DATA / 'recorded').glob('*.log')]
    results = [run('predict', log) for log in logs]
    assert logs and all('The recording took' in result.stdout for result in results)


def test_the_page_has_the_curve_the_chain_and_the_inputs(show):
    page = show('--format', 'html', stdin=str(library()))
    assert page.texts('.curve b') == ['2.50s', '1.60s', '1.40s', '1.40s', '1.40s', '1.40s']
    assert page.texts('.chain button') == ['gen', 'cc a.c', 'ld app']
    page.click('.chain li:last-child button')
    assert [text.split('/')[-1] for text in page.texts('.inputs li')] == [
        'd.o, from cc d.c', 'c.o, from cc c.c', 'a.o, from cc a.c', 'b.o, from cc b.c']
    page.click('.inputs button')
    assert selected(page) == 'cc d.c'

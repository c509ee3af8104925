"""exectime blame: the critical path, its rows and its findings."""
import json
import random
import re

import pytest
from harness import DATA, MS, run, run_json, strace
from story import Story

WORKLOADS = DATA / 'workloads'


def check_rows(document):
    times = [row['path_ns'] for row in document['rows']]
    assert sum(times) == document['total_ns']
    assert all(time >= 0 for time in times)
    ranked = [row['path_ns'] for row in document['rows'] if row['label'] != '(everything else)']
    assert ranked == sorted(ranked, reverse=True)
    return document


def blame(source, *options, limit='all'):
    if isinstance(source, (Story, str)):
        return check_rows(run_json('blame', '-n', limit, *options, stdin=str(source)))
    return check_rows(run_json('blame', '-n', limit, *options, source))


def charges(source, *options, **keywords):
    """Milliseconds by label, for the rows that are on the path."""
    return {row['label']: row['path_ns'] / MS for row in blame(source, *options, **keywords)['rows'] if row['path_ns']}


def findings(source):
    return {finding['kind']: finding for finding in blame(source)['findings']}


def examples(finding):
    return [(example['label'], example['count'], example['cost_ns'] / MS) for example in finding['examples']]


def test_a_build_is_blamed_on_its_slow_steps_and_not_on_its_wrappers():
    document = blame(WORKLOADS / 'cmake-build.log')
    top = [(row['label'], row['count'], round(100 * row['path_ns'] / document['total_ns']))
           for row in document['rows'][:3]]
    assert top[:2] == [('cc1 parser_big.c', 1, 38), ('python3 gen_tables.py', 1, 22)]
    assert top[2][:2] == ('cmake -E cmake_echo_color', 23)
    assert sum(row['count'] for row in document['rows']) == 121


def test_the_text_of_a_build():
    text = run('blame', WORKLOADS / 'cmake-build.log').stdout
    rows = text.split('WHAT\n')[1].splitlines()
    assert re.match(r' *1\.08s +38% .* 1  cc1 parser_big\.c$', rows[0])
    assert rows[1].endswith('python3 gen_tables.py')
    assert re.search(r' 19  cc1 \(various\)\n', text)
    assert re.search(r'Costliest exec: cmake.* > gmake.* > cc1 parser_big\.c \(1\.08s, id 110\)\n', text)
    assert 'PATH' not in text


def test_background_jobs_that_delayed_nothing_get_nothing():
    document = blame(WORKLOADS / 'background-children.log')
    assert document['total_ns'] == 512_782_000
    assert [row['path_ns'] for row in document['rows'] if row['label'].startswith('sleep')] == [0, 0]
    assert 'sleep 1.8' not in charges(WORKLOADS / 'script-loop.log')


def test_a_background_job_that_was_waited_for_is_charged():
    rows = charges(WORKLOADS / 'background-then-wait.log')
    assert rows['sleep 0.5'] == pytest.approx(502, abs=1)
    assert 'sleep 0.2' not in rows


def test_a_real_pipeline_is_charged_to_its_busy_stage():
    document = blame(WORKLOADS / 'pipeline.log')
    assert re.fullmatch(r'python3[^|]*', document['rows'][0]['label'])
    assert document['rows'][0]['path_ns'] > 0.95 * document['total_ns']


@pytest.mark.parametrize('shell', ['sh', 'bash'])
def test_a_fresh_trace(tmp_path, shell):
    log = strace(tmp_path / 'log', shell, '-c', 'sleep 30 & sleep 0.3; kill $!; wait; true')
    rows = charges(log)
    assert rows['sleep 0.3'] >= 300
    assert 'sleep 30' not in rows


def test_subshells_and_the_gap_before_an_exec_belong_to_the_script():
    story = Story()
    subshell = story.run(story.root, None, 100, 600)
    child = story.run(subshell, None, 200, 500)
    story.execute(child, 250, 'work')
    assert charges(story) == {'sh job.sh': 750, 'work': 250}


def test_each_exec_of_a_process_gets_its_own_share():
    story = Story('first')
    story.run(story.root, 'child', 100, 200)
    story.execute(story.root, 300, 'second')
    assert charges(story) == {'first': 200, 'child': 100, 'second': 700}


@pytest.mark.parametrize('wait', ['blocking', 'polling'])
def test_a_long_job_is_charged_in_full_though_others_ran_beside_it(wait):
    story = Story()
    story.run(story.root, 'long', 10, 990, wait)
    for start in range(100, 500, 100):
        story.run(story.root, 'short', start, start + 95)
    assert charges(story) == {'long': 980, 'sh job.sh': 20}


@pytest.mark.parametrize('end', [400, 496, 499, 501, 590])
def test_a_job_that_happens_to_end_amid_other_commands_gets_nothing(end):
    story = Story()
    story.run(story.root, 'background', 5, end)
    for start in range(100, 1000, 100):
        story.run(story.root, 'step', start, start + 95)
    assert charges(story) == {'step': 855, 'sh job.sh': 145}


def test_a_wait_for_a_child_that_is_long_dead_is_no_delay():
    story = Story('python3 job.py')
    story.reap(story.root, story.run(story.root, 'helper', 10, 300, wait=None), 900)
    assert charges(story) == {'python3 job.py': 1000}


def test_a_parent_that_polls_for_its_child_is_waiting():
    story = Story('python3 job.py')
    story.reap(story.root, story.run(story.root, 'helper', 640, 940, wait=None), 985, 'polling')
    assert charges(story) == {'python3 job.py': 700, 'helper': 300}


def test_a_server_that_is_killed_after_the_work_gets_nothing():
    story = Story()
    story.run(story.root, 'server', 10, 905, signal='SIGTERM')
    story.run(story.root, 'client', 12, 900)
    assert charges(story) == {'client': 888, 'sh job.sh': 112}


def test_an_event_loop_may_take_a_while_to_wind_up():
    story = Story('node run.js', end=10_100)
    story.run(story.root, 'work', 100, 10_000, wait='polling')
    assert charges(story)['work'] == 9900


def test_an_interrupted_run_is_charged_to_what_was_running():
    story = Story(None)
    root = story.run(None, 'sh job.sh', 0, 1000, signal='SIGINT')
    middle = story.run(root, 'driver', 100, 1002, wait=None, signal='SIGINT')
    story.run(middle, 'work', 200, 1001, wait=None, signal='SIGINT')
    assert charges(story) == {'sh job.sh': 100, 'driver': 100, 'work': 800}


def test_a_hang_in_a_log_that_was_cut_off_comes_out_on_top():
    story = Story(end=None)
    hung = story.run(story.root, 'hung', 100, None)
    story.line(hung, 5000, 'getpid() = 5')
    assert charges(story) == {'hung': 4900, 'sh job.sh': 100}
    assert blame(story)['warnings']


def test_make_that_waits_for_a_shared_job_slot_is_not_blamed():
    story = Story('make')
    story.run(story.root, 'early', 10, 600, 'polling')
    story.run(story.root, 'late', 400, 990, 'polling')
    assert charges(story) == {'late': 590, 'early': 390, 'make': 20}


def pipeline(parent='sh job.sh', cpu=(None, None, None), names=('fetch', 'parse', 'store')):
    story = Story(parent)
    story.stages = [story.run(story.root, name, 100 + i, 900 + i, cpu=cpu[i]) for i, name in enumerate(names)]
    return story


@pytest.mark.parametrize('cpu', [(None, None, None), (0, 10, 0), (300, None, None), (300, 250, 0)])
def test_a_pipeline_is_one_row_where_cpu_times_do_not_tell(cpu):
    assert charges(pipeline(cpu=cpu)) == {'fetch | parse | store': 802, 'sh job.sh': 198}
    row = blame(pipeline(cpu=cpu))['rows'][0]
    assert (row['kind'], row['count'], row['self_ns']) == ('pipeline', 1, None)


@pytest.mark.parametrize('cpu', [(None, 780, None), (10, 300, 20)])
def test_a_pipeline_is_charged_to_the_stage_that_held_it_up(cpu):
    assert charges(pipeline(cpu=cpu)) == {'parse': 800, 'store': 1, 'sh job.sh': 199}


def test_a_build_piped_into_tee_is_followed_into_the_build():
    story = pipeline(names=('make', 'tee log'))
    for start in (200, 400, 600):
        story.run(story.stages[0], 'compile', start, start + 190)
    assert charges(story)['compile'] == 570


def test_a_stage_that_only_starts_work_at_the_end_of_its_input():
    story = Story()
    story.run(story.root, 'produce', 100, 700, cpu=590)
    story.run(story.root, 'consume', 101, 900, cpu=210)
    assert charges(story) == {'produce': 600, 'consume': 200, 'sh job.sh': 200}


def test_parallel_jobs_are_no_pipeline():
    assert charges(pipeline('make')) == {'store': 800, 'fetch': 2, 'make': 198}
    assert charges(pipeline(names=['worker'] * 3)) == {'worker': 800, 'sh job.sh': 200}


def test_several_roots_span_from_the_first_start_to_the_last_end():
    story = Story('first', end=300)
    story.run(story.root, 'child', 100, 200)
    story.run(None, 'second', 500, 900)
    story.run(None, 'third', 800, 1000)
    assert charges(story) == {'first': 200, 'child': 100, '(between runs)': 200, 'second': 300, 'third': 200}


def test_a_root_that_was_attached_to():
    story = Story(None)
    story.line(50, 0, 'getpid() = 50')
    story.run(50, 'work', 100, 400)
    story.line(50, 1000, '+++ exited with 0 +++')
    assert charges(story) == {'(started before the trace)': 700, 'work': 300}


def test_without_fork_lines_it_names_the_flags():
    result = run('blame', DATA / 'forms' / 'prefix-stderr-exec-only.log', status=2)
    assert 'trace=%process' in result.stderr and not result.stdout


def test_without_timestamps_it_names_the_flag():
    assert '-ttt' in run('blame', DATA / 'forms' / 'time-none.log', status=2).stderr


def test_small_rows_are_grouped_by_program_and_the_rest_is_summed():
    story = Story()
    story.run(story.root, 'cc -c big.c', 0, 500)
    for i in range(10):
        story.run(story.root, f'cc -c small{i}.c', 500 + 30 * i, 530 + 30 * i)
    story.run(story.root, 'strip', 800, 810)
    assert len(charges(story)) == 13
    assert charges(story, limit=10) == {'cc big.c': 500, 'cc (various)': 300, 'sh job.sh': 190, 'strip': 10}
    assert charges(story, limit=2) == {'cc big.c': 500, 'cc (various)': 300, '(everything else)': 200}
    assert [row['count'] for row in blame(story, limit=2)['rows']] == [1, 10, 2]


def test_what_is_not_selected_shares_a_row():
    assert charges(pipeline(), '--match', 'parse') == {'fetch | parse | store': 802, '(not selected)': 198}
    assert charges(pipeline(), '--match', 'job') == {'(not selected)': 802, 'sh job.sh': 198}


def test_a_finding_counts_an_env_script_and_its_interpreter_once():
    story = Story(end=3000)
    for start in 100, 1000, 2000:
        story.execute(story.run(story.root, 'docker a', start, start + 800), start + 1, 'sh /usr/bin/docker a')
    assert examples(findings(story)['daemon'])[0] == ('docker a', 3, 2397)


def test_finding_sleeps_counts_only_those_that_delayed_the_run():
    story = Story()
    story.run(story.root, 'sleep 5', 0, 5000, wait=None)
    story.run(story.root, 'sleep 0.2', 100, 300)
    story.run(story.root, 'sleep 0.2', 400, 600)
    found = findings(story)
    assert (found['sleep']['cost_ns'], found['sleep']['count']) == (400 * MS, 2)
    assert examples(found['survivor']) == [('sleep 5', 1, 4000)]
    assert 'repeat' not in found


def test_finding_repeats_prices_all_but_the_first_run_once():
    story = Story()
    for start in (100, 300, 500):
        story.run(story.run(story.root, 'probe x', start, start + 100), 'inner', start + 10, start + 90)
    story.run(story.root, 'probe y', 700, 800)
    repeat = findings(story)['repeat']
    assert (repeat['cost_ns'], repeat['count']) == (200 * MS, 2)
    assert examples(repeat) == [('probe', 2, 200)]
    assert 'repeat' not in findings(str(story).replace('"x"', '"x"...').replace('["inner"]', '["inner", ...]'))


def test_finding_failed_probes():
    story = Story()
    child = story.run(story.root, None, 100, 500)
    for time in (110, 120, 130):
        story.line(child, time, 'execve("/no/tool", ["tool"], 0x7ffd1000 /* 9 vars */) = -1 ENOENT (No such file)')
    story.execute(child, 140, 'tool')
    probes = findings(story)['path_probe']
    assert (probes['cost_ns'], probes['count']) == (30 * MS, 3)


def test_finding_wrappers_in_a_real_launcher():
    wrapper = findings(WORKLOADS / 'pyenv-shim.log')['wrapper']
    assert wrapper['cost_ns'] / MS == pytest.approx(253, abs=1)
    text = run('blame', WORKLOADS / 'pyenv-shim.log').stdout
    assert 'Run /home/dev/.pyenv/versions/3.11.7/bin/python3 directly' in text


def test_markdown_masks_secrets_unless_told_not_to():
    story = Story()
    for start in (100, 300):
        story.run(story.root, ['deploy', '--token=hunter2hunter2'], start, start + 100)
    text = run('blame', '--format', 'markdown', stdin=str(story)).stdout
    assert '| 200ms | 20% | 200ms | 2 | `deploy` |' in text
    assert '--token=' in text and 'hunter2' not in text
    assert 'hunter2hunter2' in run('blame', '--format', 'markdown', '--no-redact', stdin=str(story)).stdout


@pytest.mark.parametrize('command', [['blame'], ['blame', '--format', 'markdown'], ['tree'], ['explain']])
def test_log_text_cannot_reach_the_terminal(command):
    story = Story(['\\33[2Jroot'])
    for start in range(100, 600, 100):
        story.run(story.root, ['\\33[2Jchild', '\\7'], start, start + 10)
    text = run(*command, stdin=str(story)).stdout
    assert '[2J' in text and '\x1b' not in text and '\x07' not in text


def random_story(rng):
    """Any tree at all: children outlive parents, some never exec or end, and many times coincide."""
    story = Story(None)
    grain = rng.choice([1, 10, 100])
    lives = []
    for _ in range(rng.randint(1, 40)):
        parent, low, high = rng.choice(lives[-4:]) if lives and rng.random() < 0.95 else (None, 0, 20)
        start = rng.choice([low, rng.randint(low, high)]) if lives else 0
        end = rng.choice([high, rng.randint(start, high), rng.randint(start, high + 10)])
        end = max(start, end)
        command = rng.choice(['make', 'sleep 1', 'sort', 'cc a.c', 'cc b.c', None if parent else 'sh'])
        pid = story.run(parent, command, start * grain, None if rng.random() < 0.05 else end * grain,
                        wait=rng.choice(['blocking', 'polling', None]) if end < high else None,
                        cpu=rng.choice([None, 0, (end - start) * grain]) if end < high else None,
                        signal=rng.choice([None] * 5 + ['SIGTERM']))
        if rng.random() < 0.2 and end > start:
            story.execute(pid, rng.randrange(start, end) * grain, 'next')
        if end > start:
            lives.append((pid, start, end - 1))
    return story


def damage(rng, log):
    lines = log.splitlines(keepends=True)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(lines))
        pid, time, rest = lines[at].split(' ', 2)
        lines[at] = rng.choice(['', lines[at] * 2, f'{rng.randint(101, 110)} {time} {rest}',
                                f'{pid} {rng.choice([1_000_000_000, 1_700_000_000, 9_000_000_000])}.000001 {rest}'])
        lines = ''.join(lines).splitlines(keepends=True) or [f'{pid} {time} {rest}']
    return ''.join(lines)


def adds_up(*arguments, **options):
    """False if the log is refused."""
    result = run('blame', '--format', 'json', *arguments, status=None, **options)
    assert result.returncode in (0, 2), result.stderr
    if result.returncode == 0:
        check_rows(json.loads(result.stdout))
    return result.returncode == 0


@pytest.mark.parametrize('seed', range(10))
def test_rows_always_add_up(seed):
    rng = random.Random(seed)
    checked = 0
    for _ in range(10):
        log = str(random_story(rng))
        for text in (log, damage(rng, log)):
            checked += adds_up('-n', rng.choice(['all', 'all', 1, 3]), stdin=text)
    assert checked >= 10


def test_rows_add_up_on_every_sample_log():
    logs = [log for folder in ('forms', 'workloads') for log in (DATA / folder).iterdir()
            if log.suffix in ('.log', '.ff')]
    assert sum(adds_up('-n', 'all', log) for log in logs) > len(logs) / 2

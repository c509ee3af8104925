"""Stored baselines."""
import gzip
import hashlib
import json
import shutil

import pytest
from gate_logs import EPOCH, Logs, Step, compare, found, job
from harness import DATA, MS, run, run_json

FIRST_RELEASE = DATA / 'gate' / 'version-1.json'


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


@pytest.fixture(scope='module')
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp('runs')
    shutil.unpack_archive(DATA / 'gate-runs.tar.xz', folder)
    return folder / 'gate-runs'


def test_it_holds_each_label_of_each_run_sorted_and_a_line_each(logs):
    first = logs.write(job(Step('sed', 3), Step('sed', 4), Step('cc1 a.c', 50, cpu_ms=40)))
    text = run('baseline', first, logs.write(job(Step('sed', 5)))).stdout
    document = json.loads(text)
    assert [row['started_at'] for row in document['runs']] == [EPOCH, EPOCH]
    assert [step.pop('start_ns') for step in document['steps']] == [12 * MS, 0, 5 * MS]
    assert ['arguments_digest' in step for step in document['steps']] == [True, True, False]
    assert [{key: value for key, value in step.items() if key != 'arguments_digest'} for step in document['steps']] == [
        {'label': 'cc1 a.c', 'count': [1, 0], 'self_ns': [50 * MS, 0], 'cpu_ns': [40 * MS, 0], 'under': {'ci.sh': 1}},
        {'label': 'ci.sh', 'count': [1, 1], 'self_ns': [5 * MS, 5 * MS], 'under': {'': 2}},
        {'label': 'sed', 'count': [2, 1], 'self_ns': [7 * MS, 5 * MS], 'under': {'ci.sh': 3}}]
    assert len(text.splitlines()) == 2 + 3 + 3


def test_real_runs_in_fresh_checkouts_have_the_same_labels(runs):
    text = run('baseline', *sorted(runs.glob('unchanged/*.log'))).stdout
    assert all(len(set(step['count'])) == 1 for step in json.loads(text)['steps'])
    assert all('arguments_digest' in step for step in json.loads(text)['steps'])
    assert 'checkout' not in text and 'tmp' not in text


def test_it_holds_no_argument(logs):
    commands = ['curl -u me:hunter2 https://host', 'git -c token=hunter2 push', 'env KEY=hunter2 deploy hunter2']
    text = run('baseline', logs.write(job(*map(Step, commands)))).stdout
    assert [step['label'] for step in json.loads(text)['steps']] == ['ci.sh', 'curl', 'env deploy', 'git push']
    assert 'hunter2' not in text


@pytest.mark.parametrize('change', ['wait-30pct', '200-more-execs'])
def test_it_gives_the_verdict_of_its_runs(runs, tmp_path, change):
    old, new = sorted(runs.glob('unchanged/*.log'))[:5], sorted(runs.glob(f'{change}/*.log'))[:5]
    run('baseline', '-o', tmp_path / 'a.json', *old[:2])
    run('baseline', '-o', tmp_path / 'b.json', *old[2:4])
    mixed = run_json('check', '--baseline', tmp_path / '*.json', '--baseline', old[4], *new, status=1)
    assert mixed == run_json('check', *(f'--baseline={log}' for log in old), *new, status=1)


def test_a_label_that_is_not_utf8_still_matches(logs):
    log = logs.write(job(Step(r'caf\351 x', 400)))
    verdict = run_json('check', '--baseline', logs.file(run('baseline', log).stdout, 'json'), log)
    assert verdict['notes'] == []


def test_a_baseline_from_the_first_release_opens(runs):
    run('check', '--baseline', FIRST_RELEASE, runs / 'unchanged' / '10.log')
    [finding] = run_json('check', '--baseline', FIRST_RELEASE, runs / 'new-step' / '05.log', status=1)['findings']
    assert finding['label'] == 'python3 lint.py'


def test_either_kind_of_baseline_may_come_through_a_pipe(runs):
    for path in FIRST_RELEASE, runs / 'unchanged' / '01.log':
        run('check', '--baseline', '-', runs / 'new-step' / '05.log', stdin=path.read_bytes(), status=1)


@pytest.mark.parametrize('encoding', ['utf-8-sig', 'utf-16'])
def test_it_survives_other_tools(runs, logs, encoding):
    document = {**json.loads(FIRST_RELEASE.read_text(), parse_int=float), 'note': 'from main'}
    path = logs.file(('\n' + json.dumps(document, indent=2, sort_keys=True)).replace('\n', '\r\n').encode(encoding))
    new = runs / 'unchanged' / '10.log'
    assert run_json('check', '--baseline', path, new) == run_json('check', '--baseline', FIRST_RELEASE, new)


@pytest.mark.parametrize('old, new, cause', [
    ('"format_version": 1', '"format_version": 2', 'version 2, newer'),
    ('"kind": "exectime baseline", ', '', 'not a baseline'),
    ('], "steps"', '<<<<<<< HEAD\n], "steps"', '.json:5: '),
    ('{"kind"', '// from main\n{"kind"', '.json:1: '),
    ('"count": [1, 1, 1]', '"count": [1, 1]', 'for each of the 3 runs'),
    ('"count": [1, 1, 1]', '"count": [1, -1, 1]', '"count" of'),
    ('"self_ns"', '"self"', '"self_ns" of'),
    ('"label": "sed"', '"label": "grep"', "'grep' is there twice"),
    ('"stacks": false, ', '', 'run 1: '),
    ('"label": "sed"', '"label": "sed", "arguments_digest": 7', '"arguments_digest" of'),
    ('"label": "sed"', '"label": "sed", "lines": [["a.sh:1"]]', '"lines" of'),
])
def test_a_damaged_baseline_is_refused(runs, logs, old, new, cause):
    path = logs.file(FIRST_RELEASE.read_text().replace(old, new, 1), 'json')
    assert cause in run('check', '--baseline', path, runs / 'unchanged' / '10.log', status=2).stderr


def test_an_unusable_run_leaves_the_old_file_alone(logs):
    saved, good = logs.file('earlier', 'json'), logs.write(job())
    run('baseline', '-o', saved, good, logs.write(job(status=1)), status=2)
    run('baseline', '-o', saved, good, logs.write(job(), recorder=True), status=2)
    assert saved.read_text() == 'earlier'
    assert 'read and written' in run('baseline', '-o', good, good, status=2).stderr
    assert '--baseline' in run('check', '--max-execs', 1, FIRST_RELEASE, status=2).stderr


@pytest.mark.parametrize('words', [['baseline', '-o'], ['check', '--max-execs', '9', '--junit']])
def test_a_forgotten_output_name_does_not_cost_a_log(tmp_path, words):
    logs = Logs(tmp_path)
    first, second = logs.write(job()), logs.write(job())
    assert 'would be overwritten' in run(*words, first, second, status=2).stderr
    assert first.read_text() == second.read_text()


def test_an_output_does_not_replace_a_baseline_that_a_wildcard_names(logs):
    saved = logs.file(run('baseline', logs.write(job())).stdout, 'json')
    before = saved.read_text()
    result = run('check', '--baseline', saved.parent / '*.json', '--json', saved, logs.write(job()), status=2)
    assert 'would be overwritten' in result.stderr and saved.read_text() == before


@pytest.mark.parametrize('arguments, kept', [
    ('-O2 -j 8 check', '-O2 -j 8 check'),
    ('-O2 -I/home/dev/project/include -c ../project/a.c -o a.o', '-O2 -I -c -o'),
    ('--seed=83211 --revision=4be91c0 --name=aBcDeF', '--seed=* --revision=* --name=*'),
    ('--password swordfish -v', '--password -v'),
])
def test_the_digest_of_arguments_stays_as_stored_baselines_have_it(logs, arguments, kept):
    [step] = json.loads(run('baseline', logs.write(Step(f'tool {arguments}'))).stdout)['steps']
    assert step['arguments_digest'] == hashlib.sha256(f'{kept} '.encode()).hexdigest()[:8]


def test_a_compressed_baseline_opens(runs, logs):
    path = logs.file(gzip.compress(FIRST_RELEASE.read_bytes()), 'json.gz')
    assert found(compare(path, runs / 'new-step' / '05.log')) == [('new', 'python3 lint.py')]


def test_check_needs_the_selection_that_the_baseline_had(logs):
    log = logs.write(job(Step('curl x', 900), Step('tar')))
    saved = logs.file(run('baseline', '--exclude', 'curl', log).stdout, 'json')
    assert "--exclude 'curl'" in run('check', '--baseline', saved, log, status=2).stderr
    assert not found(compare(saved, log, '--exclude', 'curl'))


def test_the_first_releases_baseline_knows_a_log_without_its_head(runs, logs):
    tail = ''.join((runs / 'unchanged' / '10.log').read_text().splitlines(True)[30:])
    assert 'lost its head' in run('check', '--baseline', FIRST_RELEASE, logs.file(tail), status=2).stderr


def test_a_label_that_the_first_release_had_coarser_is_still_one_step(logs):
    shells = job(Step('bash -c pytest', 400), Step('bash -c flake8', 400))
    document = json.loads(run('baseline', logs.write(shells)).stdout)
    del document['runs'][0]['attach'], document['runs'][0]['measures_version']
    document['steps'] = [{'label': 'bash -c', 'count': [2], 'self_ns': [800 * MS]}, document['steps'][-1]]
    verdict = compare(logs.file(json.dumps(document), 'json'), logs.write(shells))
    assert (found(verdict), verdict['notes']) == ([], [])


def test_the_first_releases_cpu_time_is_compared_only_where_it_means_the_same(logs):
    def recorded(cpu_ms):
        return logs.write(job(Step('configure', 900, [Step('xz', 900, cpu_ms=cpu_ms)], cpu_ms=cpu_ms)), recorder=True,
                          cores=2)
    first_release = run('baseline', recorded(200)).stdout.replace(', "measures_version": 2, "attach": false', '')
    assert found(compare(logs.file(first_release, 'json'), recorded(800))) == [('gross', 'xz')]


def test_measures_of_a_later_version_are_refused(logs):
    log = logs.write(job(Step('tar')))
    saved = logs.file(run('baseline', log).stdout.replace('"measures_version": 2', '"measures_version": 3'), 'json')
    assert 'upgrade exectime' in run('check', '--baseline', saved, log, status=2).stderr


def test_a_log_with_chdir_still_compares_with_the_first_releases_baseline(logs):
    log = DATA / 'workloads' / 'cmake-build.log'
    text = run('baseline', log).stdout.replace(', "measures_version": 2, "attach": false', '')
    assert not found(compare(logs.file(text.replace('"other_calls": false', '"other_calls": true'), 'json'), log))

"""exectime diff."""
import csv
import gzip
import io
import re
import shutil

import pytest
from gate_logs import Logs, Step, build, compile_c, job, without_forks
from harness import DATA, MS, run, run_json, strace


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


def rows(old, new, *options):
    document = run_json('diff', '-n', 'all', old, new, *options)
    for side in 'old', 'new':
        assert sum(row[f'{side}_path_ns'] for row in document['rows']) == document[f'{side}_total_ns']
    return {row['label']: row for row in document['rows']}


def arguments(logs, old, new, **options):
    """What went and came in the one step of each run."""
    found = rows(*(logs.write(job(Step(command, 90)), **options) for command in (old, new)))
    return [(row['arguments_removed'], row['arguments_added']) for row in found.values() if row['label'] != 'ci.sh']


def test_each_kind_of_change_has_its_row_and_the_largest_comes_first(logs):
    old = job(Step('xz -1', 100, cpu_ms=90), Step('doxygen', 300), Step('python3 gen.py', 50), *[Step('sed', 10)] * 2)
    new = job(Step('xz -9', 900, cpu_ms=880), Step('lint', 400), Step('python3 gen_all.py', 250),
              *[Step('sed', 10)] * 9)
    found = rows(logs.write(old), logs.write(new))
    assert [(row['label'], row['old_label'], row['change'], row['old_count'], row['new_count'],
             (row['new_path_ns'] - row['old_path_ns']) // MS) for row in found.values()] == [
        ('xz', 'xz', 'kept', 1, 1, 800), ('lint', None, 'added', 0, 1, 400),
        ('doxygen', 'doxygen', 'removed', 1, 0, -300),
        ('python3 gen_all.py', 'python3 gen.py', 'renamed', 1, 1, 200), ('sed', 'sed', 'kept', 2, 9, 70),
        ('ci.sh', 'ci.sh', 'kept', 1, 1, 0)]
    assert [found['xz'][key] for key in ('new_self_ns', 'new_cpu_ns', 'arguments_removed', 'arguments_added')] == [
        900 * MS, 880 * MS, ['-1'], ['-9']]
    assert [found['lint'][key] for key in ('old_self_ns', 'old_cpu_ns', 'new_cpu_ns')] == [0, 0, None]
    assert found['python3 gen_all.py']['arguments_added'] == []


@pytest.mark.parametrize('name', ['cmake-build', 'pipeline', 'pyenv-shim', 'background-children'])
def test_each_side_has_the_times_of_blame(name):
    old, new = DATA / 'workloads' / 'script-loop.log', DATA / 'workloads' / f'{name}.log'
    blamed = {row['label']: row['path_ns'] for row in run_json('blame', '-n', 'all', new)['rows'] if row['path_ns']}
    assert {label: row['new_path_ns'] for label, row in rows(old, new).items() if row['new_path_ns']} == blamed
    short = run_json('diff', '-n', 2, old, new)
    assert len(short['rows']) == 3 and sum(row['new_path_ns'] for row in short['rows']) == short['new_total_ns']


def test_real_runs_in_fresh_checkouts_differ_in_no_argument(tmp_path):
    shutil.unpack_archive(DATA / 'gate-runs.tar.xz', tmp_path)
    found = rows(*(tmp_path / 'gate-runs' / name for name in ('unchanged/01.log', 'new-step/03.log')))
    assert not [row for row in found.values() if row['arguments_added'] or row['arguments_removed']]
    assert [label for label, row in found.items() if row['change'] != 'kept'] == ['python3 lint.py']


@pytest.mark.parametrize('old, new, removed, added', [
    ('make -j8 all', 'make all', ['-j8'], []),
    ('make -j 1 -l 8', 'make -j 8 -l 1', ['1', '8'], ['8', '1']),
    ('bench --rounds=1000 -Xmx64m', 'bench --rounds=5000 -Xmx32m', ['--rounds=1000', '-Xmx64m'],
     ['--rounds=5000', '-Xmx32m']),
    ('tar cf /tmp/tmp.aB3dE9xYz1/x.tar --mtime=1800000000',
     'tar cf /tmp/tmp.Qq81LmN0pZ/x.tar --mtime=1800000099', [], []),
    ('cc -I/srv/a/inc -c /srv/a/x.c', 'cc -I/home/b/inc -I/home/b/gen -c /home/b/x.c', [], ['-I$ROOT/gen']),
    ('cc -I../old/inc -c ../old/x.c', 'cc -I../new/inc -c ../new/x.c', [], []),
    ('tool --fast on --check off', 'tool --fast off --check on', ['on', 'off'], ['off', 'on']),
    ('echo --dir=/b/TryCompile-Nzvjtn/x', 'echo --dir=/b/TryCompile-abcdef/x', [], []),
    ('make -C /srv/old', 'make -C /srv/new', [], []),
    ('load /data/small/in.csv', 'load /data/large/in.csv', ['/data/small/in.csv'], ['/data/large/in.csv']),
])
def test_arguments_that_came_and_went(logs, old, new, removed, added):
    assert arguments(logs, old, new) == [(removed, added)]


def test_a_guess_at_the_checkouts_is_stated(logs):
    old, new = (logs.write(job(Step(f'lint -I{root}/inc'), Step(f'pack {root}/out'))) for root in ('/ci/1', '/ci/2'))
    text = run('diff', old, new).stdout
    assert 'two checkouts: /ci/1 and /ci/2.' in text and 'arguments' not in text


def test_what_strace_cut_is_not_a_change(logs):
    whole = logs.write(job(Step('tool -a --long-option -b -c')))
    text = whole.read_text().replace('"--long-option"', '"--long-o"...').replace(', "-c"]', ', ...]')
    assert rows(logs.file(text), whole)['tool']['arguments_added'] == []
    assert rows(whole, logs.file(text))['tool']['arguments_removed'] == []


def test_a_program_from_another_folder_is_named(logs):
    old, new = (logs.write(job(Step(f'{folder}/python3 a.py', 90))) for folder in ('/usr/bin', '/opt/py/bin'))
    assert 'program /usr/bin/python3 -> /opt/py/bin/python3\n' in run('diff', old, new).stdout


def test_files_that_changed_alike_are_one_row_and_the_odd_one_has_its_own(logs):
    old = build(compile_c('odd', 200, root='/srv/old', cpu_ms=190), files=200, root='/srv/old')
    new = build(compile_c('odd', 9000, '-O2', '/srv/new', cpu_ms=8900),
                files=200, root='/srv/new', flags='-O2', factor=2)
    lines = run('diff', logs.write(old), logs.write(new)).stdout.split('\n\n', 1)[1].splitlines()
    assert [re.split(r'  +', line)[-1] for line in lines[1:5]] == [
        'cc1 (200 files)', 'arguments -O0 -> -O2', 'cc1 odd.c', 'arguments -O0 -> -O2']
    assert len(lines) < 15 and 'noise' in lines[-1]


def test_lost_parallelism_is_said_with_the_flag_that_went(logs):
    old, new = logs.write(build(jobs=4)), logs.write(build())
    text = run('diff', '-n', 1, old, new).stdout
    assert re.search(r'^Parallelism fell: 3\.\d -> 1\.0 ', text, re.M) and '  make\n    arguments -j4 -> -j1\n' in text
    assert 'Parallelism' not in run('diff', old, old).stdout


def test_the_script_line_that_grew_is_named(logs):
    old, new = (logs.write(job(*[Step('sed', site='/ci/a.sh:3')] * 50, *[Step('sed', site='/ci/a.sh:9')] * count),
                           recorder=True) for count in (1, 30))
    assert rows(old, new)['sed']['started_at'] == {'file': '/ci/a.sh', 'line': 9, 'function': None}
    assert 'started at /ci/a.sh:9\n' in run('diff', old, new).stdout
    assert 'started at /ci/a.sh:9 (old run)\n' in run('diff', new, old).stdout


@pytest.mark.parametrize('name', ['markdown', 'html'])
def test_shared_formats_mask_secrets(logs, name):
    old, new = (logs.write(job(Step(f'deploy --password {secret} -{n}', 90)))
                for n, secret in enumerate(('swordfish', 'hunter2')))
    masked = run('diff', '--format', name, old, new).stdout
    assert 'deploy' in masked and 'hunter2' not in masked and 'swordfish' not in masked
    assert 'hunter2' in run('diff', '--format', name, '--no-redact', old, new).stdout


def test_log_text_stays_text(logs):
    old, new = logs.write(job(Step('tool a'))), logs.write(job(Step(r'tool =1|\33[31m'), Step(r'b\33')))
    assert '\033' not in run('diff', old, new).stdout
    assert r'`a -> =1\|\x1b[31m`' in run('diff', '--format=markdown', old, new).stdout
    table = {row['label']: row for row in csv.DictReader(io.StringIO(run('diff', '--format=csv', old, new).stdout))}
    assert table['tool']['arguments_added'].startswith("'=1|") and table['tool']['new_path_ns'] == str(2 * MS)


def test_a_real_trace_against_a_recording(tmp_path):
    old = strace(tmp_path / 'old.log', 'sh', '-c', 'sed -n 1p /dev/null; :')
    run('record', '-o', tmp_path / 'new.log', '--', 'sh', '-c', 'sed -n 2p /dev/null; sleep 0.01; :')
    found = rows(old, tmp_path / 'new.log')
    assert (found['sed']['arguments_added'], found['sleep 0.01']['change']) == (['2p'], 'added')
    assert '2p' in found['sh -c sed']['arguments_added']
    assert 'not recorded the same way' in run('diff', old, tmp_path / 'new.log').stderr


def test_what_is_not_selected_shares_a_row(logs):
    old, new = (logs.write(job(Step('xz', ms), Step('tar', ms))) for ms in (100, 200))
    assert list(rows(old, new, '--match', 'xz')) == ['(not selected)', 'xz']


def test_wrong_operands_are_explained(logs):
    log = logs.write(job(Step('xz')))
    forkless = logs.file(without_forks(log.read_text()))
    for operands, cause in (([log], 'two runs'), ([log] * 3, '3 runs'), (['-', '-'], 'standard input'),
                            ([log, forkless], 'no fork lines'), ([DATA / 'gate' / 'version-1.json', log], 'baseline'),
                            (['-o', log, log, log], 'read and written')):
        assert cause in run('diff', *operands, status=2).stderr


def test_files_that_got_slower_and_files_that_got_faster_are_two_rows(logs):
    old, new = (logs.write(job(*(Step(f'cc1 f{n}.c', 500 + change * (-1) ** n) for n in range(20))))
                for change in (0, 300))
    assert run('diff', old, new).stdout.count('cc1 (10 files)') == 2


def test_a_format_chosen_by_its_ending_is_the_same_in_every_locale(logs, tmp_path):
    site = '/far' * 30 + '/away/a.sh:3'
    old, new = (logs.write(job(*[Step('sed', site=site)] * count), recorder=True) for count in (10, 5000))
    for command, ending in (['diff', old, new], 'md'), (['export', new], 'html'), (['export', new], 'json'):
        outputs = [tmp_path / f'{name}.{ending}' for name in ('C', 'C.UTF-8')]
        for output in outputs:
            run(*command, '-o', output, env={'LC_ALL': output.stem})
        assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_a_long_argument_is_cut_between_characters(logs):
    old, new = logs.write(job(Step('cc1 a.c', 100))), logs.write(job(Step('cc1 a.c -Dx' + r'\303\251' * 90, 900)))
    assert 'é...' in run('diff', '--format', 'markdown', old, new).stdout


def test_a_compressed_baseline_is_told_from_a_log(logs, tmp_path):
    log, stored = logs.write(job()), tmp_path / 'base.json.gz'
    stored.write_bytes(gzip.compress(run('baseline', log).stdout.encode()))
    assert 'is JSON, not a log' in run('diff', stored, log, status=2).stderr
    assert 'is a baseline' in run('diff', '-o', stored, log, log, status=2).stderr


@pytest.mark.parametrize('old, new', [('lint.py', 'docs.py'), ('test_lexer.py', 'test_parser.py')])
def test_an_unrelated_new_step_is_no_rename(logs, old, new):
    found = rows(*(logs.write(job(Step(f'python3 {name}', 400))) for name in (old, new)))
    assert (found[f'python3 {old}']['change'], found[f'python3 {new}']['change']) == ('removed', 'added')

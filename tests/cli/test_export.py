"""What `export` writes. test_export_page.py tries the page in a browser."""
import json
import os
import pty
import random
import subprocess
from collections import Counter, defaultdict

import pytest

from exported import BUILD_LOG, chain, export, folded_stacks, log_of, one_after_another, perfetto_events, scripted_log
from harness import DATA, EXECTIME, all_execs, run, run_json, strace

FORMATS = 'perfetto', 'html', 'folded'
WORKLOADS = sorted((DATA / 'workloads').glob('*.log'))


def check_nesting(slices):
    """On each lane, an exec lies either alone or directly inside its parent. Gives the greatest depth."""
    open_slices, deepest = defaultdict(list), 0
    for event in slices:
        stack = open_slices[event['tid']]
        while stack and stack[-1]['ts'] + stack[-1]['dur'] <= event['ts']:
            stack.pop()
        if stack:
            assert event['args']['parent'] == stack[-1]['args']['id']
            assert event['ts'] + event['dur'] <= stack[-1]['ts'] + stack[-1]['dur']
        stack.append(event)
        deepest = max(deepest, len(stack))
    return deepest


@pytest.mark.parametrize('log', WORKLOADS, ids=lambda log: log.stem)
def test_perfetto_has_every_exec_as_the_report_does(log):
    slices = perfetto_events('X', log)
    assert [(event['args']['id'], event['args'].get('parent'), event['name'], event['ts'] * 1000,
             event['dur'] * 1000, event['args'].get('self_ns')) for event in slices] == [
        (row['id'], row['parent'], row['label'], row['start_ns'], row['duration_ns'], row['self_ns'])
        for row in all_execs(log)['execs']]
    check_nesting(slices)


@pytest.mark.parametrize('format_', ['perfetto', 'html'])
def test_threads_do_not_change_the_output(format_):
    log = one_after_another([['cc', f'{i}.c', f'--token=secret{i}'] for i in range(5000)])
    alone = export(format_, '--threads', 1, stdin=log)
    assert alone.count('--token=***') >= 5000 and export(format_, '--threads', 2, stdin=log) == alone
    assert 'No space' in run('export', '--format', format_, '-o', '/dev/full', stdin=log, status=2).stderr


@pytest.mark.parametrize('key', ['label', 'phase', 'source'])
def test_threads_do_not_change_blame(key):
    log = DATA / 'workloads' / 'cmake-build.log'
    alone, together = (run('blame', '--by', key, '--threads', count, log).stdout for count in (1, 2))
    assert 'Findings' in alone and together == alone


def test_perfetto_keeps_nanoseconds():
    log = DATA / 'forms' / 'time-unix-ns.log'
    starts = [row['start_ns'] for row in all_execs(log)['execs']]
    assert any(start % 1000 for start in starts)
    assert [event['ts'] * 1000 for event in perfetto_events('X', log)] == starts


@pytest.mark.parametrize('seed', range(20))
def test_lanes_nest_in_any_tree(seed):
    generator = random.Random(seed)
    processes = [(None, 0, 10000, ['root'])]
    for _ in range(150):
        parent = generator.choice([i for i, (_, start, end, _) in enumerate(processes) if end - start > 2])
        start = generator.randrange(processes[parent][1] + 1, processes[parent][2])
        processes.append((parent, start, start + generator.randint(1, generator.choice([20, 3000])), ['x']))
    slices = perfetto_events('X', stdin=log_of(processes))
    assert len(slices) == len(processes)
    assert check_nesting(slices) > 1


def test_lanes_are_used_again():
    jobs = [(0, 1 + 30 * i, 100 + 30 * i, ['cc']) for i in range(200)]
    slices = perfetto_events('X', stdin=log_of([(None, 0, 7000, ['make'])] + jobs))
    assert {event['tid'] for event in slices} == {1, 2, 3, 4}


def test_perfetto_has_the_critical_path_and_the_activity():
    edges = perfetto_events('be', BUILD_LOG)[1:-1]
    on_path = Counter()
    for begin, end in zip(edges[::2], edges[1::2]):
        on_path[begin['name']] += (end['ts'] - begin['ts']) * 1000
    for row in run_json('blame', '-n', 'all', BUILD_LOG)['rows'][:2]:
        assert on_path[row['label']] == row['path_ns']

    log = log_of([(None, 0, 100, ['make']), (0, 10, 60, ['a']), (0, 20, 90, ['b'])])
    assert [(event['ts'], event['args']['processes']) for event in perfetto_events('C', stdin=log)] == [
        (0, 1), (20, 2), (60, 1), (100, 0)]


def test_perfetto_has_the_warnings_as_metadata_and_as_markers():
    log = log_of([(None, 0, 100, ['make']), (0, 10, 60, ['cc'])]).rsplit('\n', 2)[0] + '\n'
    warnings = run_json(stdin=log)['warnings']
    document = json.loads(export('perfetto', stdin=log))
    assert warnings and document['metadata']['warnings'] == document['otherData']['warnings'] == warnings
    assert [event['args']['message'] for event in perfetto_events('i', stdin=log)] == warnings


def test_folded_sums_self_time_by_ancestry():
    log = log_of([(None, 0, 1000, ['make']), (0, 100, 200, ['sed']), (0, 300, 700, ['sort']),
                  (2, 400, 450, ['sed']), (0, 800, 830, ['sed'])])
    assert folded_stacks(stdin=log) == {
        ('make',): 470, ('make', 'sed'): 130, ('make', 'sort'): 350, ('make', 'sort', 'sed'): 50}
    assert folded_stacks('--match', 'sed', stdin=log) == {('make', 'sed'): 130, ('make', 'sort', 'sed'): 50}


def test_folded_adds_up_on_a_real_build():
    assert sum(folded_stacks(BUILD_LOG).values()) * 1000 == sum(row['self_ns'] for row in all_execs(BUILD_LOG)['execs'])


def test_folded_names_cannot_break_a_line():
    log = one_after_another([['a;b'], ['c\nd'], ['sleep', '5']])
    assert {stack[-1] for stack in folded_stacks(stdin=log)} == {'sh', 'a,b', 'c\\nd', 'sleep 5_'}


def test_folded_warns_where_self_time_is_unknown():
    result = run('export', '--format', 'folded', DATA / 'forms' / 'prefix-stderr-exec-only.log')
    assert result.stdout and 'does not record the self time' in result.stderr
    assert '`strace -f -ttt --seccomp-bpf -e trace=%process -s 4096 -o LOG COMMAND`' in result.stderr


def test_deep_trees_are_shortened():
    log = chain(3000)
    stacks = folded_stacks(stdin=log)
    assert sum(stacks.values()) == 20 * 3000
    assert (*(f'p{i}' for i in range(64)), '(deeper levels)', 'p999') in stacks
    assert max(map(len, stacks)) == 66
    assert check_nesting(perfetto_events('X', stdin=log)) == 64


def test_selected_execs_keep_their_ancestors():
    names = [event['name'] for event in perfetto_events('X', '--match', 'cc1 .*parser_big', BUILD_LOG)]
    assert names[0].startswith('cmake') and names[-2:] == ['cc parser_big.c', 'cc1 parser_big.c'] and len(names) < 9
    assert 'no exec passes' in run('export', '--format', 'html', '--match', 'nothing at all', BUILD_LOG).stderr


def test_perfetto_has_the_script_lines_and_the_folder():
    root, _, sed, *_ = [event['args'] for event in perfetto_events('X', stdin=scripted_log())]
    assert not {'started_at', 'script', 'chain'} & set(root)
    assert [sed[key] for key in ('started_at', 'script', 'chain', 'cwd')] == [
        'gen.sh:7 in emit', ['/work/app/gen.sh:7 in emit', '/work/app/gen.sh:20'], 'Makefile:88 > gen.sh:7 > sed',
        '/work/app/docs']


def test_folded_has_the_script_lines_between_the_programs():
    stacks = folded_stacks(stdin=scripted_log())
    assert stacks['make', 'Makefile:88', 'sh gen.sh', 'gen.sh:7', 'sed'] == 660_000
    plain = folded_stacks('--stacks', 'none', stdin=scripted_log())
    assert plain == {stack[::2]: time for stack, time in stacks.items()}


@pytest.mark.parametrize('format_', FORMATS)
def test_folders_and_script_lines_are_masked(format_):
    log = scripted_log('/work/ghp_hunter2A1b2C3d4E5f6').replace('gen.sh" line', 'ghp_hunter2A1b2C3d4E5f7" line')
    assert 'hunter' in export(format_, '--no-redact', stdin=log)
    masked = export(format_, stdin=log)
    assert 'Makefile:88' in masked and 'hunter' not in masked


@pytest.mark.parametrize('format_', FORMATS)
def test_secrets_are_masked_unless_wanted(format_, tmp_path):
    script = '/bin/true --token=hunter2 https://me:hunter2@host; env API_TOKEN=hunter2 /bin/true --password hunter2'
    for size in 40, 4096:
        log = strace(tmp_path / 'log', 'env', 'HIDDEN=1', 'sh', '-c', script,
                     flags=('-f', '-ttt', '-v', '-s', str(size)))
        assert 'LC_ALL' in log.read_text()
        assert 'hunter' not in export(format_, log)
        unmasked = export(format_, '--no-redact', log)
        assert 'LC_ALL' not in unmasked
        assert ('--token=hunter2' in unmasked) == (format_ != 'folded')


@pytest.mark.parametrize('format_', FORMATS)
def test_secrets_do_not_come_back_as_labels(format_):
    log = one_after_another([
        ['sh', '-c', 'TOKEN=hunter2 make'], ['docker', '--password', 'hunter2', 'login'],
        ['sshpass', '-p', 'hunter2', 'ssh'], ['git', 'ghp_hunter2A1b2C3d4E5f6'],
        ['java', '-storepass', 'hunter2', 'Main'], ['npm', '--api-key', 'hunter2', 'publish']])
    text = export(format_, stdin=log)
    assert 'hunter' not in text
    labels = [row['label'] for row in run_json('tree', stdin=log)['execs']]
    assert [label.split()[0] for label in labels] == ['sh', 'sh', 'docker', 'sshpass', 'git', 'java', 'npm']
    for label in labels:
        assert (f'{label} ' if format_ == 'folded' else f'"{label}"') in text


@pytest.mark.parametrize('command', [['report'], ['--by=label'], ['--by=program'], ['blame']], ids=' '.join)
def test_a_secret_in_a_label_is_masked_in_markdown(command):
    log = one_after_another([['sh', 'xoxb-Hunter-two-abc'], ['xoxb-Hunter-two-abc']])
    assert 'Hunter' in run(*command, '--format', 'markdown', '--no-redact', stdin=log).stdout
    assert 'Hunter' not in run(*command, '--format', 'markdown', stdin=log).stdout


def test_every_form_of_log_exports_or_is_refused():
    for index, log in enumerate(sorted((DATA / 'forms').glob('*.log'))):
        result = run('export', '--format', FORMATS[index % 3], '--stacks', 'none', log, status=None)
        assert result.returncode == run(log, status=None).returncode, log
        assert result.returncode == 0 or not result.stdout, log


@pytest.mark.parametrize('name, start', [('a.html', '<!DOCTYPE html>'), ('a.json', '{"traceEvents"'),
                                         ('a.folded', 'cmake')])
def test_the_name_of_the_file_can_choose_the_format(name, start, tmp_path):
    assert run('export', BUILD_LOG, '-o', tmp_path / name).stdout == ''
    assert (tmp_path / name).read_text().startswith(start)


def test_wrong_usage_is_explained(tmp_path):
    assert '--format' in run('export', BUILD_LOG, status=2).stderr
    assert 'perfetto|html|folded' in run('export', '--format', 'svg', BUILD_LOG, status=2).stderr
    assert 'No space' in run('export', '--format', 'html', '-o', '/dev/full', BUILD_LOG, status=2).stderr
    assert 'missing' in run('export', '-o', tmp_path / 'missing' / 'a.html', BUILD_LOG, status=2).stderr


def test_a_failure_leaves_files_as_they_were(tmp_path):
    log, page = tmp_path / 'log', tmp_path / 'a.html'
    log.write_text(chain(2))
    page.write_text('before')
    assert 'both read and written' in run('export', '--format', 'html', '-o', log, log, status=2).stderr
    assert 'is a log' in run('export', '--format', 'html', '-o', log, stdin=chain(2), status=2).stderr
    run('export', '-o', page, stdin='not a log\n', status=2)
    assert (log.read_text(), page.read_text(), len(os.listdir(tmp_path))) == (chain(2), 'before', 2)


@pytest.mark.parametrize('name', ['/dev/stdout', '/dev/fd/1', '/proc/self/fd/1'])
def test_a_descriptors_name_adds_to_the_file_behind_it(name, tmp_path):
    (tmp_path / 'out').write_text('before\n')
    with (tmp_path / 'out').open('a') as out:
        subprocess.run([EXECTIME, 'export', '--format', 'folded', '-o', name, BUILD_LOG], stdout=out, check=True)
    assert (tmp_path / 'out').read_text() == 'before\n' + export('folded', BUILD_LOG)


def test_a_page_is_not_written_to_a_terminal():
    ours, its = pty.openpty()
    result = subprocess.run([EXECTIME, 'export', '--format', 'html', BUILD_LOG], stdout=its, stderr=subprocess.PIPE,
                            timeout=120)
    os.close(ours)
    os.close(its)
    assert result.returncode == 2 and b'-o FILE.html' in result.stderr


@pytest.mark.parametrize('limit, labels', [(0, set()), (1, {'cc1 parser_big.c'})])
def test_a_limit_keeps_the_slowest_of_the_selected_execs(limit, labels):
    text = run('export', '--format', 'folded', '--match', '/cc1$', '-n', limit, BUILD_LOG).stdout
    assert {line.rsplit(' ', 1)[0].split(';')[-1] for line in text.splitlines()} == labels

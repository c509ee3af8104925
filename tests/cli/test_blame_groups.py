"""exectime blame: phases, folders, sites, shims, one exec as the root, and the head of the screen."""
import random
import re

import pytest
from blamed import Recorded, blame, findings, screen, waited
from harness import DATA, MS, run, run_json
from recording import compile_program, record
from story import Story
from test_blame import adds_up, damage, random_story

PYENV = DATA / 'workloads' / 'pyenv-shim.log'


def build():
    story = Recorded('sh wrapper.sh', cpu=10)
    script = story.run(story.root, 'sh ci.sh', 10, 990, at='wrapper.sh:1', cpu=20)
    configure = story.run(script, 'configure', 20, 220, at='ci.sh:2', cpu=70)
    story.run(configure, 'cc -c probe.c', 50, 150, cpu=100)
    make = story.run(script, 'make -j 2 CC=cc', 230, 730, at='ci.sh:3')
    story.run(make, 'cc -c a.c', 240, 540, cwd='/src/lib', at='lib/Makefile:7', cpu=300)
    story.run(make, 'cc -c b.c', 540, 720, cwd='/src/app', at='app/Makefile:9', cpu=180)
    story.run(story.run(script, 'make -f Makefile check', 740, 980, at='ci.sh:4'), 'suite', 750, 970, cpu=220)
    return story


def id_of(story, label):
    return next(row['id'] for row in run_json('tree', stdin=str(story))['execs'] if row['label'] == label)


def test_phases_are_the_steps_below_the_wrappers():
    assert waited(build(), '--by', 'phase') == {
        'make': 500, 'make check': 240, 'configure': 200, '(sh ci.sh itself)': 40, '(sh wrapper.sh itself)': 20}
    top = blame(build(), '--by', 'phase')['rows'][0]
    assert (top['kind'], top['count'], top['cpu_ns'], top['id']) == ('phase', 3, 480 * MS, id_of(build(), 'make'))
    assert top['program'] == {'label': 'cc', 'path_ns': 480 * MS}
    assert re.search(r' 5  make +cc \(96%\)\n', screen(build(), '--by', 'phase'))


def test_the_first_screen_names_the_phases_unless_they_are_its_rows():
    assert 'By phase: make 50%, make check 24%, configure 20%' in screen(build())
    assert 'By phase' not in screen(DATA / 'workloads' / 'script-loop.log')


def test_a_last_command_that_replaces_its_shell_is_a_phase():
    story = Story('sh -c steps')
    story.run(story.root, 'configure', 0, 400)
    story.execute(story.root, 400, 'make install')
    story.run(story.root, 'cp', 500, 900)
    assert waited(story, '--by', 'phase') == {'make install': 600, 'configure': 400}


def test_phases_with_one_label_are_told_apart():
    story = Story()
    story.run(story.root, 'sh ci.sh build', 0, 600)
    story.run(story.root, 'sh ci.sh test', 600, 900)
    story.run(story.root, 'sh upload.sh everything', 900, 1000)
    assert waited(story, '--by', 'phase') == {'sh ci.sh build': 600, 'sh ci.sh test': 300, 'sh upload.sh': 100}


def test_a_package_build_reads_as_its_helpers():
    story = Story('dpkg-buildpackage')
    targets = {'build': {'configure': (0, 20), 'build': (20, 760), 'test': (760, 800)},
               'binary': {'install': (800, 1000)}}
    for target, helpers in targets.items():
        times = [time for span in helpers.values() for time in span]
        rules = story.run(story.root, ['debian/rules', target], min(times), None)
        dh = story.run(rules, ['dh', target], min(times), None)
        for name, (start, end) in helpers.items():
            story.run(story.run(dh, f'dh_auto_{name}', start, end), 'make', start + 1, end - 1)
        for parent, child in (rules, dh), (story.root, rules):
            story.line(child, max(times), '+++ exited with 0 +++')
            story.reap(parent, child, max(times))
    assert waited(story, '--by', 'phase') == {
        'dh_auto_configure': 20, 'dh_auto_build': 740, 'dh_auto_test': 40, 'dh_auto_install': 200}


def test_folders():
    assert waited(build(), '--by', 'folder') == {'/src': 520, '/src/lib': 300, '/src/app': 180}


def test_an_exec_without_a_line_goes_to_its_nearest_ancestors():
    assert waited(build(), '--by', 'site') == {
        'lib/Makefile:7': 300, 'ci.sh:4': 240, 'ci.sh:2': 200, 'app/Makefile:9': 180, 'wrapper.sh:1': 40,
        'ci.sh:3': 20, '(sh wrapper.sh itself)': 20}


def test_a_compiled_programs_line_is_a_site(tmp_path):
    (tmp_path / 'main.c').write_text('#include <stdlib.h>\nint main(void)\n{\n\treturn system("sleep 0.1") != 0;\n}\n')
    program = compile_program(tmp_path / 'main.c', tmp_path / 'main', '-g')
    assert waited(record(tmp_path, program, flags=['-k']), '--by', 'site')['main.c:4'] >= 100


@pytest.mark.parametrize('key, row', [('folder', '(folder not known)'), ('site', '(no script line)')])
def test_a_log_that_does_not_tell_points_to_the_recorder(key, row):
    document = blame(PYENV, '--by', key)
    assert [each['label'] for each in document['rows']] == [row]
    assert any('exectime record' in warning for warning in document['warnings'])


@pytest.mark.parametrize('key', ['phase', 'folder', 'site'])
@pytest.mark.parametrize('name', ['cmake-build', 'pipeline', 'pyenv-shim', 'script-loop'])
def test_every_grouping_adds_up_under_any_selection(key, name):
    log = DATA / 'workloads' / f'{name}.log'
    for options in [], ['-n', 2], ['--min', '5ms'], ['--id', 2]:
        assert blame(log, '--by', key, *options)['total_ns'] > 0


def test_where_execs_were_started():
    text = screen(build())
    assert re.search(r'cc a\.c +lib/Makefile:7\n', text) and re.search(r'suite +ci\.sh:4\n', text)
    assert 'cc a.c (300ms, id 6), started at lib/Makefile:7\n' in text
    text = screen(build(), '--id', id_of(build(), 'suite') - 1)
    assert 'suite (220ms, id 9), under ci.sh:4. It mostly computed.\n' in text
    assert blame(build())['rows'][0]['site'] == {'label': 'lib/Makefile:7', 'path_ns': 300 * MS}


def test_one_exec_as_the_root():
    make = id_of(build(), 'make')
    assert waited(build(), '--id', make) == {'cc a.c': 300, 'cc b.c': 180, 'make': 20}
    assert blame(build(), '--id', make)['cpu_ns'] == 480 * MS
    assert screen(build(), '--id', make).startswith('500ms elapsed in make, 3 execs.')
    assert blame(build(), '--id', 1) == blame(build())


def test_a_root_keeps_what_replaced_it_but_not_what_it_replaced():
    story = Story('first')
    story.run(story.root, 'early', 100, 200)
    story.execute(story.root, 300, 'second')
    story.run(story.root, 'late', 400, 500)
    story.execute(story.root, 800, 'third')
    assert waited(story, '--id', id_of(story, 'second')) == {'second': 400, 'late': 100, 'third': 200}


@pytest.mark.parametrize('command', ['blame', 'tree'])
@pytest.mark.parametrize('number', [0, 10, 2 ** 40])
def test_an_id_that_is_not_there(command, number):
    assert '`exectime tree` lists' in run(command, '--id', number, stdin=str(build()), status=2).stderr


def test_a_shim_is_one_row():
    rows = blame(PYENV)['rows']
    assert [(row['label'], row['kind'], round(row['path_ns'] / MS)) for row in rows] == [
        ('pyenv shim, before python3 started', 'shim', 253), ('python3', 'label', 3)]
    assert 'pyenv-hooks' in waited(PYENV, '--id', 4)


def replaced(first, second, after=100):
    story = Story(first, end=after + 100)
    story.execute(story.root, after, second)
    return {row['kind'] for row in blame(story)['rows']}


def test_what_is_no_shim():
    assert 'shim' in replaced('wrappers/tool', 'real/tool')
    assert 'shim' in replaced('.asdf/shims/tool', 'real/tool', after=5000)
    assert 'shim' not in replaced('wrappers/tool', 'real/tool', after=5000)
    assert 'shim' not in replaced('tool', 'tool')
    assert 'shim' not in replaced('tool', 'other')


def test_an_env_script_counts_once():
    story = Story('job.sh')
    story.execute(story.root, 10, ['bash', '/usr/bin/job.sh'])
    assert [(row['label'], row['count']) for row in blame(story)['rows']] == [('job.sh', 1)]
    assert [row['count'] for row in blame(story, '--match', 'bash')['rows']] == [1, 1]


def test_the_line_on_the_machine():
    assert (blame(build())['cpu_ns'], blame(build())['cores']) == (900 * MS, 2)
    assert screen(build()).startswith('1.00s elapsed, 9 execs. CPU time 900ms on 2 cores, which the run kept 45% busy.')
    limited = Recorded(cores=1.5, cpu=750)
    assert blame(limited)['cores'] == 1.5 and '1.5 cores, which the run kept 50% busy' in screen(limited)

    log = DATA / 'workloads' / 'cmake-build.log'
    assert (blame(log)['cpu_ns'], blame(log)['cores']) == (None, None)
    assert 'CPU time at least 1.' in screen(log) and 'busy' not in screen(log)


@pytest.mark.parametrize('ending, words, keys', [
    ({'status': 42}, 'exit 42', ('exit', 42, None)), ({'signal': 'SIGSEGV'}, 'SIGSEGV', ('signal', None, 'SIGSEGV'))])
def test_it_says_that_the_command_failed(ending, words, keys):
    story = Story(None)
    story.run(None, 'job', 0, 100, **ending)
    for form in 'text', 'markdown':
        assert f'The command failed ({words})' in screen(story, '--format', form)
    assert tuple(blame(story)[key] for key in ('end', 'exit_code', 'signal')) == keys
    assert 'failed' not in screen(Story())


def test_an_attach_without_an_exec_is_refused_with_a_pointer_to_explain():
    log = ''.join(f'10:00:0{second}.000000 read(0, "a", 1) = 1\n' for second in (0, 2, 3))
    result = run('blame', stdin=log, status=2)
    assert result.stdout == '' and 'no program to blame; `exectime explain`' in result.stderr


def test_time_that_is_the_tracers_is_marked():
    log = Story()
    busy = log.run(log.root, 'find', 100, 900)
    for call in range(1, 16_000):
        log.line(busy, 100 + call / 20, 'close(3) = 0')
    assert blame(log)['rows'][0]['mostly_tracer']
    assert '[mostly tracer]' in screen(log) and '[mostly tracer]' in screen(log, command='tree')
    assert not any(row['mostly_tracer'] for row in blame(PYENV)['rows'])


def test_a_narrow_terminal_loses_no_word():
    log = DATA / 'workloads' / 'cmake-build.log'
    narrow, wide = (screen(log, env={'COLUMNS': columns}) for columns in ('60', '300'))
    assert max(map(len, narrow.splitlines())) <= 60
    assert narrow.split('Costliest')[1].split() == wide.split('Costliest')[1].split()


def test_a_guess_is_told_as_one_in_every_format():
    """The parent may have been blocked on its child, or working all along."""
    story = Story('node job.js')
    story.run(story.root, 'helper', 10, 600, wait='polling')
    document = blame(story)
    doubt, = document['doubts']
    assert {doubt['label'], doubt['other_label']} == {'node job.js', 'helper'} and doubt['path_ns'] == 590 * MS
    assert doubt['message'] in document['warnings']
    assert re.fullmatch(r'590ms \(59% of the run\) goes to .* on a guess: .*`exectime record`.*', doubt['message'])
    assert f'In doubt: {doubt["message"]}\n' in screen(story, env={'COLUMNS': '300'})
    assert re.search(r'\*\*In doubt:\*\* 590ms .*`helper`', screen(story, '--format', 'markdown'))
    assert blame(build())['doubts'] == []


def test_a_shim_goes_with_the_line_and_the_repeat_that_it_serves():
    story = Recorded()
    for start in 0, 500:
        shim = story.run(story.root, 'shims/tool', start, start + 400, at='job.sh:2')
        story.run(shim, 'lookup', start + 10, start + 290, at='shims/tool:5')
        story.execute(shim, start + 300, 'real/tool')
    assert waited(story, '--by', 'site') == {'job.sh:2': 800, '(sh job.sh itself)': 200}
    assert findings(story)['repeat']['max_gain_ns'] == 400 * MS


@pytest.mark.parametrize('seed', range(4))
def test_every_grouping_and_root_adds_up_on_any_tree(seed):
    rng = random.Random(seed)
    checked = 0
    for _ in range(10):
        log = str(random_story(rng))
        for text in log, damage(rng, log):
            root = rng.choice([[], ['--id', rng.randint(1, 5)]])
            checked += adds_up('--by', rng.choice(['label', 'phase', 'phase', 'folder', 'site']), *root, stdin=text)
            for command in 'blame', 'tree':
                assert run(command, *root, stdin=text, status=None).returncode in (0, 2)
    assert checked >= 5

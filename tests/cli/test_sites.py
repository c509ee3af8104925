"""How script lines are shown: "started at", the chain through all languages, and the line profile of --by site."""
import csv
import hashlib
import json
import os
import re
from pathlib import Path

import pytest

from harness import DATA, MS, all_execs, run, run_json


def frame(file, line, function=None, language='shell', library=False):
    digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()[:16] if os.path.isfile(file) else None
    return ' '.join(filter(None, [f'language={language} file={json.dumps(str(file))}', line and f'line={line}',
                                  function and f'function={json.dumps(function)}', digest and f'digest={digest}',
                                  library and 'library=1']))


class Log:
    """A recorded log, written by hand. Times are in milliseconds, and pid 1 is the root."""

    def __init__(self, folder, program='bash', end=1000):
        self.path, self.events = folder / 'run.log', []
        self.exec(1, 0, program, notes=['format 1', f'context pid=1 cwd="{folder}"'])
        self.add(1, end, '+++ exited with 0 +++')

    def add(self, pid, time, text, notes=()):
        self.events.append((time, f'{pid} {1700000000 + time / 1000:.6f} {text}\n' +
                            ''.join(f' * exectime {note}\n' for note in notes)))

    def exec(self, pid, time, program, *frames, notes=()):
        self.add(pid, time, f'execve("/bin/{program}", ["{program}"], 0x1 /* 1 var */) = 0',
                 [*notes, *(f'script pid={pid} {each}' for each in frames)])

    def launch(self, parent, pid, start, end, program, *frames, stack=()):
        self.add(parent, start, f'clone(child_stack=NULL, flags=SIGCHLD) = {pid}' +
                 ''.join(f'\n > {each}' for each in stack))
        self.exec(pid, start, program, *frames)
        self.add(pid, end, '+++ exited with 0 +++')

    def save(self):
        self.path.write_text(''.join(text for _, text in sorted(self.events, key=lambda event: event[0])))
        return self.path


def profile(log, *options):
    """(count, milliseconds) by FILE:LINE, or by the parent program for a row that has no site."""
    rows = run_json('--by', 'site', log, *options)['rows']
    found = {f'{Path(row["site"]["file"]).name}:{row["site"]["line"]}' if row['site'] else row['path']:
             (row['count'], row['total_ns'] // MS) for row in rows}
    assert len(found) == len(rows)
    return found


@pytest.fixture
def mixed(tmp_path):
    log = Log(tmp_path, 'python3')
    log.launch(1, 2, 100, 900, 'make', frame('/usr/lib/python3/subprocess.py', 548, 'run', 'python', library=True),
               frame(tmp_path / 'ci.py', 12, '<module>', 'python'))
    log.launch(2, 3, 200, 800, 'bash', frame(tmp_path / 'Makefile', 88, 'docs', 'make'))
    log.launch(3, 4, 300, 400, 'sed', frame(tmp_path / 'gen.sh', 7, 'build'), frame(tmp_path / 'gen.sh', None))
    log.launch(3, 5, 400, 700, 'cc', frame(tmp_path / 'gen.sh', 9))
    log.launch(5, 6, 450, 650, 'cc1')
    return log.save()


def test_the_json_has_every_frame(mixed, tmp_path):
    scripts = [row['script'] for row in all_execs(mixed)['execs']]
    assert scripts[0] is None and scripts[5] is None
    assert [each['library'] for each in scripts[1]] == [True, False]
    shell = {'language': 'shell', 'file': str(tmp_path / 'gen.sh'), 'library': False}
    assert scripts[3] == [{**shell, 'line': 7, 'function': 'build'}, {**shell, 'line': None, 'function': None}]


def test_the_chain_runs_through_all_languages(mixed):
    chain = 'ci.py:12 > Makefile:88 > gen.sh:7 > sed'
    assert f' started at gen.sh:7 in build  ({chain})\n' in run(mixed, '--match', 'sed').stdout
    assert f'in build\n        {chain}\n' in run(mixed, '--match', 'sed', env={'COLUMNS': '60'}).stdout
    assert f'  - started at `gen.sh:7 in build`, through `{chain}`\n' in run(mixed, '--format', 'markdown').stdout
    assert ' ci.py:12 > Makefile:88 > gen.sh:9 > cc > cc1\n' in run(mixed, '--match', 'cc1').stdout
    assert ' started at ci.py:12\n' in run(mixed, '--match', 'make').stdout


def test_library_frames_show_only_in_full(mixed):
    assert 'subprocess.py' not in run(mixed, '--match', 'sed').stdout
    assert 'run at /usr/lib/python3/subprocess.py:548' in run(mixed, '--match', 'sed', '--stacks', 'full').stdout
    assert 'gen.sh' not in run(mixed, '--stacks', 'none').stdout


@pytest.mark.parametrize('path, shown', [
    ('{0}/sub/a.sh', 'sub/a.sh'), ('{0}-src/a.sh', '../build-src/a.sh'), ('/opt/a.sh', '/opt/a.sh'),
    ('/opt/some/very/long/way/down/to/bin/a.sh', '…/bin/a.sh'), ('{0}/\x1b[2J', r'\x1b[2J')])
def test_a_path_is_shortened_and_stays_text(tmp_path, path, shown):
    (tmp_path / 'build').mkdir()
    log = Log(tmp_path / 'build')
    log.launch(1, 2, 100, 200, 'sed', frame(path.format(tmp_path / 'build'), 3).replace(r'\u001b', r'\33'))
    assert f' started at {shown}:3\n' in run(log.save(), '--match', 'sed').stdout
    assert f' {shown}:3\n' in run(log.path, '--by', 'site').stdout


@pytest.mark.parametrize('columns', [44, 60, 80])
def test_a_narrow_window_cuts_no_line_number(tmp_path, columns):
    script = tmp_path / 'a-script-with-a-rather-long-name.sh'
    script.write_text('\n' * 12344 + 'sed ' * 50)
    log = Log(tmp_path)
    for pid in range(1, 6):
        log.launch(pid, pid + 1, pid, 900 - pid, 'sed', frame(script, 12345, 'function_' * 9))
    for options in [], ['--by', 'site']:
        text = run(log.save(), *options, env={'COLUMNS': str(columns)}).stdout
        assert set(re.findall(r'h:(\S*)', text)) == {'12345'}
        assert max(map(len, text.splitlines())) <= columns


LIBC = '/none/libc.so.6() [0x10]'
BASH = [LIBC, '/none/bash() [0x20] => make_child at jobs.c:2172']


def test_script_lines_and_native_lines_share_a_chain(tmp_path):
    log = Log(tmp_path)
    log.launch(1, 2, 100, 900, 'tool', frame(tmp_path / 'ci.sh', 4), stack=BASH)
    log.launch(2, 3, 200, 500, 'sed', stack=[LIBC, f'/none/tool() [0x20] => spawn at {tmp_path}/tool.c:18'])
    text = run(log.save(), '--match', 'sed').stdout
    assert ' ci.sh:4 > tool.c:18 > sed\n' in text and 'spawn at ' in text and 'make_child' not in text
    assert 'make_child' in run(log.path, '--match', 'sed', '--stacks', 'full').stdout
    assert profile(log.path) == {None: (1, 1000), 'ci.sh:4': (1, 800), 'tool.c:18': (1, 300)}


@pytest.mark.parametrize('extension, site', [('/none/ext.so', 'ext.c:5'), ('/none/site-packages/ext.so', 'a.py:4')])
def test_the_users_extension_is_further_in_than_the_script(tmp_path, extension, site):
    log = Log(tmp_path, 'python3')
    log.launch(1, 2, 100, 900, 'sed', frame(tmp_path / 'a.py', 4, language='python'),
               stack=[LIBC, f'{extension}() [0x20] => spawn at ext.c:5', '/none/python3() [0x30] => main at p.c:1'])
    assert profile(log.save()) == {None: (1, 1000), site: (1, 800)}


def test_a_row_counts_its_own_launches_and_times_all_below_them(mixed):
    assert profile(mixed) == {None: (1, 1000), 'ci.py:12': (1, 800), 'Makefile:88': (1, 600), 'gen.sh:9': (1, 300),
                              'gen.sh:7': (1, 100)}
    assert run('--by', 'site', mixed).stdout.splitlines()[1].endswith(' ci.py:12')
    assert profile(mixed, '--match', 'cc1') == {'gen.sh:9': (1, 200)}


def test_later_execs_of_a_process_are_not_counted_again(tmp_path):
    log, line = Log(tmp_path), frame(tmp_path / 'a.sh', 2)
    log.launch(1, 2, 100, 400, 'env', line)
    log.exec(2, 110, 'nice', line)
    log.exec(2, 120, 'sed')
    log.launch(1, 3, 500, 900, 'wrapper', frame(tmp_path / 'a.sh', 3))
    log.exec(3, 600, 'awk', frame(tmp_path / 'wrapper', 9))
    log.launch(1, 4, 900, 950, 'unplaced')
    assert profile(log.save()) == {None: (1, 1000), 'a.sh:2': (1, 300), 'a.sh:3': (1, 400), 'wrapper:9': (1, 300),
                                   '/bin/bash': (1, 50)}
    assert profile(log.path, '--match', 'sed|nice') == {'a.sh:2': (1, 290)}


def test_recursion_is_timed_once(tmp_path):
    log, recipe, script = Log(tmp_path), frame(tmp_path / 'Makefile', 2), frame(tmp_path / 'a.sh', 5)
    log.launch(1, 2, 100, 500, 'bash', recipe)
    log.launch(2, 3, 150, 450, 'make', script)
    log.launch(3, 4, 200, 400, 'bash', recipe)
    log.launch(4, 5, 250, 600, 'outlives', script)
    log.launch(1, 6, 700, 800, 'bash', recipe)
    assert profile(log.save()) == {None: (1, 1000), 'Makefile:2': (3, 500), 'a.sh:5': (2, 450)}


def test_any_depth_of_recursion(tmp_path):
    depth = 20000
    log, line = Log(tmp_path, end=2 * depth + 2), frame(tmp_path / 'again.sh', 1)
    for level in range(1, depth + 1):
        log.launch(level, level + 1, level, 2 * depth + 2 - level, 'bash', line)
    assert profile(log.save())['again.sh:1'] == (depth, 2 * depth)


def test_a_pattern_rule_is_one_row(tmp_path):
    log = Log(tmp_path, 'make')
    for pid, target in enumerate(['a.o', 'b.o'], 2):
        log.launch(1, pid, 100, 800, 'cc', frame(tmp_path / 'Makefile', 5, target, 'make'))
    row = run_json('--by', 'site', log.save())['rows'][0]
    assert (row['count'], row['total_ns'], row['max_ns']) == (2, 1400 * MS, 700 * MS)
    assert row['site'] == {'object': None, 'address': None, 'function': None, 'file': str(tmp_path / 'Makefile'),
                           'line': 5, 'inlined': False, 'language': 'make'}


def texts(log):
    return [row['text'] for row in run_json('--by', 'site', log)['rows'] if row['site']]


@pytest.fixture
def with_text(tmp_path):
    script = tmp_path / 'a.sh'
    script.write_text('if true; then\n\tcurl \\\n  -u me:hunter2hunter2 \\\n  x\nfi\necho \x1b[2J | cat\n')
    log = Log(tmp_path)
    log.launch(1, 2, 100, 500, 'curl', frame(script, 3))
    log.launch(1, 3, 500, 700, 'cat', frame(script, 6))
    log.launch(1, 4, 700, 800, 'beyond', frame(script, 7))
    return script, log.save()


def test_the_lines_text_is_masked_and_left_out_of_markdown(with_text):
    log, command = with_text[1], 'curl -u me:*** x'
    assert texts(log) == [command, 'echo \x1b[2J | cat', None]
    text = run('--by', 'site', log).stdout
    assert command in text and '\x1b' not in text
    assert list(csv.DictReader(run('--by', 'site', '--format', 'csv', log).stdout.splitlines()))[1]['text'] == command
    assert 'curl -u' not in run('--by', 'site', '--format', 'markdown', log).stdout
    assert 'hunter2' in run('--by', 'site', '--format', 'markdown', '--no-redact', log).stdout


@pytest.mark.parametrize('replace', [
    lambda path: None, os.mkfifo, Path.mkdir, lambda path: path.symlink_to('/dev/zero'),
    lambda path: path.write_text('edited\n' * 9), lambda path: (path.touch(), os.truncate(path, 1 << 40))],
    ids=['missing', 'fifo', 'folder', 'device', 'edited', 'huge'])
def test_no_text_but_from_the_file_that_ran(with_text, replace):
    script, log = with_text
    script.unlink()
    replace(script)
    assert texts(log) == [None] * 3


def test_a_log_without_sites_says_how_to_get_them(tmp_path):
    assert '`exectime record` gives' in run('--by', 'site', DATA / 'workloads' / 'pipeline.log', status=2).stderr
    assert '`exectime record` gives' in run('--by', 'site', DATA / 'forms' / 'stack-libunwind.log').stderr
    assert 'record -k' in run('--by', 'site', Log(tmp_path).save(), status=2).stderr


PYTHON = 'py::{}:/usr/lib/python3.12/subprocess.py'
RUNTIMES = {
    'jvm': ['int java.lang.ProcessImpl.forkAndExec(int, byte[])', 'Interpreter', 'StubRoutines (1)',
            'java.lang.Process java.lang.ProcessBuilder.start()', 'java.lang.String org.x.Build.step(java.io.File)'],
    'python': [PYTHON.format('Popen._execute_child'), 'py::run:/v/lib/python3.12/site-packages/x.py',
               'py::_call:<frozen importlib._bootstrap>', 'py::step:/src/build.py'],
    'node': ['spawn at node:child_process:8', 'execa at /src/node_modules/execa/index.js:3', 'step at /src/n.js:4'],
    'rust': ['posix_spawn at /rustc/1a2b/library/std/src/sys/unix.rs:9', 'std::process::Command::status',
             'run at /root/.cargo/registry/src/duct/lib.rs:4', 'build::step'],
}


@pytest.mark.parametrize('runtime', RUNTIMES)
def test_the_frames_of_a_runtime_are_passed_over(tmp_path, runtime):
    log, names = Log(tmp_path), RUNTIMES[runtime]
    for pid in 2, 3:
        place = '/none/build' if runtime == 'rust' else '[jit-1]'
        stack = [f'{place}() [0x{pid}{index}] => {name}' for index, name in enumerate([*names, 'main'])]
        log.launch(1, pid, 100, 200, 'cc', stack=[LIBC, *stack])
    document = run_json('--by', 'site', log.save())
    assert any('-Xcomp' in warning for warning in document['warnings']) == (runtime == 'jvm')
    (row,) = [row for row in document['rows'] if row['site']]
    assert (row['site']['function'], row['count']) == (names[-1].split(' at ')[0], 2)

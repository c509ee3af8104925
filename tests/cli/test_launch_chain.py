"""Which stack stands for a launch, and how chains and call sites are reported."""
import csv
import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import DATA, EXECTIME, all_execs, environment, run, run_json, wait_until
from stack_tools import FORK_CALLS, LINE, STAND_IN, build, chain_of, own_calls, trace, warnings_about


@pytest.fixture(scope='module')
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp('built') / 'launcher')


@pytest.fixture(scope='module')
def log(program):
    return trace(program.with_name('trace.log'), program, 'fork', 'spawn', 'system', 'subshell')


def test_each_way_to_launch_has_its_line(program, log):
    document = all_execs(log)
    assert document['execs'][0]['launch'] == []
    for mark, first_call in [('fork', FORK_CALLS[0]), ('spawn', ('by_spawn', LINE['posix_spawn'], False)),
                             ('system', ('by_system', LINE['system'], False)), ('subshell', FORK_CALLS[0])]:
        (step,) = chain_of(document, mark)
        assert (step['path'], step['pid']) == (str(program), document['execs'][0]['pid'])
        assert own_calls(step)[0] == first_call
    assert ('by_subshell', LINE['subshell'], False) in own_calls(chain_of(document, 'subshell')[0])
    assert not warnings_about(document, 'rt_sigprocmask')


def test_the_chain_reaches_the_root(program, tmp_path):
    log = trace(tmp_path / 'trace.log', program, program, program, 'fork')
    document = all_execs(log)
    chain = chain_of(document, 'fork')
    assert [step['pid'] for step in chain] == [row['pid'] for row in document['execs'][2::-1]]
    assert [own_calls(step)[0][1] for step in chain] == [LINE['fork'], LINE['nest'], LINE['nest']]
    assert chain_of(run_json('tree', log), 'fork') == chain
    assert run(log, '--match', '^/bin/true').stdout.count('from launcher') == 3


def test_a_later_exec_shows_the_call_that_replaced_the_program(program, tmp_path):
    log = trace(tmp_path / 'trace.log', program, 'replace', program, 'fork')
    document = all_execs(log)
    second = document['execs'][1]
    assert second['launch'] == [] and second['replaced']['path'] == str(program)
    assert own_calls(second['replaced']) == [('main', LINE['replace'], False)]
    assert chain_of(document, 'fork')[0]['replaced'] == second['replaced']
    assert re.search(rf'after launcher +main at \S+:{LINE["replace"]}\n', run(log).stdout)


def handmade(tmp_path, **stacks):
    """One launch, whose stacks are in files that do not exist. The function names tell which was taken."""
    def frames(name):
        return ''.join(f' > {frame}\n' for frame in stacks.get(name, []))

    path = tmp_path / 'made.log'
    path.write_text(
        '10 1.000000 execve("/app", ["app"], 0x1 /* 1 var */) = 0\n'
        f'10 1.100000 rt_sigprocmask(SIG_BLOCK, ~[], [], 8) = 0\n{frames("before_fork")}'
        f'10 1.200000 clone3({{flags=CLONE_VM|CLONE_VFORK, exit_signal=SIGCHLD}}, 88) = 11\n{frames("fork")}'
        f'11 1.300000 execve("/bin/true", ["true", "x"], 0x1 /* 1 var */) = 0\n{frames("exec")}'
        '11 1.400000 +++ exited with 0 +++\n'
        f'10 1.500000 wait4(11, [{{WIFEXITED(s) && WEXITSTATUS(s) == 0}}], 0, NULL) = 11\n{frames("wait")}'
        '10 1.600000 +++ exited with 0 +++\n')
    return path


CUT = ['/none/libc.so.6(__xmknodat+0x229) [0x108ff9]', 'unexpected_backtracing_error [0x7f08f54f7031]']
ORDER = ['fork', 'before_fork', 'exec', 'wait']


@pytest.mark.parametrize('cut_count', range(5))
def test_the_best_stack_is_taken(tmp_path, cut_count):
    log = handmade(tmp_path, **{name: CUT if index < cut_count else
                                ['/none/libc.so.6() [0x10]', f'/none/app() [0x20] => {name}_site at a.c:1']
                                for index, name in enumerate(ORDER)})
    document = all_execs(log)
    (step,) = chain_of(document, 'x')
    assert step['evidence'] == (ORDER + ['cut_short'])[cut_count]
    assert step['frames'][1]['function'] == (f'{ORDER[cut_count]}_site' if cut_count < 4 else None)
    assert len(warnings_about(document, 'trace=%process,rt_sigprocmask')) == (cut_count >= 3)
    assert not warnings_about(document, 'generated code')
    assert ('where it waited' in run(log).stdout) == (cut_count == 3)


def test_the_fresh_stack_of_a_static_spawn_is_passed_over(tmp_path):
    log = handmade(tmp_path, fork=['/none/app(__clone3+0x19) [0x5a309]'],
                   exec=['/none/app() [0x598d7]', '/none/app() [0x317ef]', '/none/app(__clone3+0x2c) [0x5a31c]'],
                   wait=['/none/app() [0x10]', '/none/app() [0x20]'])
    assert chain_of(all_execs(log), 'x')[0]['evidence'] == 'wait'


def test_short_full_and_none(log):
    short, full, none = (run(log, '--match', 'true fork', *option)
                         for option in ([], ['--stacks=full'], ['--stacks=none', '--addr2line=no-such-tool']))
    assert re.search(rf'from launcher +run at \S+launcher\.c:{LINE["fork"]} \(inlined\)\n +by_fork at ', short.stdout)
    assert '_Fork' not in short.stdout and '_start' not in short.stdout
    assert '_Fork' in full.stdout and '_start' in full.stdout
    assert 'from launcher' not in none.stdout and 'no-such-tool' not in none.stderr
    assert 'launch' not in all_execs(log, '--stacks=none')['execs'][1]
    assert 'launch' not in all_execs(DATA / 'workloads' / 'pipeline.log')['execs'][1]
    assert f'launcher.c:{LINE["run"]}`' in run(log, '--format=markdown').stdout


def test_long_and_hostile_names_stay_in_their_line(tmp_path):
    call = f'\x1b[2J{"f" * 300} at {"/folder" * 40}/last.c:12'
    log = handmade(tmp_path, fork=['/none/libc.so.6() [0x10]', f'/none/app() [0x20] => {call}'])
    (line,) = [line for line in run(log, env={'COLUMNS': '80'}).stdout.splitlines() if 'from app' in line]
    assert len(line) <= 80 and line.endswith('/last.c:12')
    assert '\x1b' not in line + run(log, '--stacks=full').stdout + run(log, '--by=site').stdout


def test_a_deep_chain_is_shortened(tmp_path):
    stack = ' > /none/libc.so.6() [0x10]\n > /none/app() [0x20]\n'
    (tmp_path / 'deep.log').write_text(''.join(
        f'{pid} 1.{pid:06} execve("/app", ["app", "{pid}"], 0x1 /* 1 var */) = 0\n'
        f'{pid} 1.{pid:06} vfork() = {pid + 1}\n{stack}' for pid in range(1, 20001)))
    (row,) = all_execs(tmp_path / 'deep.log', '--match', 'app 20000')['execs']
    assert len(row['launch']) == 128 and row['launch_truncated']


def test_by_site(log):
    execs = all_execs(log)['execs']
    rows = run_json(log, '--by', 'site', '-n', 'all')['rows']
    counts = {row['site'] and (row['site']['function'], row['site']['line']): row['count'] for row in rows}
    # The shell of system() is replaced by its command, which is no second launch. The root has no site.
    assert counts == {('run', LINE['fork']): 2, ('by_spawn', LINE['posix_spawn']): 1,
                      ('by_system', LINE['system']): 1, None: 1}
    assert sum(row['total_ns'] for row in rows) == sum(row['duration_ns'] for row in execs)
    assert [row['total_ns'] for row in rows] == sorted((row['total_ns'] for row in rows), reverse=True)
    assert len(run_json(log, '--by', 'site', '--match', 'spawn spawn')['rows']) == 1
    for form in 'text', 'markdown':
        assert f'launcher.c:{LINE["posix_spawn"]}' in run(log, '--by=site', '--format', form).stdout
    table = list(csv.DictReader(run(log, '--by=site', '--format=csv').stdout.splitlines()))
    assert {row['function']: row['count'] for row in table}['run'] == '2'


def test_by_site_needs_stacks():
    assert '-k' in run(DATA / 'workloads' / 'pipeline.log', '--by', 'site', status=2).stderr


def test_a_perf_map_names_the_address_where_strace_stopped(tmp_path):
    log = handmade(tmp_path, fork=['/none/libc.so.6() [0x10]', '/none/node() [0x20]',
                                   'unexpected_backtracing_error [0x7f9a8803c25c]'])
    assert warnings_about(all_execs(log, '--perf-map-dir', tmp_path), '--interpreted-frames-native-stack')
    (tmp_path / 'perf-10.map').write_text('7f9a8803c200 100 JS:~build /src/n.js:4:20\n')
    document = all_execs(log, '--perf-map-dir', tmp_path)
    assert chain_of(document, 'x')[0]['frames'][2] == {
        'object': None, 'address': '0x7f9a8803c25c', 'function': 'build', 'file': '/src/n.js', 'line': 4,
        'inlined': False}
    assert not warnings_about(document, 'NODE_OPTIONS')
    assert '] => build at /src/n.js:4\n' in run('symbolize', log, '--perf-map-dir', tmp_path).stdout


@pytest.mark.parametrize('program, second, gets_hint', [
    ('libnode.so.108', '0x20', True), ('libnode.so.108', '0x30', False), ('make', '0x20', False)])
def test_a_stripped_node_is_told_by_its_repeated_frame(tmp_path, program, second, gets_hint):
    frames = ['/none/libc.so.6() [0x10]', f'/none/{program}() [0x20]', f'/none/{program}() [{second}]']
    assert bool(warnings_about(all_execs(handmade(tmp_path, fork=frames)), 'have no names')) == gets_hint


def test_the_users_script_outranks_its_runtime(tmp_path):
    native = [f'/none/node() [0x2{index}] => uv_{index} at uv.c:1' for index in range(8)]
    log = handmade(tmp_path, fork=['/none/libc.so.6() [0x10]', *native, '[jit-1]() [0x70]', '[jit-1]() [0x80]'])
    with log.open('a') as file:
        file.write(' * exectime name [jit-1]() [0x70] => spawnSync at node:child_process:8\n'
                   ' * exectime name [jit-1]() [0x80] => build at /src/n.js:4\n')
    text = run(log).stdout
    assert 'build at /src/n.js:4' in text and 'spawnSync' not in text
    assert 'build' in [row['site']['function'] for row in run_json(log, '--by=site')['rows'] if row['site']]


def is_alive(pid):
    try:
        return Path(f'/proc/{pid}/stat').read_text().rpartition(') ')[2][0] not in 'ZX'
    except OSError:
        return False


@pytest.mark.parametrize('fault', ['missing', 'never-starts', 'never-answers', 'babbles'])
def test_a_broken_tool_costs_one_warning(log, tmp_path, fault):
    tool = tmp_path / 'no-addr2line' if fault == 'missing' else STAND_IN
    document = all_execs(log, '--addr2line', tool, '--symbol-timeout', '100ms',
                         env={'FAULT': fault, 'FAULT_NOTES': str(tmp_path)})
    assert len(warnings_about(document, tool)) == 1
    assert [row['duration_ns'] for row in document['execs']] == [row['duration_ns'] for row in all_execs(log)['execs']]
    frames = chain_of(document, 'fork')[0]['frames']
    assert ('by_fork', None) in [(frame['function'], frame['line']) for frame in frames]


@pytest.mark.parametrize('command, number', [('report', signal.SIGINT), ('symbolize', signal.SIGINT),
                                             ('report', signal.SIGKILL)])
def test_no_tool_outlives_the_program(log, tmp_path, command, number):
    notes = tmp_path / 'pids'
    process = subprocess.Popen(
        [EXECTIME, command, log, '--addr2line', STAND_IN, '--jobs=1', *['--format=json'] * (command == 'report')],
        env=environment(FAULT='never-answers', FAULT_NOTES=str(tmp_path)), stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: notes.exists() and notes.read_text().count('\n') == 2)
    tool, its_child = map(int, notes.read_text().split())
    process.send_signal(number)
    output = process.communicate(timeout=20)[0]
    wait_until(lambda: not is_alive(tool))
    if number == signal.SIGKILL:
        os.kill(its_child, signal.SIGKILL)
    wait_until(lambda: not is_alive(its_child))
    if (command, number) == ('report', signal.SIGINT):
        assert warnings_about(json.loads(output), 'interrupted')

"""exectime symbolize writes the same log with its frames resolved."""
import gzip
import os
import pty
import re
import select
import subprocess

import pytest

from harness import DATA, EXECTIME, all_execs, environment, run, run_json, strace
from stack_tools import FORK_CALLS, LINE, build, fork_calls, trace


@pytest.fixture(scope='module')
def program(tmp_path_factory):
    return build(tmp_path_factory.mktemp('built') / 'launcher')


@pytest.fixture(scope='module')
def log(program):
    return trace(program.with_name('trace.log'), program, 'fork', calls='all')


def without_names(text):
    return re.sub(r' => .*', '', re.sub(r' > /.* => .* \(inlined\)\n', '', text))


def test_every_frame_is_resolved_and_nothing_else_changes(log):
    output = run('symbolize', log).stdout
    assert without_names(output) == without_names(log.read_text())
    assert all(' => ' in line for line in output.splitlines() if line.startswith(' > /'))
    assert re.search(rf'( > .*\]) => run at \S+:{LINE["fork"]} \(inlined\)\n\1 => by_fork at \S+:{LINE["run"]}\n',
                     output)
    assert run('symbolize', stdin=output).stdout == output
    assert run('symbolize', stdin=gzip.compress(log.read_bytes())).stdout == output


def test_the_result_needs_neither_the_programs_nor_a_tool(tmp_path):
    program, resolved = build(tmp_path / 'launcher'), tmp_path / 'resolved.log'
    log = trace(tmp_path / 'trace.log', program, 'fork', 'spawn')
    before = all_execs(log)['execs']
    assert run('symbolize', log, '-o', resolved).stdout == ''
    program.unlink()
    document = all_execs(resolved, '--addr2line', 'no-such-tool')
    assert document['execs'] == before
    assert not [warning for warning in document['warnings'] if str(program) in warning]


@pytest.mark.parametrize('path', sorted((DATA / 'forms').glob('*.log')), ids=lambda path: path.stem)
def test_every_form_keeps_its_timings(path, tmp_path):
    original = run('tree', path, '--format=json', '--stacks=none', status=None)
    if run('symbolize', path, '-o', tmp_path / 'out.log', status=None).returncode:
        assert original.returncode
    else:
        again = run('tree', tmp_path / 'out.log', '--format=json', '--stacks=none', status=original.returncode)
        assert re.sub(r'line \d+', '', again.stdout) == re.sub(r'line \d+', '', original.stdout)


def test_stacks_that_qq_runs_together(log):
    stack = re.search(r'clone\(.*\n((?: > .*\n)+)|clone resumed.*\n((?: > .*\n)+)', log.read_text())
    frames = stack[1] or stack[2]
    output = run('symbolize', '--sysroot=/', stdin=f'7 1.000000 execve("/a", ["a"], NULL) = 0\n{frames}{frames}'
                 f'7 1.100000 wait4(8, {frames}').stdout
    innermost = re.findall(re.escape(frames.splitlines()[0]) + ' => (.*)', output)
    alone = run('symbolize', '--sysroot=/', stdin=f'7 1.000000 execve("/a", ["a"], NULL) = 0\n{frames}').stdout
    expected = re.findall(re.escape(frames.splitlines()[0]) + ' => (.*)', alone)
    assert expected and '??' not in expected
    assert innermost == expected * 3


def test_a_log_longer_than_one_stretch(log, tmp_path):
    long_line = f'7 1.000000 write(1, "{"x" * 3_000_000}", 3000000) = 3000000\n'
    (tmp_path / 'long.log').write_text((log.read_text() + long_line) * 7 + ' > cut off')
    expected = (run('symbolize', log).stdout + long_line) * 7 + ' > cut off'
    is_same = run('symbolize', tmp_path / 'long.log').stdout == expected
    assert is_same


def test_a_live_trace_is_passed_on_as_it_comes(log):
    with subprocess.Popen([EXECTIME, 'symbolize'], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, env=environment()) as process:
        process.stdin.write(log.read_bytes()[:8000])
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert b' => ' in process.communicate()[0]


def test_the_files_of_ff_go_to_a_folder(program, tmp_path):
    strace(tmp_path / 'trace', program, 'fork', flags=('-ff', '-ttt', '-k', '-e', 'trace=%process'))
    assert '-o' in run('symbolize', tmp_path / 'trace', status=2).stderr
    run('symbolize', tmp_path / 'trace', '-o', tmp_path / 'out')
    assert all_execs(tmp_path / 'out')['execs'] == all_execs(tmp_path / 'trace')['execs']
    assert fork_calls(tmp_path / 'out', '--addr2line', 'no-such-tool') == FORK_CALLS


def test_the_recorders_notes_are_heeded(tmp_path):
    program, log = build(tmp_path / 'launcher', '-Wl,--build-id'), tmp_path / 'record.log'
    run('record', '-k', '-o', log, '--', program, 'fork')
    assert run_json(stdin=run('symbolize', log).stdout)['execs'] == run_json(log)['execs']
    build(program, '-Wl,--build-id', edit=lambda text: '\n' + text)
    result = run('symbolize', log, '--sysroot=/')
    assert 'launcher.c' not in result.stdout and 'build id' in result.stderr


def test_a_terminal_gets_no_control_characters():
    leader, follower = pty.openpty()
    subprocess.run([EXECTIME, 'symbolize'], stdout=follower, stderr=subprocess.DEVNULL, check=True, env=environment(),
                   input=b'7 1.000000 execve("/a", ["a"], NULL) = 0\n > /\x1b]0;x\x07() [0x1]\n')
    os.close(follower)
    shown = b''
    while b'=>' not in shown:
        shown += os.read(leader, 4096)
    os.close(leader)
    assert b'\x1b' not in shown and b'\x07' not in shown


def test_unusable_input_and_output(log, tmp_path):
    for text in '', 'hello\n':
        assert run('symbolize', stdin=text, status=2).stdout == ''
    run('symbolize', tmp_path / 'missing', '-o', tmp_path / 'out', status=2)
    assert not list(tmp_path.iterdir())
    assert 'cannot write' in run('symbolize', log, '-o', '/dev/full', status=2).stderr
    assert 'no stacks' in run('symbolize', DATA / 'workloads' / 'pipeline.log').stderr


def test_no_log_is_replaced_but_an_earlier_output(log, tmp_path):
    other, output = tmp_path / 'other.log.gz', tmp_path / 'out.log'
    other.write_bytes(packed := gzip.compress(log.read_bytes()))
    for source in log, other:
        assert 'another name' in run('symbolize', '-o', other, source, status=2).stderr
    assert other.read_bytes() == packed
    for _ in range(2):
        run('symbolize', '-o', output, log)
        assert output.read_text() == run('symbolize', log).stdout


def test_the_files_of_ff_are_not_replaced(program, tmp_path):
    strace(tmp_path / 'trace', program, 'fork', flags=('-ff', '-ttt', '-k', '-e', 'trace=%process'))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run('symbolize', tmp_path / 'trace', '-o', tmp_path, status=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    for _ in range(2):
        run('symbolize', tmp_path / 'trace', '-o', tmp_path / 'out')


def test_the_recorders_lines_pass_unchanged_and_a_newer_format_is_refused():
    text = r'''7 1.000000 execve("/a", ["a"], NULL) = 0
 * exectime format 1
 * exectime context pid=7 cwd="/x > /y() [0x10]"
 * exectime script pid=7 language=shell file="/a > /b(c) [0x1] => f at g:1" line=3 function="name \33[1m"
 * exectime unheard-of pid=7 where="here"
7 2.000000 +++ exited with 0 +++
'''
    assert run('symbolize', stdin=text).stdout == text
    refused = run('symbolize', stdin=text.replace('format 1', 'format 99'), status=2)
    assert refused.stdout == '' and '99' in refused.stderr

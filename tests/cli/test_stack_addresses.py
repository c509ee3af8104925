"""Frames from real strace come out as the right source lines, or as plainly unresolved."""
import os
import re
import shutil
import time
from pathlib import Path

import pytest

from harness import DATA, all_execs, run, strace
from stack_tools import (FORK_CALLS, LINE, SOURCE, build, chain_of, fork_calls, own_calls, strace_unwinder, tool, trace,
                         warnings_about)

LLD = ['-fuse-ld=lld', '-Wl,-z,separate-code']
LINKS = {
    'pie': ['-pie', '-fPIE'],
    'no-pie': ['-no-pie'],
    'static': ['-static', '-Wl,--eh-frame-hdr'],
    'static-pie': ['-static-pie'],
    'lld-pie': LLD,
    'lld-no-pie': [*LLD, '-no-pie'],
    'compressed': ['-gz'],
}


@pytest.fixture(scope='module', autouse=True)
def libc_without_debug_file(tmp_path_factory):
    """Unpacking the C library's debug information would take most of each report, and other files test that."""
    original = Path(re.search(r'/\S+/libc\.so\.6', Path('/proc/self/maps').read_text())[0])
    identity = bytes.fromhex(re.search(r'Build ID: (\w+)', tool('readelf', '-n', original))[1])
    copy = tmp_path_factory.mktemp('libc') / original.name
    copy.write_bytes(original.read_bytes().replace(identity, identity[::-1]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv('LD_LIBRARY_PATH', str(copy.parent), prepend=':')
        yield


@pytest.fixture
def traced(tmp_path):
    program = build(tmp_path / 'bin' / 'launcher')
    return program, trace(tmp_path / 'trace.log', program, 'fork')


def as_written_by(unwinder, log):
    """The log as strace would write it if it were built on that library, going by readelf."""
    if unwinder == strace_unwinder():
        return log
    segments = {}

    def renumber(line, is_caller):
        path, number = re.fullmatch(r' > (/.*)\([^()]*\) \[(0x\w+)\]', line).groups()
        if path not in segments:
            segments[path] = [[int(number, 16) for number in found] for found in re.findall(
                r'LOAD +(\w+) (\w+) \w+ (\w+)', tool('readelf', '-lW', path))]
        moves = [(offset, address - is_caller, size) if unwinder == 'libdw' else (address, offset + is_caller, size)
                 for offset, address, size in segments[path]]
        (moved,) = [int(number, 16) - old + new for old, new, size in moves if old <= int(number, 16) < old + size]
        return f' > {path}() [{moved:#x}]'

    lines = log.read_text().splitlines()
    other = log.with_name(f'{unwinder}.log')
    other.write_text(''.join((renumber(line, before.startswith(' > ')) if line.startswith(' > /') else line) + '\n'
                             for before, line in zip([''] + lines, lines)))
    return other


@pytest.mark.parametrize('link', LINKS)
def test_each_kind_of_program_with_each_tool_and_unwinder(tmp_path, link):
    program = build(tmp_path / 'launcher', *LINKS[link])
    log = trace(tmp_path / 'trace.log', program, 'fork')
    for each in as_written_by('libunwind', log), as_written_by('libdw', log):
        assert fork_calls(each) == FORK_CALLS
        assert fork_calls(each, '--addr2line', 'llvm-addr2line') == FORK_CALLS
    assert not warnings_about(all_execs(log), program)
    shown = re.findall(r'(\w+) at \S*launcher\.c:', run(log, '--match', 'true').stdout)
    assert shown == ['run', 'by_fork', 'main']


def test_lld_code_whose_offset_is_not_its_address(tmp_path):
    program = build(tmp_path / 'launcher', '-fuse-ld=lld')
    log = trace(tmp_path / 'trace.log', program, 'fork')
    # libunwind may stop at the first frame in such a file.
    assert fork_calls(log)[:2] == FORK_CALLS[:2]


@pytest.mark.parametrize('flags', [[], LLD, ['-Wl,-Ttext-segment=0x200000']])
def test_shared_object(tmp_path, flags):
    library = build(tmp_path / 'liblauncher.so', '-shared', '-fPIC', *flags)
    tool('gcc', library, '-o', tmp_path / 'shell')
    assert fork_calls(trace(tmp_path / 'trace.log', tmp_path / 'shell', 'fork')) == FORK_CALLS


def test_odd_paths_reach_no_shell(tmp_path):
    program = build(tmp_path / 'a:1 (v2) $(touch ran)' / '-x (y):3')
    log = trace(tmp_path / 'trace.log', program, 'fork')
    (step,) = chain_of(all_execs(log, cwd=tmp_path), 'fork')
    assert own_calls(step) == FORK_CALLS
    assert {(frame['object'], frame['file']) for frame in step['frames'] if frame['function'] == 'by_fork'} == {
        (str(program), str(program.with_name('launcher.c')))}
    assert not (tmp_path / 'ran').exists()


def test_the_frame_that_a_signal_struck_is_not_stepped_back(tmp_path):
    log = trace(tmp_path / 'trace.log', build(tmp_path / 'launcher'), 'signal')
    calls = own_calls(chain_of(all_execs(log), 'signal')[0])
    assert calls[2:4] == [('on_trap', LINE['handler'], False), ('by_signal', LINE['trap'], False)]


def test_the_false_caller_that_libdw_gives_clone3_is_neither_shown_nor_held_against_the_program(tmp_path):
    program, resolved = build(tmp_path / 'launcher'), tmp_path / 'resolved.log'
    log = as_written_by('libdw', trace(tmp_path / 'trace.log', program, 'fork', 'spawn'))
    data = int(re.search(r'(\w+) R _IO_stdin_used', tool('nm', program))[1], 16)
    false_caller = f' > {program}(_IO_stdin_used+0x3) [{data + 3:#x}]\n > no matching address range\n'
    text, count = re.subn(r'(clone3.* = \d+\n > .*\n)( > .*\n)*', lambda match: match[1] + false_caller,
                          log.read_text())
    assert count == 1
    log.write_text(text)
    run('symbolize', log, '-o', resolved)
    assert '=> _IO_stdin_used' not in resolved.read_text()
    for each in log, resolved:
        assert own_calls(chain_of(all_execs(each), 'spawn')[0])[0] == ('by_spawn', LINE['posix_spawn'], False)
        assert fork_calls(each) == FORK_CALLS


def test_the_wrong_unwinder_gives_no_wrong_lines(traced):
    for writer, other in ('libunwind', 'libdw'), ('libdw', 'libunwind'):
        log = as_written_by(writer, traced[1])
        assert fork_calls(log, '--unwinder', writer) == FORK_CALLS
        assert fork_calls(log, '--unwinder', other) == []


@pytest.mark.parametrize('flags', [['-g'], []])
def test_cxx_names_are_demangled(tmp_path, flags):
    (tmp_path / 'x.cc').write_text('#include <cstdlib>\nnamespace ns { struct T { int go(int); };\n'
                                   'int T::go(int) { return std::system("exec /bin/true cxx"); } }\n'
                                   'int main() { return ns::T().go(1); }\n')
    tool('g++', *flags, 'x.cc', '-o', 'x', cwd=tmp_path)
    frames = chain_of(all_execs(trace(tmp_path / 'trace.log', tmp_path / 'x')), 'cxx')[0]['frames']
    assert ('ns::T::go(int)', 3 if flags else None) in [(frame['function'], frame['line']) for frame in frames]


@pytest.mark.parametrize('outer', ['main', 'local'])
def test_an_inlined_cxx_function_never_gets_its_callers_name(tmp_path, outer):
    (tmp_path / 'x.cc').write_text(
        '#include <cstdlib>\nstatic inline int inner() { return std::system("exec /bin/true cxx") + 1; }\n' +
        ('int main() { return inner() * 2; }' if outer == 'main' else
         'static __attribute__((noinline)) int local(int n) { return inner() * n; }\nint main() { return local(2); }'))
    tool('g++', '-g', '-O2', 'x.cc', '-o', 'x', cwd=tmp_path)
    log = trace(tmp_path / 'trace.log', tmp_path / 'x')
    for program, names in ('addr2line', ['inner', None]), ('llvm-addr2line', ['inner']):
        (frame,) = [frame for frame in chain_of(all_execs(log, '--addr2line', program), 'cxx')[0]['frames']
                    if frame['inlined'] and frame['object'] == str(tmp_path / 'x')]
        assert frame['function'] in names and frame['line'] == 2


def split(program, debug_file, link=True):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool('objcopy', '--only-keep-debug', program, debug_file)
    tool('objcopy', '--strip-all', *[f'--add-gnu-debuglink={debug_file}'] * link, program)


@pytest.mark.parametrize('place', ['bin', 'bin/.debug', 'debug'])
@pytest.mark.parametrize('build_id', ['sha1', 'none'])
def test_debug_link(tmp_path, place, build_id):
    program = build(tmp_path / 'bin' / 'launcher', f'-Wl,--build-id={build_id}')
    debug_file = tmp_path / place / 'other.dbg'
    split(program, debug_file)
    log = trace(tmp_path / 'trace.log', program, 'fork')
    options = ['--debug-dir', debug_file.parent] * (place == 'debug')
    assert fork_calls(log, *options) == FORK_CALLS

    another = build(tmp_path / 'new' / 'launcher', f'-Wl,--build-id={build_id}', edit=lambda text: '\n' + text)
    tool('objcopy', '--only-keep-debug', another, debug_file)
    assert fork_calls(log, *options) == []


def test_build_id_in_a_debug_dir_or_a_sysroot(tmp_path):
    program = build(tmp_path / 'bin' / 'launcher', '-Wl,--build-id=0xab12cd34')
    root = tmp_path / 'root'
    split(program, root / 'usr/lib/debug/.build-id/ab/12cd34.debug', link=False)
    log = trace(tmp_path / 'trace.log', program, 'fork')
    assert fork_calls(log) == []
    assert fork_calls(log, '--debug-dir', root / 'usr/lib/debug') == FORK_CALLS

    shutil.copytree(program.parent, f'{root}{program.parent}', copy_function=shutil.copy)
    program.unlink()
    assert fork_calls(log, '--sysroot', root) == FORK_CALLS
    assert 'check the path' in run(log, '--sysroot', tmp_path / 'typo', status=2).stderr


def test_the_nearest_export_is_not_a_name(tmp_path):
    exported = 'void exported(void) {}\nstatic inline __attribute__((always_inline))'
    program = build(tmp_path / 'launcher', '-s', '-rdynamic', '-fno-toplevel-reorder',
                    edit=lambda text: text.replace('static inline __attribute__((always_inline))', exported))
    log = as_written_by('libunwind', trace(tmp_path / 'trace.log', program, 'fork'))
    # libunwind 1.6 prints that name by itself, and 1.8 does not.
    start = int(re.search(r'(\w+) T exported', tool('nm', '-D', program))[1], 16)
    log.write_text(re.sub(r'/launcher\(\) \[(0x\w+)\]', lambda match: (
        f'/launcher(exported+{int(match[1], 16) - start:#x}) [{match[1]}]'), log.read_text()))
    assert '(exported+0x' in log.read_text()
    document = all_execs(log)
    frames = [frame for frame in chain_of(document, 'fork')[0]['frames'] if frame['object'] == str(program)]
    assert [frame['function'] for frame in frames] == [None, 'main', '_start']
    assert len(warnings_about(document, program)) == 1
    text = run(log, '--stacks=full').stdout
    assert f'launcher+{frames[0]["address"]}\n' in text and 'exported' not in text


@pytest.mark.parametrize('language', ['c', 'c++'])
def test_the_nearest_symbol_is_not_a_name_even_with_a_line(tmp_path, language):
    def edit(text):
        text = text.replace('(char *[]){mark, mark, NULL}', '&mark')
        return text.replace('int done;', 'int done; void exported(void) {}')

    program = build(tmp_path / 'launcher', '-x', language, '-gsplit-dwarf', '-Wl,-x', '-fno-toplevel-reorder',
                    edit=edit)
    calls = fork_calls(trace(tmp_path / 'trace.log', program, 'fork'))
    assert calls[0][:2] in [(None, LINE['fork']), ('run', LINE['fork'])]
    assert calls[-1] == FORK_CALLS[-1]


@pytest.mark.parametrize('flags', [[], ['-gz'], ['-gdwarf-4'], LLD], ids=str)
def test_lines_of_discarded_code_are_never_shown(tmp_path, flags):
    unused = 'void unused(void) {\n' + 'done += 3;\n' * 1500 + '}\n'
    program = build(tmp_path / 'launcher', '-pie', '-fPIE', '-ffunction-sections', '-Wl,--gc-sections', *flags,
                    edit=lambda text: text + unused)
    document = all_execs(trace(tmp_path / 'trace.log', program, 'fork'))
    assert [(frame['function'], frame['line']) for frame in chain_of(document, 'fork')[0]['frames']
            if frame['object'] == str(program)] == [('by_fork', None), ('main', None), ('_start', None)]
    (warning,) = warnings_about(document, program)
    assert 'discarded' in warning


def test_a_little_discarded_code_costs_no_lines(tmp_path):
    program = build(tmp_path / 'launcher', '-ffunction-sections', '-Wl,--gc-sections',
                    edit=lambda text: text + 'void unused(void) { done++; }\n')
    assert fork_calls(trace(tmp_path / 'trace.log', program, 'fork')) == FORK_CALLS


@pytest.mark.parametrize('flags', [[], ['-flto'], ['-gz', '-ffunction-sections']], ids=str)
def test_code_from_an_included_file_is_placed_there(tmp_path, flags):
    (tmp_path / 'parts').mkdir()
    included = shutil.copy(SOURCE, tmp_path / 'parts' / 'included.h')
    program = build(tmp_path / 'launcher', *flags, edit=lambda text: '#include "parts/included.h"\n')
    frames = chain_of(all_execs(trace(tmp_path / 'trace.log', program, 'fork')), 'fork')[0]['frames']
    assert [(frame['file'], frame['line']) for frame in frames if frame['object'] == str(program)
            and frame['line']] == [(str(included), line) for _, line, _ in FORK_CALLS]


def test_64_bit_dwarf_gives_lines_or_says_why_not(tmp_path):
    program = build(tmp_path / 'launcher', '-gdwarf64')
    log = trace(tmp_path / 'trace.log', program, 'fork')
    assert (fork_calls(log) == FORK_CALLS) != bool(warnings_about(all_execs(log), '64-bit DWARF'))
    assert fork_calls(log, '--addr2line', 'llvm-addr2line') == FORK_CALLS
    assert not warnings_about(all_execs(log, '--addr2line', 'llvm-addr2line'), program)


def more_code(text):
    return text.replace('\tpid_t child = fork();', '\tdone += 3;\n\tdone *= 5;\n\tpid_t child = fork();')


def rebuild_with_an_old_time(program, *flags):
    build(program, *flags, edit=more_code)
    os.utime(program, (1, 1))


def rebuild_with_a_comment(program):
    time.sleep(0.02)
    build(program, edit=lambda text: '/* */\n' + text)


DAMAGE = {
    'missing': lambda program: None,
    'folder': lambda program: program.mkdir(),
    'fifo': os.mkfifo,
    'script': lambda program: program.write_text('#!/bin/sh\n'),
    'empty': lambda program: program.touch(),
    'other code': rebuild_with_an_old_time,
    'other code, stripped': lambda program: rebuild_with_an_old_time(program, '-s'),
    'other lines': rebuild_with_a_comment,
}


@pytest.mark.parametrize('damage', DAMAGE)
def test_an_unusable_object_gets_one_warning(traced, damage):
    program, log = traced
    before = all_execs(log)
    program.unlink()
    DAMAGE[damage](program)
    after = all_execs(log)
    assert [row['duration_ns'] for row in after['execs']] == [row['duration_ns'] for row in before['execs']]
    # The names in a libdw log were right when it was written, and stay.
    assert [(frame['function'], frame['line']) for frame in chain_of(after, 'fork')[0]['frames']
            if frame['object'] == str(program)] == [
        (name if strace_unwinder() == 'libdw' else None, None) for name in ('by_fork', 'main', '_start')]
    (warning,) = warnings_about(after, program)
    assert 'unresolved' in warning


@pytest.mark.parametrize('operand', ['logs', 'logs/trace'])
def test_the_files_of_ff_date_a_trace_without_dates(tmp_path, operand):
    program = build(tmp_path / 'launcher')
    (tmp_path / 'logs').mkdir()
    strace(tmp_path / 'logs' / 'trace', program, 'fork', flags=('-ff', '-tt', '-k', '-e', 'trace=%process'))
    assert fork_calls(tmp_path / operand) == FORK_CALLS
    rebuild_with_a_comment(program)
    assert fork_calls(tmp_path / operand) == []


def test_a_copy_is_doubted_until_vouched_for(traced):
    program, log = traced
    time.sleep(0.02)
    os.replace(shutil.copy2(program, program.with_name('copy')), program)
    assert fork_calls(log) == FORK_CALLS
    assert 'may have changed' in warnings_about(all_execs(log), program)[0]
    assert not warnings_about(all_execs(log, '--sysroot', '/'), program)


def test_a_program_built_during_the_trace_is_not_doubted(tmp_path):
    program, copy = build(tmp_path / 'launcher'), tmp_path / 'copy'
    log = trace(tmp_path / 'trace.log', 'sh', '-c', 'cp "$0" "$1"; "$1" fork; :', program, copy)
    assert fork_calls(log) == FORK_CALLS
    assert not warnings_about(all_execs(log), copy)


def test_the_recorded_build_id_decides(tmp_path):
    program, log = build(tmp_path / 'launcher', '-Wl,--build-id'), tmp_path / 'record.log'
    run('record', '-k', '-o', log, '--', program, 'fork')
    os.utime(program, (2 ** 32, 2 ** 32))
    assert fork_calls(log) == FORK_CALLS
    assert not warnings_about(all_execs(log), program)

    build(program, '-Wl,--build-id', edit=lambda text: '\n' + text)
    assert fork_calls(log, '--sysroot', '/') == []
    assert 'build id' in warnings_about(all_execs(log), program)[0]


def test_only_libdw_is_trusted_for_names_when_the_files_are_gone(tmp_path):
    def added(name):
        output = run('symbolize', DATA / 'forms' / name, '--sysroot', tmp_path).stdout
        return set(re.findall(r' => (.*)', output))

    assert added('stack-libunwind.log') == {'??'}
    assert {'rec at /tmp/demo/demo.c:28', '_start', '__libc_start_main at ../csu/libc-start.c:360'} <= added(
        'stack-libdw-kk.log')

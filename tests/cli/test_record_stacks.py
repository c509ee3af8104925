"""`exectime record -k`: launch stacks through libc, odd links and generated code."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EXECTIME, ROOT, SANITIZED, all_execs, environment, run
from recording import PROGRAMS, compile_program, python, record

NODE_FLAGS = '--perf-basic-prof-only-functions --interpreted-frames-native-stack'
NODE_SCRIPT = '''const {execFileSync} = require('child_process');
function innerLaunch() { execFileSync('/bin/true'); }
function outerBuild() { innerLaunch(); }
outerBuild();
'''


def build_launcher(output, *flags):
    return compile_program('record_launcher.c', output, '-g', '-O1', '-fomit-frame-pointer', '-pthread', *flags)


@pytest.fixture(scope='module')
def launcher(tmp_path_factory):
    return build_launcher(tmp_path_factory.mktemp('launcher') / 'launcher')


def root_frames(log):
    """Where the command itself started the last exec's ancestor."""
    return all_execs(log)['execs'][-1]['launch'][-1]['frames']


def functions(frames, file):
    return [frame['function'] for frame in frames if (frame['file'] or '').endswith(file)]


def line_of(text, program):
    return 1 + [text in line for line in (PROGRAMS / program).read_text().splitlines()].index(True)


def test_without_k_there_are_no_stacks(tmp_path, launcher):
    text = record(tmp_path, launcher, 'fork').read_text()
    assert '/bin/true' in text and '\n > ' not in text and 'exectime object' not in text


@pytest.mark.parametrize('way, expected', [
    ('system', ['by_system', 'main']),
    ('popen', ['by_popen', 'main']),
    ('spawn', ['by_spawn', 'main']),
    ('fork', ['by_fork', 'main']),
    ('thread', ['by_spawn', 'in_thread']),
    ('handler', ['by_fork', 'in_handler', 'by_handler', 'main']),
])
def test_every_way_to_launch_unwinds_to_the_end(tmp_path, launcher, way, expected):
    assert functions(root_frames(record(tmp_path, launcher, way, flags=['-k'])), 'record_launcher.c') == expected


@pytest.mark.parametrize('flags', ['-no-pie', '-static', '-static-pie', '-fuse-ld=lld', '-fuse-ld=lld -no-pie',
                                   '-Wl,--build-id=none', '-Wl,--no-eh-frame-hdr'])
def test_every_way_to_link_gives_the_line_of_the_call(tmp_path, flags):
    program = build_launcher(tmp_path / 'odd (name)', *flags.split())
    frames = root_frames(record(tmp_path, program, 'system', flags=['-k']))
    assert functions(frames, 'record_launcher.c') == ['by_system', 'main']
    [call] = [frame for frame in frames if frame['function'] == 'by_system']
    assert call['line'] == line_of('system(PROGRAM)', 'record_launcher.c')


def test_the_chain_runs_through_make_to_its_start(tmp_path, launcher):
    (tmp_path / 'Makefile').write_text(f'all:\n\t{launcher} spawn\n')
    nearest, make = all_execs(record(tmp_path, 'make', flags=['-k']))['execs'][-1]['launch']
    assert functions(nearest['frames'], 'record_launcher.c') == ['by_spawn', 'main']
    assert any((frame['function'] or '').startswith('__libc_start_main') for frame in make['frames'])


@pytest.mark.parametrize('flags, count, is_cut', [(['-k'], 64, True), (['--frames', 5], 5, True),
                                                  (['--frames', 200], None, False)])
def test_the_number_of_frames_is_limited(tmp_path, launcher, flags, count, is_cut):
    text = record(tmp_path, launcher, 'recursion', flags=flags).read_text()
    assert (' > too many stack frames\n' in text) == is_cut
    assert text.count('() [0x') == count if is_cut else text.count('() [0x') > 100


def test_a_rebuilt_binary_is_not_symbolized(tmp_path):
    """Both builds run at one path within one recording. Only the second is still there."""
    build_launcher(tmp_path / 'first', '-Wl,--build-id=0x1111111111111111')
    build_launcher(tmp_path / 'second', '-Wl,--build-id=0x2222222222222222')
    log = record(tmp_path, 'sh', '-c', 'for build in first second; do cp $build app; ./app fork; done', flags=['-k'])
    document = all_execs(log)
    launches = [row['launch'][0]['frames'] for row in document['execs'] if row['path'] == '/bin/true']
    assert [functions(frames, 'record_launcher.c') for frames in launches] == [[], ['by_fork', 'main']]
    assert any(str(tmp_path / 'app') in warning for warning in document['warnings'])


def test_a_library_loaded_between_forks_is_walked(tmp_path):
    library = build_launcher(tmp_path / 'late.so', '-shared', '-fPIC')
    log = record(tmp_path, *python(
        f'import os\nos.system(":")\nimport ctypes\n'
        f'ctypes.CDLL("{library}").main(2, (ctypes.c_char_p * 2)(b"", b"spawn"))'), flags=['-k'])
    assert functions(root_frames(log), 'record_launcher.c') == ['by_spawn', 'main']


def record_node(folder, options):
    (folder / 'build.js').write_text(NODE_SCRIPT)
    log = record(folder, 'node', 'build.js', flags=['-k'], env={'NODE_OPTIONS': options})
    Path(f'/tmp/perf-{all_execs(log)["execs"][0]["pid"]}.map').unlink(missing_ok=True)
    return log


def test_javascript_functions_are_named_after_the_map_is_gone(tmp_path):
    frames = root_frames(record_node(tmp_path, NODE_FLAGS))
    own = [(frame['function'], frame['line']) for frame in frames if (frame['file'] or '').endswith('build.js')]
    assert own[:2] == [('innerLaunch', 2), ('outerBuild', 3)]
    assert (frames[-2]['function'] or '').startswith('__libc_start_main')


def test_node_without_its_flags_gets_a_hint(tmp_path):
    assert NODE_FLAGS in run(record_node(tmp_path, '')).stderr


@pytest.mark.parametrize('kind', ['mcjit', 'orc'])
@pytest.mark.parametrize('frame_pointers', ['-fomit-frame-pointer', '-fno-omit-frame-pointer'])
def test_code_from_lli_has_lines_and_inlines(tmp_path, kind, frame_pointers):
    source = 'record_generated.c'
    compile_program(source, tmp_path / 'code.ll', '-g', '-O1', frame_pointers, '-S', '-emit-llvm', compiler='clang')
    (tmp_path / 'temporary').mkdir()
    frames = root_frames(record(tmp_path, 'lli', f'-jit-kind={kind}', 'code.ll', flags=['-k'],
                                env={'TMPDIR': str(tmp_path / 'temporary')}))
    own = [(frame['function'], frame['line'], frame['inlined']) for frame in frames
           if (frame['file'] or '').endswith(source)]
    assert own == [('inlined_launch', line_of('system(', source), True),
                   ('generated_caller', line_of('inlined_launch() *', source), False),
                   ('main', line_of('generated_caller() -', source), False)]
    assert frames[-1]['object'] == os.path.realpath(shutil.which('lli'))
    assert list((tmp_path / 'temporary').glob('exectime*')) == []


def test_a_tmpdir_that_cannot_be_written_costs_only_the_names(tmp_path):
    compile_program('record_generated.c', tmp_path / 'code.ll', '-S', '-emit-llvm', compiler='clang')
    result = run('record', '-k', 'lli', 'code.ll', cwd=tmp_path, env={'TMPDIR': str(tmp_path / 'missing')})
    assert 'generated code is left unnamed' in result.stderr and '/bin/true' in result.stderr


@pytest.mark.skipif(SANITIZED, reason='it makes a build of its own')
@pytest.mark.parametrize('setting, reason', [('RECORD_ARCH=none', 'not supported on this processor'),
                                             ('LIBUNWIND=no', 'built without it')])
def test_a_build_without_an_unwinder_records_and_says_why_k_cannot(tmp_path_factory, setting, reason):
    """Both settings share a build folder, so this also shows that a change of setting takes effect."""
    build = tmp_path_factory.getbasetemp() / 'no-unwinder'
    objects = Path(EXECTIME).parent / 'unit' / 'src'
    if objects.is_dir() and not build.exists():
        shutil.copytree(objects, build / 'src')
    subprocess.run(['make', '-s', '-j2', '-C', ROOT, f'BUILD={build}', 'LTO=', 'CFLAGS=-O0', setting],
                   check=True, env=environment())
    command = [build / 'exectime', 'record', '-o', build / 'trace.log']
    subprocess.run([*command, 'true'], check=True)
    refused = subprocess.run([*command, '-k', 'true'], capture_output=True, text=True)
    assert refused.returncode == 2 and reason in refused.stderr


def test_libunwind_is_needed_only_for_k(tmp_path):
    for name in 'libunwind.so.8', f'libunwind-{os.uname().machine}.so.8':
        (tmp_path / name).write_text('not a library')
    broken = {'LD_LIBRARY_PATH': str(tmp_path)}
    run('record', 'true', cwd=tmp_path, env=broken)
    assert 'install libunwind8' in run('record', '-k', 'true', cwd=tmp_path, env=broken, status=2).stderr


OTHER_LIBUNWINDS = os.environ.get('EXECTIME_LIBUNWINDS', '').split()


@pytest.mark.parametrize('folder', OTHER_LIBUNWINDS)
def test_another_release_of_libunwind_gives_the_same_stacks(tmp_path, launcher, folder):
    """EXECTIME_LIBUNWINDS names folders that each hold one, such as 1.5 and 1.8, whose structs differ."""
    assert list(Path(folder).glob('libunwind-*.so.8'))
    log = record(tmp_path, launcher, 'system', flags=['-k'], env={'LD_LIBRARY_PATH': folder})
    assert functions(root_frames(log), 'record_launcher.c') == ['by_system', 'main']


@pytest.mark.parametrize('flags', ['-O0', '-O2 -static'])
@pytest.mark.parametrize('way', ['fork', 'spawn'])
def test_musl_gives_no_false_frames_and_is_named_as_the_cause(tmp_path, flags, way):
    program = compile_program('record_launcher.c', tmp_path / 'launcher', '-g', *flags.split(), compiler='musl-gcc')
    said = run('record', '-q', '-k', '-o', tmp_path / 'log', program, way).stderr
    assert str(program) in said and 'as musl has none' in said
    document = all_execs(tmp_path / 'log')
    (step,) = document['execs'][-1]['launch']
    assert (step['evidence'], len(step['frames'])) == ('cut_short', 1)
    assert any('as musl has none' in warning for warning in document['warnings'])
    assert not any('record -k' in warning for warning in document['warnings'])


@pytest.mark.skipif(os.uname().machine != 'x86_64', reason='the program makes x86 system calls')
def test_a_32_bit_parent_gets_a_message(tmp_path):
    program = compile_program('narrow_launcher.c', tmp_path / 'narrow', '-m32', '-nostdlib', '-static', '-fno-pie')
    try:
        subprocess.run([program], check=True)
    except OSError:
        pytest.skip('this kernel runs no 32-bit programs')
    assert f'32-bit programs such as {program};' in run('record', '-k', program, cwd=tmp_path).stderr


def test_stacks_and_paths_do_not_need_process_vm_readv(tmp_path, launcher):
    sandbox = compile_program('without_vm_readv.c', tmp_path / 'sandbox')
    subprocess.run([sandbox, EXECTIME, 'record', '-q', '-k', '-o', tmp_path / 'log', launcher, 'fork'], check=True,
                   env=environment())
    assert functions(root_frames(tmp_path / 'log'), 'record_launcher.c') == ['by_fork', 'main']
    assert all_execs(tmp_path / 'log')['execs'][-1]['path'] == '/bin/true'

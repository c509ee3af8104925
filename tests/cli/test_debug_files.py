"""Debug files as distributions ship them: split by dwz, or on a debuginfod server."""
import functools
import http.server
import re
import shutil
import threading

import pytest

from harness import all_execs
from recording import record
from stack_tools import FORK_CALLS, build, chain_of, own_calls, tool, warnings_about

COMMON = '.dwz/x86_64-linux-gnu/launcher.debug'


def build_id(path):
    return re.search(r'Build ID: (\w+)', tool('readelf', '-n', path))[1]


def as_cxx(text):
    return text.replace('(char *[]){mark, mark, NULL}', '&mark')


def package(folder, *flags):
    """Two stripped programs with their debug files under debug/, and a recording of the first."""
    halves = []
    for name in 'first', 'second':
        program = build(folder / name, '-Wl,--build-id', *flags, edit=lambda text: f'{as_cxx(text)}int {name};\n')
        halves.append(folder / 'debug/.build-id' / build_id(program)[:2] / f'{build_id(program)[2:]}.debug')
        halves[-1].parent.mkdir(parents=True, exist_ok=True)
        tool('objcopy', '--only-keep-debug', program, halves[-1])
        tool('strip', program)
    (folder / 'debug' / COMMON).parent.mkdir(parents=True)
    return record(folder, folder / 'first', 'fork', flags=['-k']), halves


def split_by_dwz(folder, halves, link=('-M', f'/usr/lib/debug/{COMMON}')):
    tool('dwz', '-m', folder / 'debug' / COMMON, *link, *halves)


def frames(log, *options, **settings):
    """Those of the first program, and the report. Tools differ in whether a C++ name has its parameters."""
    document = all_execs(log, *options, **settings)
    return [{**frame, 'function': frame['function'] and frame['function'].split('(')[0]}
            for frame in chain_of(document, 'fork')[0]['frames'] if frame['object'].endswith('/first')], document


@pytest.mark.parametrize('link', [['-r'], ['-M', f'/usr/lib/debug/{COMMON}']], ids=['relative', 'absolute'])
@pytest.mark.parametrize('flags', [[], ['-gdwarf-4', '-x', 'c++']], ids=['c', 'c++'])
def test_dwz_changes_no_frame(tmp_path, link, flags):
    log, halves = package(tmp_path, *flags)
    before, _ = frames(log, '--debug-dir', tmp_path / 'debug', '--addr2line', 'llvm-addr2line')
    assert [(frame['line'], frame['inlined']) for frame in before[:3]] == [call[1:] for call in FORK_CALLS]
    split_by_dwz(tmp_path, halves, link)
    after, document = frames(log, '--debug-dir', tmp_path / 'debug')
    assert after == before and not warnings_about(document, 'first')

    shutil.copytree(tmp_path / 'debug', tmp_path / 'image/usr/lib/debug')
    (tmp_path / f'image{tmp_path}').mkdir(parents=True)
    shutil.copy(tmp_path / 'first', tmp_path / f'image{tmp_path}')
    assert frames(log, '--sysroot', tmp_path / 'image')[0] == before


@pytest.mark.parametrize('version', ['-gdwarf-4', '-gdwarf-5'])
def test_dwz_within_one_file_changes_no_frame(tmp_path, version):
    (tmp_path / 'twin.c').write_text(f'#define main twin\n#include "{tmp_path}/launcher.c"\n')
    program = build(tmp_path / 'first', version, tmp_path / 'twin.c', '-Wl,--allow-multiple-definition')
    tool('dwz', program)
    assert 'DW_TAG_partial_unit' in tool('readelf', '-wi', program)
    found, _ = frames(record(tmp_path, program, 'fork', flags=['-k']))
    assert own_calls({'frames': found}) == FORK_CALLS


def test_without_the_right_dwz_file_there_are_names_and_a_warning(tmp_path):
    log, halves = package(tmp_path)
    split_by_dwz(tmp_path, halves, ['-r'])
    shutil.copy(halves[1], tmp_path / 'debug' / COMMON)
    found, document = frames(log, '--debug-dir', tmp_path / 'debug')
    assert [(frame['function'], frame['line']) for frame in found] == [
        ('by_fork', None), ('main', None), ('_start', None)]
    (warning,) = warnings_about(document, 'first')
    assert 'dwz' in warning


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path/served on loopback. Gives the environment that leads there, and the list of requests."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *unused):
            requests.append(self.path)

    with http.server.HTTPServer(('127.0.0.1', 0), functools.partial(Handler, directory=tmp_path / 'served')) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield {'DEBUGINFOD_URLS': f'http://127.0.0.1:{httpd.server_port}', 'no_proxy': '127.0.0.1',
               'DEBUGINFOD_CACHE_PATH': str(tmp_path / 'cache')}, requests
        httpd.shutdown()


def test_debuginfod_is_asked_only_on_request_and_gives_both_files(tmp_path, server):
    env, requests = server
    log, halves = package(tmp_path)
    split_by_dwz(tmp_path, halves)
    for path in halves[0], tmp_path / 'debug' / COMMON:
        (served := tmp_path / 'served/buildid' / build_id(path)).mkdir(parents=True)
        shutil.move(path, served / 'debuginfo')
    assert {frame['line'] for frame in frames(log, env=env)[0]} == {None} and not requests
    found, document = frames(log, '--debuginfod', env=env)
    assert own_calls({'frames': found}) == FORK_CALLS and not warnings_about(document, 'first')


def test_debuginfod_says_why_it_cannot(tmp_path, server):
    log, _ = package(tmp_path)
    assert warnings_about(all_execs(log, '--debuginfod'), 'DEBUGINFOD_URLS is empty')
    (tmp_path / 'libdebuginfod.so.1').write_text('not a library')
    assert warnings_about(all_execs(log, '--debuginfod', env={**server[0], 'LD_LIBRARY_PATH': str(tmp_path)}),
                          'install libdebuginfod1')

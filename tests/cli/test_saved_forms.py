"""However a log was saved or passed on, the result is that of the clean one."""
import gzip
import lzma
import os
import re
import shutil
import subprocess
import threading

import pytest

from harness import DATA, run, run_json

SAMPLES = ['prefix-file.log', 'prefix-stderr.log', 'time-r.log', 'time-r-s.log', 'time-tt.log', 'stack-libunwind.log']


def zstd(data):
    return subprocess.run(['zstd', '-c'], input=data, capture_output=True, check=True).stdout


def in_two_members(compress):
    return lambda data: compress(data[:333]) + compress(b'') + compress(data[333:])


def each_line(prefix):
    return lambda data: b''.join(
        prefix.replace(b'#N', b'%d' % n) + line for n, line in enumerate(data.splitlines(True), 1)
    )


def crlf(data):
    return data.replace(b'\n', b'\r\n')


FORMS = {
    'gzip': gzip.compress,
    'zstd': zstd,
    'xz': lzma.compress,
    'gzip-members': in_two_members(gzip.compress),
    'zstd-members': in_two_members(zstd),
    'xz-members': in_two_members(lzma.compress),
    'gzip-padded': lambda data: gzip.compress(data) + bytes(512),
    'crlf': crlf,
    'cr': lambda data: data.replace(b'\n', b'\r'),
    'bom': lambda data: b'\xef\xbb\xbf' + data,
    'powershell': lambda data: crlf(data).decode().encode('utf-16'),
    'utf-16-be-gzip': lambda data: gzip.compress(('\ufeff' + data.decode()).encode('utf-16-be')),
    'blank-lines': lambda data: b'\n\n' + data.replace(b'\n', b'\n\n'),
    'trailing-spaces': lambda data: data.replace(b'\n', b'  \n'),
    'web-page': lambda data: data.replace(b'  ', b'\xc2\xa0 '),
    'no-final-newline': lambda data: data.rstrip(b'\n'),
    'prompt': lambda data: b'me@box:~$ strace -f -ttt sh -c "exit 1"\n' + data + b'me@box:~$ ',
    'prose': lambda data: b'It is slow, and execve("/bin/sh") may be why:\n\n```console\n'
    + data
    + b'```\n\nexit(1) = 3? Thanks\n',
    'long-preamble': lambda data: b'compiling something at length\n' * 30_000 + data,
    'indented': each_line(b'    '),
    'tabbed': each_line(b'\t'),
    'quoted': each_line(b'> '),
    'numbered': each_line(b'    #N\t'),
    'github': each_line(b'2026-03-01T10:26:43.1234567Z '),
    'gh-run-view': each_line(b'build\tRun strace\t2026-03-01T10:26:43.1234567Z '),
    'gitlab': each_line(b'2026-03-01T10:26:43.123456Z 01E \x1b[0K'),
    'jenkins': each_line(b'[2026-03-01T10:26:43.123Z] '),
    'journald': each_line(b'Mar  1 10:26:43 box strace[812]: '),
    'journald-french': each_line('déc. 17 10:26:43 box strace[812]: '.encode()),
    'journald-iso': each_line(b'2026-03-01T10:26:43+0100 box.example build.sh[812]: '),
    'compose': each_line(b'\x1b[36mweb-1  | \x1b[0m'),
    'compose-in-ci': each_line(b'2026-03-01T10:26:43.1234567Z web_1  | 2026-03-01T10:26:43.123456789Z '),
    'buildkit': each_line(b'#12 0.#N '),
}


@pytest.fixture(scope='module')
def clean():
    return {name: run_json('-n', 'all', DATA / 'forms' / name) for name in SAMPLES}


@pytest.mark.parametrize('form', FORMS)
def test_saved_form(form, clean, tmp_path):
    for name in SAMPLES:
        data = FORMS[form]((DATA / 'forms' / name).read_bytes())
        (tmp_path / 'saved').write_bytes(data)
        assert run_json('-n', 'all', tmp_path / 'saved') == clean[name], name
    assert run_json('-n', 'all', '-', stdin=data) == clean[name]


@pytest.mark.parametrize('form', ['gzip', 'zstd-members', 'xz', 'powershell', 'github'])
def test_a_log_of_many_blocks_with_one_thread_or_two(form, tmp_path):
    data = (DATA / 'workloads' / 'script-loop.log').read_bytes()
    data = b''.join(re.sub(rb' 179819', b' 17982%d' % copy, data) for copy in range(6))
    (tmp_path / 'plain').write_bytes(data)
    (tmp_path / 'saved').write_bytes(FORMS[form](data))
    expected = run('-n', 'all', '--format', 'csv', '--threads', '1', tmp_path / 'plain').stdout
    assert expected.count('\n') == 1 + 6 * 305
    for name, threads in [('plain', 2), ('saved', 1), ('saved', 2)]:
        assert run('-n', 'all', '--format', 'csv', '--threads', threads, tmp_path / name).stdout == expected


def test_a_fifo_that_dribbles(clean, tmp_path):
    data = gzip.compress((DATA / 'forms' / 'prefix-file.log').read_bytes())
    os.mkfifo(tmp_path / 'fifo')

    def write():
        with open(tmp_path / 'fifo', 'wb', buffering=0) as fifo:
            for byte in data:
                fifo.write(bytes([byte]))

    writer = threading.Timer(0.2, write)
    writer.start()
    assert run_json('-n', 'all', tmp_path / 'fifo') == clean['prefix-file.log']
    writer.join()


def test_a_set_is_named_by_folder_prefix_or_files():
    folder = DATA / 'forms' / 'per-pid-files.ff'
    expected = run_json(folder)
    assert expected['exec_count'] == 5
    assert (
        run_json(folder / 'trace')
        == run_json('trace', cwd=folder)
        == run_json(*sorted(folder.iterdir(), reverse=True))
        == expected
    )


def test_a_set_may_hold_empty_and_compressed_files(tmp_path):
    folder = shutil.copytree(DATA / 'forms' / 'per-pid-files.ff', tmp_path / 'set')
    expected = run_json(folder)
    (folder / 'trace.15720').write_bytes(gzip.compress((folder / 'trace.15720').read_bytes()))
    (folder / 'trace.7').write_bytes(b'')
    (folder / 'notes.txt').write_text('not a log')
    assert run_json(folder) == expected


@pytest.mark.parametrize('time', [rb'\1 ', b''], ids=['whole-seconds', 'none'])
def test_a_set_whose_times_tie_keeps_its_tree(time, tmp_path):
    folder = DATA / 'forms' / 'per-pid-files.ff'
    for file in folder.iterdir():
        (tmp_path / file.name).write_bytes(re.sub(rb'(?m)^(\d+)\.\d+ ', time, file.read_bytes()))

    def shape(run):
        rows = run_json('tree', run)['execs']
        paths = {row['id']: row['path'] for row in rows}
        return sorted((row['path'], row['pid'], row['end'], paths.get(row['parent'], '')) for row in rows)

    assert shape(tmp_path) == shape(folder)


def test_numbered_logs_with_a_pid_column_are_separate_runs(tmp_path):
    for number in (1, 2):
        shutil.copy(DATA / 'forms' / 'prefix-file.log', tmp_path / f'trace.{number}')
    assert '2 runs' in run(tmp_path / 'trace.1', tmp_path / 'trace.2', status=2).stderr

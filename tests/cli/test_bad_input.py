"""Whatever is wrong, the status is 2, nothing is printed as a result, and the message names the cause."""
import bz2
import gzip
import lzma
import os
import quopri
import resource
import subprocess

import pytest

from harness import DATA, EXECTIME, SANITIZED, environment, run, run_json

GOOD = DATA / 'forms' / 'prefix-file.log'
BUILD = DATA / 'workloads' / 'cmake-build.log'
FIRST = b'10 1800000000.0 execve("/bin/a", ["a"], NULL) = 0\n'
LAST = b'10 1800000009.0 +++ exited with 0 +++\n'


def refusal(*arguments, **options):
    result = run(*arguments, status=2, **options)
    assert result.stdout == '' and result.stderr.count('\n') == 1
    return result.stderr


@pytest.mark.parametrize(
    'arguments, cause',
    [
        (['/no/such\x1b.log'], r"'/no/such\x1b.log': No such file"),
        ([DATA], 'no `strace -ff` files'),
        ([GOOD, GOOD], '2 runs'),
        (['blam', GOOD], 'neither a command'),
        ([GOOD, '--frobnicate'], 'unknown option'),
        ([GOOD, '--form', 'json'], '--format'),
        ([GOOD, '-n'], 'needs a value'),
        ([GOOD, '-n', '-1'], 'whole number'),
        ([GOOD, '--min', '5 apples'], '250ms'),
        ([GOOD, '--format', 'xml'], 'text|json'),
        ([GOOD, '--match', '('], 'missing closing parenthesis'),
        ([GOOD, '--by', 'label', '--format', 'snapd'], '--by'),
        ([BUILD, '--match', r'^(.*.*)*(.*)*\d{9}'], 'match limit'),
    ],
)
def test_wrong_usage(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize(
    'data, cause',
    [
        (b'', 'is empty'),
        (b'\n \r\n', 'is empty'),
        (gzip.compress(b''), 'is empty'),
        (b'Dear diary\n', 'not an strace log'),
        (bytes(range(256)) * 3000, 'not an strace log'),
        (bz2.compress(FIRST), 'bzip2'),
        (
            b'% time     seconds  usecs/call     calls\n  0.00    0.000000           0         1           execve\n',
            'strace -c',
        ),
        (b'execve("/bin/a", ["a"], NULL) = 0\n', '-ttt'),
        (FIRST + b' * exectime format 2\n', 'upgrade'),
    ],
    ids=lambda value: value if isinstance(value, str) else '',
)
def test_unusable_input(data, cause, tmp_path):
    (tmp_path / 'log').write_bytes(data)
    assert cause in refusal(stdin=data) and cause in refusal(tmp_path / 'log')


@pytest.mark.parametrize('name', ['gzip', 'zstd', 'xz'])
def test_damaged_compression(name):
    data = BUILD.read_bytes() * 3
    packed = {'gzip': gzip.compress, 'xz': lzma.compress}.get(
        name, lambda data: subprocess.check_output(['zstd'], input=data)
    )(data)
    middle = len(packed) // 2
    for damaged in (
        packed[:middle],
        packed[:-1],
        packed[:middle] + b'\xff' * 9 + packed[middle + 9:],
        packed + b'more text',
    ):
        assert f'corrupt or truncated {name}' in refusal(stdin=damaged)


def test_a_set_of_relative_times_cannot_be_ordered(tmp_path):
    (tmp_path / 'trace.10').write_text('     0.000000 execve("/bin/a", ["a"], NULL) = 0\n')
    assert '-ttt' in refusal(tmp_path)


@pytest.mark.parametrize('piped', [False, True])
def test_line_limits(piped, tmp_path):
    def read(middle, **options):
        (tmp_path / 'log').write_bytes(FIRST + b'\n' + middle + LAST)
        return run(
            '--format', 'snapd', '-' if piped else tmp_path / 'log', stdin=(tmp_path / 'log').read_bytes(), **options
        )

    huge = b'x' * (65 << 20)
    assert '9.000s /bin/a' in read(b'10 1800000001.0 write(1, "execve(' + huge + b'", 9) = 9\n').stdout
    assert '8.000s /bin/b' in read(b'10 1800000001.0 execve("/bin/b", ["' + huge[: 5 << 20] + b'"], NULL) = 0\n').stdout
    message = read(b'10 1800000001.0 execve("/bin/b", ["' + huge + b'"], NULL) = 0\n', status=2).stderr
    assert 'line 3 ' in message and '64 MiB' in message


@pytest.mark.parametrize(
    'line',
    [
        b'10 1800000001.0 execve("/bin/b", ["b\n',
        b'10 1800000001.0 +++ exited with honour +++\n',
        b'10 1800000001.0 vfork() = many\n',
        b'10 18000#0001.0 execve("/bin/b", ["b"], NULL) = 0\n',
        b'10 1800000001.0 --- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_EX\n',
    ],
)
def test_an_event_that_cannot_be_read_is_counted_and_located(line):
    filler = b'10 1800000000.5 getpid() = 10\n' * 20_000
    document = run_json(stdin=FIRST + filler + line + filler + line + LAST)
    assert '2 event lines could not be read, the first at line 20002,' in document['warnings'][0]


def write_to(descriptor, *arguments):
    return subprocess.run(
        [EXECTIME, *map(str, arguments)], stdout=descriptor, stderr=subprocess.PIPE, env=environment(), text=True
    )


@pytest.mark.parametrize('arguments', [[BUILD], [BUILD, '-n', 'all', '--format', 'json'], ['--help'], ['--version']])
def test_a_full_disk(arguments):
    with open('/dev/full', 'w') as full:
        result = write_to(full, *arguments)
    assert result.returncode == 2 and 'No space left on device; free some space' in result.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = write_to(writer, BUILD, '-n', 'all')
    os.close(writer)
    assert (result.returncode, result.stderr) == (2, '')


def test_a_set_of_20000_live_files_needs_few_descriptors(tmp_path):
    children = range(1000, 21_000)
    (tmp_path / 't.10').write_text(
        FIRST[3:].decode() + ''.join(f'1800000001.{pid:06} vfork() = {pid}\n' for pid in children) + LAST[3:].decode()
    )
    for pid in children:
        (tmp_path / f't.{pid}').write_text(
            '1800000002.0 execve("/bin/b", ["b"], NULL) = 0\n1800000003.0 +++ exited with 0 +++\n'
        )

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    document = run_json(tmp_path, preexec_fn=limit)
    assert (document['exec_count'], document['execs'][0]['self_ns'], document['warnings']) == (20_001, 8 * 10**9, [])


LTRACE = b'''4100 10:00:00.001000 getenv("LANG") = "C"
4100 10:00:00.002000 fork() = 4101
4101 10:00:02.005000 +++ exited (status 0) +++
'''
# One stored block, under the header that `zstd --long=31` writes when it reads a pipe.
LONG_WINDOW = b'\x28\xb5\x2f\xfd\x00\xa8' + (len(FIRST) << 3 | 1).to_bytes(3, 'little') + FIRST
IN_UTF_16 = (FIRST + LAST).decode().encode('utf-16')


@pytest.mark.parametrize('data, cause', [
    (quopri.encodestring(GOOD.read_bytes()), 'quoted-printable'),
    (LTRACE, 'ltrace'),
    (b'4495 1800000000.110341 SYS_brk(0)  = 0x55c7b989d000\n', 'ltrace'),
    (LTRACE + b'4663 10:00:03.000000 SYS_execve("/bin/true", 0x55c7, 0x55c8 <no return ...>\n', 'ltrace'),
    (b'trace.10:' + FIRST[3:] + b'trace.11:' + FIRST[3:], 'grep'),
    (LONG_WINDOW, 'zstd -dc --long=31'),
    (IN_UTF_16[2:], 'UTF-16 without a byte-order mark'),
    (IN_UTF_16[:-1], 'UTF-16 but is damaged'),
    (IN_UTF_16[:40] + b'\x00\xd8' + IN_UTF_16[40:], 'UTF-16 but is damaged'),
], ids=['mail', 'ltrace', 'ltrace-S', 'ltrace-S-exec', 'grep',
        'window', 'unmarked', 'odd-length', 'half-a-pair'])
def test_what_only_looks_like_a_log_is_named(data, cause):
    assert cause in refusal(stdin=data)


def test_a_log_may_quote_such_text():
    quoted = b'10 1800000001.0 write(1, "f() =3D 0 +++ exited (status 0) +++", 35) = 35\n'
    assert run_json(stdin=FIRST + quoted + LAST)['exec_count'] == 1

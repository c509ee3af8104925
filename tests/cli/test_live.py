"""Real strace, with each set of options that people use, on sleeps of known length."""
import subprocess

import pytest

from harness import MS, all_execs, environment, strace

SCRIPT = '''
sleep 0.2 & (sleep 0.1; echo noise >&2; printf 12 >&2; true); wait
sleep 30 & sleep 0.05; kill -9 $!; wait
exit 3
'''
COMMAND = ['sh', '-c', SCRIPT]
OPTIONS = [
    '-ttt',
    '-tt -T',
    '-r',
    '-ttt -r',
    '--timestamps=unix,ns',
    '-ttt -Y -yy',
    '-ttt -xx',
    '-ttt -v',
    '-ttt -n -i',
    '-ttt -X raw',
    '-ttt -X verbose',
    '-ttt -z',
    '-ttt -qq',
    '-ttt -C',
    '-ttt -e write=2',
    '-ttt -k -e trace=%process',
    '-ttt --seccomp-bpf -e trace=%process',
]


def assert_is_the_script(document):
    """A loaded machine only makes things longer, and everything is inside the shell's time."""
    shell, *sleeps = document['execs']
    assert (shell['argv'][0], shell['exit_code'], shell['parent']) == ('sh', 3, None)
    assert shell['duration_ns'] >= 245 * MS
    by_length = {row['argv'][1]: row for row in sleeps}
    killed = by_length.pop('30', None)  # on a busy machine it may be killed before its exec
    assert not killed or killed['signal'] == 'SIGKILL'
    assert sorted(by_length) == ['0.05', '0.1', '0.2']
    for length, row in by_length.items():
        assert float(length) * 980 * MS <= row['duration_ns'] <= shell['duration_ns'] - shell['self_ns']
        assert (row['parent'], row['exit_code'], row['self_ns']) == (shell['id'], 0, row['duration_ns'])
    assert not any('could not be read' in warning for warning in document['warnings'])


@pytest.mark.parametrize('options', OPTIONS)
def test_to_a_file(options, tmp_path):
    assert_is_the_script(all_execs(strace(tmp_path / 'log', *COMMAND, flags=['-f', *options.split()])))


@pytest.mark.parametrize(
    'options', ['-ttt', '-ttt -q', '-ttt -qq', '-r', '-tt -e trace=%process', '-ttt -q -e trace=%process']
)
def test_on_standard_error_among_the_programs_own_output(options):
    traced = subprocess.run(['strace', '-f', *options.split(), *COMMAND], capture_output=True, env=environment())
    assert_is_the_script(all_execs(stdin=traced.stderr))


def test_a_file_per_task(tmp_path):
    assert_is_the_script(all_execs(strace(tmp_path / 'trace', *COMMAND, flags=['-ff', '-ttt'])))


def test_the_merge_of_those_files(tmp_path):
    prefix = strace(tmp_path / 'trace', *COMMAND, flags=['-ff', '-ttt'])
    merged, apart = all_execs(stdin=subprocess.check_output(['strace-log-merge', prefix])), all_execs(prefix)
    # The cost of a call is estimated from neighbouring lines, which are others once the files are merged.
    assert .3 < merged['tracer_ns'] / apart['tracer_ns'] < 3
    for row in *merged['execs'], *apart['execs']:
        del row['tracer_ns'], row['mostly_tracer']
    assert merged['execs'] == apart['execs']


@pytest.mark.parametrize('options', ['', '--pidns-translation'])
def test_inside_a_pid_namespace(options, tmp_path):
    unshare = ['unshare', '--user', '--pid', '--fork']
    if subprocess.run([*unshare, 'true'], capture_output=True).returncode:
        pytest.skip('user namespaces are not allowed here')
    document = all_execs(strace(tmp_path / 'log', *unshare, *COMMAND, flags=['-f', '-ttt', *options.split()]))
    outer = document['execs'].pop(0)
    assert document['execs'][0]['parent'] == outer['id']
    document['execs'][0]['parent'] = None
    assert_is_the_script(document)


def test_failed_probes_are_counted_and_never_listed(tmp_path):
    document = all_execs(strace(tmp_path / 'log', 'env', 'PATH=/no/a:/no/b:/usr/bin:/bin', 'sleep', '0.01'))
    assert [row['end'] for row in document['execs']] == ['exec', 'exit']
    assert document['failed_exec_count'] in (2, 3)

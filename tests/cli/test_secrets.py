"""No output shows a secret by default, and masking changes no answer. Every secret here is made up."""
import json
import re

import pytest

from harness import all_execs, run, run_json

WORDS = 'winter-blue-kettle'
GENERATED = 'Zq8xKvB7mN2pL9wR4tY6uE1a'
OUTPUTS = [['report'], ['tree'], ['blame'], ['explain', '--id', '2'], ['symbolize'], ['--by', 'label'],
           ['--format', 'json'], ['--format', 'csv'], ['--format', 'markdown'], ['export', '--format', 'html'],
           ['export', '--format', 'perfetto'], ['export', '--format', 'folded']]


def log_of(*commands):
    """A shell runs each command for a second."""
    lines = ['10 1700000000.000000 execve("/bin/sh", ["sh"], NULL) = 0']
    for i, command in enumerate(commands):
        words = ', '.join(f'"{word}"' for word in command)
        lines += [f'10 {1700000000 + i}.000100 vfork() = {11 + i}',
                  f'{11 + i} {1700000000 + i}.000200 execve("/bin/{command[0]}", [{words}], NULL) = 0',
                  f'{11 + i} {1700000000 + i}.000300 write(3, "{command[-1]}", 20) = 20',
                  f'{11 + i} {1700000001 + i}.000000 +++ exited with 0 +++']
    return '\n'.join(lines) + f'\n10 {1700000000 + len(commands)}.000100 +++ exited with 0 +++\n'


@pytest.mark.parametrize('command, secret', [
    (['deploy', '--password=hunter2'], 'hunter2'),
    (['python3', WORDS], WORDS),
    ([WORDS], WORDS),
    (['deploy', f'https://example.org/hooks/{GENERATED}'], GENERATED),
], ids=['by-name', 'in-a-label', 'in-a-path', 'by-looks'])
def test_every_output_is_masked_unless_asked(command, secret):
    log, env = log_of(command), {'DEPLOY_TOKEN': WORDS}
    assert [output for output in OUTPUTS if secret in run(*output, stdin=log, env=env).stdout] == []
    assert secret in run('tree', '--no-redact', stdin=log, env=env).stdout


def test_errors_are_masked():
    assert WORDS not in run(f'--token={WORDS}', status=2).stderr
    assert WORDS not in run(f'/missing/{WORDS}', status=2, env={'DEPLOY_TOKEN': WORDS}).stderr


def test_the_recorder_masks_what_a_script_exports(tmp_path):
    (tmp_path / 'job.sh').write_text(f'export API_TOKEN={WORDS}\nmkdir "$API_TOKEN"\ncd "$API_TOKEN"\n/bin/true\n')
    result = run('record', '-o', 'run.log', '--', 'bash', 'job.sh', cwd=tmp_path)
    assert WORDS not in (tmp_path / 'run.log').read_text() + result.stderr
    assert all_execs(tmp_path / 'run.log')['execs'][1]['argv'] == ['mkdir', '***']


def test_a_masked_log_is_masked_further_by_the_readers_environment(tmp_path):
    run('record', '-q', '-o', tmp_path / 'run.log', '--', 'sh', '-c', 'exec /bin/true winter-"blue"-kettle')
    assert all_execs(tmp_path / 'run.log', env={'API_TOKEN': WORDS})['execs'][1]['argv'] == ['/bin/true', '***']


def test_a_log_with_secrets_is_private(tmp_path):
    run('record', '-q', '--no-redact', '-o', tmp_path / 'run.log', '--', 'true', '--token=abc')
    assert '--token=abc' in (tmp_path / 'run.log').read_text()
    assert (tmp_path / 'run.log').stat().st_mode & 0o077 == 0


@pytest.mark.parametrize('output', [['--by', 'site', '--format', 'markdown'], ['export', '--format', 'html']])
def test_shared_outputs_quote_a_script_only_when_asked(tmp_path, output):
    (tmp_path / 'job.sh').write_text(f'cat <<< {WORDS}\ntrue\n')
    run('record', '-q', '-o', 'run.log', '--', 'bash', 'job.sh', cwd=tmp_path)
    assert WORDS not in run(*output, tmp_path / 'run.log').stdout
    assert WORDS in run(*output, '--no-redact', tmp_path / 'run.log').stdout


def test_masking_keeps_a_baseline(tmp_path):
    log = log_of(['deploy', '--key', GENERATED, '-v', GENERATED, 'ghp_A1b2C3d4E5'], ['sh', '-c', 'TOKEN=abc make all'])
    for name, flags in (('masked', []), ('plain', ['--no-redact'])):
        run('baseline', *flags, '-o', tmp_path / name, '-', stdin=log)
    masked, plain = (json.loads((tmp_path / name).read_text())['steps'] for name in ('masked', 'plain'))
    assert masked == plain and 'arguments_digest' in masked[0]


def repeats(*arguments, **options):
    return [row for row in run_json('blame', *arguments, **options)['findings'] if row['kind'] == 'repeat']


def test_commands_that_differ_in_a_secret_are_not_repeats():
    assert repeats(stdin=log_of(*[['fetch', '--token=abc']] * 30))
    assert not repeats(stdin=log_of(*[['fetch', f'--token=abc{i}'] for i in range(30)]))


def test_the_recorder_keeps_masked_commands_apart(tmp_path):
    for token, is_repeat in (('abc', True), ('abc$n', False)):
        script = f'for n in $(seq 30); do /bin/sh -c : --token={token}; done'
        run('record', '-q', '-o', 'run.log', '--', 'sh', '-c', script, cwd=tmp_path)
        numbers = [line.split('secrets=')[1] for line in (tmp_path / 'run.log').open() if 'secrets=' in line][1:]
        assert (len(numbers), len(set(numbers))) == (30, 1 if is_repeat else 30)


def test_the_recorders_numbers_tell_commands_apart():
    def numbered(number):
        return re.sub(r'(?m)^(\d+) .*"fetch".*\n',
                      lambda line: f'{line[0]} * exectime context pid={line[1]} secrets={number(line[1])}\n',
                      log_of(*[['fetch', '--token=***']] * 30))
    assert repeats(stdin=numbered(lambda pid: 1)) and not repeats(stdin=numbered(lambda pid: pid))


@pytest.mark.parametrize('name, shown', [('DEPLOY_PSW', '***'), ('ALL_SECRETS', '***'), ('SECRET_REGION', WORDS)])
def test_names_of_variables(name, shown):
    assert run_json('tree', stdin=log_of(['tool', WORDS]), env={name: WORDS})['execs'][1]['argv'][1] == shown


@pytest.mark.parametrize('flags', [[], ['--no-redact']])
def test_targets_locks_and_files_are_masked(tmp_path, flags):
    (tmp_path / 'Makefile').write_text(
        f'all: first {GENERATED}\nfirst:\n\tflock $$API_TOKEN sleep 0.3 & sleep 0.1; flock $$API_TOKEN true\n'
        f'\t@cp Makefile $(API_TOKEN).txt\n{GENERATED}:\n\t@cat $(API_TOKEN).txt\n')
    env = {'API_TOKEN': WORDS}
    run('record', '-q', *flags, '-o', 'run.log', '--', 'make', cwd=tmp_path, env=env)
    shown = '' if flags else (tmp_path / 'run.log').read_text()
    for command in (['blame', '--by', 'target', '--format', 'json'], ['predict'], ['export', '--format', 'html']):
        shown += run(*command, tmp_path / 'run.log', env=env).stdout
    assert WORDS not in shown and GENERATED not in shown and '***.txt' in shown

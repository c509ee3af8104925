"""What the default report prints, in each format, and on a terminal."""
import csv
import fcntl
import io
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time

import pytest

from harness import DATA, EXECTIME, MS, environment, run, run_json
from story import Story

BUILD = DATA / 'workloads' / 'cmake-build.log'
SHELL = DATA / 'forms' / 'snapd-trace-exec-style.log'
HOSTILE = (
    r'10 1800000000.0 execve("=cmd|\33]0;x\7", ["=cmd", "\33[2J\302\233\342\200\256", "a|b`c<img>", "\377\n\177", '
    r'"--token=hunter2hunter2"], NULL) = 0'
    '\n10 1800000001.0 +++ killed by SIGSEGV (core dumped) +++\n'
)


def labels(*arguments):
    return [row['label'] for row in run_json(BUILD, *arguments)['execs']]


def test_text():
    assert (
        run(DATA / 'forms' / 'prefix-file.log', '-n', '2', '--sort', 'self', '--exclude', 'sleep|cat').stdout
        == '''\
  WALL    SELF   START    PID  END     COMMAND
18.5ms  18.5ms  41.9ms  15070  exit 1  /bin/false
 2.2ms   2.2ms   8.0ms  15074          /bin/true

  SELF  EXECS  PROGRAM
18.5ms      1  false
 2.2ms      1  true

Total time 60.4ms, 5 execs (2 selected), 0 failed execs
'''
    )


def test_an_exec_with_no_end_is_marked():
    for format in ('text', 'markdown'):
        shown = run(DATA / 'forms' / 'truncated-strace-killed.log', '--format', format).stdout
        assert len(re.findall(r'\d[mu]s\+ .* no end ', shown)) == 2


@pytest.mark.parametrize('width', [48, 60, 80, 132])
@pytest.mark.parametrize('locale', ['C', 'C.UTF-8'])
def test_a_command_is_shortened_around_what_tells_it_apart(width, locale):
    lines = run(
        BUILD, '--match', '/cc1$', '-n', 'all', env={'COLUMNS': str(width), 'LC_ALL': locale}
    ).stdout.splitlines()
    assert max(map(len, lines)) <= width
    assert re.search(r' cc1 .*parser_big\.c( |$)', lines[1])
    assert locale != 'C' or all(line.isascii() for line in lines)


def test_wide_characters_count_twice():
    log = '10 1800000000.0 execve("/bin/echo", ["echo", "' + r'\346\274\242' * 100 + '"], NULL) = 0\n'
    row = run(stdin=log, env={'COLUMNS': '80'}).stdout.splitlines()[1]
    assert 78 <= len(row) + row.count('漢') <= 80


def test_selection_and_order():
    assert len(labels()) == 10 and len(labels('-n', 'all')) == 121 and labels('-n', '0') == []
    assert labels('--sort', 'self', '-n', '2') == ['cc1 parser_big.c', 'python3 gen_tables.py']
    assert labels('--match', r'parser_big\.c', '--exclude', r'^/usr/bin/cc$', '--min', '250ms') == ['cc1 parser_big.c']
    assert len(labels('--min', '2')) == len(labels('--min', '2000ms')) == 4
    assert 'leave no exec' in run(BUILD, '--min', '2min').stderr


def test_many_short_runs_show_in_the_second_table():
    assert re.search(r'(?m)^ *\d+ms +150  sed$', run(DATA / 'workloads' / 'script-loop.log').stdout)


@pytest.mark.parametrize('by', ['program', 'label'])
def test_totals_agree_with_the_execs(by):
    execs, rows = run_json(BUILD, '-n', 'all')['execs'], run_json(BUILD, '--by', by)['rows']
    assert sum(row['count'] for row in rows) == 121
    assert [row['self_ns'] for row in rows] == sorted((row['self_ns'] for row in rows), reverse=True)
    for row in rows:
        members = [each for each in execs if (each['label'] if by == 'label' else each['label'].split()[0]) == row[by]]
        walls = sorted(each['duration_ns'] for each in members)
        median = (walls[len(walls) // 2] + walls[(len(walls) - 1) // 2]) // 2
        assert (row['total_ns'], row['max_ns'], row['median_ns']) == (sum(walls), walls[-1], median)
        assert row['self_ns'] == sum(each['self_ns'] for each in members)
    table = list(csv.DictReader(io.StringIO(run(BUILD, '--by', by, '--format', 'csv').stdout)))
    assert [(line[by], int(line['self_ns'])) for line in table] == [(row[by], row['self_ns']) for row in rows]


def test_snapd():
    assert run(SHELL, '--format', 'snapd', '-n', '3').stdout == (
        'Slowest 3 exec calls during snap run:\n  0.025s /usr/bin/cat\n  0.026s /usr/bin/sleep\n  0.036s /usr/bin/sh\n'
        'Total time: 0.047s\n'
    )
    assert run(DATA / 'forms' / 'first-exec-fails.log', '--format', 'snapd').stdout == ''


def test_csv_has_the_numbers_of_the_json():
    rows = list(csv.DictReader(io.StringIO(run(SHELL, '--format', 'csv').stdout)))
    execs = run_json(SHELL)['execs']
    assert len(rows) == len(execs) == 5
    for row, each in zip(rows, execs):
        assert all(row[key] == ('' if each[key] is None else str(each[key])) for key in row.keys() - {'command'})


@pytest.mark.parametrize('format', ['text', 'json', 'csv', 'markdown', 'snapd'])
def test_no_control_character_gets_out(format):
    result = run('--format', format, stdin=HOSTILE)
    assert 'cmd' in result.stdout
    assert not re.search('[\0-\t\v-\x1f\x7f-\x9f\u202e]', result.stdout + result.stderr)


def test_hostile_text_stays_text():
    assert run_json(stdin=HOSTILE)['execs'][0]['argv'][1:4] == ['\x1b[2J\x9b\u202e', 'a|b`c<img>', '\ufffd\n\x7f']
    row = list(csv.reader(io.StringIO(run('--format', 'csv', stdin=HOSTILE).stdout)))[1]
    assert not any(cell.startswith(tuple('=+-@')) for cell in row)
    table = run('--format', 'markdown', stdin=HOSTILE).stdout.splitlines()
    assert len(re.findall(r'(?<!\\)\|', table[2])) == table[0].count('|')
    assert re.search(r'\| `` .*<img>.* `` \|$', table[2])


def test_markdown_masks_secrets_unless_told_not_to():
    assert 'hunter2' not in run('--format', 'markdown', stdin=HOSTILE).stdout
    assert 'hunter2' in run('--format', 'markdown', '--no-redact', stdin=HOSTILE).stdout


def test_the_environment_is_never_printed():
    log = '10 1800000000.0 execve("/bin/a", ["a"], ["KEY=hunter2) = 0"]) = 0\n'
    assert run_json(stdin=log)['execs'][0]['argv'] == ['a']


def on_terminal(*arguments, columns=90, feed=None, **env):
    """Everything that reaches the screen. `feed` writes to standard input."""
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack('4H', 24, columns, 0, 0))
    process = subprocess.Popen(
        [EXECTIME, *map(str, arguments)],
        stdin=subprocess.PIPE if feed else device,
        stdout=device,
        stderr=device,
        env=environment(**env),
    )
    os.close(device)
    if feed:
        with process.stdin:
            feed(process.stdin)
    shown = b''
    try:
        while chunk := os.read(screen, 65536):
            shown += chunk
    except OSError:  # how a terminal says that its last writer has gone
        pass
    os.close(screen)
    process.wait()
    return shown.decode()


def test_colour_and_width_follow_the_terminal():
    assert '\x1b[1m' in on_terminal(BUILD) and '\x1b[1m' in run(BUILD, '--color', 'always').stdout
    assert '\x1b' not in on_terminal(BUILD, '--color', 'never') + run(BUILD).stdout
    plain = on_terminal(BUILD, columns=70, NO_COLOR='1')
    assert '\x1b' not in plain and 60 < max(map(len, plain.splitlines())) <= 70


def test_a_terminal_is_not_read_as_a_log():
    assert 'strace -f -ttt' in on_terminal()


def test_progress_shows_on_a_terminal_once_reading_is_slow():
    def slowly(pipe):
        pipe.write(BUILD.read_bytes() + b'\n' * 2_000_000)  # more than a pipe holds, so reading has begun
        pipe.flush()
        time.sleep(0.6)

    assert re.search(r'reading: \d+ MB\r\x1b\[K.*WALL', on_terminal('-', feed=slowly))


@pytest.mark.parametrize('threads', ['1', '2'])
def test_ctrl_c_on_a_pipe_prints_the_report_so_far(threads):
    with subprocess.Popen(
        [EXECTIME, '--threads', threads],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so that exectime is reading by the time of the signal.
        padding = (b' ' * 999 + b'\n') * 2000
        process.stdin.write((DATA / 'forms' / 'truncated-strace-killed.log').read_bytes() + padding)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 0
        assert b'sleep 0.3' in process.stdout.read() and b'interrupted' in process.stderr.read()


def one_exec(*arguments):
    story = Story(None)
    story.run(None, list(arguments), 0, 10)
    return str(story)


def test_markdown_is_utf_8_in_every_locale():
    shown = {run('--format', 'markdown', stdin=one_exec('echo', r'caf\303\251', 'x' * 200), env={'LC_ALL': name}).stdout
             for name in ('C', 'C.UTF-8')}
    assert len(shown) == 1 and 'café' in shown.pop()


@pytest.mark.parametrize('locale, pattern, count', [
    ('C.UTF-8', 'caf[éè]$', 1), ('C.UTF-8', '(?i)CAFÉ', 1), ('C.UTF-8', 'caf..$', 0), ('C.UTF-8', r'caf\xc3\xa9', 1),
    ('C', 'caf..$', 1), ('C', 'café', 1)])
def test_patterns_follow_the_locale(locale, pattern, count):
    log = one_exec('echo', r'\377', r'caf\303\251')
    assert len(run_json('--match', pattern, stdin=log, env={'LC_ALL': locale})['execs']) == count


@pytest.mark.parametrize('program', ['bash', 'python3'])
def test_a_shortened_command_shows_the_start_of_its_code(program):
    assert 'for shard in' in run(stdin=one_exec(program, '-c', 'for shard in 1 2; do echo; done; ' * 20)).stdout


def test_a_command_that_is_shown_runs_as_the_original_did():
    shown = run('--format', 'csv', stdin=one_exec('printf', '%s', r"a\nb\t'\\n\33f")).stdout
    command = next(csv.DictReader(io.StringIO(shown)))['command']
    assert subprocess.check_output(['bash', '-c', command]) == b"a\nb\t'\\n\x1bf"


def commands_shown(story, *options):
    lines = run(*options, stdin=str(story)).stdout.split('\n\n')[0].splitlines()
    return [line[lines[0].index('COMMAND'):] for line in lines[1:]]


def test_a_chain_of_wrappers_takes_one_line():
    story = Story('sh job.sh')
    outer = story.run(story.root, 'make', 5, 995)
    inner = story.run(story.run(outer, 'make -C a', 10, 990), 'ninja', 15, 985)
    story.run(story.run(inner, 'cc a.c', 20, 980), 'cc1 a.c', 25, 975)
    story.run(inner, 'cc b.c', 20, 500)
    assert commands_shown(story, '-n', '3') == ['sh > make x2 > ninja', 'cc > cc1 a.c', 'cc b.c']
    assert len(commands_shown(story, '-n', 'all')) == 7
    assert [row['label'] for row in run_json('-n', '2', stdin=str(story))['execs']] == ['sh job.sh', 'make']


@pytest.mark.parametrize('parent, child_end', [({'cpu': 500}, 890), ({'status': 1}, 890), ({}, 600), ({}, 905)],
                         ids=['computed', 'failed', 'went-on', 'left-early'])
def test_a_parent_that_did_more_than_wait_keeps_its_line(parent, child_end):
    story = Story(end=2000)
    story.run(story.run(story.root, 'driver', 0, 900, **parent), 'tool', 10, child_end, wait=None)
    assert commands_shown(story) == ['sh job.sh', 'driver', 'tool']


def test_the_first_help_leaves_symbols_to_the_second():
    assert 'exectime record' in run('--help').stdout and '--sysroot' not in run('--help').stdout
    assert '--sysroot' in run('report', '--help').stdout


def test_an_env_script_and_its_interpreter_are_one_run():
    story = Story()
    for start, end in (100, 200), (300, 500), (600, 900):
        story.execute(story.run(story.root, 'job.sh', start, end), start + 1, 'bash /usr/bin/job.sh')

    def job(*options):
        rows = run_json('--by', 'label', *options, stdin=str(story))['rows']
        return next((row['count'], row['median_ns'] // MS) for row in rows if row['label'] == 'job.sh')
    assert job() == (3, 200)
    assert job('--min', '50ms') == (3, 199)


def test_time_that_is_the_tracers_is_marked(tmp_path):
    story = Story('find .', end=500)
    for call in range(1, 10_000):
        story.line(story.root, call / 20, 'getppid() = 1')
    log = tmp_path / 'log'
    log.write_text(str(story))
    assert run_json(log)['execs'][0]['mostly_tracer'] and run_json('--by', 'program', log)['rows'][0]['mostly_tracer']
    for options in [], ['--by', 'label'], ['--format', 'markdown']:
        assert 'mostly tracer' in run(log, *options).stdout
    assert not any(row['mostly_tracer'] for row in run_json(BUILD)['execs'])


def test_markdown_says_how_many_groups_it_leaves_out():
    story = Story()
    for n, program in enumerate(['as', 'ld', 'cc1']):
        story.run(story.root, program, 100 * n + 1, 100 * n + 50)
    assert '\nAnd 3 more.\n' in run('--by', 'program', '-n', '1', '--format', 'markdown', stdin=str(story)).stdout
    assert 'more' not in run('--by', 'program', '--format', 'markdown', stdin=str(story)).stdout


def test_markdown_escapes_a_bar_only_in_a_table():
    story = Story()
    story.run(story.root, 'a|b', 10, 900, wait=None)
    story.run(story.root, 'c|d', 20, 5000, wait=None)
    lines = run('blame', '--format', 'markdown', stdin=str(story)).stdout.splitlines()
    assert any('`c|d`' in line for line in lines)
    assert not any('\\|' in line for line in lines if not line.startswith('|'))


@pytest.mark.parametrize('options', [[], ['--by', 'label'], ['blame']])
def test_markdown_masks_its_warnings_unless_told_not_to(tmp_path, options):
    """This warning names one of the files of `strace -ff`."""
    lines = [line.split(' ', 1)[1] for line in str(Story()).splitlines(True)]
    (tmp_path / 'token=hunter2.101').write_text(''.join([lines[0], '1700000000.5 execve("/bin/cut\n', *lines[1:]]))
    arguments = *options, '--format', 'markdown', 'token=hunter2'
    masked = run(*arguments, cwd=tmp_path).stdout
    assert r'token=\*\*\*' in masked and 'hunter2' not in masked
    assert 'token=hunter2' in run(*arguments, '--no-redact', cwd=tmp_path).stdout

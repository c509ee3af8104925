"""Commands that read one run must agree about it."""
import pytest
from gate_logs import Logs, Step, compare, found, job, log_text
from harness import MS, run, run_json
from story import Story


@pytest.fixture
def logs(tmp_path):
    return Logs(tmp_path)


def upload(ms, through_script):
    """head is blocked on its reader, which goes on for 400 ms after head has ended."""
    story = Story(end=ms + 420)
    writer = story.run(story.root, 'head', 5, ms)
    reader = story.run(story.root, 'bash send.sh' if through_script else 'upload', 6, ms + 410)
    if through_script:
        story.run(reader, 'upload', 8, ms + 400)
    lines = str(story).splitlines(True)
    lines[0] += ' * exectime format 1\n'
    end = next(i for i, line in enumerate(lines) if line.startswith(f'{writer} ') and '+++' in line)
    lines.insert(end, f' * exectime wait pid={writer} on={reader} how=write from_ns={MS} until_ns={(ms - 6) * MS}\n')
    return ''.join(lines)


@pytest.mark.parametrize('through_script', [False, True])
def test_check_does_not_blame_a_blocked_writer(logs, through_script):
    old, new = (logs.file(upload(ms, through_script)) for ms in (100, 3000))
    assert found(compare(old, new)) == [('gross', 'upload')]


def test_a_writer_that_waits_for_an_ignored_step_is_still_reported(logs):
    old, new = (logs.file(upload(ms, False)) for ms in (100, 3000))
    assert found(compare(old, new, '--exclude', 'upload')) == [('gross', 'head')]


def through_shim(ms):
    """The shim runs `lookup`, and then replaces itself with the real tool."""
    text = log_text(job(Step('/ci/shims/tool', 2, [Step('lookup', ms, site='/ci/shims/tool:2')], site='/ci/ci.sh:7')),
                    recorder=True)
    head, tail = text.split(' * exectime usage pid=101 ')
    time = tail.splitlines()[1].split()[1]
    return (f'{head}101 {time} execve("/ci/real/tool", ["tool"], 0x7ffd /* 9 vars */) = 0\n'
            ' * exectime script pid=101 language=shell file="/ci/shims/tool" line=3\n'
            f' * exectime usage pid=101 {tail}')


def test_every_command_names_the_line_that_ran_a_shim(logs):
    old, new = (logs.file(through_shim(ms)) for ms in (100, 900))
    assert run_json('blame', '--by', 'site', new)['rows'][0]['label'] == '/ci/ci.sh:7'
    assert run_json('diff', old, new)['rows'][0]['started_at']['line'] == 7
    assert compare(old, new)['findings'][0]['started_at']['line'] == 7
    assert 'shims/tool:' not in run('--by', 'site', new).stdout


def test_a_label_that_looks_like_an_ancestry_is_one_ancestor(logs):
    """The script's own time rises with the execs that it forks, and is part of their finding."""
    old, new = (logs.file(log_text(job(Step('a_b.sh', 10 * count, [Step('sed')] * count))).replace('a_b', 'a > b'))
                for count in (2, 300))
    assert [(one['label'], one['under']) for one in compare(old, new)['findings']] == [('sed', 'ci.sh > a > b.sh')]

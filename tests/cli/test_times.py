"""Telling strace's times from other numbers, and one style of time from another."""
import re

import pytest

from harness import all_execs

S = 10**9
EXEC = 'execve("/bin/a", ["a"], 0x7f /* 1 var */) = 0'
EXITED = '+++ exited with 0 +++'
STYLES = {
    'ttt': ('1800000000.000000', '1800000002.000000'),
    'ttt with pids': ('500   1800000000.000000', '500   1800000002.000000'),
    'whole seconds': ('1800000000', '1800000002'),
    'r': ('     0.000000', '     2.000000'),
    'tt': ('10:00:00.000000', '10:00:02.000000'),
}


def one_run(style, between=''):
    start, end = STYLES[style]
    return f'{start} {EXEC}\n{between}{end} {EXITED}\n'


@pytest.mark.parametrize('style', STYLES)
@pytest.mark.parametrize('text', ['3 error(s) found\n', '10 20 file(s)\n', '42 --- done\n', '02:00:00 main(): up\n'])
def test_a_number_in_foreign_text_is_no_timestamp(style, text):
    assert all_execs(stdin=text + one_run(style, text) + text) == all_execs(stdin=one_run(style))


@pytest.mark.parametrize('indent', ['', '    '])
@pytest.mark.parametrize('boot', [20, 1000])
def test_a_clock_that_starts_in_1970_is_not_taken_for_deltas(indent, boot):
    child = '[pid   501] '
    lines = [('', EXEC), ('', 'vfork() = 501'), (child, EXEC), (child, EXITED), ('', EXITED)]
    text = ''.join(f'{indent}{pid}{boot + i}.000000 {body}\n' for i, (pid, body) in enumerate(lines))
    assert [row['duration_ns'] for row in all_execs(stdin=text)['execs']] == [4 * S, S]


@pytest.mark.parametrize('other', ['tt', 'ttt with pids'])
@pytest.mark.parametrize('comes_first', [False, True])
def test_an_added_run_in_another_form_is_not_dropped_in_silence(other, comes_first):
    main = one_run('ttt', '1800000001.000000 getpid() = 1\n' * 20)
    document = all_execs(stdin=one_run(other) + main if comes_first else main + one_run(other))
    assert f'2 event lines could not be read, the first at line {1 if comes_first else 23},' in document['warnings'][0]


CLOCKED = '''[pid    10] 09:59:58.000000 execve("/bin/sh", ["sh"], NULL) = 0
[pid    10] 09:59:58.010000 vfork() = 11
[pid    11] 09:59:58.020000 execve("/bin/tar", ["tar"], NULL) = 0
[pid    11] 10:00:01.010000 +++ exited with 0 +++
[pid    10] 10:00:01.020000 +++ exited with 0 +++
'''


@pytest.mark.parametrize('old, new', [(' 09:', ' 9:'), (' 09:', '  9:'), (r'(\[.*\]) (\S+) (?=[ev+])', r'\2 \1 ')])
def test_a_short_hour_and_a_time_before_the_pid(old, new):
    text = re.sub(old, new, CLOCKED)
    assert text != CLOCKED and all_execs(stdin=text) == all_execs(stdin=CLOCKED)


@pytest.mark.parametrize('name, took, is_doubted', [('trace.4100', 0, True), ('log', 4, True), ('log', 0, False)])
def test_the_deltas_of_one_file_of_a_set_do_not_add_up(name, took, is_doubted, tmp_path):
    (tmp_path / name).write_text(f'''     0.000000 execve("/bin/sh", ["sh"], NULL) = 0 <0.000400>
     0.000200 wait4(-1, NULL, 0, NULL) = 4101 <{took}.000070>
     0.000100 +++ exited with 0 +++
''')
    assert any('-ff -r' in warning for warning in all_execs(tmp_path / name)['warnings']) == is_doubted


@pytest.mark.parametrize('pid', ['', '200 '])
@pytest.mark.parametrize('comes_first', [False, True])
def test_an_added_run_without_times_is_not_dropped_in_silence(pid, comes_first):
    runs = ['100 1700000000.000000 execve("/bin/a", ["a"], NULL) = 0\n100 1700000001.000000 +++ exited with 0 +++\n',
            f'{pid}execve("/bin/b", ["b"], NULL) = 0\n{pid}+++ exited with 0 +++\n']
    [warning] = all_execs(stdin=''.join(runs[::-1] if comes_first else runs))['warnings']
    assert '2 event lines could not be read' in warning

"""Telling strace's times from other numbers, and one style of time from another."""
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

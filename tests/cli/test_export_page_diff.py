"""The page of `diff --format html`, in headless Chromium."""
import re

import pytest

from gate_logs import Logs, Step, job, log_text
from harness import run, run_json
from page_tools import click_row, facts_of, picked_out, pixel_on, point_on, selected, table_of, view_of
from story import Story


def write_run(path, steps):
    """Takes (command, milliseconds), which a shell runs one after another."""
    story, start = Story(end=sum(length for _, length in steps) + 20), 10
    for command, length in steps:
        story.run(story.root, command, start, start + length)
        start += length
    path.write_text(str(story))
    return path


@pytest.fixture
def logs(tmp_path):
    return [write_run(tmp_path / 'old.log', [('cc -O0 a.c', 400), ('ld', 300), ('pack', 300), ('lint', 200)]),
            write_run(tmp_path / 'new.log', [('cc -O2 --token=hunter2 a.c', 1400), ('ld', 300), ('pack', 150),
                                             ('sign', 500)])]


def test_both_runs_share_one_time_scale(show, logs):
    page = show(*logs, command='diff')
    assert [text.split('/')[-1] for text in page.texts('.chart h3')] == [
        'old.log1.22s, 5 execs', 'new.log2.37s, 5 execs']
    assert view_of(page) == [0, 2370e6]
    ends = page.evaluate("""page.charts.map(({bars}) => {
        const pixels = bars.getContext('2d').getImageData(0, 3, bars.width, 1).data;
        const isBar = x => [0, 1, 2, 3].every(i => pixels[4 * x + i] === pixels[4 * (page.view.left + 3) + i]);
        return [...Array(bars.width).keys()].findLast(isBar) - page.view.left;
    })""")
    assert ends[0] / ends[1] == pytest.approx(1220 / 2370, abs=0.01)


def test_the_changed_steps_are_picked_out(show, logs):
    page = show(*logs, command='diff')
    assert [row[:4] for row in table_of(page)[:4]] == [
        ['cc a.c', '+1.00s', '400ms', '1.40s'], ['sign added', '+500ms', '–', '500ms'],
        ['lint removed', '−200ms', '200ms', '–'], ['pack', '−150ms', '300ms', '150ms']]
    assert page.text('#rows .arguments') == '-O0 -> -O2 --token=***'
    slower, same, faster = [pixel_on(page, label, 0.15) for label in ('cc a.c', 'ld', 'pack')]
    assert slower == pixel_on(page, 'sign', 0.15) and slower[0] > slower[1] + 50
    assert faster[1] > faster[0] + 50 and max(same[:3]) - min(same[:3]) < 20
    assert selected(page) == 'cc a.c'
    facts = facts_of(page)
    assert (facts['New arguments'], facts['Lost arguments']) == ('-O2 --token=***', '-O0')
    assert 'hunter' not in page.text('#run')


def test_a_row_and_the_address_reach_into_either_run(show, logs):
    page = show(*logs, command='diff')
    click_row(page, 'pack')
    assert picked_out(page) == ['pack', 'pack'] and 'new run' in page.text('#details-title')
    page.click_at(*point_on(page, 'lint')[0])
    page.reload()
    assert selected(page) == 'lint' and 'old run' in page.text('#details-title')
    assert page.text('#rows .chosen .text') == 'pack'


def cmake_build(flag, ms, jobs):
    """Its compilers lie seven levels down, as CMake's do."""
    work = Step(f'make -j{jobs}', 1, [Step('sh -c cc', 1, [Step(f'cc {flag} -c m{n}.c', 1, [
        Step(f'cc1 {flag} m{n}.c', ms, cpu_ms=ms)])]) for n in range(8)], jobs=jobs)
    for depth in range(3):
        work = Step(f'wrapper{depth}', 1, [work])
    return job(Step(f'cmake --build b -j{jobs}', 5 - jobs / 10, [work]))


@pytest.fixture
def builds(tmp_path):
    logs = Logs(tmp_path)
    return logs.write(cmake_build('-O0', 100, 4)), logs.write(cmake_build('-O2', 300, 1))


def show_pair(show, tmp_path, old, new, *options, **look):
    logs = Logs(tmp_path)
    return show(*options, *(logs.file(side if isinstance(side, str) else log_text(side)) for side in (old, new)),
                command='diff', **look)


def colours(page):
    return page.evaluate('Object.fromEntries(page.execs.map(exec => [exec.label, exec.colour]))')


def is_in_view(page, selector):
    return page.evaluate(f'document.querySelector("{selector}").getBoundingClientRect().bottom <= innerHeight')


def test_the_page_has_the_opening_lines_and_the_rows_of_the_text(show, builds):
    page = show(*builds, command='diff')
    opening, table = run('diff', *builds).stdout.split('\n\n')[:2]
    lines = page.evaluate("""[...document.querySelectorAll('#causes :is(h2, li, p)')].map(
        line => [...line.childNodes].map(part => part.textContent).join(' '))""")
    assert lines == [' '.join(line.split()) for line in opening.splitlines()]
    assert '-j4 -> -j1' in lines[1] and '-O0 -> -O2' in lines[2]
    names = [re.split(r'  +', line)[-1] for line in table.splitlines()[1:] if not line.startswith(' ' * 10)]
    assert page.texts('#rows .text') == names and (names[0], names[-1]) == ('cc1 (8 files)', '(everything else)')
    assert is_in_view(page, '#causes') and is_in_view(page, '#rows tr')


def test_a_cause_and_a_folded_row_pick_out_their_execs(show, builds):
    page = show(*builds, command='diff')
    page.click('#causes li:nth-child(2) button')
    page.reload()
    assert {label.split()[0] for label in picked_out(page)} == {'cc', 'cc1'}
    click_row(page, 'cc1 (8 files)')
    assert picked_out(page) == sorted([f'cc1 m{n}.c' for n in range(8)] * 2)
    page.click('#groupings [value=label]')
    assert len(table_of(page)) == len(run_json('diff', '-n', 'all', *builds)['rows'])


def test_colour_follows_the_own_time_of_a_step_and_not_the_path(show, tmp_path, builds):
    assert colours(show(*builds, command='diff'))['cmake --build'] == 'altered'
    old = job(Step('xz', 500), Step('tar', 100), Step('sed', 10), jobs=2)
    new = job(Step('xz', 800), Step('tar', 1500), Step('sed', 10.1), jobs=2)
    page = show_pair(show, tmp_path, old, new)
    assert colours(page) == {'ci.sh': 'other', 'xz': 'slower', 'tar': 'slower', 'sed': 'other'}
    assert ['xz', '−500ms'] in [row[:2] for row in table_of(page)] and page.texts('#rows .faster') == []


def test_a_remainder_and_what_a_cut_off_log_never_reached_have_no_colour(show, tmp_path):
    old, new = (job(Step('xz', 200), Step('tar', ms), Step('docs', 900)) for ms in (300, 900))
    page = show_pair(show, tmp_path, old, new, '--match', 'xz')
    assert set(colours(page).values()) == {'other'} and page.texts('.slower, .faster') == []
    page = show_pair(show, tmp_path, old, ''.join(log_text(old).splitlines(True)[:-5]))
    assert set(colours(page).values()) == {'other'} and page.texts('.slower, .faster') == []
    assert 'The new log is cut off' in page.text('#causes')


def test_both_runs_open_with_their_top_lanes_in_view(show, builds):
    page = show(*builds, command='diff')
    assert page.evaluate('page.selected.row * 22 > page.charts[1].scroller.clientHeight')
    assert page.evaluate('page.charts.map(chart => chart.scroller.scrollTop)') == [0, 0]


def test_failed_commands_are_counted_for_each_run(show, tmp_path):
    page = show_pair(show, tmp_path, job(Step('grep', 50, status=1)), job(*[Step('test', 50, status=1)] * 2))
    assert facts_of(page, '#totals')['Failed commands'] == '1 → 2'
    page.click('#failed-old')
    assert picked_out(page) == ['grep']


@pytest.mark.parametrize('width', [900, 1024])
def test_long_names_and_the_run_of_the_details_stay_readable(show, tmp_path, width):
    old, new = (job(*(Step(f'integration_suite_of_the_storage_{name}_backend_with_a_cache', ms)
                      for name in 'abc')) for ms in (100, 300))
    page = show_pair(show, tmp_path, old, new, width=width)
    assert page.evaluate("""[...document.querySelectorAll('#rows .text')].every(name =>
        name.scrollWidth <= name.clientWidth &&
        name.getBoundingClientRect().right <= name.closest('td').getBoundingClientRect().right)""")
    assert page.evaluate("""{
        const side = document.querySelector('#details-title .side');
        side.getBoundingClientRect().right < side.parentElement.getBoundingClientRect().right && side.textContent;
    }""") == 'new run'


def test_keys_act_on_the_run_with_the_focus_and_o_goes_to_the_other(show, logs):
    def place():
        return page.evaluate("""[page.selected.label, page.selected.run.side,
            page.charts.find(chart => chart.scroller === document.activeElement).run.side]""")
    page = show(*logs, command='diff')
    page.evaluate('page.charts[0].scroller.focus()')
    page.press('ArrowDown', 'ArrowDown', 'ArrowRight')
    assert place() == ['ld', 'old', 'old']
    page.press('o')
    assert place() == ['ld', 'new', 'new']
    page.press('ArrowRight', 'ArrowRight', 'o')
    assert place() == ['sign', 'new', 'new'] and 'does not have this step' in page.text('#announcement')

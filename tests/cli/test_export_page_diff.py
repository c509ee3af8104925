"""The page of `diff --format html`, in headless Chromium."""
import pytest

from harness import run_json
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
        ['cc a.c arguments', '+1.00s', '400ms', '1.40s'], ['sign added', '+500ms', '–', '500ms'],
        ['lint removed', '−200ms', '200ms', '–'], ['pack', '−150ms', '300ms', '150ms']]
    assert len(table_of(page)) == len(run_json('diff', '-n', 'all', *logs)['rows'])
    slower, same, faster = [pixel_on(page, label, 0.15) for label in ('cc a.c', 'ld', 'pack')]
    assert slower == pixel_on(page, 'sign', 0.15) and slower[0] > slower[1] + 50
    assert faster[1] > faster[0] + 50 and max(same[:3]) - min(same[:3]) < 20
    assert (selected(page), page.texts('.lead .text')[1]) == ('cc a.c', 'cc a.c')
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

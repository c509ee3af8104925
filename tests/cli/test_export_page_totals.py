"""The table, the leads and the findings on the page, in headless Chromium."""
import pytest

from exported import BUILD_LOG, log_of, one_after_another, perfetto_events, scripted_log
from harness import DATA, MS, run_json
from page_tools import click_row, facts_of, picked_out, point_on_strip, selected, table_of, view_of
from story import Story

WORKLOADS = DATA / 'workloads'


def sums_of(page):
    return {name: sums for name, *sums in page.evaluate(
        'page.table.rows.map(row => [row.name, row.onPath, row.count || 0, row.self])')}


@pytest.mark.parametrize('log, groupings', [
    (BUILD_LOG.read_text(), 'label phase'), ((WORKLOADS / 'pyenv-shim.log').read_text(), 'label phase'),
    ((WORKLOADS / 'pipeline.log').read_text(), 'label phase'), (scripted_log(), 'phase folder site source target')],
    ids=['build', 'shim', 'pipeline', 'scripted'])
def test_the_totals_are_those_of_blame(show, log, groupings):
    page = show(stdin=log)
    for grouping in groupings.split():
        page.click(f'[data-grouping={grouping}]')
        rows = run_json('blame', '--by', grouping, '-n', 'all', stdin=log)['rows']
        assert sums_of(page) == {row['label']: [row['path_ns'], row['count'], row['self_ns']] for row in rows}


def test_small_steps_share_a_row_as_in_blame(show):
    rows = run_json('blame', BUILD_LOG)['rows'][:-1]
    assert 'cc1 (various)' in [row['label'] for row in rows]
    assert [(name, sums[0]) for name, sums in sums_of(show(BUILD_LOG)).items()][:len(rows)] == [
        (row['label'], row['path_ns']) for row in rows]


def test_the_totals_sort_by_any_column(show):
    page = show(stdin=log_of([(None, 0, 9000, ['make']), (0, 100, 6000, ['ld'])] +
                             [(0, 6100 + 100 * i, 6150 + 100 * i, ['cc', f'{i}.c']) for i in range(5)]))
    page.click('[data-grouping=program]')
    for column, names in [('count', 'cc ld make'), ('count', 'ld make cc'), ('name', 'cc ld make'),
                          ('name', 'make ld cc'), ('self', 'ld make cc')]:
        page.click(f'th.by-{column} button')
        assert [row[0] for row in table_of(page)] == names.split()
    assert table_of(page)[2][-1] == '5'


def test_a_grouping_that_the_log_lacks_says_how_to_get_it(show):
    page = show(BUILD_LOG)
    assert page.evaluate('{ const tab = document.querySelector("[data-grouping=site]"); tab.disabled && tab.title }'
                         ).endswith('exectime record gives them')


def test_a_long_table_sums_the_rest_and_opens(show):
    page = show(stdin=one_after_another([[f'tool{i}'] for i in range(99)]))
    assert table_of(page)[-1] == ['40 more…', '39.1ms 39%']
    page.click('.rest button')
    assert len(table_of(page)) == 100


def test_the_table_follows_the_visible_range(show):
    page = show(stdin=scripted_log(), address='#t=0.6-0.8')
    assert page.text('#range') == 'in the 200ms in view, from 600ms'
    assert [row[:3] for row in table_of(page)] == [
        ['cc a.c', '90.0ms 45%', '90.0ms'], ['sed', '90.0ms 45%', '90.0ms'],
        ['make', '10.0ms 5%', '10.0ms'], ['sh gen.sh', '10.0ms 5%', '10.0ms']]
    assert {row[3] for row in table_of(page)} == {'?'}  # each runs out of view, and may have used its CPU there
    page.press(*'aaaaaaaaaaaaaaaaaaaaaaaa')
    page.wait_until('!page.tableTimer')
    assert [row[:2] for row in table_of(page)][0] == ['sed', '200ms 100%']
    page.press('0')
    assert page.text('#range') == 'in the whole run' and table_of(page)[0][1:] == ['660ms 66%', '660ms', '330ms', '2']


def test_the_rows_of_a_selection_still_add_up(show):
    sums = sums_of(show('--match', 'parser_big', BUILD_LOG))
    assert sum(row[0] for row in sums.values()) == run_json('blame', BUILD_LOG)['total_ns']
    assert sums['(not selected)'][0] > 0


def test_a_row_picks_out_its_execs_and_leaves_the_view_alone(show):
    page = show(BUILD_LOG)
    whole = view_of(page)
    for name, *_, count in table_of(page)[:7]:
        click_row(page, name)
        assert len(picked_out(page)) == int(count) and selected(page) in picked_out(page)
        assert view_of(page) == whole and page.text('#rows .chosen .text') == name
    click_row(page, name)
    assert page.text('#matches') == ''


def test_a_pipelines_row_picks_out_its_stages_and_the_page_agrees_with_it(show):
    story = Story()
    for index, command in enumerate(['fetch', 'store']):
        story.run(story.root, command, 10 + index, 800 + index)
    story.run(story.root, 'ld', 810, 990)
    page = show(stdin=str(story))
    assert (table_of(page)[0][0], page.text('.lead .text')) == ('fetch | store pipeline', 'fetch | store')
    assert selected(page) == 'store' and 'A stage of fetch | store' in page.text('#details-body .remark')
    click_row(page, 'fetch | store')
    assert picked_out(page) == ['fetch', 'store']


def test_the_leads_name_the_largest_step_phase_and_line(show):
    page = show(stdin=scripted_log())
    assert page.texts('.lead')[:3] == [
        'Largest cause 660ms, 66%sed', 'Largest phase 690ms, 69%sh gen.sh', 'Costliest line 660ms, 66%gen.sh:7']
    page.click('.lead:nth-child(3)')
    assert (page.text('#rows .chosen .path'), picked_out(page)) == ('gen.sh:7', ['sed', 'sed'])
    page.click_at(*point_on_strip(page, 'phase', 300 * MS))
    assert (page.text('#rows .chosen .text'), picked_out(page)) == ('sh gen.sh', ['sed', 'sed', 'sh gen.sh'])


@pytest.mark.parametrize('log', [
    one_after_another([['cc', f'{i}.c'] for i in range(30)]), one_after_another([['cc', f'{i}.c'] for i in range(10)]),
    log_of([(None, 0, 10000, ['make']), (0, 7000, 10000, ['cc', 'big.c'])] +
           [(0, 1 + 200 * i, 200 * (i + 1), ['cc', f'{i}.c']) for i in range(35)])], ids=['small', 'equal', 'mixed'])
def test_the_largest_cause_is_the_first_row_of_blame(show, log):
    page, row = show(stdin=log), run_json('blame', stdin=log)['rows'][0]
    page.click('.lead')
    assert page.text('.lead .text') == page.text('#rows .chosen .text') == row['label']
    assert len(picked_out(page)) == row['count']


@pytest.mark.parametrize('selection, failed', [
    (['-n', '3'], '0 of 30'), (['--min', '50ms'], '0 of 30'), (['--match', 'probe 1'], '11 of 30')])
def test_a_page_of_some_execs_has_the_figures_of_the_whole_run(show, selection, failed):
    story = Story()
    for i in range(30):
        story.run(story.root, f'probe {i}', 10 + 20 * i, 29 + 20 * i, status=1)
    story.run(story.root, 'sleep 0.1', 620, 720)
    story.run(story.root, 'ld', 730, 990)
    leads = show(stdin=str(story)).texts('.lead')
    page = show(*selection, stdin=str(story))
    assert page.texts('.lead') == leads and leads[0].startswith('Largest cause 570ms, 57%probe')
    assert facts_of(page, '#totals')['Failed commands'] == failed
    page.press('f')
    if failed.startswith('0'):
        assert page.text('#announcement') == '30 commands failed, but this page shows none of them.'
        page.click('.lead')
        assert 'only a part of the run' in page.text('#announcement')
    else:
        assert 'and 19 not on this page' in page.text('#matches')


@pytest.mark.parametrize('address', ['', '#t=0.0123-0.0777'])
def test_a_row_keeps_its_execs_through_a_zoom_and_a_reload(show, address):
    page = show(stdin=one_after_another([['cc', f'{i}.c'] for i in range(99)]), address=address)
    click_row(page, 'cc (various)')
    picked = picked_out(page)
    assert len(picked) == (66 if address else 99)
    page.press(*'++')
    page.wait_until('!page.address.timer && !page.tableTimer')
    page.reload()
    assert picked_out(page) == picked
    page.press('0')
    page.go(-1)
    assert picked_out(page) == picked


def test_a_stretch_with_one_process_zooms_there(show):
    page = show(stdin=log_of([(None, 0, 10000, ['make']), (0, 10, 4000, ['cc', 'a.c']), (0, 20, 3990, ['cc', 'b.c']),
                              (0, 4000, 10000, ['ld'])]))
    page.click_at(*point_on_strip(page, 'stretch', 7 * MS))
    assert view_of(page) == pytest.approx([3.99 * MS, 6.01 * MS]) and table_of(page)[0][:2] == ['ld', '6.00ms 100%']
    page.press('0')
    assert page.text('.stretches button') == 'from 3.99ms, led by ld'
    page.click('.stretches button')
    assert view_of(page)[0] == pytest.approx(3.99 * MS)


def test_the_findings_are_those_of_blame_and_lead_to_their_execs(show):
    story = Story()
    story.run(story.root, 'sleep 0.5', 10, 510)
    story.run(story.root, 'ld', 520, 700)
    story.run(story.root, 'sleep 0.2', 710, 910)
    page, findings = show(stdin=str(story)), run_json('blame', stdin=str(story))['findings']
    assert findings[0]['kind'] == 'sleep' and len(page.texts('.finding')) == len(findings)
    for text, finding in zip(page.texts('.finding'), findings):
        assert finding['message'].split(' ', 1)[1] in text and finding['remedy'] in text
    page.click('.finding > button')
    assert picked_out(page) == ['sleep 0.2', 'sleep 0.5']
    page.click('.finding li:nth-child(2) button')
    assert selected(page) == 'sleep 0.2'


def configure_and_serial_make():
    story = Story()
    configure = story.run(story.root, 'sh ./configure', 10, 300)
    story.run(configure, 'sed', 12, 18)
    for i in range(6):
        story.run(configure, 'cc -c conftest.c', 20 + 40 * i, 55 + 40 * i)
    make = story.run(story.root, 'make', 310, 990)
    for i in range(4):
        story.run(make, f'cc -c {i}.c', 320 + 160 * i, 475 + 160 * i)
    return str(story)


@pytest.mark.parametrize('log, kind, label', [
    (configure_and_serial_make(), 'configure', 'cc conftest.c'), (configure_and_serial_make(), 'no_jobs', 'cc 0.c'),
    ((WORKLOADS / 'pyenv-shim.log').read_text(), 'wrapper', 'python'), (BUILD_LOG.read_text(), 'generator', 'cmake')],
    ids=['configure', 'jobs', 'shim', 'build'])
def test_a_finding_picks_the_execs_that_its_words_count(show, log, kind, label):
    page, findings = show(stdin=log), run_json('blame', stdin=log)['findings']
    assert kind in [finding['kind'] for finding in findings]
    for number, finding in enumerate(findings, 1):
        page.click(f'[data-key="finding:{number}"] > button')
        if finding['kind'] != 'path_probe':  # a probe is no exec
            assert len(set(page.evaluate('page.matches.execs.map(exec => exec.id)'))) == finding['count']
        assert selected(page) in picked_out(page)
        assert finding['kind'] != kind or picked_out(page)[0].startswith(label)


def test_a_guess_is_shown_as_one(show):
    story = Story('node job.js')
    story.run(story.root, 'helper', 10, 600, wait='polling')
    page, (doubt,) = show(stdin=str(story)), run_json('blame', stdin=str(story))['doubts']
    assert doubt['message'] in page.text('.doubt') and page.text('.lead .tag') == 'in doubt'
    page.click('.doubt button:last-child')
    assert selected(page) == doubt['other_label']
    assert [event['args']['message'] for event in perfetto_events('i', stdin=str(story))] == [doubt['message']]


def test_names_can_be_read_at_any_width(show):
    page = show(BUILD_LOG)
    page.click('.lead')
    for width in 320, 375, 420, 600, 800, 870, 940, 1024, 1260, 1440:
        page.resize(width)
        page.settle()
        assert page.evaluate("""[...document.querySelectorAll('#rows .text')].slice(0, 6).map(
            name => name.clientWidth > 0 && name.clientWidth >= Math.min(name.scrollWidth, 140))
            """) == [True] * 6, width
        assert page.evaluate('byId("matches").clientWidth') >= 150, width
        assert page.evaluate("""[...document.querySelectorAll('html, #blame .scroll, .toolbar')].map(
            box => box.scrollWidth - box.clientWidth)""") == [0] * 3, width

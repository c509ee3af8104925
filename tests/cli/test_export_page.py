"""The page of `export --format html`, in headless Chromium."""
import json
import subprocess

import pytest

from browser import CONTROL, Browser
from exported import BUILD_LOG, chain, log_of, one_after_another, perfetto_events
from harness import DATA, run, strace

ROW_HEIGHT = 22


@pytest.fixture(scope='module')
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp('profile'))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Exports a log and opens the page. Whatever the test does, the page must not complain or load anything."""
    def show_page(*arguments, stdin='', **look):
        run('export', '-o', tmp_path / 'page.html', *arguments, stdin=stdin)
        browser.open(tmp_path / 'page.html', **look)
        return browser

    yield show_page
    assert browser.problems() == []
    assert [sent['request']['url'] for sent in browser.received('Network.requestWillBeSent')] == [
        (tmp_path / 'page.html').as_uri()]


def point_on(page, label, height=0.5):
    """The middle of an exec's bar: in the window, then in the canvas."""
    return page.evaluate(f'''{{
        const exec = page.run.execs.find(exec => exec.label === {json.dumps(label)});
        page.chart.scrollTo(exec);
        const x = page.chart.view.x(exec.start * 0.1 + exec.end * 0.9);
        const y = (exec.row + {height}) * {ROW_HEIGHT} - page.chart.scroller.scrollTop;
        const box = page.chart.scroller.getBoundingClientRect();
        [[box.x + x, box.y + y], [x, y]];
    }}''')


def pixel_on(page, label, height=0.5):
    x, y = point_on(page, label, height)[1]
    page.settle()
    return page.evaluate(f'[...page.chart.bars.getContext("2d").getImageData({x}, {y}, 1, 1).data]')


def view_of(page):
    return page.evaluate('[page.chart.view.start, page.chart.view.length]')


def selected(page):
    return page.evaluate('page.chart.selected && page.chart.selected.label')


def test_it_opens_on_the_answer(show):
    page = show(BUILD_LOG)
    assert page.text('h1').startswith('cmake --build')
    assert 'Execs121' in page.text('#totals')
    assert page.text('#blame-rows td') == selected(page) == 'cc1 parser_big.c'
    assert ' -O2 -fasynchronous-unwind-tables -o ' in page.text('#details-body pre')
    assert 'cc parser_big.c' in page.text('#details-body ol')


def test_only_the_critical_path_is_marked(show):
    page = show(DATA / 'workloads' / 'background-then-wait.log')
    assert pixel_on(page, 'sleep 0.5', 0.9) == [0xe0, 0x48, 0x0f, 255]
    page = show(DATA / 'workloads' / 'background-children.log')
    background = page.evaluate('page.run.execs.filter(exec => exec.program === "sleep").pop().label')
    plain = pixel_on(page, background, 0.15)
    assert pixel_on(page, background, 0.9) == plain
    page.click('#path-only')
    assert sum(pixel_on(page, background, 0.15)[:3]) > sum(plain[:3])


def test_the_mouse_selects_zooms_and_pans(show):
    page = show(BUILD_LOG)
    whole = view_of(page)
    x, y = point_on(page, 'python3 gen_tables.py')[0]
    page.mouse('Moved', x, y)
    assert 'gen_tables.py' in page.text('#tooltip')
    page.click_at(x, y)
    assert page.text('#details-title').startswith('python3 gen_tables.py')

    page.mouse('Wheel', x, y, deltaX=0, deltaY=-100, modifiers=CONTROL)
    start, length = view_of(page)
    assert length < whole[1] and point_on(page, 'python3 gen_tables.py')[0][0] == pytest.approx(x, abs=2)
    page.drag((x + 100, y), (x, y))
    assert view_of(page)[0] > start and view_of(page)[1] == length
    page.click('#fit')
    assert view_of(page) == whole

    page.click_at(x, y, count=2)
    assert view_of(page)[1] == pytest.approx(page.evaluate('page.chart.selected.duration') * 1.1)
    page.click('#fit')
    axis = page.evaluate('page.chart.overview.getBoundingClientRect().y + 10')
    page.drag((400, axis), (500, axis))
    assert view_of(page)[1] == pytest.approx(whole[1] * 100 / page.evaluate('page.chart.view.width'))


def test_the_keyboard_does_it_all(show):
    page = show(BUILD_LOG)
    whole = view_of(page)
    for key, label in [('ArrowUp', 'cc parser_big.c'), ('ArrowDown', 'cc1 parser_big.c'),
                       ('ArrowRight', 'as parser_big.c'), ('ArrowLeft', 'cc1 parser_big.c'), ('Escape', None)]:
        page.press(key)
        assert selected(page) == label
    page.press('0', '+', 'd')
    assert view_of(page)[0] > 0 and view_of(page)[1] < whole[1]
    page.press('0', 'Tab', 'Tab')
    assert view_of(page) == whole
    while page.evaluate('document.activeElement.textContent') != 'python3 gen_tables.py':
        assert page.evaluate('document.activeElement.id') != 'details-body'
        page.press('Tab')
    page.press('Enter')
    assert selected(page) == 'python3 gen_tables.py'
    page.press('?')
    assert page.evaluate('document.querySelector("dialog").open')


def test_search_dims_the_rest_and_steps_through_matches(show):
    page = show(BUILD_LOG)
    page.press('/', *'CC1 -quiet')
    assert page.text('#matches').startswith('20 execs, ')
    assert pixel_on(page, 'python3 gen_tables.py', 0.15)[3] < pixel_on(page, 'cc1 parser_big.c', 0.15)[3]
    page.press('Enter')
    assert (selected(page), page.text('#matches')[:7]) == ('cc1 parser_big.c', '1 of 20')
    page.press('Enter')
    assert selected(page).startswith('cc1 ') and selected(page) != 'cc1 parser_big.c'
    page.press('Escape')
    assert page.text('#matches') == ''


def test_each_blame_row_picks_out_its_execs(show):
    page = show(BUILD_LOG)
    for number, row in enumerate(page.evaluate('page.run.blame')[:6], 1):
        page.click(f'#blame-rows tr:nth-child({number}) button')
        assert page.text('#matches').startswith(f'{row["count"]} exec')


def test_it_is_light_or_dark(show):
    def brightness():
        return page.evaluate('Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))')

    page = show(BUILD_LOG, scheme='dark')
    dark_bar = pixel_on(page, 'cc1 parser_big.c', 0.2)
    assert brightness() < 40
    page.click('#theme')
    assert brightness() > 200 and sum(pixel_on(page, 'cc1 parser_big.c', 0.2)) > sum(dark_bar)


def test_text_from_the_log_stays_text(show):
    markup = ['</script><script>alert(1)</script>', '<img src=x onerror=alert(1)>', '<!--<script>', '@RUN@',
              '"]]}; alert(1) //', '__proto__', '&lt;b&gt;']
    odd = {b'\xff\xc0': '\\xff\\xc0', '\u202eevil': '\\xe2\\x80\\xaeevil', 'é日本': 'é日本'}
    page = show(stdin=one_after_another([[text, text, str(i)] for i, text in enumerate([*markup, *odd])]))
    page.press('Escape', 'ArrowDown', 'ArrowDown')
    for text in [*markup, *odd.values()]:
        assert page.text('#details-body h3') == f'/usr/bin/{text}'
        page.mouse('Moved', *point_on(page, selected(page))[0])
        page.press('ArrowRight')
    assert page.evaluate('document.querySelectorAll("img, script:not([type])").length') == 7


def test_the_policy_stops_any_other_script(show):
    page = show(BUILD_LOG)
    assert page.evaluate('''new Promise(done => {
        document.addEventListener('securitypolicyviolation', event => done(event.disposition));
        try { document.body.innerHTML = '<b>'; done('allowed'); } catch (error) {}
    })''') == 'enforce'
    page.settle()
    page.events[:] = [event for event in page.events if event['method'] != 'Log.entryAdded']


def test_warnings_are_shown_and_missing_parts_left_out(show):
    log = DATA / 'forms' / 'prefix-stderr-exec-only.log'
    page = show(log)
    warnings = run('export', '--format', 'html', log).stderr.replace('exectime: warning: ', '').splitlines()
    assert warnings
    assert page.evaluate('[...document.querySelectorAll("#warnings li")].map(li => li.innerText)') == warnings
    assert page.evaluate('["no-blame", "path-switch"].map(id => document.getElementById(id).hidden)') == [False, True]


def test_a_page_with_no_execs_works(show):
    page = show('--match', 'nothing at all', BUILD_LOG)
    page.press('ArrowDown', '+', '/', 'x', 'Enter')
    assert (page.text('h1'), page.text('#matches')) == ('No execs to show', '0 execs')


def test_launch_stacks_are_resolved(show, tmp_path):
    (tmp_path / 'demo.c').write_text('#include <sys/wait.h>\n#include <unistd.h>\n'
                                     'void launch(void) { if (!fork()) execlp("sleep", "sleep", "0.2", NULL); }\n'
                                     'int main(void) { launch(); wait(NULL); return 0; }\n')
    subprocess.run(['cc', '-g', '-o', 'demo', 'demo.c'], cwd=tmp_path, check=True)
    log = strace(tmp_path / 'log', tmp_path / 'demo', flags=('-f', '-ttt', '-k', '-e', 'trace=%process'))
    page = show(log)
    page.click_at(*point_on(page, 'sleep 0.2')[0])
    frames = [f'launch at {tmp_path}/demo.c:3', f'main at {tmp_path}/demo.c:4']
    assert page.text('.frames').startswith(''.join(frames))
    page.click('.frames button')
    assert 'fork' in page.text('.frames').lower()
    assert perfetto_events('X', log)[1]['args']['launch'] == frames


@pytest.mark.parametrize('shape', ['long', 'wide', 'deep'])
def test_a_frame_costs_what_the_screen_holds(show, shape):
    count = 30000
    log = {'long': lambda: one_after_another([['sed']] * count), 'deep': lambda: chain(count),
           'wide': lambda: log_of([(None, 0, 3 * count, ['make'])] +
                                  [(0, i + 1, count + i, ['cc']) for i in range(count)])}[shape]()
    page = show(stdin=log)
    rectangles = page.evaluate('''{
        let count = 0;
        const {prototype} = CanvasRenderingContext2D, {fillRect} = prototype;
        prototype.fillRect = function (...box) { count++; fillRect.apply(this, box); };
        page.chart.draw();
        count;
    }''')
    assert 1000 < rectangles < 2 * 1280
    page.evaluate('page.goTo(page.run.execs[page.run.execs.length - 1])')
    label = selected(page)
    page.evaluate('page.chart.selected.label = "the last"; page.chart.view.frame(page.chart.selected)')
    page.press('Escape')
    page.click_at(*point_on(page, 'the last')[0])
    assert selected(page) == 'the last' != label

"""The timeline, the keys, the address and the details on the page, in headless Chromium."""
import subprocess

import pytest

from browser import CONTROL
from exported import BUILD_LOG, chain, log_of, one_after_another, perfetto_events, scripted_log
from harness import DATA, all_execs, run, strace
from page_tools import click_row, facts_of, picked_out, pixel_on, point_on, selected, table_of, view_of
from story import Story


def test_it_opens_on_the_answer(show):
    page = show(BUILD_LOG)
    assert page.text('h1').startswith('cmake --build')
    assert 'Execs121' in page.text('#totals')
    assert page.text('.lead .text') == table_of(page)[0][0] == selected(page) == 'cc1 parser_big.c'
    assert ' -O2 -fasynchronous-unwind-tables -o ' in page.text('#details-body pre')
    assert 'cc parser_big.c' in page.text('#details-body ol')


def test_only_the_critical_path_is_marked(show):
    page = show(DATA / 'workloads' / 'background-then-wait.log')
    assert pixel_on(page, 'sleep 0.5', 0.9) == [0xe0, 0x48, 0x0f, 255]
    page = show(DATA / 'workloads' / 'background-children.log')
    background = page.evaluate('page.execs.filter(exec => exec.program === "sleep").pop().label')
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
    assert view_of(page)[1] == pytest.approx(page.evaluate('page.selected.duration') * 1.1)
    page.click('#fit')
    axis = page.evaluate('page.charts[0].overview.canvas.getBoundingClientRect().y + 10')
    page.drag((400, axis), (500, axis))
    assert view_of(page)[1] == pytest.approx(whole[1] * 100 / page.evaluate('page.view.width'))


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
        assert page.evaluate('document.activeElement.id') != 'copy'
        page.press('Tab')
    page.press('Enter')
    assert selected(page) == 'python3 gen_tables.py'
    page.press('?')
    assert page.evaluate('document.querySelector("dialog").open')


def test_the_address_selects_an_exec(show):
    label = next(row['label'] for row in all_execs(BUILD_LOG)['execs'] if row['id'] == 7)
    page = show(BUILD_LOG, address='#id=7')
    assert selected(page) == label and 'id 7,' in page.text('#details-title')
    page.evaluate('location.hash = "id=1"')
    page.wait_until('page.selected.id === 1')


@pytest.mark.parametrize('address', [
    '#id=9999&t=5-1&by=constructor&sort=-x&pick=finding:99', '#id=__proto__&t=1e99-1e100&pick=row:x&run=old&q=%'])
def test_an_address_that_names_nothing_does_no_harm(show, address):
    page = show(BUILD_LOG, address=address)
    assert selected(page) is None and 'not on this page' in page.text('#announcement')
    assert view_of(page)[0] == 0 and table_of(page)[0][0] == 'cc1 parser_big.c'


def test_a_reload_and_the_back_button_return_to_a_view(show):
    def state():
        return [selected(page), [round(ns / 1e6) for ns in view_of(page)], page.evaluate('page.query'),
                page.text('#matches'), [row[0] for row in table_of(page)[:3]]]

    def note():
        page.wait_until('!page.address.timer && !page.tableTimer')
        assert state() not in states
        states.append(state())

    page, states = show(BUILD_LOG), []
    note()
    for step in [lambda: page.click_at(*point_on(page, 'python3 gen_tables.py')[0]),
                 lambda: page.press('+', '+', 'd'), lambda: page.click('[data-grouping=program]'),
                 lambda: page.click('th.by-count button'), lambda: click_row(page, 'cc1'),
                 lambda: page.press('/', *'a&b #')]:
        step()
        note()
    page.reload()
    assert state() == states[-1]
    for earlier in reversed(states[:-1]):
        page.go(-1)
        assert state() == earlier
    page.go(5)
    page.reload()
    assert state() == states[5]


def test_failed_commands_are_told_from_probes_and_stepped_through(show):
    story = Story()
    make = story.run(story.root, 'make', 100, 600, status=2)
    story.run(make, 'cc a.c', 200, 500, status=1)
    story.run(story.root, 'hang', 700, 900, signal='SIGKILL')
    prober = story.run(story.root, None, 10, 50)
    for time in 11, 12:
        story.line(prober, time, 'execve("/opt/ok", ["ok"], 0x7ffd1000 /* 9 vars */) = -1 ENOENT (No such file)')
    story.execute(prober, 13, 'ok')
    page = show(stdin=str(story))
    counts = facts_of(page, '#totals')
    assert (counts['Failed commands'], counts['PATH probes']) == ('3', '2')
    for key, label, end in [('f', 'cc a.c', 'exit 1'), ('f', 'make', 'exit 2'), ('f', 'hang', 'SIGKILL'),
                            ('F', 'make', 'exit 2')]:
        page.press(key)
        assert (selected(page), facts_of(page)['End']) == (label, end)
    page.press('Escape')
    page.click('#failed')
    assert (selected(page), page.text('#matches')[:6]) == ('cc a.c', '1 of 3')
    page.click('#next')
    assert selected(page) == 'make'


def test_a_command_that_could_not_be_started_is_counted(show, tmp_path):
    # Python's fork gives up with 255, so only its failed exec shows what happened. The subshell only passes on 127.
    story = Story()
    python = story.run(story.root, 'python3 job.py', 100, 600)
    story.line(story.run(python, None, 200, 210, status=255), 205,
               'execve("/opt/gone", ["gone"], 0x7ffd1000 /* 9 vars */) = -1 ENOENT (No such file)')
    story.run(story.run(story.root, None, 700, 800, status=127), None, 710, 720, status=127)
    story.run(story.root, None, 900, 910, status=1)
    page = show(stdin=str(story))
    assert [facts_of(page, '#totals')[key] for key in ('Failed commands', 'Failed to start')] == ['0', '2']
    page.press('f', 'f')
    assert picked_out(page) == ['python3 job.py', 'sh job.sh']
    assert page.text('#details-body .remark') == (
        'It could not start 1 command: the fork gave up at 210ms, with exit 255.')

    run('record', '-o', 'log', '--', 'bash', '-c', '/no/such/program; /etc/passwd; true', cwd=tmp_path)
    assert facts_of(show(tmp_path / 'log'), '#totals')['Failed to start'] == '2'


def test_the_page_says_why_and_what_ran_untraced(show, tmp_path):
    (tmp_path / 'Makefile').write_text('all: nap\n\tenv true\nnap:\n\tsleep 0.2\n')
    run('record', '-o', 'log', '--untraced', 'env', '--', 'make', cwd=tmp_path)
    page = show(tmp_path / 'log')
    assert page.text('#why').replace('Why', 'By cause') in run('blame', tmp_path / 'log').stdout.splitlines()
    page.press('/', *'sleep', 'Enter')
    assert facts_of(page)['Target'] == 'nap' and 'timer' in facts_of(page)['Why']
    page.click('#untraced')
    assert selected(page).startswith('env') and 'ran untraced' in page.text('#details-body .remark')


def test_unfinished_execs_are_lower_bounds_everywhere(show):
    story = Story(end=None)
    story.run(story.root, 'done', 10, 100)
    story.line(story.run(story.root, 'hang', 200, None), 1000, 'getpid() = 1')
    page = show(stdin=str(story))
    assert [row[:3] for row in table_of(page)] == [
        ['hang', '≥800ms 80%', '≥800ms'], ['sh job.sh', '≥110ms 11%', '≥110ms'], ['done', '90.0ms 9%', '90.0ms']]
    assert [facts_of(page)[key] for key in ('Duration', 'Self', 'On the path')] == ['≥800ms'] * 3
    assert page.text('#details-body li small') == facts_of(page, '#totals')['Elapsed'] == '≥1.00s'
    assert '≥800ms' in page.text('.lead')
    page.mouse('Moved', *point_on(page, 'hang')[0])
    assert '≥800ms, self ≥800ms' in page.text('#tooltip')
    assert 'hang  ≥800ms' in page.evaluate('''{
        const [written, context] = [[], page.charts[0].bars.getContext('2d')];
        context.fillText = text => written.push(text);
        page.charts[0].draw();
        written;
    }''')
    page.click('#unfinished')
    assert page.text('#matches').startswith('2 execs, ≥910ms')


def test_the_details_have_the_script_lines_the_folder_and_the_usage(show):
    page = show(stdin=scripted_log())
    facts = facts_of(page)
    assert selected(page) == 'sed'
    assert [facts[key] for key in ('Started at', 'Chain', 'Folder', 'CPU', 'Peak memory')] == [
        'gen.sh:7 in emit', 'Makefile:88 > gen.sh:7 > sed', '/work/app/docs', '250ms', '12MB']
    assert page.texts('.frames div') == [
        '/work/app/gen.sh:7 in emit', '/work/app/gen.sh:20', '/work/app/Makefile:88 in docs']


def test_the_details_quote_a_recorded_line_unless_it_has_changed(show, tmp_path):
    script = tmp_path / 'job.sh'
    script.write_text('nap() {\n\tAPI_TOKEN=hunter2 sleep 0.01\n}\nnap\ntrue\n')
    run('record', '-o', 'log', '--', 'bash', 'job.sh', cwd=tmp_path)
    page = show(tmp_path / 'log', '--no-redact', address='#id=2')
    assert facts_of(page)['Started at'] == 'job.sh:2 in nap' + 'API_TOKEN=hunter2 sleep 0.01'
    script.write_text('rewritten\n' * 5)
    assert facts_of(show(tmp_path / 'log', '--no-redact', address='#id=2'))['Started at'] == 'job.sh:2 in nap'


def test_time_that_is_the_tracers_is_marked(show):
    story = Story()
    finder = story.run(story.root, 'find .', 100, 900)
    story.run(story.root, 'ld', 910, 990)
    for call in range(1, 20000):
        story.line(finder, 100 + call * 0.04, 'newfstatat(3, "a", {st_mode=S_IFREG|0644, ...}, 0) = 0')
    page = show(stdin=str(story))
    assert [row[0] for row in table_of(page) if 'tracer' in row[0]] == [table_of(page)[0][0]]
    assert 'mostly tracer' in page.text('.lead') and 'strace' in page.text('#details-body .remark')
    page.click('#tracer')
    assert picked_out(page) == [selected(page)] and selected(page).startswith('find')
    assert [event['args'].get('mostly_tracer') for event in perfetto_events('X', stdin=str(story))] == [
        None, True, None]


def test_the_details_show_any_field_that_the_data_lists(show):
    page = show(BUILD_LOG)
    page.evaluate('''{
        page.data.fields.push({key: 'written_bytes', title: 'WRITTEN', unit: 'bytes'});
        page.runs[0].places.written_bytes = page.runs[0].data.execs[page.selected.index].push(3e9) - 1;
        page.select(page.selected);
    }''')
    assert facts_of(page)['Written'] == '3.0GB'


FOCUS_IS_SEEN = """{
    const box = document.activeElement.getBoundingClientRect();
    [box.top + 1, box.bottom - 1].every(y => document.activeElement.contains(document.elementFromPoint(box.x + 9, y)));
}"""


@pytest.mark.parametrize('width', [375, 1280])
def test_the_focus_stays_in_sight(show, width):
    def focused():
        assert page.evaluate(FOCUS_IS_SEEN)
        return page.evaluate('document.activeElement.dataset.key || document.activeElement.id')

    page = show(stdin=one_after_another([[f'tool{i}'] for i in range(99)]), width=width)
    page.evaluate('document.querySelector(".rest button").focus()')
    page.press('Enter')
    assert focused() == 'row ' + table_of(page)[60][0]
    for row in range(59, 43, -1):
        page.press('Shift+Tab')
        assert focused() == 'row ' + table_of(page)[row][0]
    page.press('Enter', 'Escape')
    assert (focused(), page.text('#matches')) == ('row ' + table_of(page)[44][0], '')
    page.evaluate('page.view.frame({start: 0, end: 1e6})')
    assert focused() == 'column name'
    page.press('ArrowDown')
    page.click('#copy')
    page.press('Escape')
    assert page.evaluate('document.activeElement.id') == 'details-body'


def test_help_opens_at_its_top_on_a_phone(show):
    page = show(BUILD_LOG, width=375, height=600)
    for _ in range(2):
        page.click('#help-button')
        assert page.evaluate('byId("help").scrollTop') == 0
        assert page.evaluate('byId("help").scrollTop = 999, byId("help").scrollTop') > 0
        page.press('Escape')
        assert page.evaluate('document.activeElement.id') == 'help-button'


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
    assert page.evaluate('document.querySelectorAll("img, script:not(body > *)").length') == 0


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
    assert page.texts('#columns th')[:2] == ['Name', 'Wall'] and table_of(page)
    assert page.evaluate('["no-path", "path-switch"].map(id => document.getElementById(id).hidden)') == [False, True]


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
    count = 8000
    log = {'long': lambda: one_after_another([['sed']] * count), 'deep': lambda: chain(count),
           'wide': lambda: log_of([(None, 0, 3 * count, ['make'])] +
                                  [(0, i + 1, count + i, ['cc']) for i in range(count)])}[shape]()
    page = show(stdin=log)
    rectangles = page.evaluate('''{
        let count = 0;
        const {prototype} = CanvasRenderingContext2D, {fillRect} = prototype;
        prototype.fillRect = function (...box) { count++; fillRect.apply(this, box); };
        page.charts[0].draw();
        count;
    }''')
    assert 1000 < rectangles < 3 * 1280
    page.evaluate('page.goTo(page.execs[page.execs.length - 1])')
    label = selected(page)
    page.evaluate('page.selected.label = "the last"; page.view.frame(page.selected)')
    page.press('Escape')
    page.click_at(*point_on(page, 'the last')[0])
    assert selected(page) == 'the last' != label

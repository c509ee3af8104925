"""Finds things on the page of `export --format html`. The fixture `show` in conftest.py opens it."""
import json

ROW_HEIGHT = 22


def point_on(page, label, height=0.5):
    """The middle of an exec's bar: in the window, then in the canvas."""
    return page.evaluate(f'''{{
        const exec = page.execs.findLast(exec => exec.label === {json.dumps(label)});
        const chart = page.charts.find(chart => chart.run === exec.run);
        chart.scrollTo(exec);
        const x = page.view.x(exec.start * 0.1 + exec.end * 0.9);
        const y = (exec.row + {height}) * {ROW_HEIGHT} - chart.scroller.scrollTop;
        const box = chart.scroller.getBoundingClientRect();
        [[box.x + x, box.y + y], [x, y]];
    }}''')


def pixel_on(page, label, height=0.5):
    x, y = point_on(page, label, height)[1]
    page.settle()
    return page.evaluate(f'[...page.charts.at(-1).bars.getContext("2d").getImageData({x}, {y}, 1, 1).data]')


def view_of(page):
    return page.evaluate('[page.view.start, page.view.length]')


def selected(page):
    return page.evaluate('page.selected && page.selected.label')


def point_on_strip(page, kind, ns):
    """A moment on the overview's strip of stretches, phases or segments, in the window."""
    return page.evaluate(f'''{{
        const {{overview}} = page.charts[0];
        const box = overview.canvas.getBoundingClientRect();
        const top = overview.stripTop(overview.strips.findIndex(strip => strip.kind === '{kind}'));
        [box.x + page.view.x({ns}), box.y + top + {ROW_HEIGHT} / 2];
    }}''')


def table_of(page):
    """The text of each cell, by row."""
    return page.evaluate("""[...document.querySelectorAll('#rows tr')].map(
        row => [...row.children].map(cell => [...cell.querySelectorAll('b, .percent, .text, .path, .tag')].map(
            part => part.textContent).join(' ') || cell.textContent))""")


def click_row(page, name):
    page.click(f'#rows [title={json.dumps(name)}]')


def facts_of(page, card='#details-body'):
    return dict(zip(page.texts(f'{card} dt'), page.texts(f'{card} dd')))


def picked_out(page):
    return page.evaluate('page.matches.execs.map(exec => exec.label).sort()')

"""Searching the page and copying a command from it, in headless Chromium."""
import subprocess

import pytest

from exported import BUILD_LOG, log_of, one_after_another
from harness import run
from page_tools import picked_out, pixel_on, selected, view_of


def test_search_dims_the_rest_and_steps_through_matches(show):
    page = show(BUILD_LOG)
    page.press('/', *'CC1 -quiet')
    assert page.text('#matches').startswith('20 execs, ')
    assert pixel_on(page, 'python3 gen_tables.py', 0.15)[3] < pixel_on(page, 'cc1 parser_big.c', 0.15)[3]
    page.press('Enter')
    assert (selected(page), page.text('#matches')[:7]) == ('cc1 parser_big.c', '1 of 20')
    page.press('Enter')
    assert selected(page).startswith('cc1 ') and selected(page) != 'cc1 parser_big.c'
    page.press('n', 'N', 'N')
    assert selected(page) == 'cc1 parser_big.c'
    page.press('Escape')
    assert page.text('#matches') == ''


def test_search_takes_patterns_and_plain_words(show):
    page = show(stdin=one_after_another([['g++', 'a.cc'], ['gcc', 'b.c'], ['sed', 's/(x/y/'], ['grep', 'gcc']]))
    for query, programs in [('^(sed|grep)$', ['grep', 'sed']), ('^gcc', ['gcc']), (r'\.cc?$', ['g++', 'gcc']),
                            ('g++', ['g++']), ('(x', ['sed']), ('*.c', ['gcc']), ('gcc grep', ['grep']), ('[', [])]:
        page.press('/')
        page.call('Input.insertText', text=query)
        assert [label.split()[0] for label in picked_out(page)] == programs, query
        page.press('Escape')


def test_search_takes_globs(show):
    files = ['test_a.c', 'src/test_bb.c', 'test_a.cc', 'mytest_a.c', 'test.c', 'xx1.c', 'x.c', 'test_a.d/y.c']
    page = show(stdin=one_after_another([['cc', file] for file in files] + [['g++', 'xx2.c']]))
    for query, found in [
            ('test_*.c', 'test_a.c src/test_bb.c'), ('xx*.c', 'xx1.c xx2.c'), ('g++ xx*.c', 'xx2.c'),
            ('TEST_?.c', 'test_a.c'), ('xx[!2].c', 'xx1.c'), ('xx[0-9]*.c', 'xx1.c xx2.c'), ('src/*', 'src/test_bb.c'),
            ('test_a*.*', 'test_a.c test_a.cc test_a.d/y.c'), ('test_a**.c', 'test_a.c test_a.d/y.c'),
            ('my.*a', 'mytest_a.c'), ('x+[0-9]', 'xx1.c xx2.c'), ('zz*.c', '')]:
        page.press('/')
        page.call('Input.insertText', text=query)
        assert page.evaluate('page.execs.filter(exec => page.matches.set.has(exec)).map(exec => exec.command)'
                             '.map(command => command.split(" ")[1]).join(" ")') == found, query
        page.press('Escape')


def test_a_search_selects_its_hit_and_makes_it_easy_to_see(show):
    page = show(stdin=log_of([(None, 0, 900000, ['make']), (0, 10, 400000, ['ld']), (0, 500000, 500010, ['rare'])]))
    whole = view_of(page)
    page.press('/', *'rare')
    assert page.text('#details-title').startswith('rare') and view_of(page) == whole
    # The bar is far narrower than a pixel, but a column leads to it and the axis has a mark.
    column, mark = page.evaluate("""{
        const [chart, x] = [page.charts[0], page.view.x(page.selected.start)];
        [[chart.bars, x - 4, chart.bars.height - 2], [chart.overview.canvas, x + 1, 24]].map(
            ([canvas, ...point]) => [...canvas.getContext('2d').getImageData(...point, 1, 1).data]);
    }""")
    assert column[3] > 0 and mark == [0x1d, 0x5f, 0xc2, 255]
    page.click('#copy')
    assert page.clipboard() == '/usr/bin/rare'
    page.press('/', *'nothing')
    assert selected(page) is None


@pytest.mark.parametrize('key', ['Enter', 'Escape', 'ArrowDown'])
def test_the_search_box_hands_the_keys_back_and_keeps_the_search(show, key):
    page = show(BUILD_LOG)
    whole = view_of(page)
    page.press('/', *'cc1', key, '+', 'ArrowUp')
    assert (page.evaluate('page.query'), selected(page)) == ('cc1', 'cc parser_big.c')
    assert view_of(page)[1] < whole[1]


def test_a_copied_command_runs_as_the_original_did(show):
    arguments = [b'two\nlines', b'a\ttab', b"it's", b'back\\n', b'', b'\xff\x1b[0m', 'é $HOME'.encode()]
    page = show(stdin=one_after_another([['printf', '%s\\0', *arguments]]))
    page.press('c')
    assert page.text('#announcement') == 'Copied the command. The log does not show its folder or its environment.'
    assert subprocess.check_output(['bash', '-c', page.clipboard()]).split(b'\0')[:-1] == arguments

    page = show(stdin=one_after_another([['deploy', '--token=hunter2']]))
    page.click('#copy')
    assert page.clipboard() == "/usr/bin/deploy '--token=***'" and 'secret' in page.text('#announcement')


def test_a_copied_command_runs_the_same_file_in_the_same_folder(show, tmp_path):
    folder = tmp_path / "it's a\nfolder"
    folder.mkdir()
    (folder / 'ls').write_text('#!/bin/sh\necho "mine in $PWD: $1"\n')
    (folder / 'ls').chmod(0o755)
    run('record', '-o', tmp_path / 'log', '--', 'bash', '-c',
        """PATH=$PWD ls 'a b'; (exec -a 'an alias' sh -c 'echo $0'); true""", cwd=folder)
    for id_, output in (2, f'mine in {folder}: a b\n'), (3, 'an alias\n'):
        page = show(tmp_path / 'log', address=f'#id={id_}')
        page.press('c')
        assert subprocess.check_output(['bash', '-c', page.clipboard() + '; pwd'], cwd='/', text=True) == output + '/\n'

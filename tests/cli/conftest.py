"""Fixtures that several files share."""
import pytest

from browser import Browser
from harness import run


@pytest.fixture(scope='session')
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp('profile'))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Writes a page and opens it. Whatever the test does, the page must not complain or load anything."""
    pages = []

    def check():
        assert browser.problems() == []
        assert {sent['request']['url'] for sent in browser.received('Network.requestWillBeSent')} == {
            pages[-1].as_uri()}

    def show_page(*arguments, command='export', stdin='', **look):
        if pages:
            check()
        pages.append(tmp_path / f'page-{len(pages)}.html')
        run(command, '-o', pages[-1], *arguments, stdin=stdin)
        browser.open(pages[-1], **look)
        return browser

    yield show_page
    check()

"""Fixtures that several files share, and which tests are slow or depend on the load."""
import signal

import pytest

from browser import Browser
from harness import SANITIZED, run

# Besides those that need the browser, `make quick` leaves out the tests in these files.
SLOW_FILES = {'test_action.py', 'test_examples.py', 'test_install.py', 'test_large_trees.py', 'test_remedies.py',
              'test_record_stacks.py', 'test_stack_addresses.py', 'test_debug_files.py'}
# These judge live runs by the recorder's samples, which a busy machine can put off. A test that fails gets a second
# run, and the summary names it: a rare failure is often a real fault, so look into each.
SAMPLED_FILES = {'test_causes.py', 'test_compare.py', 'test_compare_own_code.py', 'test_examples.py',
                 'test_predict_recorded.py', 'test_record_hangs.py', 'test_record_waits.py', 'test_remedies_jobs.py',
                 'test_remedies_tools.py'}


def pytest_configure():
    """A shell starts a background job with SIGINT ignored, and the programs under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name in SLOW_FILES or 'show' in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        if item.path.name in SAMPLED_FILES:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope='session')
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp('profile'))
    yield started
    started.close()


@pytest.fixture
def show(request, tmp_path):
    """Writes a page and opens it. Whatever the test does, the page must not complain or load anything."""
    browser = None if SANITIZED else request.getfixturevalue('browser')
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
        if not browser:
            pytest.skip('the sanitizers saw the page written; the plain build is tested in the browser')
        browser.open(pages[-1], **look)
        return browser

    yield show_page
    if browser:
        check()

"""One emulated system serves all the tests."""
import pytest

import script_marks
from guest import Guest


@pytest.fixture(scope='session')
def guest(tmp_path_factory):
    started = Guest(tmp_path_factory.mktemp('guest'))
    yield started
    started.close()


@pytest.fixture(autouse=True)
def record_scripts_in_guest(guest, monkeypatch):
    monkeypatch.setattr(script_marks, 'record', guest.record)

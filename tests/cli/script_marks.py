"""Checks recorded script lines against marks in the scripts, and finds the interpreters to run them with.

A mark is a word among a command's arguments, which is also on the line that should be given for it:

    must7          that line must be given
    may7           that line, or none
    must7:build    in the function, or for the target, `build`

Lines that a backslash joins count as one.
"""
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import DATA, ROOT, all_execs
from recording import record

INSTALLED = Path(os.environ.get('EXECTIME_INTERPRETERS', ROOT / 'build' / 'interpreters'))
MARK = re.compile(r'\b((?:must|may)\d+)(?::([\w.:-]*\w))?')
readable_cpu_only = pytest.mark.skipif(os.uname().machine not in ('x86_64', 'aarch64'),
                                       reason='scripts are read only on x86-64 and aarch64')


def versions(name, system, *numbers):
    """The system's interpreter, and those that scripts/ci/install-interpreters installs."""
    missing = pytest.mark.skip(reason='not installed; run scripts/ci/install-interpreters all')
    paths = {number: INSTALLED / f'{name}-{number}' / 'bin' / name for number in numbers}
    return [pytest.param(system, id=name),
            *(pytest.param(path, id=f'{name}-{number}', marks=() if path.exists() else missing)
              for number, path in paths.items())]


BASHES = versions('bash', '/bin/bash', '4.4', '5.0', '5.1', '5.2', '5.3')
ZSHS = versions('zsh', '/usr/bin/zsh', '5.8')
SHELLS = [*BASHES, pytest.param('/bin/dash', id='dash')]
MAKES = versions('make', '/usr/bin/make', '4.2.1', '4.3', '4.4.1')
PYTHONS = versions('python', '/usr/bin/python3', '3.8', '3.9', '3.10', '3.11', '3.12', '3.13', '3.14', '3.15')


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def own_frames(folder, run):
    """(file, line, function) of the frames in the folder, innermost first, with the files relative to it."""
    return [(os.path.relpath(frame['file'], folder), frame['line'], frame['function'])
            for frame in run['script'] or [] if frame['language'] != 'python' or '/lib/python3' not in frame['file']]


def frames_of_true(folder, *command, **options):
    """The own frames of each /bin/true that the command runs."""
    execs = all_execs(record(folder, *command, **options))['execs']
    return [own_frames(folder, run) for run in execs if run['path'] == '/bin/true']


def find_marks(folder):
    places = {}
    for path in filter(Path.is_file, folder.rglob('*')):
        line, name = 1, str(path.relative_to(folder))
        for joined in re.split(r'(?<!\\)\n', path.read_text()):
            lines = range(line, line + joined.count('\n') + 1)
            for mark, function in MARK.findall(joined):
                places.setdefault(mark, set()).update((name, number, function or None) for number in lines)
            line = lines.stop
    return places


def check_marks(folder, sample, *command):
    shutil.copytree(DATA / 'scripts' / sample, folder, dirs_exist_ok=True)
    places = find_marks(folder)
    document = all_execs(record(folder, *command))
    assert document['warnings'] == []
    faults, marked = [], {}
    for run in document['execs']:
        found = MARK.search(' '.join(run['argv']))
        if not found:
            continue
        mark = marked[run['id']] = found[1]
        site = next((frame for frame in own_frames(folder, run)[:1] if frame[1]), None)
        # What `sh -c` goes on to run comes from no file.
        is_needed = mark.startswith('must') and marked.get(run['parent']) != mark
        if site not in places[mark] and (site or is_needed):
            faults.append(f'{mark}: {site}')
    assert not faults, '; '.join(faults)
    assert set(marked.values()) == set(places)

"""No output takes the place of a log, or of a file that the command reads."""
import gzip
import lzma

import pytest

from harness import run
from story import Story

WRITERS = {
    'baseline': ('baseline', '-o'),
    'export': ('export', '--format', 'perfetto', '-o'),
    'page': ('export', '--format', 'html', '-o'),
    'check': ('check', '--max-total', '1min', '-o'),
    'junit': ('check', '--max-total', '1min', '--junit'),
}
FORMS = {
    'plain': str.encode,
    'gzip': lambda text: gzip.compress(text.encode()),
    'cut-xz': lambda text: lzma.compress(text.encode())[:40],
    'utf-16': lambda text: text.encode('utf-16'),
    'after-a-preamble': lambda text: ('Preparing the runner\n' * 30_000 + text).encode(),
    'behind-prefixes': lambda text: ''.join(f'2026-01-02T03:04:05Z {line}\n' for line in text.splitlines()).encode(),
    'without-an-exec': lambda text: b'7 1700000000.000000 read(3, "", 9) = 0\n',
}
writers = pytest.mark.parametrize('writer', WRITERS.values(), ids=WRITERS)


@pytest.fixture
def log(tmp_path):
    story = Story()
    story.run(story.root, ['grep', '7 1700000000.000000 +++ exited with 0 +++'], 10, 900)
    path = tmp_path / 'run-2.log'
    path.write_text(str(story))
    return path


@writers
@pytest.mark.parametrize('form', FORMS.values(), ids=FORMS)
def test_a_forgotten_output_name_costs_no_log(log, writer, form):
    first = log.with_name('run-1.log')
    first.write_bytes(before := form(log.read_text()))
    assert 'is a log' in run(*writer, first, log, status=2).stderr
    assert first.read_bytes() == before


@writers
def test_an_earlier_output_is_replaced_though_it_quotes_a_log(log, writer):
    output = log.with_name('out')
    run(*writer, output, log)
    first = output.read_bytes()
    output.write_bytes(first + b'\n')
    run(*writer, output, log)
    assert output.read_bytes() == first


def test_a_link_to_the_input_is_refused(log):
    link = log.with_name('link')
    link.symlink_to(log)
    assert 'both read and written' in run('baseline', '-o', link, log, status=2).stderr


@pytest.mark.parametrize('name', ['export', 'check', 'junit'])
def test_only_a_baseline_replaces_a_baseline(log, name):
    stored = log.with_name('base.json')
    run('baseline', '-o', stored, log)
    before = stored.read_bytes()
    assert 'is a baseline' in run(*WRITERS[name], stored, log, status=2).stderr
    assert stored.read_bytes() == before


def test_two_outputs_cannot_share_a_file(log):
    output = log.with_name('out')
    assert 'two outputs' in run(*WRITERS['junit'], output, '--json', f'{log.parent}/./out', log, status=2).stderr


@writers
def test_a_read_only_file_is_kept(log, writer):
    output = log.with_name('out')
    output.write_text('notes')
    output.chmod(0o444)
    assert 'read-only' in run(*writer, output, log, status=2).stderr
    assert output.read_text() == 'notes'


@writers
@pytest.mark.parametrize('name, text', [('step.sh', 'true'), ('main.c', 'int x;'), ('Makefile', 'all:'),
                                        ('tool', '#!/bin/sh')])
def test_a_script_or_source_is_kept(tmp_path, writer, name, text):
    story = Story()
    story.run(story.root, ['bash', 'step.sh'], 10, 100)
    story.run(story.root, ['cc', '-c', 'main.c'], 200, 300)
    (tmp_path / 'run.log').write_text(str(story))
    (tmp_path / name).write_text(text)
    assert 'another name' in run(*writer, name, 'run.log', cwd=tmp_path, status=2).stderr
    assert (tmp_path / name).read_text() == text

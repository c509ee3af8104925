"""The dependencies that the recorder finds with real job runners and compilers. No test here asserts a time."""
import os

import pytest

from harness import run_json
from recording import record, write_script


def files_of(log):
    return {line.rsplit('/', 1)[1].rstrip('"') for line in log.read_text().splitlines() if ' exectime file ' in line}


def chain_of(log, key='target'):
    return [step[key] for step in run_json('predict', log)['chain']]


@pytest.mark.parametrize('compile_flags', ['-MD', '-MMD -MF deps.tmp', '-Wp,-MMD,.use.o.d'])
def test_a_generated_header_is_found_in_the_dependency_file(tmp_path, compile_flags):
    (tmp_path / 'use.c').write_text('#include "made here.h"\n#include "old.h"\nint main(void) { return X; }\n')
    (tmp_path / 'old.h').touch()
    (tmp_path / 'Makefile').write_text(
        'all: header use.o\nheader:\n\tsleep 0.1; echo "#define X 0" >"made here.h"\n'
        f'use.o:\n\tcc {compile_flags} -c use.c -o use.o; rm -f deps.tmp .use.o.d\n')
    os.utime(tmp_path / 'old.h', (1, 1))
    log = record(tmp_path, 'make')
    assert {'made here.h', 'use.o'} <= files_of(log) and 'old.h' not in files_of(log)
    assert chain_of(log) == ['header', 'use.o']


def test_a_library_that_the_linker_searches_for(tmp_path):
    (tmp_path / 'lib').mkdir()
    (tmp_path / 'Makefile').write_text('all: library other app\nlibrary:\n\tsleep 0.5; : >lib/libx.a\n'
                                       'other:\n\ttouch other\napp:\n\t/bin/true -L lib -lx\n')
    assert chain_of(record(tmp_path, 'make')) == ['library', 'app']


def test_ninja(tmp_path):
    write_script(tmp_path / 'step', '#!/bin/sh\nsleep $1\n: >$2\n')
    (tmp_path / 'build.ninja').write_text(
        'rule step\n  command = ./step $time $out $in\nbuild first: step\n  time = 0.4\n'
        'build side: step\n  time = 0.01\nbuild last: step first\n  time = 0.02\n')
    assert chain_of(record(tmp_path, 'ninja', '-j1'), 'costliest')[0] == 'sleep 0.4'
    assert len(chain_of(tmp_path / 'recorded.log')) == 2


@pytest.mark.parametrize('command', ['seq 4 | xargs -P2 -I{} sleep 0.3', 'ctest -j2'])
def test_independent_jobs(tmp_path, command):
    (tmp_path / 'CTestTestfile.cmake').write_text(''.join(f'add_test(t{n} sleep 0.3)\n' for n in range(4)))
    answer = run_json('predict', record(tmp_path, 'sh', '-c', command))
    one, two, four = (point['predicted_ns'] for point in answer['curve'][:3])
    assert answer['recorded_jobs'] == 2 and one - two > 5e8 and two - four > 2e8


def test_nothing_is_looked_up_outside_a_job_runner(tmp_path):
    assert not files_of(record(tmp_path, 'sh', '-c', 'touch a; cat a'))


def test_faster_means_the_command_and_not_the_shell_text_that_quotes_it(tmp_path):
    log = record(tmp_path, 'sh', '-c', 'sleep 0.1; sleep 0.3; true')
    assert run_json('predict', '--faster', 'sleep 0.1=100%', log)['predicted_ns'] > 2.5e8


def test_the_range_allows_for_slow_input_to_xargs(tmp_path):
    log = record(tmp_path, 'sh', '-c', 'for n in 1 2 3; do sleep 0.2; echo 0.3; done | xargs -n1 sleep')
    assert run_json('predict', '--jobs', '8', log)['high_ns'] > 8.5e8

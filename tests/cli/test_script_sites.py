"""The lines of scripts that `exectime record` finds, with each version of each interpreter."""
import os
import random

import pytest

from harness import all_execs
from recording import record, write_script
from script_marks import (BASHES, MAKES, PYTHONS, SHELLS, ZSHS, check_marks, frames_of_true, readable_cpu_only,
                          write_files)

pytestmark = readable_cpu_only


@pytest.mark.parametrize('shell', SHELLS)
def test_portable_shell_forms(tmp_path, shell):
    check_marks(tmp_path, 'shell', shell, 'main.sh')


@pytest.mark.parametrize('bash', BASHES)
def test_bash_forms(tmp_path, bash):
    check_marks(tmp_path, 'bash', bash, 'main.sh')


@pytest.mark.parametrize('zsh', ZSHS)
def test_zsh_forms(tmp_path, zsh):
    check_marks(tmp_path, 'zsh', zsh, '-f', 'main.zsh')


@pytest.mark.parametrize('zsh', ZSHS)
def test_zsh_call_chain_in_a_start_up_file(tmp_path, zsh):
    write_files(tmp_path, {'.zshrc': '\n. ./lib.zsh\n',
                           'lib.zsh': 'inner() {\n  /bin/true\n}\nouter() {\n  eval inner\n}\nx=$(\n  outer\n)\n'})
    assert frames_of_true(tmp_path, 'env', f'ZDOTDIR={tmp_path}', zsh, '-dic', 'exit') == [
        [('lib.zsh', 2, 'inner'), ('lib.zsh', 5, 'outer'), ('lib.zsh', 8, None), ('.zshrc', 2, None)]]


@pytest.mark.parametrize('bash', BASHES)
@pytest.mark.parametrize('how', [['main.sh'], ['-c', '. ./main.sh']])
def test_bash_loses_count_after_an_error(tmp_path, bash, how):
    write_files(tmp_path, {'main.sh': 'if :; then\n  : $((1 / 0))\n  :\nfi\n' + '/bin/true\n:\n' * 3 +
                                      'later() {\n  /bin/true\n  :\n  /bin/true\n  /bin/true last\n}\nlater\n'})
    lines = [frames[0][1] if frames else None for frames in frames_of_true(tmp_path, bash, *how)]
    assert lines[:3] + lines[5:] == [5, 7, 9, 15]
    assert lines[3] in (12, None) and lines[4] in (14, None)


@pytest.mark.parametrize('bash', BASHES)
def test_bash_loses_count_within_the_next_statement(tmp_path, bash):
    write_files(tmp_path, {'main.sh': 'if :; then\n  : $((1 / 0))\n  :\nfi\n'
                                      'if :; then\n:\n:\n/bin/true\n:\n/bin/true\nfi\n'})
    first, second = frames_of_true(tmp_path, bash, 'main.sh')
    assert first in ([], [('main.sh', 8, None)]) and second in ([], [('main.sh', 10, None)])


@pytest.mark.parametrize('bash', BASHES[-1:])
def test_substitutions_without_a_subshell(tmp_path, bash):
    write_files(tmp_path, {'main.sh': 'f() {\n  x=${\n    # it\'s\n    /bin/true\n  }\n  :\n  /bin/true\n}\nf\n'
                                      'y=${| /bin/true one; }\n/bin/true\n'})
    inside, *others = [frames[0][1] if frames else None for frames in frames_of_true(tmp_path, bash, 'main.sh')]
    assert inside in (4, None) and others == [7, 10, 11]


@pytest.mark.parametrize('make', MAKES)
def test_make_forms(tmp_path, make):
    check_marks(tmp_path, 'make', make)


@pytest.mark.parametrize('python', PYTHONS)
def test_python_forms(tmp_path, python):
    check_marks(tmp_path, 'python', python, '-B', 'main.py')


@pytest.mark.parametrize('shell', SHELLS)
def test_a_string_is_not_taken_for_the_same_command_in_the_file(tmp_path, shell):
    """bash counts the lines of a string on from where it met it, and dash from 1."""
    write_files(tmp_path, {'main.sh': '/bin/true\n'
                                      'code=$(printf "\\n/bin/true")\n'
                                      'eval "$code"\n'
                                      '/bin/true\n'
                                      'eval /bin/true\n'
                                      'value=`/bin/true; :`\n'
                                      'value=$(\n'
                                      '/bin/true; :)\n'
                                      '/bin/true\n'
                                      'trap "/bin/true; :" EXIT\n'})
    found = frames_of_true(tmp_path, shell, 'main.sh')
    assert found == [[('main.sh', line, None)] for line in (1, 3, 4, 5, 6, 8, 9)] + [[]]


@pytest.mark.parametrize('shell', SHELLS)
def test_the_same_command_on_many_lines(tmp_path, shell, machine=os.uname().machine):
    forms = ['/bin/true', 'value=$(/bin/true)', '/bin/true | :', '( /bin/true )', '/bin/true & wait', '$T'] * 3
    write_files(tmp_path, {'main.sh': '\n'.join(['T=/bin/true', *forms, 'all() {', *forms, '}', 'all\n'])})
    lines = [frames[0][1] if frames else None for frames in frames_of_true(tmp_path, shell, 'main.sh')]
    top, inside = range(2, 2 + len(forms)), range(3 + len(forms), 3 + 2 * len(forms))
    assert lines[:len(forms)] == list(top)
    # On aarch64 the frame of fork() can still hold the previous command, and then either may be the one.
    uncertain = ['( /bin/true )', *(['/bin/true & wait'] if machine == 'aarch64' else [])]
    for form, line, right in zip(forms, lines[len(forms):], inside, strict=True):
        assert line == right or (line is None and form in uncertain)


@pytest.mark.parametrize('bash', BASHES)
def test_bash_call_chain(tmp_path, bash):
    write_files(tmp_path, {
        'main.sh': '. ./lib.sh\nouter() {\n  value=$(\n    inner\n  )\n  inner\n}\neval outer\n',
        'lib.sh': 'inner() {\n  /bin/true\n}\ninner\n'})
    inner = ('lib.sh', 2, 'inner')
    found = frames_of_true(tmp_path, bash, 'main.sh')
    # In some versions, the count of lines in the substitution runs on to the second call.
    assert found.pop(1) in ([inner, ('main.sh', line, 'outer'), ('main.sh', 8, None)] for line in (4, None))
    assert found == [[inner, ('lib.sh', 4, None), ('main.sh', 1, None)],
                     [inner, ('main.sh', 6, 'outer'), ('main.sh', 8, None)]]


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash'])
def test_names_that_mean_other_files_after_cd(tmp_path, shell):
    write_files(tmp_path, {'main.sh': '. ./lib.sh\ncd sub\n/bin/true\nassist\n. ./near.sh\n',
                           'lib.sh': '/bin/true one\nassist() { /bin/true two; }\n',
                           'sub/main.sh': '/bin/true\n' * 5, 'sub/lib.sh': '/bin/true other\n' * 5,
                           'sub/near.sh': '\n/bin/true\n'})
    assert [frames[0] for frames in frames_of_true(tmp_path, shell, 'main.sh')] == [
        ('lib.sh', 1, None), ('main.sh', 3, None), ('lib.sh', 2, 'assist'), ('sub/near.sh', 2, None)]


@pytest.mark.parametrize('make', MAKES)
def test_parallel_jobs_with_the_same_command(tmp_path, make):
    """Only the environment, which the recorder does not look at, tells which rule each one is from."""
    targets = [f't{n}' for n in range(30)]
    rules = ''.join(f'{target}:\n\t./job\n\t./job\n' for target in targets)
    write_files(tmp_path, {'Makefile': f'export TARGET = $@\nall: {" ".join(targets)}\n{rules}'})
    write_script(tmp_path / 'job', '#!/bin/sh\nexec /bin/true "$TARGET"\n')
    execs = all_execs(record(tmp_path, make, '-j8'))['execs']
    found = [(run['argv'][1], run['script'][0]['function'], run['script'][0]['line'])
             for run in execs if run['path'] == '/bin/true']
    assert sorted(found) == sorted((f't{n}', f't{n}', 4 + 3 * n + i) for n in range(30) for i in (0, 1))


def test_a_job_is_found_however_the_memory_of_make_is_laid_out(tmp_path):
    """What lies on make's heap depends on the lengths of its commands and of its environment."""
    chance = random.Random(1)
    builds = 100
    for n in range(builds):
        rules = ''.join(f't{k}:\n\texec /bin/true {"x" * chance.randint(1, 90)}\n' for k in range(4))
        write_files(tmp_path, {f'{n}.mk': f'all: t0 t1 t2 t3\n{rules}'})
    script = ''.join(f'PADDING={"y" * chance.randint(0, 300)} make -sf {n}.mk\n' for n in range(builds))
    assert frames_of_true(tmp_path, 'sh', '-c', script) == [
        [(f'{n}.mk', 3 + 2 * k, f't{k}')] for n in range(builds) for k in range(4)]


@pytest.mark.parametrize('make', MAKES)
def test_twin_commands_in_a_recipe(tmp_path, make):
    write_files(tmp_path, {'Makefile': 'all: sure\n\t@true\nifdef NO\n\t/bin/true\nelse\n\t/bin/true\nendif\n'
                                       'sure:\n\t/bin/true\n\n\t/bin/true\n'})
    assert frames_of_true(tmp_path, make) == [
        [('Makefile', 9, 'sure')], [('Makefile', 11, 'sure')], [('Makefile', None, 'all')]]


@pytest.mark.parametrize('make', MAKES)
def test_an_exported_variable_that_runs_a_command_for_each_job(tmp_path, make):
    write_files(tmp_path, {'Makefile': 'T := /bin/true\nexport FLAGS = $(shell $(T))\nall:\n\t@sleep 0\n'})
    assert frames_of_true(tmp_path, make) == [[('Makefile', 2, None)]]


@pytest.mark.parametrize('python', PYTHONS)
def test_python_call_chain_with_long_steps_between_lines(tmp_path, python):
    write_files(tmp_path, {'main.py': 'import subprocess\ndef inner():\n    for i in range(2):\n' + '\n' * 300 +
                                      '        x = [' + 'i, ' * 300 + ']\n        subprocess.run("/bin/true")\n'
                                      'def outer():\n    inner()\nouter()\n'})
    chain = [('main.py', 305, 'inner'), ('main.py', 307, 'outer'), ('main.py', 308, None)]
    assert frames_of_true(tmp_path, python, 'main.py') == [chain, chain]


@pytest.mark.parametrize('bash', BASHES)
def test_bash_loses_count_after_a_subshell(tmp_path, bash):
    """From 5.0 on, it takes line 6 for line 4."""
    write_files(tmp_path, {'main.sh': '( : ) |\n  : |\n  :\n/bin/true\n/bin/true one\n/bin/true\n'
                                      'later() {\n  /bin/true two\n}\nlater\n'})
    first, one, twin, two = frames_of_true(tmp_path, bash, 'main.sh')
    assert (one, two) == ([('main.sh', 5, None)], [('main.sh', 8, 'later'), ('main.sh', 10, None)])
    assert first in ([], [('main.sh', 4, None)])
    assert twin in ([], [('main.sh', 6, None)])


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash'])
def test_backquotes_that_end_alike_in_one_document(tmp_path, shell):
    write_files(tmp_path, {'main.sh': ': <<END\n' + ''.join(f'`echo {n} | /bin/true`\n' for n in range(3)) + 'END\n'})
    assert frames_of_true(tmp_path, shell, 'main.sh') == [[('main.sh', line, None)] for line in (2, 3, 4)]


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash'])
def test_a_script_that_sources_a_copy_of_itself(tmp_path, shell):
    """configure does, to number its own lines."""
    text = '[ "$copy" ] || { copy=1; . ./copy.sh; exit; }\nwork() { /bin/true; }\nwork\n'
    write_files(tmp_path, {'main.sh': text, 'copy.sh': text})
    assert [frames[0] for frames in frames_of_true(tmp_path, shell, 'main.sh')] == [('copy.sh', 2, 'work')]

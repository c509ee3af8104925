"""The jobs of build tools name the user's target, and the place that defines it."""
import os
import subprocess

import pytest

from harness import all_execs, environment, run, run_json
from recording import record
from script_marks import write_files, readable_cpu_only

pytestmark = readable_cpu_only
SOURCES = {'lib/a.c': 'int a;\n', 'b.c': 'int main(void) { return 0; }\n'}


def prepare(folder, files, command):
    write_files(folder, {**SOURCES, **files})
    subprocess.run(command, shell=True, cwd=folder, env={**environment(), 'CC': 'gcc'}, check=True, capture_output=True)


def targets_in(folder, log, *programs):
    """The set of (target, file, line) for each of the programs."""
    found = {program: set() for program in programs}
    for one in all_execs(log)['execs']:
        site = one['site']
        if os.path.basename(one['path']) in found:
            found[os.path.basename(one['path'])].add(
                site and (site['target'], site['file'] and os.path.relpath(site['file'], folder), site['line']))
    return found


@pytest.mark.parametrize('generator', ['Ninja', 'Unix Makefiles'])
def test_cmake(tmp_path, generator):
    prepare(tmp_path, {
        'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(player C)\nadd_subdirectory(lib elsewhere)\n'
                          '# add_executable(player old.c)\nadd_executable(${PROJECT_NAME} b.c)\n'
                          'target_link_libraries(player codec)\nADD_CUSTOM_TARGET(\n  docs ALL COMMAND sleep 0)\n',
        'lib/CMakeLists.txt': 'if(A)\nadd_library(codec SHARED a.c)\nelse()\nadd_library(codec a.c)\nendif()\n',
    }, f'cmake -G "{generator}" -B b -DCMAKE_C_COMPILER_WORKS=1 -DCMAKE_C_ABI_COMPILED=1')
    codec, player = ('codec', 'lib/CMakeLists.txt', None), ('player', 'CMakeLists.txt', 5)
    assert targets_in(tmp_path, record(tmp_path, 'cmake', '--build', 'b'), 'cc1', 'ar', 'ld', 'sleep') == {
        'cc1': {codec, player}, 'ar': {codec}, 'ld': {player}, 'sleep': {('docs', 'CMakeLists.txt', 7)}}


def test_meson(tmp_path):
    prepare(tmp_path, {
        'meson.build': "project('x', 'c')\nsubdir('lib')\nexecutable('player', 'b.c', link_with: codec)\n"
                       "custom_target('stamp', output: 'a b', "
                       "command: ['touch', '@OUTPUT@'], build_by_default: true)\n",
        'lib/meson.build': "\ncodec = static_library('codec', 'a.c')\n",
    }, 'meson setup b')
    codec, player = ('codec', 'lib/meson.build', 2), ('player', 'meson.build', 3)
    assert targets_in(tmp_path, record(tmp_path, 'ninja', '-C', 'b'), 'cc1', 'ld', 'touch') == {
        'cc1': {codec, player}, 'ld': {player}, 'touch': {('stamp', 'meson.build', 4)}}


def test_automake(tmp_path):
    prepare(tmp_path, {
        'configure.ac': 'AC_INIT([x],[1])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAC_PROG_CC\nAC_PROG_RANLIB\n'
                        'AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n',
        'Makefile.am': 'include lib/local.am\nbin_PROGRAMS = my-player\nmy_player_SOURCES = b.c\n'
                       'all-local:\n\tsleep 0 by-hand 2>/dev/null || :\n',
        'lib/local.am': 'noinst_LIBRARIES = libcodec.a\nlibcodec_a_SOURCES = lib/a.c\n',
    }, 'aclocal && automake -a && autoconf && mkdir b && cd b && ../configure --disable-dependency-tracking')
    assert targets_in(tmp_path, record(tmp_path, 'make', '-C', 'b'), 'cc1', 'sleep') == {
        'cc1': {('libcodec.a', 'lib/local.am', 2), ('my-player', 'Makefile.am', 3)},
        'sleep': {('all-local', 'Makefile.am', 5)}}


def test_a_ninja_file_that_was_written_by_hand(tmp_path):
    write_files(tmp_path, {'rules.ninja': 'program = touch\nrule stamp\n  command = $program $flags $\n    $out\n',
                           'own.ninja': 'include rules.ninja\nbuild a$ b | c: stamp\n  flags = -a\n'
                                        'build d: stamp a$ b\n'})
    assert targets_in(tmp_path, record(tmp_path, 'ninja', '-f', 'own.ninja'), 'touch') == {
        'touch': {('a b', 'own.ninja', 2), ('d', 'own.ninja', 4)}}


def test_a_built_in_rule_of_make(tmp_path):
    write_files(tmp_path, {**SOURCES, 'Makefile': 'all: b.o\n\t@:\n'})
    assert targets_in(tmp_path, record(tmp_path, 'make'), 'cc1') == {'cc1': {('b.o', 'Makefile', None)}}


def test_npm(tmp_path):
    write_files(tmp_path, {'package.json': '{\n  "config": {"build": "sleep 0"},\n  "scripts": {\n'
                                           '    "prebuild": "touch \\"a\\"",\n'
                                           '    "build": "sh -c uname; sleep 0"\n  }\n}\n'})
    log = record(tmp_path, 'npm', 'run', '--offline', '--no-update-notifier', 'build')
    build = {('build', 'package.json', 5)}
    assert targets_in(tmp_path, log, 'touch', 'uname', 'sleep') == {
        'touch': {('prebuild', 'package.json', 4)}, 'uname': build, 'sleep': build}


def rows_by(key, log):
    report = run_json('blame', '--by', key, '-n', 'all', log)
    assert sum(row['path_ns'] for row in report['rows']) == report['total_ns']
    return {row['label']: row['path_ns'] // 10**9 for row in report['rows'] if row['path_ns'] >= 10**9}


def write_build(folder, runner, jobs, recorded_target=False):
    """A log of one job after another. Each is (seconds, working folder, source, target)."""
    lines, now = [f'1 100.0 execve("/usr/bin/{runner}", ["{runner}"], 0x1 /* 1 var */) = 0',
                  ' * exectime context pid=1 cwd="/top"'], 100
    for pid, (seconds, cwd, source, target) in enumerate(jobs, 2):
        lines += [f'1 {now}.0 vfork() = {pid}',
                  f'{pid} {now}.0 execve("/usr/bin/cc", ["cc", "-c", "{source}", "-o", "CMakeFiles/{target}.dir/x.o"], '
                  '0x1 /* 1 var */) = 0', f' * exectime context pid={pid} cwd="{cwd}"']
        if recorded_target:
            lines.append(f' * exectime script pid={pid} language=meson function="my-{target}" definition=1')
        now += seconds
        lines += [f'{pid} {now}.0 +++ exited with 0 +++',
                  f'1 {now}.0 wait4(-1, [{{WIFEXITED(s) && WEXITSTATUS(s) == 0}}], 0, NULL) = {pid}']
    (folder / 'build.log').write_text('\n'.join([*lines, f'1 {now}.0 +++ exited with 0 +++\n']))
    return folder / 'build.log'


def test_compiles_are_summed_by_the_folder_of_their_source(tmp_path):
    log = write_build(tmp_path, 'make', [(4, '/top', 'net/a.c', 'a'), (3, '/top/build', '../net/./b.c', 'a'),
                                         (2, '/top/build', '/top/fs/c.c', 'a'), (1, '/top', 'main.c', 'a')])
    assert rows_by('source', log) == {'net': 7, 'fs': 2, '.': 1}
    assert 'All compiles, by folder: net 70%, fs 20%, . 10%\n' in run('blame', log).stdout
    assert 'finds no target' in run('blame', '--by', 'target', log).stderr


@pytest.mark.parametrize('prefix', ['', 'my-'])
def test_the_jobs_of_ninja_are_summed_by_target(tmp_path, prefix):
    log = write_build(tmp_path, 'ninja', [(4, '/top', 'a.c', 'codec'), (3, '/top', 'b.c', 'player'),
                                          (3, '/top', 'c.c', 'codec')], recorded_target=prefix)
    assert rows_by('target', log) == rows_by('phase', log) == {f'{prefix}codec': 7, f'{prefix}player': 3}
    assert f'All compiles, by target: {prefix}codec 70%, {prefix}player 30%\n' in run('blame', log).stdout

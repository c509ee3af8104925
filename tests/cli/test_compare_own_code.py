"""`exectime compare` measures each side's own code in every run, or gives no verdict."""
import os
import shutil
import subprocess
import sys

import pytest

from comparing import QUICK, burn, commit, compare, make_side, verdict


@pytest.fixture
def project(tmp_path):
    """Its script and its module each add the name of their side to the file `said`."""
    folder = tmp_path / 'my project'
    (folder / 'src/pkg').mkdir(parents=True)
    for side in 'old', 'new':
        files = {'src/tool': f'#!/bin/sh\necho {side} >>{tmp_path}/said\n', 'src/pkg/__init__.py': '',
                 'src/pkg/part.py': f'print({side!r}, file=open("{tmp_path}/said", "a"))\n'}
        commit(folder, 'true', **files, **{'.gitignore': '__pycache__\n'})
    return folder


def sides_that_ran(project, *command, flags=('--git', 'HEAD~'), **options):
    """In the last two pairs."""
    compare(project.parent, *flags, *QUICK, '--', *command, cwd=project, **options)
    return sorted((project.parent / 'said').read_text().split()[-4:])


BOTH = ['new', 'new', 'old', 'old']


def test_path_leads_to_each_sides_copy_even_through_a_link(project, tmp_path):
    (tmp_path / 'alias').symlink_to(project)
    assert sides_that_ran(project, 'tool', env={'PATH': f'{tmp_path}/alias/src:{os.environ["PATH"]}'}) == BOTH


def test_a_folder_on_path_that_the_job_builds(project):
    make_side(project / 'built', 'exit 1')
    assert sides_that_ran(project, 'sh', '-c', 'mkdir built; cp src/tool built/job; job',
                          env={'PATH': f'{project}/built:{os.environ["PATH"]}'}) == BOTH


def test_arguments_and_other_variables(project):
    assert sides_that_ran(project, 'sh', '-c', f'"{project}/src/tool"') == BOTH
    assert sides_that_ran(project, 'sh', '-c', '"$WORKSPACE/src/tool"', env={'WORKSPACE': str(project)}) == BOTH


def test_two_folders_each_get_their_own_pythonpath(project, tmp_path):
    old = shutil.copytree(project, tmp_path / 'old')
    (old / 'src/pkg/part.py').write_text((old / 'src/pkg/part.py').read_text().replace("'new'", "'old'"))
    assert sides_that_ran(project, sys.executable, '-S', '-c', 'import pkg.part', flags=(old, '.'),
                          env={'PYTHONPATH': f'{project}/src'}) == BOTH


def test_an_editable_install_with_compiled_modules(project, tmp_path):
    (tmp_path / 'site').mkdir()
    (tmp_path / 'site/editable.pth').write_text(f'{project}/src\n')
    subprocess.run([sys.executable, '-m', 'compileall', '-q', project / 'src'], check=True)
    code = f'import site; site.addsitedir("{tmp_path}/site"); import pkg.part'
    assert sides_that_ran(project, sys.executable, '-S', '-c', code) == BOTH


def test_a_slower_editable_install_is_not_taken_for_a_cache(tmp_path):
    project = tmp_path / 'project'
    for seconds in 0.06, 0.25:
        commit(project, 'true', **{
            'main.py': f'import sys; sys.path[0] = "{project}"; sys.path[:2] = sys.path[1::-1]\n'
                       f'import part  # {seconds}\n',
            'part.py': f'import time\nwhile time.process_time() < {seconds}: pass\n'})
    compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', sys.executable, '-BS', 'main.py', cwd=project)


def test_an_installed_link_to_a_changed_file_gives_no_verdict(project, tmp_path):
    (tmp_path / 'bin').mkdir()
    (tmp_path / 'bin/tool').symlink_to(project / 'src/tool')
    (tmp_path / 'bin/job').symlink_to(project / 'job')
    options = {'cwd': project, 'env': {'PATH': f'{tmp_path}/bin:{os.environ["PATH"]}'}}
    complaint = compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', 'tool', status=2, **options).stderr
    assert f"the old side uses '{project}/src/tool'" in complaint
    compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', 'job', **options)  # it is the same on both sides


def ignore(project, *patterns):
    (project / '.git/info/exclude').write_text('\n'.join(patterns))


def test_an_ignored_program_that_was_built_in_the_working_tree_gives_no_pass(project, tmp_path):
    ignore(project, 'built')
    make_side(project / 'built', 'true')
    options = {'cwd': project, 'env': {'PATH': f'{project}/built:{os.environ["PATH"]}'}}
    complaint = compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', 'job', status=2, **options).stderr
    assert f"uses '{project}/built/job'" in complaint and '--prepare' in complaint
    compare(tmp_path, '--git', 'HEAD~', *QUICK, '--prepare', 'mkdir built; cp job built', '--', 'job', **options)
    commit(project, 'true', **{'NEWS.md': 'Words.'})
    compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', 'job', **options)


def test_a_binary_that_only_the_other_folder_has_gives_no_pass(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, f'{tmp_path}/new/tool', **{'tool.c': side})
    shutil.copy('/bin/true', tmp_path / 'new/tool')
    assert 'new/tool' in compare(tmp_path, 'old', 'new', *QUICK, '--', './job', status=2).stderr


def test_third_party_tools_and_an_untracked_script_keep_the_verdict(project, tmp_path):
    ignore(project, 'env', 'node_modules')
    make_side(project / 'env', 'true', **{'pyvenv.cfg': ''})
    make_side(project / 'node_modules', 'true')
    make_side(project / 'bench', f'"{project}/env/job"; "{project}/node_modules/job"')
    compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', project / 'bench/job', cwd=project)


def test_the_project_installed_in_its_virtualenv(project, tmp_path):
    ignore(project, 'env')
    site = project / 'env/site-packages'
    shutil.copytree(project / 'src/pkg', site / 'pkg')
    command = (sys.executable, '-S', '-c', f'import sys; sys.path.append("{site}"); import pkg.part')
    assert sides_that_ran(project, *command) == BOTH

    (site / 'pkg/part.py').write_text('"An older version."')
    make_side(site / 'pkg-1.dist-info', '', RECORD='pkg/part.py,,\n',
              **{'direct_url.json': f'{{"dir_info": {{}}, "url": "{project.as_uri()}"}}'})
    complaint = compare(tmp_path, '--git', 'HEAD~', *QUICK, '--', *command, cwd=project, status=2).stderr
    assert 'site-packages/pkg/part.py' in complaint


def test_no_two_runs_share_a_folder_or_ccache(project, tmp_path):
    """Go's cache is keyed by the folder."""
    compare(tmp_path, '--git', 'HEAD', *QUICK, '--', 'sh', '-c', f'echo $CCACHE_DISABLE $PWD >>{tmp_path}/said',
            cwd=project)
    lines = (tmp_path / 'said').read_text().splitlines()
    assert len(set(lines)) == len(lines) == 6 and all(line.startswith('1 /') for line in lines)


CACHED = './rest; key=../$(cat key); [ -e $key ] || { ./work; : >$key; }'


def test_work_that_a_cache_saves_the_new_side_gives_no_verdict(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, CACHED, key=f'{side}.cached', work=burn(50 * (side == 'new')), rest=burn(0))
    complaint = compare(tmp_path, 'old', 'new', '--', './job', status=2).stderr
    assert 'the new side did' in complaint and '(work: ' in complaint and 'cache' in complaint


def test_a_cache_that_held_only_the_new_result_gives_no_verdict(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, CACHED, key=f'{side}.cached', work=burn(50) + f'# {side}\n', rest=burn(40))
    (tmp_path / 'new.cached').touch()
    assert '(work: ' in compare(tmp_path, 'old', 'new', *QUICK, '--', './job', status=2).stderr


def test_two_folders_get_an_empty_go_cache_for_each_run(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, 'mkdir "$GOCACHE"')
    verdict(tmp_path, *QUICK)


def test_set_up_that_both_sides_share_is_only_a_warning(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, CACHED, key='cached', work=burn(50), rest=burn(40))
    assert 'only in its first run (work: ' in verdict(tmp_path, *QUICK)['warnings'][0]


def test_a_build_that_is_up_to_date_gives_no_verdict(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, 'true', Makefile='job:\n\tfalse\n')
    assert "--prepare 'make clean'" in compare(tmp_path, 'old', 'new', '--', 'make', status=2).stderr


def test_work_that_a_daemon_does_gives_no_verdict(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, './docker build', docker='#!/bin/bash\nread -t 0.6 <><(:) || true\n')
    complaint = compare(tmp_path, 'old', 'new', '--', './job', status=2).stderr
    assert "in 'docker build'" in complaint and '--in-turns' in complaint


def test_a_waiting_step_that_a_cache_saves_gives_no_verdict(tmp_path):
    for side in 'old', 'new':
        make_side(tmp_path / side, '[ -e ../done ] || { sleep 0.5; : >../done; }')
    assert 'only in its first run (sleep' in compare(tmp_path, 'old', 'new', '--', './job', status=2).stderr

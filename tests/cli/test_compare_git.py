"""`exectime compare --git`: what each side holds, and that the user's repository is only read."""
import os
import re
import shutil
import subprocess

import pytest

from comparing import LENIENT, MANY_EXECS, QUICK, commit, compare, git, make_side, scratch_of, snapshot
from harness import EXECTIME, environment


def seen(tmp_path, folder, ref, script, **options):
    """What a script prints on the old and on the new side, which must be the same in every run; and the result."""
    out = tmp_path / 'seen'
    out.mkdir()
    job = f'case $PWD in {tmp_path}/scratch/*/old/*) side=old;; *) side=new;; esac; ({script}) >{out}/$side-$$'
    result = compare(tmp_path, '--git', ref, '--in-turns', *QUICK, '--', 'sh', '-c', job, cwd=folder, **options)
    [old], [new] = ({path.read_text() for path in out.glob(f'{side}-*')} for side in ('old', 'new'))
    return old.split(), new.split(), result


def test_uncommitted_changes_count_and_outputs_do_not(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'echo first', gone='', **{'.gitignore': 'ignored\n'})
    make_side(project, 'echo edited', ignored='', untracked='', added='')
    (project / 'gone').unlink()
    (project / 'link').symlink_to('job')
    git(project, 'add', 'added', 'link')
    before = snapshot(project)
    old, new, result = seen(tmp_path, project, 'HEAD', './job; ls -F; mkdir -p out/sub; chmod 0 out')
    assert old == ['first', 'gone*', 'job*']
    assert new == ['edited', 'added*', 'job*', 'link@']
    assert 'does not track (untracked)' in result.stderr
    assert snapshot(project) == before


def test_git_in_the_new_copy_lists_what_was_added_and_not_what_was_removed(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'true', gone='')
    make_side(project, 'true', added='', promised='')
    git(project, 'add', 'added')
    git(project, 'add', '--intent-to-add', 'promised')
    git(project, 'rm', '-q', 'gone')
    old, new, _ = seen(tmp_path, project, 'HEAD', 'git ls-files')
    assert (old, new) == (['gone', 'job'], ['added', 'job', 'promised'])


@pytest.mark.parametrize('index', ['--sparse-index', '--no-sparse-index'])
def test_both_sides_of_a_sparse_checkout_are_whole(tmp_path, index):
    project = tmp_path / 'project'
    for folder in 'near', 'far':
        (project / folder).mkdir(parents=True)
        (project / folder / 'file').write_text(folder + '\n')
    commit(project, 'true', deleted='')
    git(project, 'sparse-checkout', 'set', '--cone', index, 'near')
    (project / 'near/file').write_text('edited\n')
    (project / 'deleted').unlink()
    before = snapshot(project)
    old, new, _ = seen(tmp_path, project, 'HEAD', 'cat */file; ls')
    assert old == ['far', 'near', 'deleted', 'far', 'job', 'near']
    assert new == ['far', 'edited', 'far', 'job', 'near']
    # To list a sparse index git renews the dates of some objects, so only contents are compared.
    assert {path: text for path, (_, text) in snapshot(project).items()} == {path: before[path][1] for path in before}


def test_findings_name_the_users_file_and_not_its_copy(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'true')
    make_side(project, 'true\nls\ntrue')
    (tmp_path / 'link').symlink_to(scratch_of(tmp_path))
    result = compare(tmp_path, '--git', 'HEAD', '--pairs', 1, '--rule', 'forbid ls', '--format', 'github', *LENIENT,
                     '--', './job', cwd=project, env={'TMPDIR': str(tmp_path / 'link')}, status=1)
    assert result.stdout.startswith('::error file=job,line=3,') and 'started at job:3;' in result.stdout


def test_git_works_in_the_copies_even_from_a_hook(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'true')
    git(project, 'tag', '-a', '-m', 'First', 'v1')
    commit(project, 'false')
    before = snapshot(project)
    old, new, _ = seen(tmp_path, project, 'v1', 'git describe --dirty; git ls-files; git tag mine; git rm -q job',
                       env={'GIT_DIR': str(project / '.git'), 'GIT_INDEX_FILE': str(project / '.git/index')})
    assert (old, new) == (['v1', 'job'], [git(project, 'describe'), 'job'])
    assert snapshot(project) == before


def test_a_subfolder_and_a_submodule(tmp_path):
    library, project = tmp_path / 'library', tmp_path / 'my project'
    commit(library, 'echo one')
    commit(project, 'true')
    git(project, 'submodule', 'add', library, 'src/library')
    commit(project, 'true')
    commit(project / 'src/library', 'echo two')
    before = snapshot(project)
    old, new, _ = seen(tmp_path, project / 'src', 'HEAD', 'library/job')
    assert (old, new) == (['one'], ['two'])
    assert snapshot(project) == before


@pytest.mark.parametrize('ref', ['HEAD~1', 'origin/stable', 'stable', 'ID'])
def test_a_shallow_clone_is_told_what_to_fetch(tmp_path, ref):
    origin, clone = tmp_path / 'origin', tmp_path / 'clone'
    ref = ref.replace('ID', commit(origin, 'echo first'))
    git(origin, 'branch', 'stable')
    commit(origin, 'echo second')
    git(tmp_path, 'clone', '--depth=1', f'file://{origin}', clone)
    complaint = compare(tmp_path, '--git', ref, '--', './job', cwd=clone, status=2).stderr
    git(clone, *re.search(r'run `git (fetch .*)`', complaint)[1].split())
    old, new, _ = seen(tmp_path, clone, ref, './job; git log >/dev/null')
    assert (old, new) == (['first'], ['second'])


def test_a_tracked_file_that_cannot_be_read_is_not_taken_for_deleted(tmp_path):
    project = tmp_path / 'project'
    (project / 'src').mkdir(parents=True)
    (project / 'src/slow.c').touch()
    commit(project, 'true')
    shutil.rmtree(project / 'src')
    (project / 'src').symlink_to('src')  # unlike a permission, a loop stops root too
    complaint = compare(tmp_path, '--git', 'HEAD', '--', './job', cwd=project, status=2).stderr
    assert f"cannot read '{project}/src/slow.c'" in complaint


def test_the_clean_up_does_not_enter_a_bind_mount(tmp_path):
    unshare = ['unshare', '--mount'] + ['--map-root-user'] * (os.geteuid() != 0)
    if subprocess.run([*unshare, 'true'], capture_output=True).returncode:
        pytest.skip('needs a mount namespace')
    commit(tmp_path / 'project', 'test -e deps/job')
    make_side(tmp_path / 'precious', 'true').chmod(0o555)
    before = snapshot(tmp_path / 'precious')
    result = subprocess.run([*unshare, EXECTIME, 'compare', '--git', 'HEAD', '--pairs', '1', *LENIENT, '--prepare',
                             f'mkdir deps && mount --bind {tmp_path}/precious deps', '--', './job'],
                            cwd=tmp_path / 'project', env=environment(TMPDIR=str(scratch_of(tmp_path))),
                            capture_output=True, text=True)
    assert result.returncode == 0 and "deps' is a mount point" in result.stderr, result.stderr
    assert snapshot(tmp_path / 'precious') == before and (tmp_path / 'precious').stat().st_mode & 0o777 == 0o555
    assert not list(scratch_of(tmp_path).rglob('job'))


def test_links_into_the_working_tree_lead_into_the_copy(tmp_path):
    project = make_side(tmp_path / 'project', 'true')
    make_side(project / 'out', 'precious')
    make_side(tmp_path / 'elsewhere', 'true')
    (tmp_path / 'alias').symlink_to(project)
    (project / 'sub').mkdir()
    for name, target in {'sub/absolute': project / 'out', 'aliased': tmp_path / 'alias/out', 'script': project / 'job',
                         'climbing': '../' * 30 + str(project / 'out'), 'outside': tmp_path / 'elsewhere'}.items():
        (project / name).symlink_to(target)
    commit(project, 'echo first', **{'.gitignore': 'out\n'})
    commit(project, 'echo second')
    before = snapshot(project)
    old, new, _ = seen(tmp_path, project, 'HEAD~', 'git status -s; git checkout -q .; ./script; ls outside/; '
                       'touch sub/absolute/made; ls out; rm -f sub/absolute/* aliased/* climbing/*')
    assert (old, new) == (['first', 'job', 'made'], ['second', 'job', 'made'])
    assert snapshot(project) == before


@pytest.mark.skipif(not shutil.which('git-lfs'), reason='needs git-lfs')
@pytest.mark.parametrize('has_contents', [False, True])
def test_both_sides_get_lfs_files_as_the_working_tree_has_them(tmp_path, has_contents):
    origin, clone = tmp_path / 'origin', tmp_path / 'clone'
    commit(origin, 'true', **{'.gitattributes': '*.bin filter=lfs -text\n'})
    git(origin, 'lfs', 'install', '--local', '--skip-repo')
    commit(origin, 'true', **{'same.bin': 'same\n', 'changed.bin': 'first\n', 'removed.bin': 'removed\n'})
    (origin / 'removed.bin').unlink()
    commit(origin, 'true', **{'changed.bin': 'second\n'})
    git(tmp_path, '-c', 'filter.lfs.process=git-lfs filter-process --skip', 'clone', f'file://{origin}', clone)
    git(clone, 'lfs', 'install', '--local', '--skip-repo')
    if has_contents:
        git(clone, 'lfs', 'pull')
    before = snapshot(clone)
    old, new, _ = seen(tmp_path, clone, 'HEAD~', 'head -qn1 *.bin | cut -d" " -f1')
    assert (old, new) == ((['first', 'removed', 'same'], ['second', 'same']) if has_contents else
                          (['version'] * 3, ['version'] * 2))
    assert snapshot(clone) == before


def test_the_defaults_for_new_repositories_do_not_apply_to_the_copies(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'true')
    git(project, 'tag', '-a', '-m', 'First', 'v1')
    (tmp_path / 'config').write_text('[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n')
    old, new, _ = seen(tmp_path, project, 'HEAD', 'git describe',
                       env={'GIT_CONFIG_GLOBAL': str(tmp_path / 'config'), 'GIT_DEFAULT_HASH': 'sha256'})
    assert old == new == ['v1']


def test_a_partial_clone_gains_no_objects(tmp_path):
    origin, clone = tmp_path / 'origin', tmp_path / 'clone'
    commit(origin, 'echo first')
    commit(origin, 'echo second')
    git(origin, 'config', 'uploadpack.allowFilter', 'true')
    git(tmp_path, 'clone', '--filter=blob:none', f'file://{origin}', clone)
    before = snapshot(clone)
    old, new, _ = seen(tmp_path, clone, 'HEAD~', 'git diff --exit-code && git show HEAD:job | sh',
                       env={'GIT_NO_LAZY_FETCH': '0'})
    assert (old, new) == (['first'], ['second'])
    assert snapshot(clone) == before


def test_the_copies_have_the_local_filters(tmp_path):
    project = tmp_path / 'project'
    commit(project, 'true')
    for direction, command in ('clean', 'tr A-Z a-z'), ('smudge', 'tr a-z A-Z'):
        git(project, 'config', f'filter.upper.{direction}', command)
    (project / '.git/info/attributes').write_text('text filter=upper\n')
    commit(project, 'true', text='LOUD\n')
    old, new, _ = seen(tmp_path, project, 'HEAD', 'git diff --exit-code && cat text')
    assert old == new == ['LOUD']


def test_only_a_trailer_between_the_sides_accepts_a_step(tmp_path):
    origin, clone = tmp_path / 'origin', tmp_path / 'clone'
    commit(origin, 'true')
    git(origin, 'commit', '--allow-empty', '-m', 'An earlier change\n\nExectime-Accept: true')
    git(origin, 'branch', 'change')
    base = commit(origin, 'true')
    git(origin, 'checkout', 'change')
    commit(origin, MANY_EXECS)
    arguments = '--git', base, *QUICK, '--', './job'
    assert 'shallow' not in compare(tmp_path, *arguments, cwd=origin, status=1).stderr

    # Here git cannot tell that the earlier change is an ancestor of the base.
    git(tmp_path, 'clone', '--depth=2', f'file://{origin}', clone)
    git(clone, 'fetch', '--depth=1', 'origin', base)
    assert 'shallow clone' in compare(tmp_path, *arguments, cwd=clone, status=1).stderr

    git(clone, 'commit', '--allow-empty', '-m', 'Squashed\n\nexectime-accept:  true\r\n\n* Another commit')
    assert 'commit ' + git(clone, 'rev-parse', 'HEAD')[:7] in compare(tmp_path, *arguments, cwd=clone).stdout


def test_mistakes(tmp_path):
    outside = {'GIT_CEILING_DIRECTORIES': str(tmp_path.parent)}
    assert 'not a git repository' in compare(tmp_path, '--git', 'main', '--', 'true', env=outside, status=2).stderr
    project = tmp_path / 'project'
    commit(project, 'true')
    assert "no commit 'mian'" in compare(tmp_path, '--git', 'mian', '--', 'true', cwd=project, status=2).stderr
    assert 'cannot be' in compare(tmp_path, '--git=--all', '--', 'true', cwd=project, status=2).stderr

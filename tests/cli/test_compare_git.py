"""`exectime compare --git`: what each side holds, and that the user's repository is only read."""
import re
import shutil

import pytest

from comparing import LENIENT, commit, compare, git, make_side, scratch_of, snapshot


def seen(tmp_path, folder, ref, script, **options):
    """What a script prints on the old and on the new side, which must be the same in every run; and the result."""
    out = tmp_path / 'seen'
    out.mkdir()
    job = f'case $PWD in {tmp_path}/scratch/*/old/*) side=old;; *) side=new;; esac; ({script}) >{out}/$side-$$'
    result = compare(tmp_path, '--git', ref, '--pairs', 1, '--threshold', 'new off', *LENIENT, '--', 'sh', '-c', job,
                     cwd=folder, **options)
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


def test_mistakes(tmp_path):
    outside = {'GIT_CEILING_DIRECTORIES': str(tmp_path.parent)}
    assert 'not a git repository' in compare(tmp_path, '--git', 'main', '--', 'true', env=outside, status=2).stderr
    project = tmp_path / 'project'
    commit(project, 'true')
    assert "no commit 'mian'" in compare(tmp_path, '--git', 'mian', '--', 'true', cwd=project, status=2).stderr
    assert 'cannot be' in compare(tmp_path, '--git=--all', '--', 'true', cwd=project, status=2).stderr

"""The man page, the completions and the targets that install them. scripts/package/test-install tries the whole way."""
import os
import re
import shlex
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import EXECTIME, ROOT, environment, run

COMPLETIONS = ROOT / 'scripts/package/completions'


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120, env=environment(),
                            **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*arguments, folder=ROOT):
    """Takes the program under test as built."""
    return output_of('make', '-C', folder, '-o', EXECTIME, f'BUILD={Path(EXECTIME).parent}', *arguments)


def commands():
    return re.findall(r'^  ([a-z]+) ', run('--help').stdout.split('\nCommands')[1], re.MULTILINE)


def options_of(command):
    return set(re.findall(r'^  (?:-\w, |    )(--[\w-]+)', run(command, '--help').stdout, re.MULTILINE))


def test_the_man_page_and_the_completions_are_in_step_with_help():
    output_of(ROOT / 'scripts/package/sync-manuals', '--check', EXECTIME)


def test_the_man_page_has_every_command_and_option():
    page = re.sub('.\b', '', output_of('mandoc', '-T', 'ascii', ROOT / 'docs' / 'exectime.1'))
    assert 'export' in commands()
    for command in commands():
        assert f'\n   {command}\n' in page
        assert options_of(command) <= set(re.findall(r'^ {7}(?:-\w, )?(--[\w-]+)', page, re.MULTILINE))


def complete_in_bash(line, folder):
    words = line.replace('=', ' = ').split() + [''] * line.endswith(' ')
    script = f'''. {shlex.quote(str(COMPLETIONS / 'exectime.bash'))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _exectime; printf '%s\\n' "${{COMPREPLY[@]}}"'''
    return output_of('bash', '-c', script, cwd=folder).splitlines()


def complete_in_fish(line, folder):
    script = 'set fish_complete_path; source $argv[1]; complete -C $argv[2]'
    answer = output_of('fish', '--no-config', '-c', script, COMPLETIONS / 'exectime.fish', line, cwd=folder)
    return [re.sub(r'^--[\w-]+=(?=.)', '', entry.split('\t')[0]) for entry in answer.splitlines()]


def complete_in_zsh(line, folder):
    """zsh completes only on a terminal, so this types the line into one and notes what is offered."""
    (folder / '.functions').mkdir(exist_ok=True)
    (folder / '.functions' / '_exectime').write_text((COMPLETIONS / 'exectime.zsh').read_text())
    (folder / '.offered').write_text('')
    (folder / '.setup').write_text('''
        fpath=($PWD/.functions $fpath)
        autoload compinit && compinit -u -d $PWD/.dump
        compadd() {
            local -a matches
            (( ${@[(I)-[OAD]]} )) || { builtin compadd -O matches "$@"; print -rl -- $matches >>.offered }
            builtin compadd "$@"
        }
        finish() { print FINI''SHED; exit }
        comppostfuncs=(finish)
        print REA''DY
    ''')
    script = '''zmodload zsh/zpty; zpty shell zsh -f -i; zpty -w shell '. ./.setup'; zpty -r shell seen '*READY*'
        zpty -w -n shell "$1"$'\\t'; zpty -r shell seen '*FINISHED*'; zpty -d shell'''
    output_of('zsh', '-f', '-c', script, 'zsh', line, cwd=folder)
    return (folder / '.offered').read_text().replace('\\ ', ' ').splitlines()


@pytest.mark.parametrize('complete', [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completions_work_in_their_shell(complete, tmp_path):
    def offers(line):
        return set(filter(None, complete(line, tmp_path)))

    (tmp_path / 'my trace.log').touch()
    assert offers('exectime ') >= {*commands(), 'my trace.log'}
    assert offers('exectime --') == options_of('report')
    for command in commands():
        assert offers(f'exectime {command} --') == options_of(command)
    assert offers('exectime export --format ') == {'perfetto', 'html', 'folded'}
    assert offers('exectime export --format=h') == {'html'}
    assert offers('exectime export -o my') == offers('exectime blame -n 3 my') == {'my trace.log'}
    assert 'addr2line' in offers('exectime record -o log -- addr2l')


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob('*') if not path.is_dir()}


def test_install_stages_under_destdir_and_uninstall_removes_it_all(tmp_path):
    stage = tmp_path / 'a stage'
    make('install', f'DESTDIR={stage}', 'PREFIX=/opt/x')
    assert files_under(stage / 'opt/x') >= {
        'bin/exectime', 'share/man/man1/exectime.1', 'share/bash-completion/completions/exectime',
        'share/zsh/site-functions/_exectime', 'share/fish/vendor_completions.d/exectime.fish',
        'share/doc/exectime/docs/export.md'}
    assert output_of(stage / 'opt/x/bin/exectime', '--version') == run('--version').stdout
    make('uninstall', f'DESTDIR={stage}', 'PREFIX=/opt/x')
    assert files_under(stage) == set() and not (stage / 'opt/x/share/doc/exectime').exists()


def test_the_usual_flags_reach_every_step(tmp_path):
    plan = make('-n', f'BUILD={tmp_path}', 'CC=the-cc', 'CPPFLAGS=-DCPP', 'CFLAGS=-DC', 'LDFLAGS=-Lld')
    *compilations, link = [line.split() for line in plan.splitlines() if line.startswith('the-cc ')]
    assert len(compilations) > 20 and all({'-DCPP', '-DC'} <= set(words) for words in compilations)
    assert {'-DC', '-Lld'} <= set(link)


def test_the_source_archive_gives_itself_again(tmp_path):
    make('dist', f'BUILD={tmp_path}')
    [archive] = tmp_path.glob('*.tar.gz')
    name = run('--version').stdout.strip().replace(' ', '-')
    with tarfile.open(archive) as opened:
        assert f'{name}/src/export/assets/page.html' in opened.getnames()
    output_of('tar', '-xf', archive, '-C', tmp_path)
    assert 'build' not in os.listdir(tmp_path / name)
    make('dist', 'BUILD=build', folder=tmp_path / name)
    assert (tmp_path / name / 'build' / archive.name).read_bytes() == archive.read_bytes()

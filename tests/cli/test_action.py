"""The GitHub Action's steps, run as a runner would in a container: in a shallow clone, as root another user's."""
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from comparing import LENIENT, MANY_EXECS, commit, failures, git
from harness import EXECTIME, ROOT, environment, run
from recording import write_script

FOLDER = ROOT / 'scripts' / 'action'
ACTION = yaml.safe_load((FOLDER / 'action.yml').read_text())
QUICK = shlex.join(['--in-turns', '--pairs', '1', *LENIENT])
NOBODY = 65534


class Runner:
    def __init__(self, tmp_path, job, is_foreign=True, messages=()):
        """A pull request changes the job. Its base has moved on since the event."""
        self.temp, self.workspace, origin = tmp_path / 'temp', tmp_path / 'workspace', tmp_path / 'origin'
        self.event_base = commit(origin, 'test -e moved', other='')
        git(origin, 'checkout', '-b', 'change')
        commit(origin, job)
        for message in messages:
            git(origin, 'commit', '--allow-empty', '-m', message)
        git(origin, 'checkout', 'main')
        commit(origin, 'test -e moved', moved='')
        git(origin, 'checkout', '-b', 'merge')
        git(origin, 'merge', '--no-ff', 'change')
        git(tmp_path, 'clone', '--depth=1', f'file://{origin}', self.workspace)
        self.temp.mkdir()
        (self.temp / 'exectime').symlink_to(EXECTIME)
        self.variables = {
            'PATH': f'{self.temp}:{os.environ["PATH"]}', 'HOME': str(self.temp), 'GIT_CONFIG_NOSYSTEM': '1',
            'RUNNER_TEMP': str(self.temp), 'GITHUB_WORKSPACE': str(self.workspace), 'GITHUB_ACTION_PATH': str(FOLDER),
            'GITHUB_REF': 'refs/pull/1/merge', 'GITHUB_SHA': git(origin, 'rev-parse', 'HEAD'),
            **{name: str(self.temp / name) for name in ('GITHUB_OUTPUT', 'GITHUB_PATH', 'GITHUB_STEP_SUMMARY')}}
        if is_foreign and os.geteuid() == 0:
            subprocess.run(['chown', '-R', f'{NOBODY}:{NOBODY}', self.workspace], check=True)

    def run(self, **inputs):
        """Gives the result of the last step that ran, and the outputs."""
        def expand(text):
            name = re.fullmatch(r'\$\{\{ (.*) }}', text)[1]
            if name.startswith('github.event.pull_request.base.sha'):
                return self.event_base
            name = name.removeprefix('inputs.')
            return inputs.get(name, ACTION['inputs'][name].get('default', ''))

        for name in 'GITHUB_OUTPUT', 'GITHUB_STEP_SUMMARY':
            (self.temp / name).write_text('')
        for step in ACTION['runs']['steps']:
            variables = {name: expand(value) for name, value in step.get('env', {}).items()}
            folder = expand(step['working-directory']) if 'working-directory' in step else '.'
            result = subprocess.run([step['shell'], '-eo', 'pipefail', '-c', step['run']], cwd=self.workspace / folder,
                                    env=environment(**self.variables, **variables), capture_output=True, text=True,
                                    timeout=120)
            if result.returncode:
                break
        return result, dict(line.split('=', 1) for line in (self.temp / 'GITHUB_OUTPUT').read_text().splitlines())

    def summary(self):
        return (self.temp / 'GITHUB_STEP_SUMMARY').read_text()


def test_a_regression_fails_with_a_summary_and_an_annotation(tmp_path):
    runner = Runner(tmp_path, MANY_EXECS)
    runner.variables['GITHUB_WORKSPACE'] = str(tmp_path)  # as with the `path` input of actions/checkout
    result, outputs = runner.run(command='./job', options=QUICK)
    assert (result.returncode, outputs['verdict']) == (1, 'fail'), result.stderr
    assert re.search(r'^::error file=job,line=\d+,title=exectime count::.*true', result.stdout, re.M)
    assert runner.summary().startswith('### exectime: FAIL')
    with open(outputs['json']) as file:
        assert ('count', 'true') in failures(json.load(file))


def test_a_trailer_deep_in_the_pull_request_accepts_a_step(tmp_path):
    runner = Runner(tmp_path, MANY_EXECS, messages=['Explain\n\nExectime-Accept: true', *['Polish'] * 6])
    result, outputs = runner.run(command='./job', options=QUICK)
    assert (result.returncode, outputs['verdict']) == (0, 'pass'), result.stdout + result.stderr
    assert 'commit ' + git(tmp_path / 'origin', 'rev-parse', 'change~6')[:7] in runner.summary()


@pytest.mark.skipif(os.geteuid() != 0, reason='only root can give a clone to another user')
def test_without_the_action_git_refuses_that_clone(tmp_path):
    runner = Runner(tmp_path, 'true')
    result = run('compare', '--git', 'HEAD', '--', 'true', cwd=runner.workspace, env=runner.variables, status=2)
    assert 'safe.directory' in result.stderr


def test_a_pass_with_a_named_base_and_prepare(tmp_path):
    runner = Runner(tmp_path, 'true')
    result, outputs = runner.run(command='test -e "a b"\n./job', prepare='touch "a b"', base='main', options=QUICK)
    assert (result.returncode, outputs['verdict']) == (0, 'pass'), result.stderr
    assert runner.summary().startswith('### exectime: PASS')


@pytest.fixture(scope='module')
def shared_runner(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp('runner'), 'true')


@pytest.mark.parametrize('inputs', [
    {'command': 'false | cat'},
    {'command': 'true', 'base': '$(touch $RUNNER_TEMP/ran)'},
    {'command': 'true', 'options': '--pairs "$(touch $RUNNER_TEMP/ran)"'},
    {'command': 'true', 'options': '"open'},
    {'command': 'true', 'base': 'origin/--upload-pack=touch $RUNNER_TEMP/ran'},
    {'command': 'exit 3', 'options': '--same-runner true'},
    {'command': 'exit 3', 'options': '--git HEAD -- true'},
    {'command': 'exit 3', 'options': '--version'},
])
def test_no_verdict(shared_runner, inputs):
    runner = shared_runner
    result, outputs = runner.run(**inputs)
    assert (result.returncode, outputs) == (2, {'verdict': 'none'})
    assert '::error' in result.stdout and 'no verdict' in runner.summary()
    assert not (runner.temp / 'ran').exists()


def test_a_change_that_moves_a_submodule(tmp_path):
    library = tmp_path / 'library'
    commit(library, 'echo one')
    runner = Runner(tmp_path, 'true', is_foreign=False)
    git(runner.workspace, 'submodule', 'add', '--depth=1', f'file://{library}', 'the library')
    base = commit(runner.workspace, 'true')
    moved = commit(library, 'echo two')
    git(runner.workspace, 'update-index', '--cacheinfo', f'160000,{moved},the library')
    git(runner.workspace, 'commit', '-m', 'Move the library')
    for folder in 'the library', '.git/modules':
        shutil.rmtree(runner.workspace / folder)
    git(runner.workspace, 'submodule', 'update', '--depth=1')
    result, outputs = runner.run(command=f'the*/job >>{tmp_path}/said', base=base, options=QUICK)
    assert outputs['verdict'] == 'pass', result.stderr
    assert set((tmp_path / 'said').read_text().split()) == {'one', 'two'}


def test_the_jobs_variables_do_not_reach_the_build_of_exectime(tmp_path):
    for folder in 'scripts/action', 'build':
        (tmp_path / folder).mkdir(parents=True)
    install = shutil.copy(FOLDER / 'install', tmp_path / 'scripts/action')
    write_script(tmp_path / 'scripts/setup', f'#!/bin/sh\nenv >{tmp_path}/build/exectime\n')
    tools = tmp_path / 'tools'  # a PATH on which there is no exectime
    tools.mkdir()
    for name in 'bash', 'env', 'dirname', 'mkdir', 'cp':
        (tools / name).symlink_to(shutil.which(name))
    subprocess.run([install], check=True, capture_output=True,
                   env={'PATH': str(tools), 'RUNNER_TEMP': str(tmp_path), 'GITHUB_PATH': str(tmp_path / 'path'),
                        'SANITIZE': 'address', 'CC': 'cross-gcc', 'http_proxy': 'kept'})
    variables = (tmp_path / 'exectime-bin/exectime').read_text()
    assert 'http_proxy=kept' in variables and 'SANITIZE' not in variables and 'CC=' not in variables


@pytest.mark.parametrize('command', ['report', 'tree', 'blame'])
def test_a_name_is_no_command_to_the_runner(command):
    log = b'1 1700000000.000000 execve("/bin/##[error]x", ["##[error]x", "##[group]y"], 0x1) = 0\n' \
          b'1 1700000001.000000 +++ exited with 0 +++\n'
    text = run(command, '-', stdin=log).stdout
    assert 'error]x' in text and '##[' not in text


def test_no_input_is_pasted_into_shell_text():
    assert not any('${{' in step['run'] for step in ACTION['runs']['steps'])


@pytest.mark.skipif(not shutil.which('actionlint'), reason='needs actionlint')
def test_the_documented_workflows_pass_actionlint(tmp_path):
    """actionlint checks an action's file and inputs when a workflow of the same repository uses it."""
    git(tmp_path, 'init')
    shutil.copytree(FOLDER, tmp_path / 'action')
    (tmp_path / '.github/workflows').mkdir(parents=True)
    workflows = re.findall(r'```yaml\n(on:.*?)```', (ROOT / 'docs' / 'ci.md').read_text(), re.S)
    assert any('scripts/action@' in text for text in workflows)
    for number, text in enumerate(workflows):
        (tmp_path / f'.github/workflows/{number}.yml').write_text(re.sub(r'\S+/scripts/action@\S+', './action', text))
    # It does not look into an action's steps, so they are given to it as those of a workflow with the same inputs.
    inputs = {name: {'type': 'string'} for name in ACTION['inputs']}
    (tmp_path / '.github/workflows/steps.yml').write_text(yaml.safe_dump(
        {'on': {'workflow_call': {'inputs': inputs}},
         'jobs': {'steps': {'runs-on': 'ubuntu-latest', 'steps': ACTION['runs']['steps']}}}))
    result = subprocess.run(['actionlint'], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_documented_gitlab_job(tmp_path):
    runner = Runner(tmp_path, MANY_EXECS)
    job = yaml.safe_load(re.search(r'```yaml\n(exectime:.*?)```', (ROOT / 'docs' / 'ci.md').read_text(), re.S)[1])
    script = '\n'.join(job['exectime']['script']).replace('-- make -j4', f'{QUICK} -- ./job')
    variables = {'CI_PROJECT_DIR': str(runner.workspace), 'CI_MERGE_REQUEST_DIFF_BASE_SHA': runner.event_base,
                 'CI_MERGE_REQUEST_TARGET_BRANCH_SHA': git(tmp_path / 'origin', 'rev-parse', 'main')}
    result = subprocess.run(['sh', '-ec', script], cwd=runner.workspace, capture_output=True, text=True,
                            env=environment(**runner.variables, **variables), timeout=120)
    assert result.returncode == 1, result.stderr
    assert '<failure type="count"' in (runner.workspace / job['exectime']['artifacts']['reports']['junit']).read_text()

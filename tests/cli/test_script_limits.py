"""What the log says of a script, and what the recorder does with scripts and interpreters that it cannot read."""
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import all_execs, environment, run
from recording import record
from script_marks import frames_of_true, write_files, readable_cpu_only

pytestmark = readable_cpu_only
PYTHON = '/usr/bin/python3'
SAMPLES = {
    '/bin/bash': ('main.sh', '\n/bin/true\n/bin/true\n'),
    '/bin/dash': ('main.sh', '\n/bin/true\n/bin/true\n'),
    '/usr/bin/zsh': ('main.sh', '\n/bin/true\n/bin/true\n'),
    '/usr/bin/make': ('-fMakefile', 'all:\n\t/bin/true\n\t/bin/true\n'),
    PYTHON: ('main.py', 'import subprocess\nsubprocess.run("/bin/true")\nsubprocess.run("/bin/true")\n'),
}


def write_sample(folder, interpreter):
    argument, text = SAMPLES[interpreter]
    write_files(folder, {argument.removeprefix('-f'): text})
    return argument


def lines_of_true(folder, *command, **options):
    return [frames[0][1] if frames else None for frames in frames_of_true(folder, *command, **options)]


def script_lines(log):
    return re.findall(r'^ \* exectime script pid=\d+ (.*)', log.read_text(), re.M)


def test_the_log_has_the_place_and_not_the_text(tmp_path):
    text = 'send() {\n  /bin/true "$secret_name"\n}\nsend\n'
    write_files(tmp_path, {'a "é".sh': text})
    log = record(tmp_path, '/bin/bash', 'a "é".sh')
    file = f'language=shell file="{tmp_path}/a \\"\\303\\251\\".sh"'
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    assert script_lines(log) == [f'{file} line=2 function="send" digest={digest}', f'{file} line=4 digest={digest}']
    assert 'secret_name' not in log.read_text()


def test_libraries_are_marked(tmp_path):
    write_files(tmp_path, {'main.py': 'import sys\nsys.path.append("site-packages")\nimport tool\ntool.go()\n',
                           'site-packages/tool.py': 'import os\ndef go():\n    os.popen(":").close()\n'})
    found = [(re.search(r'(\w+)\.py"', line)[1], 'library=1' in line)
             for line in script_lines(record(tmp_path, PYTHON, '-B', 'main.py'))]
    assert found[0] == ('subprocess', True)
    assert found[-2:] == [('tool', True), ('main', False)]


@pytest.mark.parametrize('change', ['open(__file__, "w").write("new\\n" * 9)', 'os.rename("older.py", __file__)'])
def test_a_python_file_that_has_changed_gets_no_digest(tmp_path, change):
    write_files(tmp_path, {'older.py': 'other\n' * 9,
                           'main.py': f'import os, time\ntime.sleep(0.02)\n{change}\nos.system(":")\n'})
    os.utime(tmp_path / 'older.py', (1, 1))
    assert script_lines(record(tmp_path, PYTHON, 'main.py')) == [f'language=python file="{tmp_path}/main.py" line=4']


def test_it_can_be_turned_off(tmp_path):
    script = write_sample(tmp_path, '/bin/bash')
    assert script_lines(record(tmp_path, '/bin/bash', script, flags=['--no-scripts'])) == []


@pytest.mark.parametrize('interpreter', SAMPLES)
def test_an_interpreter_under_another_name(tmp_path, interpreter):
    shutil.copy(interpreter, tmp_path / 'perl')
    assert lines_of_true(tmp_path, './perl', write_sample(tmp_path, interpreter)) == [2, 3]


def test_another_program_under_an_interpreter_name(tmp_path):
    shutil.copy('/usr/bin/xargs', tmp_path / 'bash')
    result = run('record', '-o', 'log', '--', './bash', '/bin/true', cwd=tmp_path)
    assert 'script lines' not in result.stderr
    assert [row['script'] for row in all_execs(tmp_path / 'log')['execs']] == [None, None]


@pytest.mark.parametrize('interpreter', ['/bin/bash', '/usr/bin/make'])
def test_an_unknown_version_gets_one_note(tmp_path, interpreter):
    banner = subprocess.run([interpreter, '--version'], capture_output=True, check=True).stdout
    version = re.search(rb'\d\.\d' if 'bash' in interpreter else rb'\d[\d.]+', banner)[0]
    future = tmp_path / 'future'
    future.write_bytes(Path(interpreter).read_bytes().replace(version + b'\0', b'9' + version[1:] + b'\0'))
    future.chmod(0o755)
    argument = write_sample(tmp_path, interpreter)
    result = run('record', '-o', 'log', '--', 'sh', '-c', f'./future {argument}; ./future {argument}', cwd=tmp_path)
    assert len(re.findall(f'no script lines from {future} .*version 9', result.stderr)) == 1
    assert script_lines(tmp_path / 'log') == []
    assert sum(row['path'] == '/bin/true' for row in all_execs(tmp_path / 'log')['execs']) == 4


def test_an_interpreter_without_a_reader_gets_one_note(tmp_path):
    write_files(tmp_path, {'main.pl': 'system("/bin/true");\n', 'node_modules/tool.pl': 'system("/bin/true");\n'})
    notes = [run('record', '-o', 'log', '--', 'sh', '-c', f'perl {script}; perl {script}', cwd=tmp_path).stderr
             for script in ('main.pl', 'node_modules/tool.pl')]
    assert [text.count('no script lines from /usr/bin/perl') for text in notes] == [1, 0]


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash', '/usr/bin/zsh'])
def test_commands_from_no_file(tmp_path, shell):
    write_files(tmp_path, {'name': '/bin/true; :\n', 'main.sh': f'''{shell} -c '/bin/true; :' name
echo '/bin/true; :' | {shell}
echo '/bin/true; :' | {shell} /dev/stdin
mkfifo fifo
echo '/bin/true; :' >fifo & {shell} fifo
'''})
    assert lines_of_true(tmp_path, shell, 'main.sh') == [None] * 4


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash'])
@pytest.mark.parametrize('change', ['rm main.sh', 'rm main.sh; mkfifo main.sh', 'truncate -s 1T main.sh',
                                    'echo /bin/true other >new; mv new main.sh'])
def test_a_script_that_changes_as_it_runs(tmp_path, shell, change):
    write_files(tmp_path, {'main.sh': f'/bin/true\n{change}; /bin/true; exit\n'})
    assert lines_of_true(tmp_path, shell, 'main.sh') == [1, None]


def test_python_code_that_names_a_fifo(tmp_path):
    os.mkfifo(tmp_path / 'fifo')
    write_files(tmp_path, {'main.py': 'import subprocess\n'
                                      'exec(compile("subprocess.run([\'/bin/true\'])", "fifo", "exec"))'})
    assert lines_of_true(tmp_path, PYTHON, 'main.py') == [None]


def test_a_circular_list_of_threads(tmp_path):
    """The second word of a thread's state points to the next."""
    write_files(tmp_path, {'main.py': '''import ctypes, os
ctypes.pythonapi.PyThreadState_Get.restype = ctypes.c_void_p
thread = ctypes.pythonapi.PyThreadState_Get()
link = ctypes.c_void_p.from_address(thread + 8)
link.value = thread
os.system('exec /bin/true')
link.value = None
os.system('exec /bin/true')
'''})
    assert lines_of_true(tmp_path, PYTHON, 'main.py') == [None, 8]


def test_deep_calls_are_cut(tmp_path):
    write_files(tmp_path, {'main.sh': 'down() {\n  (($1)) || /bin/true\n  (($1)) && down $(($1 - 1))\n}\n'
                                      'down 500\n:\n'})
    chain = [('main.sh', 2, 'down')] + [('main.sh', 3, 'down')] * 63
    assert frames_of_true(tmp_path, '/bin/bash', 'main.sh') == [chain]


@pytest.mark.parametrize('shell', ['/bin/bash', '/bin/dash'])
def test_a_script_with_an_archive_after_it(tmp_path, shell):
    (tmp_path / 'main.sh').write_bytes(b'#\n#\n/bin/true\nexit\n' + b'$("' * 1000 + Path('/bin/dash').read_bytes())
    assert lines_of_true(tmp_path, shell, 'main.sh') == [3]


def test_the_command_is_not_disturbed(tmp_path):
    write_files(tmp_path, {'main.sh': 'env | sort; ls /proc/self/fd; echo "$- $LINENO"; trap; make -s; exit 3\n',
                           'Makefile': f'all:\n\tenv | sort; '
                                       f'{PYTHON} -c "import os; os.system(\'ls /proc/self/fd\')"\n'})
    alone = subprocess.run(['/bin/bash', 'main.sh'], cwd=tmp_path, env=environment(), capture_output=True, text=True)
    recorded = run('record', '-q', '-o', 'log', '--', '/bin/bash', 'main.sh', cwd=tmp_path, status=3)
    assert (recorded.stdout, recorded.stderr) == (alone.stdout, alone.stderr)
    assert len(script_lines(tmp_path / 'log')) == 5

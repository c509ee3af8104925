"""Three small jobs for scripts/measure/compare-rates. Each has one step of about 0.2 s whose work can be scaled."""
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

MAKEFILE = '''\
program: big.o middle.o main.o
\t$(CC) -o $@ $^
%.o: %.c
\t$(CC) -O2 -c -o $@ $<
'''

C_FUNCTION = '''\
long NAME(const long *values, int count) {
    long sum = SEED;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            sum += values[j] % 3 ? values[i] * SEED / (j + 1) : (sum >> 3) ^ values[j];
    return sum;
}
'''

SHELL_SCRIPT = '''\
set -e
n=0
while [ $n -lt TIMES ]; do
    sed 's/\\([0-9]\\)\\([0-9]\\)/\\2\\1/' input >output
    [ $((n % 4)) != 0 ] || wc -l output >count
    n=$((n + 1))
done
sort output | uniq -c >summary
'''

PYTHON_JOB = '''\
import subprocess, sys
for script in 'load.py', 'index.py':
    subprocess.run([sys.executable, '-S', script], check=True)
'''

PYTHON_LOAD = '''\
import json
rows = [{'id': n, 'name': f'item {n}', 'tags': [n % 7, n % 11]} for n in range(12000)]
assert json.loads(json.dumps(rows)) == rows
'''

PYTHON_INDEX = '''\
for _ in range(ROUNDS):
    index = {}
    for n in range(9000):
        index.setdefault(str(n * 7919 % 1009), []).append(n)
    sorted(index.items(), key=lambda item: sum(item[1]))
'''


@dataclass
class Workload:
    name: str
    command: list[str]
    culprit: str  # the label of the step that is scaled
    files: Callable[[float], dict[str, str]]

    def write(self, folder: Path, scale: float) -> Path:
        folder.mkdir(parents=True)
        for name, text in self.files(scale).items():
            (folder / name).write_text(text)
        return folder


def c_source(prefix: str, functions: int) -> str:
    return ''.join(C_FUNCTION.replace('NAME', f'{prefix}{n}').replace('SEED', str(n + 3)) for n in range(functions))


def c_build(scale: float) -> dict[str, str]:
    return {'Makefile': MAKEFILE, 'big.c': c_source('big', round(30 * scale)), 'middle.c': c_source('middle', 10),
            'main.c': 'int main(void) { return 0; }\n'}


def shell_script(scale: float) -> dict[str, str]:
    return {'job.sh': SHELL_SCRIPT.replace('TIMES', str(round(130 * scale))),
            'input': ''.join(f'line {n * 7919}\n' for n in range(600))}


def python_job(scale: float) -> dict[str, str]:
    return {'job.py': PYTHON_JOB, 'load.py': PYTHON_LOAD,
            'index.py': PYTHON_INDEX.replace('ROUNDS', str(round(90 * scale)))}


WORKLOADS = [
    Workload('c-build', ['make', '-B', '-j2'], 'cc1 big.c', c_build),
    Workload('shell', ['sh', 'job.sh'], 'sed', shell_script),
    Workload('python', [sys.executable, '-S', 'job.py'], f'{Path(sys.executable).name} index.py', python_job),
]

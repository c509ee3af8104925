"""Four small jobs for scripts/measure/compare-rates, each with about 0.3 s of CPU time, and their changes."""
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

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


STAGES_MAKEFILE = '''\
all: a b c d
a b c d:
\tawk 'BEGIN { for (i = 0; i < 5000000; i++) s += i }'
'''


@dataclass
class Change:
    name: str
    files: dict[str, str]  # these replace the workload's own
    label: str  # of the finding that catches it
    words: str = ''  # that its message must have

    def is_named_by(self, finding: Any) -> bool:
        return bool(finding['label'] == self.label and self.words in finding['message'])


@dataclass
class Workload:
    name: str
    command: list[str]
    files: dict[str, str]
    changes: list[Change]

    def write(self, folder: Path, change: Optional[Change] = None) -> Path:
        folder.mkdir(parents=True)
        for name, text in {**self.files, **(change.files if change else {})}.items():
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


def stages(seconds: float = 0.3, jobs: str = '-j$(nproc)') -> dict[str, str]:
    return {'job.sh': f'make -s {jobs}\n{sys.executable} -S wait.py\n', 'Makefile': STAGES_MAKEFILE,
            'wait.py': f'import time\ntime.sleep({seconds})\n'}


PYTHON = Path(sys.executable).name
WORKLOADS = [
    Workload('c-build', ['make', '-B', '-j2'], c_build(1), [Change('10% more work', c_build(1.1), 'cc1 big.c')]),
    Workload('shell', ['sh', 'job.sh'], shell_script(1), [Change('10% more work', shell_script(1.1), 'sed')]),
    Workload('python', [sys.executable, '-S', 'job.py'], python_job(1),
             [Change('10% more work', python_job(1.1), f'{PYTHON} index.py')]),
    Workload('stages', ['sh', 'job.sh'], stages(),
             [Change('a longer wait', stages(seconds=0.45), f'{PYTHON} wait.py'),
              Change('lost parallelism', stages(jobs=''), '(whole run)', 'arguments of make')]),
]

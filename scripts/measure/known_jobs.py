"""Writes random jobs whose critical path is known by construction, and checks `blame` against it.

A job is a script in sh, bash, Python, Node or make that runs steps and further scripts. Every step lasts a set
time by the clock, whether it computes or waits for a timer, a socket or a lock,
so a busy machine changes little.
"""
import fcntl
import itertools
import json
import os
import random
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

LEAN_STRACE = ['strace', '-f', '-ttt', '-s', '4096', '--seccomp-bpf', '-e', 'trace=%process']
ENVIRONMENT = {'PATH': '/usr/local/bin:/usr/bin:/bin'}
# Of two things that run side by side, one is longer by this many milliseconds. So is the largest row.
MARGIN = 100

# /proc/uptime is the only clock that sh can read without starting a program.
SHELL_HEAD = '''now() { read -r t _ </proc/uptime; t=${t%.*}${t#*.}; }
compute() { now; end=$((t + $1 / 10)); while [ "$t" -lt "$end" ]; do now; done; }
'''
PYTHON_HEAD = '''import fcntl, sys, time
from subprocess import PIPE, Popen, check_output, run
from threading import Thread
def flock(file): fcntl.flock(file, fcntl.LOCK_EX)
def ofd_lock(file): fcntl.fcntl(file, fcntl.F_OFD_SETLKW, fcntl.F_WRLCK.to_bytes(2, sys.byteorder) + bytes(30))
def compute(ms):
    end = time.monotonic() + ms / 1000
    while time.monotonic() < end: pass
'''
NODE_HEAD = '''const cp = require("child_process");
const start = (argv, stdio = "inherit") => cp.spawn(argv[0], argv.slice(1), {stdio});
const end = child => new Promise(done => child.on("close", done));
const compute = ms => { for (const until = Date.now() + ms; Date.now() < until;); };
(async () => {
'''
# A server that handles the signal to stop, and a client of a server that never answers.
SERVER = '''trap 'sleep 0.02; exit 0' TERM
read -r line <>never.pipe
'''
CLIENT = '''import _socket, select
server, client = _socket.socket(), _socket.socket()
server.bind(("127.0.0.1", 0)); server.listen(); client.connect(server.getsockname())
select.select([client], [], [], {SECONDS})
'''
HELD_LOCK = 'held.lock'  # this script holds it while a job runs

# How each language says each thing. A and B are commands, MS and SECONDS a time, INNER another statement, and FILE
# an unused name.
SHELL = {
    'run': ['{A}', 'timeout 60 {A}', '({A}; :)'],
    'capture': ['x=$({A})', 'x=$({A}; echo done)'],
    'compute': ['compute {MS}'],
    'pipe': ['{A} | cat', '{A} | sort | wc -l', '{A} | while read -r line; do :; done'],
    'pipe then': ['{A} | (cat; {B})'],
    'both': ['{A} & {B} & wait', '{A} & {B}; wait'],
    'background': ['{A} &\n{INNER}'],
    'server': ['{A} & server=$!\n{INNER}\nkill $server; wait $server'],
    'lock': ['exec 9>{FILE}; flock 9; {A} & exec 9>&-; flock {FILE} true'],
    'named pipe': ['mkfifo {FILE}; {A} >{FILE} & cat {FILE}',
                   'mkfifo {FILE}; ({A}; echo done >{FILE}) & read -r line <{FILE}'],
}
FORMS = {
    'sh': SHELL,
    'bash': SHELL | {'capture': SHELL['capture'] + ['source <({A})'], 'idle': ['read -rt {SECONDS} <>never.pipe']},
    'python': {
        'run': ['run({A})', 'run({A}, timeout=60)'],
        'capture': ['check_output({A})', 'run({A}, capture_output=True, timeout=60)'],
        'compute': ['compute({MS})'],
        'idle': ['time.sleep({SECONDS})'],
        'pipe': ['p = Popen({A}, stdout=PIPE); run(["cat"], stdin=p.stdout); p.wait()'],
        'both': ['p = Popen({A}); run({B}); p.wait()'],
        'background': ['job = Popen({A})\n{INNER}\njob.wait()'],
        'server': ['server = Popen({A})\n{INNER}\nserver.terminate(); server.wait()'],
        'thread': ['Thread(target=run, args=({A},), daemon=True).start()\n{INNER}'],
        'join': ['t = Thread(target=run, args=({A},)); t.start(); t.join()',
                 't = Thread(target=check_output, args=({A},)); t.start(); t.join(60)'],
        'lock': [f'f = open("{{FILE}}", "w"); {lock}(f); Popen({{A}}, pass_fds=[f.fileno()]); f.close()\n'
                 f'{lock}(open("{{FILE}}", "w"))' for lock in ('flock', 'ofd_lock')],
    },
    'node': {
        'run': ['await end(start({A}));', 'cp.spawnSync({A}[0], {A}.slice(1), {{stdio: "inherit"}});'],
        'capture': ['cp.execFileSync({A}[0], {A}.slice(1));', 'await end(start({A}, "pipe"));'],
        'compute': ['compute({MS});'],
        'idle': ['await new Promise(done => setTimeout(done, {MS}));'],
        'both': ['await Promise.all([end(start({A})), end(start({B}))]);'],
        'background': ['start({A});\n{INNER}'],
        'server': ['{{ const server = start({A});\n{INNER}\nserver.kill(); await end(server); }}'],
    },
    'make': {
        'run': ['{TARGET}: {BEFORE}\n\t{A}'],
        'capture': ['{TARGET}: {BEFORE}\n\t: $(shell {A})'],
        'pipe': ['{TARGET}: {BEFORE}\n\t{A} | cat'],
        'both': ['{TARGET}: {TARGET}a {TARGET}b\n{TARGET}a: {BEFORE}\n\t{A}\n{TARGET}b: {BEFORE}\n\t{B}'],
    },
}

BESIDE = ('background', 'server', 'thread')


class Language(NamedTuple):
    command: list[str]
    suffix: str
    head: str
    tail: str
    start_ms: int  # what it takes to start, on a busy machine


LANGUAGES = {
    'sh': Language(['sh'], 'sh', SHELL_HEAD, ':', 0),
    'bash': Language(['bash'], 'sh', SHELL_HEAD, ':', 0),
    'python': Language(['python3', '-I', '-S'], 'py', PYTHON_HEAD, '', 40),
    'node': Language(['node'], 'js', NODE_HEAD, '})();', 100),
    'make': Language(['make', '-s', '-j2', '-f'], 'mk', '', '', 0),
}


class Command(NamedTuple):
    argv: list[str]
    path: Counter[str]  # milliseconds of its critical path, by the last argument of the exec that spends them


class Job(NamedTuple):
    argv: list[str]
    files: dict[str, str]
    slowest: str  # the last argument of the exec that the largest row must name
    causes: set[str]  # what the largest cause of that row may be


class Writer:
    def __init__(self, rng: random.Random, scale: int) -> None:
        self.rng = rng
        self.scale = scale
        self.files: dict[str, str] = {}
        self.causes: dict[str, set[str]] = defaultdict(set)  # by the last argument
        self.numbers = itertools.count(1)

    def duration(self) -> int:
        return self.rng.choice([40, 60, 80, 120, 200, 300, 400]) * self.scale

    def step(self, ms: int) -> Command:
        number = next(self.numbers)
        [cause] = self.rng.choices(['timer', 'cpu', 'network', 'lock'], [4, 3, 1 if ms >= 200 else 0, 1])
        if cause == 'timer':
            argv = ['sleep', f'{ms / 1000:.3f}{number:03}']
        elif cause == 'lock':
            argv = ['flock', '-E', '0', '-w', f'{ms / 1000:.3f}', HELD_LOCK, f'locked{number}']
        elif cause == 'network':
            argv = [*LANGUAGES['python'].command, f'client{number}.py']
            self.files[argv[-1]] = CLIENT.format(SECONDS=(ms - 20) / 1000)
        else:
            argv = ['sh', f'step{number}.sh']
            self.files[argv[1]] = f'{SHELL_HEAD}compute {ms}\n'
        self.causes[argv[-1]].add(cause)
        return Command(argv, Counter({argv[-1]: ms}))

    def server(self) -> Command:
        if self.rng.random() < 0.5:
            return Command(['sleep', '60'], Counter())
        self.files['server.sh'] = SERVER
        return Command(['sh', 'server.sh'], Counter())

    def command(self, depth: int) -> Command:
        if depth < 2 and self.rng.random() < 0.25:
            return self.script(self.rng.choice(list(LANGUAGES)), depth + 1)
        return self.step(self.duration())

    def shorter_step(self, other: Counter[str]) -> Command:
        """It may be as long as the largest part of `other`, and so would make the largest row if it were blamed."""
        return self.step(max(other.total() - MARGIN * self.scale, 10))

    def statement(self, language: str, name: str, depth: int, kinds: list[str],
                  **words: str) -> tuple[str, Counter[str]]:
        kind = self.rng.choice(kinds)
        first = second = Command([], Counter())
        inner, ms = '', self.duration()
        if kind in ('compute', 'idle'):
            path = Counter({name: ms})
            self.causes[name].add('cpu' if kind == 'compute' else 'timer')
        elif kind in BESIDE:
            simple = [kind for kind in kinds if kind in ('run', 'capture', 'compute', 'idle', 'pipe')]
            inner, path = self.statement(language, name, depth, simple)
            first = self.server() if kind == 'server' else self.shorter_step(path)
        else:
            first = self.command(depth)
            path = first.path
            if kind == 'pipe then':
                second = self.step(ms)
                path = path + second.path
            elif kind == 'both':
                first, second = self.rng.sample([first, self.shorter_step(path)], 2)
        a, b = (json.dumps(argv) if language in ('python', 'node') else ' '.join(argv)
                for argv in (first.argv, second.argv))
        form = self.rng.choice(FORMS[language][kind])
        return form.format(A=a, B=b, MS=ms, SECONDS=ms / 1000, INNER=inner, FILE=f'file{next(self.numbers)}',
                           **words), path

    def script(self, language: str, depth: int) -> Command:
        spec = LANGUAGES[language]
        name = f'job{next(self.numbers)}.{spec.suffix}'
        lines, path = [], Counter({name: spec.start_ms})
        for index in range(self.rng.randint(1, 3 - depth)):
            text, more = self.statement(language, name, depth, list(FORMS[language]), TARGET=f't{index}',
                                        BEFORE=f't{index - 1}' if index else '')
            lines.append(text)
            path += more
        if language == 'make':
            lines.reverse()  # the first target is the goal
        self.files[name] = '\n'.join([spec.head, *lines, spec.tail, ''])
        return Command([*spec.command, name], path)


def make_job(seed: int, scale: int = 1) -> Job:
    """The root's language goes by the seed. `scale` multiplies the steps' times."""
    rng = random.Random(seed)
    while True:
        writer = Writer(rng, scale)
        root = writer.script(list(LANGUAGES)[seed % len(LANGUAGES)], 0)
        (slowest, most), (_, second) = [*root.path.most_common(2), ('', 0)][:2]
        if most >= second + MARGIN * scale and most >= 2 * MARGIN * scale and root.path.total() <= 900 * scale:
            return Job(root.argv, writer.files, slowest, writer.causes[slowest] or {'cpu'})


class Outcome(NamedTuple):
    is_right: bool
    is_marked: bool  # there is a doubt, or the largest row is a pipeline that has the right stage
    expected: str
    got: str
    cause: str  # the largest cause of the expected row; a wait for a core counts as computing


def check(job: Job, exectime: str, folder: Path, tracer: str) -> Outcome:
    """Runs the job in `folder` under `tracer`, which is 'record' or 'strace'."""
    for name, text in job.files.items():
        (folder / name).write_text(text)
    for stale in folder.glob('file*'):
        stale.unlink()
    if not (folder / 'never.pipe').exists():
        os.mkfifo(folder / 'never.pipe')
    log = str(folder / f'{tracer}.log')
    prefix = [exectime, 'record', '-q', '-o', log, '--'] if tracer == 'record' else [*LEAN_STRACE, '-o', log]
    with open(folder / HELD_LOCK, 'w') as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with subprocess.Popen(prefix + job.argv, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            if process.wait() != 0:
                raise RuntimeError(f'status {process.returncode} from {job.argv} in {folder}')
        fcntl.flock(held, fcntl.LOCK_UN)

    def ask(command: str) -> Any:
        return json.loads(subprocess.check_output([exectime, command, '-n', 'all', '--format', 'json', log]))

    # `timeout` and `sh -c` may end in the same word, and are further out.
    expected = min((row for row in ask('report')['execs'] if row['argv'][-1] == job.slowest),
                   key=lambda row: len(row['argv']))['label']
    blame = ask('blame')
    got = blame['rows'][0]['label']
    causes: Counter[str] = Counter({'unknown': 0})
    for cause in next(row for row in blame['rows'] if row['label'] == expected)['causes']:
        causes['cpu' if cause['cause'] == 'core' else cause['cause']] += cause['path_ns']
    return Outcome(got == expected, bool(blame['doubts']) or (got != expected and expected in got.split(' | ')),
                   expected, got, causes.most_common(1)[0][0])

"""Invents a process tree, knows what exectime should say of it, and writes it in each form that strace has."""
import random
from dataclasses import dataclass, field

EPOCH_US = 1_800_000_000 * 10**6
AWKWARD = [
    b'plain',
    b'two words',
    b'") = 0',
    b'<unfinished ...>',
    b'caf\xc3\xa9',
    b'\x1b[31m',
    b'',
    b'a\\b\n',
    b'\xff1',
    b'+++ exited with 1 +++',
    b'], [',
    b'strace: Process 7 attached',
]


@dataclass(eq=False)
class Task:
    tid: int
    leader: 'Task' = None
    parent: 'Task' = None
    owner: dict = None
    current: dict = None
    inner: int = 0  # its pid inside a pid namespace
    call: tuple = None  # the call that it is inside, and the step that began it
    zombies: list = field(default_factory=list)
    children: int = 0
    threads: list = field(default_factory=list)
    born: bool = True  # its fork has returned
    status: str = None  # set once it is dying


@dataclass
class Step:
    """Something that strace prints: half of a call, or a whole line."""

    us: int
    task: Task
    kind: str  # 'enter', 'leave' or 'line'
    name: str = None
    text: object = ''  # or a function of the form
    result: object = None
    child: Task = None
    entry: 'Step' = None


class World:
    """A scheduler that lets a random task take its next step."""

    def __init__(self, seed, size=25):
        self.random = random.Random(seed)
        self.us, self.steps, self.execs, self.failed, self.budget = 0, [], [], 0, size
        self.next_pid, self.used, self.inner_pids = 32750, set(), 0
        self.root = self.new_task()
        self.live = [self.root]
        self.enter_exec(self.root, True)
        self.leave(self.root)
        while self.live:
            self.act(self.random.choice(self.live))

    def new_task(self, **fields):
        """Pids wrap soon, and then go round a range so small that they are used again."""
        while True:
            self.next_pid = 300 if self.next_pid in (32760, 330) else self.next_pid + 1
            if self.next_pid not in self.used:
                self.used.add(self.next_pid)
                self.inner_pids += 1
                return Task(self.next_pid, inner=self.inner_pids, **fields)

    def step(self, task, kind, **fields):
        self.us += self.random.choice([1, 20, 300, 5000]) if self.steps else 0
        self.steps.append(Step(self.us, task, kind, **fields))
        return self.steps[-1]

    def enter(self, task, name, text, then, **fields):
        task.call = (self.step(task, 'enter', name=name, text=text, **fields), then)

    def leave(self, task):
        (entry, then), task.call = task.call, None
        text, result = then(entry)
        self.step(task, 'leave', name=entry.name, text=text, result=result, entry=entry)

    def enter_exec(self, task, succeeds):
        path = b'/bin/tool%d' % len(self.steps)
        argv = [b'tool', *self.random.sample(AWKWARD, self.random.randrange(3))]

        def finish(entry):
            if not succeeds:
                self.failed += 1
                return '', '-1 ENOENT (No such file or directory)'
            if task.current:
                task.current.update(end='exec', end_us=entry.us)
            task.current = dict(
                pid=task.tid,
                path=path.decode(),
                argv=[a.decode(errors='replace') for a in argv],
                start_us=entry.us,
                owner=task.owner,
                exit_code=None,
                signal=None,
                task=task,
            )
            self.execs.append(task.current)
            return '', '0'

        self.enter(
            task,
            'execve',
            lambda form: f'{form.quote(path)}, [{", ".join(map(form.quote, argv))}], 0x7ffc /* 2 vars */',
            finish,
        )

    def enter_fork(self, task, thread):
        leader = task.leader or task
        child = self.new_task(
            leader=leader if thread else None, parent=leader, owner=leader.current or leader.owner, born=False
        )
        leader.children += not thread
        leader.threads += [child] * thread
        self.live.append(child)
        self.budget -= 1

        def finish(entry):
            child.born = True
            return ', child_tidptr=0x7f10' if entry.name == 'clone' else '', child

        if thread:
            self.enter(
                task,
                'clone3',
                '{flags=CLONE_VM|CLONE_THREAD|CLONE_PARENT_SETTID, exit_signal=0}, 88',
                finish,
                child=child,
            )
        elif self.random.random() < 0.5:
            self.enter(task, 'vfork', '', finish, child=child)
        else:
            self.enter(task, 'clone', 'child_stack=NULL, flags=CLONE_CHILD_SETTID|SIGCHLD', finish, child=child)

    def enter_wait(self, task):
        def finish(entry):
            child = task.zombies.pop(0)
            task.children -= 1
            self.used.discard(child.tid)
            killed = child.status.startswith('SIG')
            status = (
                f'WIFSIGNALED(s) && WTERMSIG(s) == {child.status}'
                if killed
                else f'WIFEXITED(s) && WEXITSTATUS(s) == {child.status}'
            )
            return f'[{{{status}}}], 0, NULL', child

        self.enter(task, 'wait4', '-1, ', finish)

    def die(self, task):
        killed = task.status.startswith('SIG')
        self.step(
            task, 'line', text=f'+++ killed by {task.status} +++' if killed else f'+++ exited with {task.status} +++'
        )
        self.live.remove(task)
        if task.leader:
            task.leader.threads.remove(task)
            return
        if task.current:
            task.current.update(
                end_us=self.us,
                **(dict(end='signal', signal=task.status) if killed else dict(end='exit', exit_code=int(task.status))),
            )
        if task.parent in self.live:
            task.parent.zombies.append(task)
            if self.random.random() < 0.6 and not task.parent.call and not task.parent.status:
                code = 'CLD_KILLED' if killed else 'CLD_EXITED'
                self.step(
                    task.parent,
                    'line',
                    text=lambda form: (
                        f'--- SIGCHLD {{si_signo=SIGCHLD, si_code={code}, '
                        f'si_pid={form.seen_by(task.parent, task)}, si_uid=0, '
                        f'si_status={task.status}, si_utime=0, si_stime=0}} ---'
                    ),
                )

    def act(self, task):
        choice = self.random.random()
        if task.call:
            if task.call[0].name != 'wait4' or (task.zombies and task.zombies[0].born):
                self.leave(task)
        elif task.status:
            self.die(task)
        elif choice < 0.2:
            self.enter(task, 'read', '3, ', lambda entry: (r'"execve(\"/x\") = 0 wait4 fork"', '9'))
        elif choice < 0.45 and self.budget > 0:
            self.enter_fork(task, thread=choice < (0.24 if task.born else 0.4))
        elif (
            choice < 0.7
            and not task.leader
            and not task.threads
            and self.random.random() < (0.2 if task.current else 1)
        ):
            self.enter_exec(task, self.random.random() < 0.7)
        elif choice < 0.9 and task.children:
            self.enter_wait(task)
        elif choice > 0.9 and not task.threads and (task is not self.root or self.budget <= 0):
            task.status = '0' if task.leader else self.random.choice(['0', '0', '3', 'SIGKILL'])
            if task.status != 'SIGKILL':
                self.enter(task, 'exit' if task.leader else 'exit_group', task.status, lambda entry: ('', '?'))

    def expected(self):
        """By path. Self time is worked out the slow way, from each span in which nothing changes."""
        rows = {}
        for row in self.execs:
            spans = [(child['start_us'], child['end_us']) for child in self.execs if child['owner'] is row]
            moments = sorted(
                {min(max(us, row['start_us']), row['end_us']) for span in [*spans, (0, self.us)] for us in span}
            )
            own = sum(
                b - a for a, b in zip(moments, moments[1:]) if not any(start <= a and b <= end for start, end in spans)
            )
            rows[row['path']] = dict(
                {key: row[key] for key in ('pid', 'argv', 'end', 'exit_code', 'signal')},
                self_ns=own * 1000,
                start_ns=row['start_us'] * 1000,
                duration_ns=(row['end_us'] - row['start_us']) * 1000,
                parent=row['owner'] and row['owner']['path'],
            )
        return rows


@dataclass
class Form:
    """A set of strace options."""

    clock: str = 'ttt'
    stderr: bool = False
    quiet: bool = False
    whole_calls: str = None  # 'at start' as -ff and its merge, 'at end' as -z
    comm: bool = False
    hex: bool = False
    elapsed: bool = False
    columns: bool = False
    stacks: bool = False
    namespace: str = None  # 'bare' or 'translated'

    def quote(self, text):
        plain = {ord('"'): '\\"', ord('\\'): '\\\\', ord('\n'): '\\n'}
        return (
            '"'
            + ''.join(
                f'\\x{byte:02x}' if self.hex else plain.get(byte, chr(byte) if 32 <= byte < 127 else f'\\{byte:03o}')
                for byte in text
            )
            + '"'
        )

    def name(self, tid):
        return f'{tid}<a b] c>' if self.comm else str(tid)

    def seen_by(self, viewer, task):
        """Everything below the root is inside the namespace."""
        inside = self.namespace and (viewer.leader or viewer).parent
        return self.name(task.inner if inside else task.tid)

    def stamp(self, us, previous_us):
        if self.clock == 'r':
            return f'{(us - previous_us) // 10**6:6}.{(us - previous_us) % 10**6:06} '
        if self.clock == 'tt':  # midnight comes 10 ms in
            seconds, fraction = divmod((us - 10_000) % (86400 * 10**6), 10**6)
            return f'{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction:06} '
        return f'{(EPOCH_US + us) // 10**6}.{us % 10**6:06}{"000" * (self.clock == "ns")} '

    def text(self, step):
        return step.text(self) if callable(step.text) else step.text

    def ending(self, step):
        result = step.result
        if isinstance(result, Task):
            result = self.seen_by(step.task, step.result)
            if self.namespace == 'translated' and step.name != 'wait4' and result != self.name(step.result.tid):
                result += f" /* {step.result.tid} in strace's PID NS */"
        elapsed = f' <{(step.us - step.entry.us) / 1e6:.6f}>' if self.elapsed and result != '?' else ''
        frames = '\n > /lib/libc.so.6(wait4+0x13) [0xd3313]\n > /bin/gone(main+0x2) [0x1234]' if self.stacks else ''
        return f'{self.text(step)}) = {result}{elapsed}{frames}\n'

    def whole_lines(self, world):
        """(time, task, body), for the forms in which no call is split."""
        lines = [
            (step.us, step.task, self.text(step) + '\n')
            if step.kind == 'line'
            else (step.entry.us, step.task, f'{step.name}({self.text(step.entry)}{self.ending(step)}')
            for step in world.steps
            if step.kind != 'enter'
        ]
        return lines if self.whole_calls == 'at end' else sorted(lines, key=lambda line: line[0])

    def write(self, world):
        if self.whole_calls:
            return ''.join(
                f'{self.name(task.tid):5} {self.stamp(us, 0)}{body}' for us, task, body in self.whole_lines(world)
            )
        out, open_step, previous_us, known = [], None, 0, {world.root}
        for step in world.steps:
            if step.kind == 'leave' and open_step is step.entry:
                out.append(self.ending(step))
                open_step = None
                continue
            if open_step:
                out.append(' <unfinished ...>\n')
            if not self.stderr:
                out.append(f'{self.name(step.task.tid):5} ')
            elif len(known) > 1:
                out.append(f'[pid {self.name(step.task.tid):>5}] ')
            out.append(self.stamp(step.us, previous_us) + '[  59] [00007f72ff31e217] ' * self.columns)
            previous_us, open_step = step.us, step if step.kind == 'enter' else None
            out.append(
                {
                    'line': lambda: self.text(step) + '\n',
                    'enter': lambda: f'{step.name}({self.text(step)}',
                    'leave': lambda: f'<... {step.name} resumed>{self.ending(step)}',
                }[step.kind]()
            )
            if step.child:
                known.add(step.child)
                out.append(f'/usr/bin/strace: Process {step.child.tid} attached\n' * (self.stderr and not self.quiet))
            elif step.kind == 'line' and self.text(step).startswith('+++'):
                known.remove(step.task)
            if self.stderr and step.us % 7 == 0:
                out.append(['12 is my own line\n', 'working 12'][step.us % 2])
        return ''.join(out)

    def write_files(self, world, folder):
        for us, task, body in self.whole_lines(world):
            with open(folder / f'trace.{task.tid}', 'a') as file:
                file.write(self.stamp(us, 0) + body)

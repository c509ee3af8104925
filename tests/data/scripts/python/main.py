"""tests/cli/script_marks.py explains the marks."""
import asyncio
import concurrent.futures
import multiprocessing
import os
import subprocess

import tools


def run(*words):
    return ['/bin/true', *words]


subprocess.run(run('must1'))
os.system('/bin/true must2')
os.waitpid(os.spawnv(os.P_NOWAIT, '/bin/true', run('must3')), 0)
subprocess.run(run('must4'), close_fds=False)
subprocess.run(  # must5
    run('must5'),
    check=True)  # must5
exec("\n\nsubprocess.run(run('must6'))")
tools.assist()


class Builder:
    def build(self):
        # Often enough for the interpreter to specialise the call.
        for _ in range(20):
            try:
                os.system(': must7:build')
            finally:
                pass
        subprocess.call(run('must8:build'))


def größe():
    subprocess.run(run('must9:größe'))


def 构建():
    subprocess.run(run('must10:构建'))


def produce():
    yield subprocess.run(run('must11:produce'))


async def later():
    await (await asyncio.create_subprocess_exec(*run('must12:later'))).wait()


def left():
    subprocess.run(run('must13:left'))


def right():
    subprocess.run(run('must14:right'))


def worker():
    subprocess.run(run('must15:worker'))


def deep(depth):
    return deep(depth - 1) if depth else subprocess.run(run('must16:deep'))


Builder().build()
größe()
构建()
list(produce())
asyncio.run(later())
process = multiprocessing.get_context('fork').Process(target=worker)
process.start()
process.join()
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    for work in [left, right] * 4:
        pool.submit(work)
deep(300)
os.chdir('/')
subprocess.run(run('must17'))

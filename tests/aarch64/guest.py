"""An aarch64 Debian system under QEMU, without a network, that runs commands for the tests."""
import base64
import gzip
import io
import os
import py_compile
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

from harness import ROOT

BUILD = Path(os.environ.get('EXECTIME_AARCH64', ROOT / 'build' / 'aarch64'))
SYSTEM = BUILD / 'system'
# Only a hung system takes this long, even at the lowest priority on a busy machine.
LIFETIME_SECONDS = 1800
# With -icount the system's clock counts instructions, so neither the host's speed nor its load shows in it.
QEMU = ['qemu-system-aarch64', '-M', 'virt', '-cpu', 'max,pauth-impdef=on,sve=off', '-icount', 'shift=0,sleep=off',
        '-m', '512', '-nodefaults', '-nic', 'none', '-display', 'none', '-serial', 'stdio', '-no-reboot',
        '-append', 'console=ttyAMA0 loglevel=1 panic=-1 nowatchdog cryptomgr.notests init_on_alloc=0 mitigations=off']
LEFT_OUT = ('boot', 'usr/lib/modules', 'usr/lib/udev', 'usr/lib/systemd', 'usr/lib/klibc',
            'usr/lib/aarch64-linux-gnu/gconv', 'usr/share')


def precompile_python(*modules):
    """Compiling the standard library takes the emulator ten times as long."""
    code = f'import sys, {", ".join(modules)}\nfor m in sys.modules.values(): print(getattr(m, "__file__", ""))'
    for path in subprocess.check_output([sys.executable, '-IS', '-c', code], text=True).split():
        source = SYSTEM / path.lstrip('/')
        if source.suffix == '.py' and source.exists():
            py_compile.compile(source, dfile=path, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


def pack_system(archive):
    precompile_python('asyncio', 'concurrent.futures.thread', 'multiprocessing.pool', 'socket', 'subprocess')
    for folder in 'proc', 'dev', 'tmp':
        (SYSTEM / folder).mkdir(exist_ok=True)
    for source, name in [(ROOT / 'tests/aarch64/init', 'init'), (next(SYSTEM.rglob('unix_diag.ko')), 'unix_diag.ko'),
                         (BUILD / 'tested/exectime', 'usr/bin/exectime'),
                         (BUILD / 'tested/static/exectime', 'usr/bin/exectime-static'),
                         (BUILD / 'tested/tests/aarch64/scan', 'usr/bin/scan')]:
        if source != SYSTEM / name:
            shutil.copy(source, SYSTEM / name)
    names = (str(path.relative_to(SYSTEM)) for path in sorted(SYSTEM.rglob('*')))
    subprocess.run(['cpio', '--quiet', '-o', '-H', 'newc', '-R', '0:0', '-O', archive], cwd=SYSTEM, check=True,
                   input='\n'.join(name for name in names if not name.startswith(LEFT_OUT)).encode())


class Guest:
    def __init__(self, folder):
        pack_system(folder / 'system.cpio')
        self.qemu = subprocess.Popen([*QEMU, '-kernel', next(SYSTEM.glob('boot/vmlinuz-*')),
                                      '-initrd', folder / 'system.cpio'], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.watchdog = threading.Timer(LIFETIME_SECONDS, self.qemu.kill)
        self.watchdog.daemon = True
        self.watchdog.start()
        self.read_reply()

    def close(self):
        self.watchdog.cancel()
        self.qemu.kill()
        self.qemu.communicate()

    def read_reply(self):
        lines = []
        while not (line := self.qemu.stdout.readline()).startswith(b'@@ready'):
            assert line, f'the emulator ended after {b"".join(lines).decode(errors="replace")}'
            lines.append(line)
        # An idle system would spin, since its clock skips ahead to the next timer.
        self.qemu.send_signal(signal.SIGSTOP)
        return b''.join(lines)

    def run(self, folder, script, status=0):
        """Runs a script in a copy of the folder at the same path. Returns its output, and fetches its logs."""
        sent = io.BytesIO()
        with tarfile.open(fileobj=sent, mode='w') as archive:
            archive.add(folder)
            member = tarfile.TarInfo('tmp/script')
            member.size = len(script.encode())
            archive.addfile(member, io.BytesIO(script.encode()))
        files = base64.b64encode(gzip.compress(sent.getvalue()))
        self.qemu.send_signal(signal.SIGCONT)
        self.qemu.stdin.write(f'{len(files)} {folder}\n'.encode() + files)
        self.qemu.stdin.flush()
        found_status, reply = self.read_reply().split(b'\n', 1)
        with tarfile.open(fileobj=io.BytesIO(base64.b64decode(reply))) as archive:
            output, *logs = archive
            text = archive.extractfile(output).read().decode()
            for log in logs:
                (folder / log.name).write_bytes(archive.extractfile(log).read())
        assert int(found_status) == status, text
        return text

    def record(self, folder, *command, flags=(), status=0):
        """Does what recording.record() does on this machine."""
        words = ['exectime', 'record', '-q', '-o', 'recorded.log', *flags, '--', *command]
        self.run(folder, shlex.join(map(str, words)), status)
        return folder / 'recorded.log'

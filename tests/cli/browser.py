"""Drives headless Chromium through its DevTools pipe, with real mouse and key events."""
import base64
import fcntl
import json
import os
import select
import shutil
import signal

TIMEOUT_SECONDS = 120
KEY_CODES = {'Tab': 9, 'Enter': 13, 'Escape': 27, 'ArrowLeft': 37, 'ArrowUp': 38, 'ArrowRight': 39, 'ArrowDown': 40}
CONTROL, SHIFT = 2, 8


def high_pipe():
    """Both ends are clear of descriptors 3 and 4, which Chromium wants for itself."""
    low = os.pipe()
    high = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in low]
    for end in low:
        os.close(end)
    return high


class Browser:
    def __init__(self, profile):
        program = shutil.which('chromium') or shutil.which('chromium-browser')
        assert program, 'these tests need chromium on PATH; scripts/setup installs it'
        flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
                 '--disable-background-networking', '--disable-component-update', '--disable-dev-shm-usage',
                 '--host-resolver-rules=MAP * ~NOTFOUND', '--remote-debugging-pipe', f'--user-data-dir={profile}']
        if os.geteuid() == 0:
            flags.append('--no-sandbox')
        (its_input, commands), (self.replies, its_output) = high_pipe(), high_pipe()
        self.pid = os.posix_spawn(program, [program, *flags, 'about:blank'], os.environ, setpgroup=0, file_actions=[
            (os.POSIX_SPAWN_DUP2, its_input, 3), (os.POSIX_SPAWN_DUP2, its_output, 4)])
        os.close(its_input)
        os.close(its_output)
        self.commands = os.fdopen(commands, 'wb')
        self.unread, self.events, self.count, self.session = b'', [], 0, None
        target = self.call('Target.createTarget', url='about:blank')['targetId']
        self.session = self.call('Target.attachToTarget', targetId=target, flatten=True)['sessionId']
        for domain in 'Page', 'Runtime', 'Log', 'Network':
            self.call(f'{domain}.enable')
        self.call('Emulation.setFocusEmulationEnabled', enabled=True)
        self.call('Page.setLifecycleEventsEnabled', enabled=True)

    def close(self):
        os.killpg(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        self.commands.close()
        os.close(self.replies)

    def receive(self):
        while b'\0' not in self.unread:
            assert select.select([self.replies], [], [], TIMEOUT_SECONDS)[0], 'Chromium does not answer'
            more = os.read(self.replies, 1 << 20)
            assert more, 'Chromium has ended'
            self.unread += more
        text, self.unread = self.unread.split(b'\0', 1)
        message = json.loads(text)
        if 'method' in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.count += 1
        session = {'sessionId': self.session} if self.session else {}
        self.commands.write(json.dumps({'id': self.count, 'method': method, 'params': params, **session}).encode())
        self.commands.write(b'\0')
        self.commands.flush()
        while (message := self.receive()).get('id') != self.count:
            pass
        assert 'error' not in message, message
        return message['result']

    def evaluate(self, expression):
        answer = self.call('Runtime.evaluate', expression=expression, returnByValue=True, awaitPromise=True)
        assert 'exceptionDetails' not in answer, answer
        return answer['result'].get('value')

    def settle(self):
        self.evaluate('new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))')

    def resize(self, width, height=800, scale=1):
        self.call('Emulation.setDeviceMetricsOverride', width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)

    def open(self, path, width=1280, height=800, scheme='light', scale=1, address=''):
        self.resize(width, height, scale)
        self.call('Emulation.setEmulatedMedia', features=[{'name': 'prefers-color-scheme', 'value': scheme}])
        self.events.clear()
        self.wait_for_load(self.call('Page.navigate', url=path.as_uri() + address)['loaderId'])

    def wait_for_load(self, loader):
        loaded = 'load', loader
        while loaded not in [(event['name'], event['loaderId']) for event in self.received('Page.lifecycleEvent')]:
            self.receive()
        self.settle()

    def reload(self):
        before = len(self.received('Page.frameNavigated'))
        self.call('Page.reload')
        while len(self.received('Page.frameNavigated')) == before:
            self.receive()
        self.wait_for_load(self.received('Page.frameNavigated')[-1]['frame']['loaderId'])

    def go(self, steps):
        """Back for a negative number, within one page."""
        self.evaluate(f'new Promise(done => {{ addEventListener("popstate", () => done()); history.go({steps}); }})')
        self.settle()

    def wait_until(self, condition):
        self.evaluate(f'new Promise(done => setInterval(() => ({condition}) && done(), 10))')

    def received(self, method):
        return [event['params'] for event in self.events if event['method'] == method]

    def problems(self):
        """Exceptions, breaches of the page's policy, and dialogs."""
        kinds = 'Runtime.exceptionThrown', 'Runtime.consoleAPICalled', 'Page.javascriptDialogOpening'
        logged = [entry for entry in self.received('Log.entryAdded') if entry['entry']['level'] == 'error']
        return logged + [event for kind in kinds for event in self.received(kind)]

    def text(self, selector):
        return self.evaluate(f'document.querySelector({json.dumps(selector)}).textContent')

    def texts(self, selector):
        return self.evaluate(f'[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)')

    def mouse(self, kind, x, y, **details):
        self.call('Input.dispatchMouseEvent', type=f'mouse{kind}', x=x, y=y, **details)
        self.settle()

    def click_at(self, x, y, count=1):
        self.call('Input.dispatchMouseEvent', type='mousePressed', x=x, y=y, button='left', clickCount=count)
        self.mouse('Released', x, y, button='left', clickCount=count)

    def click(self, selector):
        self.click_at(*self.evaluate(f'''{{
            const target = document.querySelector({json.dumps(selector)});
            target.scrollIntoView({{block: 'nearest'}});
            const box = target.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}'''))

    def drag(self, start, end):
        self.mouse('Pressed', *start, button='left', clickCount=1)
        self.mouse('Moved', *end, button='left', buttons=1)
        self.mouse('Released', *end, button='left', clickCount=1)

    def press(self, *keys):
        """A key may be written as 'Shift+Tab'."""
        for name in keys:
            key = name.removeprefix('Shift+')
            details = {'key': key, 'windowsVirtualKeyCode': KEY_CODES.get(key, 0),
                       'modifiers': SHIFT if key.isupper() or key != name else 0}
            text = '\r' if key == 'Enter' else key if len(key) == 1 else ''
            self.call('Input.dispatchKeyEvent', type='keyDown', text=text, **details)
            self.call('Input.dispatchKeyEvent', type='keyUp', **details)
        self.settle()

    def clipboard(self):
        """What a paste would give."""
        self.evaluate('''addEventListener('paste', event => {
            window.pasted = event.clipboardData.getData('text/plain');
            event.preventDefault();
        }, {once: true})''')
        self.call('Input.dispatchKeyEvent', type='keyDown', key='v', modifiers=CONTROL, commands=['paste'])
        return self.evaluate('window.pasted')

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call('Page.captureScreenshot')['data']))

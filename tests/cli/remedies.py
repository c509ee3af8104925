"""What the tests of remedies share. They judge a gain by counts and by overlaps, which load does not alter."""
import os
import re
import subprocess

import pytest
from blamed import blame
from harness import all_execs, environment
from recording import record

several_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason='one core gets no advice about jobs')


class Project:
    def __init__(self, folder, **files):
        """A file's name has '__' for a dot. Every file is executable."""
        self.folder = folder
        self.env = {'npm_config_offline': 'true', 'npm_config_update_notifier': 'false', 'CC': 'gcc'}
        for name, text in files.items():
            self.write(name.replace('__', '.'), text)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def prepare(self, command):
        subprocess.run(command, shell=True, cwd=self.folder, env=environment(**self.env), check=True,
                       capture_output=True)

    def record(self, command):
        """Runs the command as line 1 of ci.sh."""
        self.write('ci.sh', f'{command}\nexit $?\n')
        return Run(record(self.folder, 'bash', 'ci.sh', env=self.env))


class Run:
    def __init__(self, log):
        self.execs = all_execs(log)['execs']
        self.findings = [finding for finding in blame(log)['findings'] if finding['kind'] != 'overloaded']
        self.kinds = {finding['kind'] for finding in self.findings}

    def remedy(self, kind):
        finding, = (finding for finding in self.findings if finding['kind'] == kind)
        assert finding['max_gain_ns'] is None or 0 < finding['max_gain_ns'] <= finding['cost_ns']
        return finding['remedy']

    def matching(self, pattern):
        found = (exec for exec in self.execs if re.match(pattern, exec['label']))
        return sorted(found, key=lambda exec: exec['start_ns'])

    def count(self, pattern):
        return len(self.matching(pattern))

    def sleeps_overlap(self):
        sleeps = self.matching('sleep')
        return any(b['start_ns'] < a['start_ns'] + a['duration_ns'] for a, b in zip(sleeps, sleeps[1:]))

"""A log that an earlier release recorded must open, whole, in every later one. These files are never regenerated."""
import re

from harness import DATA, all_execs


def test_format_1(tmp_path):
    log = DATA / 'recorded' / 'format-1.log'
    document = all_execs(log, '--sysroot', tmp_path)
    execs = document['execs']
    assert [row['argv'][0] for row in execs] == ['./app', *['sh', 'sleep'] * 3, 'sh', 'python3']
    assert all(row['exit_code'] == 0 and row['self_ns'] is not None for row in execs)
    assert not any('could not be read' in warning for warning in document['warnings'])

    written = re.findall(r'usage pid=(\d+) cpu_ns=(\d+) max_rss_bytes=(\d+)', log.read_text())
    read = [(row['pid'], row['cpu_ns'], row['max_rss_bytes']) for row in execs]
    assert sorted(read) == sorted(tuple(map(int, usage)) for usage in written)

    frames = [(frame['object'], frame['address']) for frame in execs[1]['launch'][0]['frames']]
    assert frames[6:9] == [('/tmp/demo/app', address) for address in ('0x116c', '0x1185', '0x11a0')]

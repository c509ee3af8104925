"""Blame's findings on logs whose answers are known by construction. test_remedies.py tries them on real jobs."""
import pytest
from blamed import Recorded, blame, findings, screen
from harness import DATA, MS
from story import Story


def figures(finding):
    gain = finding['max_gain_ns']
    return finding['cost_ns'] / MS, finding['count'], gain and gain / MS


def in_turn(story, commands, length=100, start=0, parent=None, **details):
    for i, command in enumerate(commands):
        story.run(parent or story.root, command, start + i * length, start + (i + 1) * length, **details)
    return story


def compiles(runner, cpu=200, **machine):
    return in_turn(Recorded(runner, **machine), [f'cc -c {name}.c' for name in 'abcd'], 200, cpu=cpu)


@pytest.mark.parametrize('runner', ['make', 'make -j1', 'make -sj 1', 'make --jobs=1', 'xargs -n1 cc'])
def test_one_job_at_a_time(runner):
    finding = findings(compiles(runner))['no_jobs']
    assert figures(finding) == (800, 4, 400)
    assert ('-P' if 'xargs' in runner else '-j') in finding['remedy']
    assert ('MAKEFLAGS' in finding['remedy']) == (runner == 'make')


def test_more_jobs_gain_no_more_than_the_cores_and_the_longest_job_allow():
    assert figures(findings(compiles('make', cores=16))['no_jobs'])[2] == 600
    assert 'no_jobs' not in findings(compiles('make', cores=1))
    assert 'no_jobs' not in findings(compiles('make', cpu=390))


@pytest.mark.parametrize('runner', ['make -j4', 'make -j', 'make -kj 4', 'ninja', 'cargo build', 'xargs -P2', 'sh'])
def test_a_runner_that_was_allowed_several_jobs_is_not_told_to(runner):
    assert 'no_jobs' not in findings(compiles(runner))


def test_recursive_makes_count_as_one():
    story = Recorded('make')
    for start in 0, 400:
        in_turn(story, ['cc -c a.c', 'cc -c b.c'], 190, start + 10, story.run(story.root, 'make', start, start + 400))
    assert figures(findings(story)['no_jobs']) == (800, 4, 590)
    story.run(story.root, 'beside', 100, 200)
    assert 'no_jobs' not in findings(story)


def test_many_short_serial_makes_all_count_and_do_not_hide_a_long_one():
    story = Recorded(end=9260)
    for start in range(0, 1250, 25):
        in_turn(story, ['cc -c a.c', 'cc -c b.c'], 10, start, story.run(story.root, 'make', start, start + 22), cpu=10)
    long = story.run(story.root, 'make -C long', 1250, 9255)
    in_turn(story, [f'cc -c {name}.c' for name in 'cdef'], 2000, 1250, long, cpu=2000)
    finding = findings(story)['no_jobs']
    assert figures(finding) == (9000, 104, 4500)
    assert 'long' in finding['examples'][0]['text']


def test_without_the_cores_more_jobs_are_advised_with_a_reservation():
    assert 'cores to spare' in findings(in_turn(Story('make'), ['one', 'two', 'three'], 300))['no_jobs']['remedy']


def two_slots(start):
    story = Story('make -j2')
    for name, begin, end in ('a', 0, 200), ('b', 0, 150), ('c', 150, 300), ('d', 200, 340):
        story.run(story.root, name, begin, end)
    story.run(story.root, 'long', start, 1000)
    return story


def test_a_long_job_that_waited_for_a_slot():
    finding = findings(two_slots(300))['late_start']
    assert figures(finding) == (660, 1, 300) and finding['examples'][0]['label'] == 'long'
    assert 'late_start' not in findings(DATA / 'workloads' / 'cmake-build.log'), 'CMake wrote that order'


def test_a_long_job_that_followed_all_the_others_is_not_late():
    assert 'late_start' not in findings(two_slots(340))


def loop(count=30, length=10):
    story = Recorded(end=count * (length + 5) + 100)
    for i in range(count):
        story.run(story.root, f'sed {i}p', i * (length + 5), i * (length + 5) + length, at='job.sh:4')
    return story


def test_a_loop_of_tiny_execs_costs_the_time_between_them_too():
    finding = findings(loop())['tiny_execs']
    assert figures(finding) == (445, 30, 445)
    assert finding['examples'][0]['text'] == 'sed x30, started at job.sh:4'
    assert 'tiny_execs' not in findings(loop(count=10)) and 'tiny_execs' not in findings(loop(length=200))


def test_a_repeat_is_the_same_command_in_the_same_folder():
    story = Recorded()
    for i, folder in enumerate(['/a', '/b', '/a', '/c']):
        story.run(story.root, 'probe', 100 * i, 100 * i + 50, cwd=folder)
    finding = findings(story)['repeat']
    assert figures(finding) == (50, 1, 50) and 'in the same folder' in finding['message']
    assert 'perhaps in another folder' in findings(in_turn(Story(), ['probe'] * 2))['repeat']['message']


@pytest.mark.parametrize('command, repeats', [
    ('sed s/a/b/', False), ('sed -e s/a/b/ -e s/c/d/', False), ('head -n 1', False), ('tr a b', False),
    ('sed s/a/b/ file', True), ('sort big.txt', True)])
def test_a_filter_repeats_only_if_it_names_its_input(command, repeats):
    assert ('repeat' in findings(in_turn(Recorded(), [command] * 3))) == repeats


def test_workers_and_runs_that_did_more_are_no_repeats():
    story = Recorded()
    for start in 0, 1, 2:
        story.run(story.root, 'worker', start, 300 + start)
    story.run(story.root, 'make', 400, 450)
    story.run(story.run(story.root, 'make', 500, 900), 'cc', 510, 890)
    assert 'repeat' not in findings(story)


def configure(command):
    story = in_turn(Recorded(command), ['cc -c conftest.c', 'rm -f conftest.o'] * 20, 20)
    story.run(story.root, 'sh ./config.status', 850, 1000)
    return findings(story)


def test_the_checks_of_configure_are_neither_repeats_nor_a_loop():
    found = configure('sh ./configure')
    assert figures(found['configure']) == (780, 20, 780)
    assert not {'repeat', 'tiny_execs'} & set(found)
    assert set(configure('sh ./configure -C')) == {'configure'}, 'its cache was empty'


def test_what_a_tool_runs_inside_itself_is_no_loop_of_the_user():
    story = Recorded('make')
    libtool = story.run(story.root, 'sh ./libtool --mode=link', 0, 900)
    assert findings(in_turn(story, ['sed 1p file'] * 30, 20, parent=libtool)) == {}


def test_a_recorded_make_runs_commands_without_a_line_for_someone_else():
    story = Recorded('make -j2')
    story.note(0, f'jobs pid={story.root} source=default')
    assert findings(in_turn(story, ['dpkg-buildflags'] * 2)) == {}
    story = in_turn(Recorded('debian/rules build'), ['dpkg-buildflags'] * 2)
    assert findings(str(story).replace('/usr/bin/debian', 'debian')) == {}


def test_a_command_that_reads_its_input_or_has_no_result_is_no_repeat():
    for command in 'gcc -c -x c -', 'rm -f stamp', 'date':
        assert findings(in_turn(Recorded(), [command] * 3)) == {}


def blocked(command, note):
    story = Recorded()
    pid = story.run(story.root, command, 0, 900, at='job.sh:2')
    story.note(800, f'blocked pid={pid} from_ns=0 until_ns={600 * MS} {note}')
    return findings(story)


def test_waits_that_have_a_remedy():
    assert '--force-unsafe-io' in blocked('dpkg -i a.deb', 'cause=disk on="/usr/bin/a.dpkg-new"')['fsync']['remedy']
    assert figures(blocked('curl db', 'cause=network on="10.0.0.2:53"')['name_lookup']) == (600, 1, 600)
    assert 'client at job.sh:2 polled' in blocked('client', 'cause=timer count=30')['polling']['remedy']


@pytest.mark.parametrize('command, note', [
    ('dpkg --force-unsafe-io -i a.deb', 'cause=disk on="/a"'),
    ('dpkg -i a.deb', 'cause=disk on="/var/lib/dpkg/status"'),
    ('cp a b', 'cause=disk on="/b"'), ('curl db', 'cause=network on="10.0.0.2:5353"'),
    ('client', 'cause=timer count=1')])
def test_waits_that_have_none(command, note):
    assert blocked(command, note) == {}


def test_plain_computing_gets_its_profiler_and_no_finding():
    story = in_turn(Recorded(), ['python3 -m pytest'], 800, cpu=780)
    assert 'It mostly computed: pytest --durations=10 shows where.' in screen(story, env={'COLUMNS': '500'})
    assert findings(story) == {}


def launches(*delays, root=()):
    story = Story(*root, end=200 * len(delays))
    for i, delay in enumerate(delays):
        story.execute(story.run(story.root, None, 200 * i, 200 * i + 190), 200 * i + delay, f'cat {i}')
    return findings(story)


def test_time_between_fork_and_exec():
    assert figures(launches(30, 30, 1, 30)['before_exec']) == (90, 3, 90)
    assert figures(launches(1, 150, 1)['before_exec']) == (150, 1, 150)
    assert 'before_exec' not in launches(1, 30, 1, 30, 1), 'a busy machine does that'
    assert 'before_exec' not in launches(30, 30, 30, root=['make'])


def test_a_client_that_only_waited_for_its_daemon():
    finding = findings(in_turn(Recorded(), ['docker build .'], 800, cpu=20))['daemon']
    assert figures(finding) == (800, 1, None) and '--progress=plain' in finding['remedy']
    assert 'daemon' not in findings(in_turn(Recorded(), ['docker build .'], 800, cpu=700))
    story = Story('gradlew build')
    story.execute(story.root, 100, 'java -jar gradle-wrapper.jar')
    assert '--profile' in findings(story)['daemon']['remedy']


@pytest.mark.parametrize('command', ['gradlew --no-daemon build', 'bazel --batch build'])
def test_a_client_that_was_told_to_use_no_daemon(command):
    story = Story(command)
    story.execute(story.root, 100, 'java -jar tool.jar')
    assert 'daemon' not in findings(story)


def test_a_script_whose_last_command_replaces_it_is_no_wrapper():
    assert 'wrapper' not in findings(DATA / 'workloads' / 'script-loop.log')


def test_what_delayed_nothing_is_no_finding():
    story = Story(end=2000)
    poller = story.run(story.root, None, 0, 1900, wait=None, signal='SIGTERM')
    in_turn(story, ['probe'] * 30, 20, parent=poller)
    story.run(story.root, 'work', 50, 1890)
    assert not {'repeat', 'tiny_execs'} & set(findings(story))


@pytest.mark.parametrize('length, is_told', [(9, False), (11, True)])
def test_findings_under_a_hundredth_are_left_out(length, is_told):
    assert ('sleep' in findings(in_turn(Story(), ['sleep 0.01'], length))) == is_told


@pytest.mark.parametrize('log', sorted((DATA / 'workloads').glob('*.log')), ids=lambda log: log.stem)
def test_every_finding_has_a_remedy_in_every_format(log):
    document = blame(log)
    text = screen(log, env={'COLUMNS': '500'})
    assert screen(log, '--format', 'markdown').count('  - Fix: ') == len(document['findings'])
    for finding in document['findings']:
        assert len(finding['remedy']) > 20 and f'Fix: {finding["remedy"]}\n' in text
        assert finding['max_gain_ns'] is None or 0 < finding['max_gain_ns'] <= document['total_ns']

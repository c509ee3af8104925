"""Cases that are rare in recorded logs, written by hand. Times are in seconds."""
import pytest

from harness import all_execs, run_json

S = 10**9
FORK = 'clone(child_stack=NULL, flags=SIGCHLD) = {}'.format
EXITED = '+++ exited with 0 +++'


def execve(name, *arguments):
    return 'execve("/bin/{}", [{}], 0x7f /* 1 var */) = 0'.format(
        name, ', '.join(f'"{word}"' for word in (name, *arguments))
    )


def sigchld(pid, code='CLD_EXITED', status='0', ticks=0):
    usage = f'si_utime={ticks}, si_stime=1'
    return f'--- SIGCHLD {{si_signo=SIGCHLD, si_code={code}, si_pid={pid}, si_uid=0, si_status={status}, {usage}}} ---'


def log(*lines):
    return ''.join(f'{pid:<5} {1_800_000_000 + seconds:.6f} {body}\n' for pid, seconds, body in lines)


def by_name(*lines):
    return {row['path'][5:]: row for row in all_execs(stdin=log(*lines))['execs']}


def test_a_late_sigchld_does_not_stretch_an_exec():
    rows = by_name(
        (10, 0, execve('sh')), (11, 1, execve('sed')), (11, 2, EXITED), (10, 121, sigchld(11)), (10, 122, EXITED)
    )
    assert rows['sed']['duration_ns'] == S


def test_a_late_sigchld_does_not_end_the_next_holder_of_its_pid():
    rows = by_name(
        (10, 0, execve('sh')),
        (10, 1, FORK(11)),
        (11, 1, execve('old')),
        (11, 2, EXITED),
        (10, 3, FORK(11)),
        (11, 3, execve('new')),
        (10, 4, sigchld(11)),
        (10, 9, 'getpid() = 10'),
    )
    assert (rows['new']['end'], rows['new']['duration_ns']) == ('unknown', 6 * S)


def test_neither_a_stop_nor_a_sigterms_sender_ends_anything():
    rows = by_name(
        (10, 0, execve('sh')),
        (11, 1, execve('job')),
        (10, 2, sigchld(11, 'CLD_STOPPED', 'SIGSTOP')),
        (10, 3, 'wait4(-1, 0x7ffc, WSTOPPED, NULL) = 11'),
        (10, 4, '--- SIGTERM {si_signo=SIGTERM, si_code=SI_USER, si_pid=11, si_uid=0} ---'),
        (10, 9, EXITED),
    )
    assert (rows['job']['end'], rows['job']['duration_ns']) == ('unknown', 8 * S)


def test_under_qq_a_child_is_measured_to_the_sigterm_that_it_got():
    rows = by_name(
        (10, 0, execve('sh')),
        (11, 1, execve('job')),
        (12, 1, execve('other')),
        (10, 2, sigchld(12)),
        (11, 3, '--- SIGTERM {si_signo=SIGTERM, si_code=SI_USER, si_pid=10, si_uid=0} ---'),
        (10, 9, 'getpid() = 10'),
    )
    assert [(rows[name]['end'], rows[name]['duration_ns']) for name in ('sh', 'job')] == [
        ('unknown', 9 * S),
        ('unknown', 2 * S),
    ]


@pytest.mark.parametrize(
    'wait, seconds',
    [
        ([(10, 2, 'wait4(-1,  <unfinished ...>'), (10, 5, '<... wait4 resumed>NULL, 0, NULL) = 11')], 4),
        ([(10, 2, 'wait4(-1, NULL, 0, NULL) = 11 <3.000000>')], 4),
        ([(10, 2, 'wait4(-1, NULL, 0, NULL) = 11'), (10, 6, sigchld(11))], 5),
        ([(10, 2, 'wait4(-1, NULL, WNOHANG, NULL) = 11')], 1),
        (
            [
                (
                    10,
                    2,
                    'waitid(P_ALL, 0, {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=11, si_uid=0, si_status=0}, '
                    'WEXITED, NULL) = 0 <1.0>',
                )
            ],
            2,
        ),
    ],
)
def test_a_wait_counts_when_it_returns(wait, seconds):
    rows = by_name((10, 0, execve('sh')), (11, 1, execve('job')), *wait, (10, 9, 'exit_group(0) = ?'))
    assert (rows['job']['end'], rows['job']['duration_ns']) == ('exit', seconds * S)


def test_under_qq_a_pid_is_used_again_after_exit_group():
    rows = by_name(
        (10, 0, execve('sh')),
        (11, 1, execve('old')),
        (11, 2, 'exit_group(-1) = ?'),
        (11, 5, execve('new')),
        (11, 6, 'exit_group(258) = ?'),
        (10, 7, 'exit_group(0) = ?'),
    )
    assert [(rows[name]['duration_ns'], rows[name]['exit_code']) for name in ('old', 'new')] == [(S, 255), (S, 2)]


def test_a_child_belongs_to_the_fork_that_was_open_when_the_log_ended():
    rows = by_name((10, 0, execve('sh')), (10, 1, 'vfork( <unfinished ...>'), (11, 2, execve('job')))
    assert rows['job']['parent'] == rows['sh']['id']


def test_a_daemon_does_not_make_a_log_cut_off():
    document = all_execs(
        stdin=log((10, 0, execve('sh')), (10, 1, FORK(11)), (11, 1, execve('daemon')), (10, 2, EXITED))
    )
    assert len(document['warnings']) == 1 and 'cut off' not in document['warnings'][0]


def test_a_missing_fork_line_makes_self_time_null_and_is_said():
    document = all_execs(
        stdin=log(
            (10, 0, execve('sh')),
            (10, 1, FORK(11)),
            (11, 1, EXITED),
            (12, 2, execve('job')),
            (12, 3, EXITED),
            (10, 3, sigchld(12)),
            (10, 4, EXITED),
        )
    )
    assert document['execs'][0]['self_ns'] is None and 'no fork line' in document['warnings'][0]


def test_cpu_time_is_given_only_for_that_exec_alone():
    usage = '{ru_utime={tv_sec=1, tv_usec=5}, ru_stime={tv_sec=0, tv_usec=7}, ...}'
    rows = by_name(
        (10, 0, execve('sh')),
        (10, 1, FORK(11)),
        (11, 1, execve('ticks')),
        (11, 2, EXITED),
        (10, 2, sigchld(11, ticks=30)),
        (10, 2, FORK(12)),
        (12, 2, execve('exact')),
        (12, 4, EXITED),
        (10, 4, f'wait4(-1, NULL, 0, {usage}) = 12'),
        (10, 4, sigchld(12, ticks=99)),
        (10, 4, FORK(13)),
        (13, 4, execve('first')),
        (13, 5, execve('second')),
        (13, 6, EXITED),
        (10, 6, sigchld(13, ticks=30)),
        (10, 6, FORK(14)),
        (14, 6, execve('family')),
        (14, 6, FORK(15)),
        (15, 7, EXITED),
        (14, 8, EXITED),
        (10, 8, f'wait4(-1, NULL, 0, {usage}) = 14'),
        (10, 9, EXITED),
    )
    assert {name: row['cpu_ns'] for name, row in rows.items()} == dict(
        sh=None, ticks=310_000_000, exact=1_000_012_000, first=None, second=None, family=None
    )


def test_self_time_stays_exact_under_more_children_than_are_kept():
    """One child spans the middle half of 20,000 short ones, each of which runs for half of its second."""
    lines = [(10, 0, execve('sh'))]
    for second in range(20_000):
        pid = 100 + second % 50
        lines += [(10, second, FORK(11)), (11, second, execve('long'))] * (second == 5_000)
        lines += [(11, second, EXITED)] * (second == 15_000)
        lines += [(10, second, FORK(pid)), (pid, second, execve('short')), (pid, second + 0.5, EXITED)]
    assert run_json('-n', '1', stdin=log(*lines, (10, 20_000, EXITED)))['execs'][0]['self_ns'] == 5_000 * S


def test_a_second_half_right_under_the_first_as_z_prints_it():
    rows = by_name(
        (10, 0, execve('sh')),
        (11, 2, 'execve("/bin/job", ["job"], 0x7f /* 1 var */ <unfinished ...>\n)          = 0'),
        (10, 1, 'clone(child_stack=NULL, flags=SIGCHLD <unfinished ...>\n, child_tidptr=0x7f) = 11'),
        (10, 3, 'wait4(-1,  <unfinished ...>\n[{WIFEXITED(s) && WEXITSTATUS(s) == 4}], 0, NULL) = 11'),
        (10, 6, 'exit_group(0) = ?'),
    )
    job = rows['job']
    assert (job['parent'], job['duration_ns'], job['exit_code']) == (rows['sh']['id'], 4 * S, 4)


def test_a_split_exec_at_which_strace_let_go_still_counts():
    unfinished = 'execve("/bin/job", ["job"], 0x7f /* 1 var */ <unfinished ...>'
    rows = by_name((10, 0, execve('sh')), (11, 1, unfinished), (10, 4, sigchld(11)), (10, 5, EXITED))
    assert (rows['job']['duration_ns'], rows['job']['end']) == (3 * S, 'exit')


def test_a_thread_may_start_another_before_its_own_clone_has_returned():
    thread = 'clone(child_stack=0x7f, flags=CLONE_VM|CLONE_THREAD'
    rows = by_name(
        (10, 0, execve('go')),
        (10, 1, f'{thread} <unfinished ...>'),
        (11, 1, f'{thread}) = 12'),
        (10, 1, '<... clone resumed>) = 11'),
        (12, 2, FORK(13)),
        (13, 2, execve('job')),
        (13, 3, 'exit_group(0) = ?'),
        (12, 5, 'exit_group(7) = ?'),
    )
    assert (rows['job']['parent'], rows['go']['exit_code'], rows['go']['self_ns']) == (rows['go']['id'], 7, 4 * S)


def test_an_old_log_is_read():
    rows = by_name(
        (10, 0, 'execve("/bin/sh", ["sh"], [/* 2 vars */]) = 0'),
        (10, 1, 'clone(child_stack=0, flags=SIGCHLD) = 11'),
        (11, 1, 'execve("/bin/job", ["job"], [/* 2 vars */] <unfinished ...>'),
        (11, 1, '<... execve resumed> ) = 0'),
        (
            10,
            3,
            '--- {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=11, si_status=4, ...} (Child exited) ---',
        ),
        (10, 4, '--- SIGCHLD (Child exited) @ 0 (0) ---'),
        (10, 5, 'exit_group(0) = ?'),
    )
    assert (rows['job']['duration_ns'], rows['job']['exit_code'], rows['sh']['self_ns']) == (2 * S, 4, 3 * S)


def test_an_old_wait_status_has_no_braces():
    wait = 'wait4(-1, [WIFEXITED(s) && WEXITSTATUS(s) == 4], 0, NULL) = 11'
    rows = by_name((10, 0, execve('sh')), (10, 1, FORK(11)), (11, 1, execve('job')), (10, 3, wait))
    assert rows['job']['exit_code'] == 4


def test_selinux_contexts_are_passed_over():
    context = '[unconfined_u:unconfined_r:unconfined_t:s0]'
    document = all_execs(
        stdin=f'10 {context} 1800000000.0 execve("/bin/a" [bin_t], ["a", "b"], 0x7f /* 1 var */) = 0\n'
        f'10 {context} 1800000001.5 {EXITED}\n'
    )
    assert [(row['argv'], row['duration_ns']) for row in document['execs']] == [(['a', 'b'], 1_500_000_000)]


def test_days_pass_in_a_log_whose_only_events_are_its_first_and_last_lines():
    idle = ''.join(f'10 {hour % 24:02}:30:00.000000 read(0, "", 1) = 0\n' for hour in range(10, 60))
    assert (
        run_json(stdin=f'10 10:00:00.000000 {execve("a")}\n{idle}10 12:00:00.000000 {EXITED}\n')['total_ns']
        == 50 * 3600 * S
    )


def test_a_clock_that_is_set_back_is_said_and_gives_no_negative_time():
    document = run_json(stdin=f'10 02:59:00.0 {execve("a")}\n10 02:01:00.0 {EXITED}\n')
    assert document['execs'][0]['duration_ns'] == 0 and 'backwards' in document['warnings'][0]


def test_a_cut_line_is_not_fooled_by_a_result_inside_a_string():
    assert (
        run_json(stdin=log((10, 0, execve('sh'))) + '10 1800000001.0 execve("/bin/x", ["x", ") = 0')['exec_count'] == 1
    )


def test_a_sigchld_ends_a_child_whose_exit_is_not_shown_though_others_are():
    rows = by_name(
        (10, 0, execve('sh')),
        (10, 1, FORK(11)),
        (11, 1, EXITED),
        (10, 2, FORK(12)),
        (12, 2, execve('detached').replace(') = 0', ' <detached ...>')),
        (10, 3, sigchld(12)),
        (10, 9, EXITED),
    )
    assert (rows['detached']['end'], rows['detached']['duration_ns']) == ('exit', S)


@pytest.mark.parametrize('next_line', [EXITED, FORK(12), execve('next')])
def test_an_exec_whose_resumed_line_was_filtered_out_gives_a_warning(next_line):
    first_half = execve('lost').replace(') = 0', ' <unfinished ...>')
    text = log((10, 0, execve('sh')), (10, 1, FORK(11)), (11, 1, first_half), (11, 2, next_line), (10, 3, EXITED))
    assert 'lacks the result of 1 exec call,' in run_json(stdin=text)['warnings'][0]


@pytest.mark.parametrize('seconds, end', [(4.5, EXITED), (2, 'exit_group(0) = ?')])
def test_a_clock_that_is_set_back_gives_a_warning(seconds, end):
    text = log((10, 0, execve('sh')), (10, 5, execve('a')), (10, seconds, end))
    assert 'time runs backwards' in run_json(stdin=text)['warnings'][0]


@pytest.mark.parametrize('marker', ['<detached ...>', '<unfinished ...>'])
def test_an_exec_that_strace_let_go_of_has_no_self_time(marker):
    first_half = execve('make').replace(') = 0', ' ' + marker)
    text = log((10, 0, execve('sh')), (10, 1, FORK(11)), (11, 1, first_half), (10, 3, sigchld(11)), (10, 4, EXITED))
    document = all_execs(stdin=text)
    assert [row['self_ns'] for row in document['execs']] == [2 * S, None]
    assert any('-b execve' in warning for warning in document['warnings'])


def test_a_thread_that_execs_in_a_pid_namespace_does_not_stop_the_pairing():
    rows = by_name(
        (500, 0, execve('sh')),
        (500, 1, FORK(2)),
        (501, 1, execve('threaded')),
        (501, 2, 'clone(child_stack=0x1, flags=CLONE_VM|CLONE_THREAD) = 3'),
        (502, 3, execve('next').replace(') = 0', ' <pid changed to 501 ...>')),
        (501, 3, '<... execve resumed>) = 0'),
        (501, 4, FORK(4)),
        (501, 5, EXITED),
        (503, 6, execve('daemon')),
        (503, 7, EXITED),
        (500, 8, EXITED),
    )
    assert rows['daemon']['parent'] == rows['next']['id']


def warnings_of(*lines):
    return ' '.join(all_execs(stdin=log(*lines))['warnings'])


@pytest.mark.parametrize('wait, seconds', [('wait4(-1,  <unfinished ...>', 29), ('wait4(11,  <unfinished ...>', 29),
                                           ('wait4(13,  <unfinished ...>', 0), ('kill(12, 0) = 0', 0)])
def test_under_qq_a_child_lasts_to_the_end_while_its_parent_waits_for_it(wait, seconds):
    rows = by_name((10, 0, execve('make')), (10, 1, FORK(11)), (11, 1, execve('big')), (10, 1, FORK(12)),
                   (12, 2, 'exit_group(0) = ?'), (10, 2, sigchld(12)), (10, 30, wait))
    assert (rows['big']['end'], rows['big']['duration_ns']) == ('unknown', seconds * S)


def test_a_thread_whose_clone3_was_filtered_out_gives_a_warning():
    lines = [(11, 1, FORK(12)), (12, 1, execve('sleep')), (12, 2, EXITED), (11, 2, EXITED), (10, 3, EXITED)]
    assert 'no fork line' in warnings_of((10, 0, execve('python')), *lines)
    assert not warnings_of((10, 0, 'kill(1, 0) = 0'), (10, 0, sigchld(5)), *lines)  # an attach has such threads


@pytest.mark.parametrize('arguments, advised', [('"x" "y"...', 4096), (f'"{"x" * 4096}"...', 131072),
                                                ('"x", ' * 4096 + '...', 131072)], ids=['short', 'long', 'many'])
def test_the_advised_string_limit_is_above_the_one_in_use(arguments, advised):
    assert f'-s {advised} ' in warnings_of((10, 0, f'execve("/bin/a", [{arguments}], NULL) = 0'), (10, 1, EXITED))


def test_the_call_of_an_x32_program_and_a_context_with_categories_are_read():
    call = 'execve#64("/bin/tar" [system_u:object_r:container_file_t:s0:c0,c1], ["tar", "xf"], NULL) = 0'
    assert by_name((10, 0, execve('sh')), (10, 1, call), (10, 2, EXITED))['tar']['argv'] == ['tar', 'xf']

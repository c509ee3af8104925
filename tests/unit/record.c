/* The parts of the recorder that real processes cannot be made to exercise at will. */

#include "../support/memory_log.h"
#include "../support/unit.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/duration.h"
#include "record/elf_lookup.h"
#include "record/journal.h"
#include "record/machine.h"
#include "record/proc.h"
#include "record/refusal.h"
#include "record/stacks/regions.h"
#include "record/waits/blocked_call.h"
#include "record/waits/sockets.h"

static void assert_refusal_says(struct refusal refusal, const char *words)
{
	struct error *error = refusal_describe(refusal);
	assert_non_null(strstr(error->message, words));
	error_destroy(error);
}

static void each_cause_of_a_refusal_has_its_remedy(void **state)
{
	(void)state;
	assert_refusal_says((struct refusal){EPERM, 77, 2, 2}, "process 77 is tracing it");
	assert_refusal_says((struct refusal){EPERM, 0, 3, 0}, "restart the machine");
	assert_refusal_says((struct refusal){EPERM, 0, 2, 0}, "sysctl kernel.yama.ptrace_scope=1");
	assert_refusal_says((struct refusal){EPERM, 0, 1, 2}, "seccomp filter; in a container");
	assert_refusal_says((struct refusal){ENOSYS, UNKNOWN, UNKNOWN, UNKNOWN},
	                    "not implemented); in a container");
}

static bool awaits_42(long number, const char *arguments)
{
	AUTO_FREE char *call = xasprintf("%ld %s 0x0 0x0 0x7ffc1000 0x7f001000\n", number, arguments);
	struct blocked_call parsed = blocked_call_parse(slice_from_string(call));
	return blocked_call_awaits(&parsed, 42);
}

static void only_a_blocking_wait_that_could_return_the_child_counts(void **state)
{
	(void)state;
	assert_true(awaits_42(SYS_wait4, "0x2a 0x7ffc 0x0 0x0"));
	assert_true(awaits_42(SYS_wait4, "0xffffffff 0x7ffc 0x2 0x0"));
	assert_true(awaits_42(SYS_wait4, "0xffffffffffffffff 0x7ffc 0x0 0x0"));
	assert_false(awaits_42(SYS_wait4, "0x2b 0x7ffc 0x0 0x0"));
	assert_false(awaits_42(SYS_wait4, "0x2a 0x7ffc 0x1 0x0"));
	assert_true(awaits_42(SYS_waitid, "0x1 0x2a 0x7ffc 0x1000004"));
	assert_false(awaits_42(SYS_waitid, "0x1 0x2b 0x7ffc 0x4"));
	assert_false(awaits_42(SYS_waitid, "0x0 0x0 0x7ffc 0x2"));
	assert_false(awaits_42(SYS_read, "0x0 0x7ffc 0x0 0x4"));
	assert_int_equal(blocked_call_parse(SLICE("running\n")).kind, BLOCKED_NOT);
	assert_int_equal(blocked_call_parse(SLICE("-1 0x7ffc1000 0x7f001000\n")).kind, BLOCKED_NOT);
	assert_int_equal(blocked_call_parse(SLICE("")).kind, BLOCKED_UNKNOWN);
}

static void a_status_key_is_matched_whole_at_the_start_of_a_line(void **state)
{
	(void)state;
	struct slice status =
	    SLICE("Name:\tPPid: 9\nPPid:\t7\nNStgid:\t500\t3\nVmHWM:\t  1084 kB\nSeccomp_filters:\t1\n");
	assert_int_equal(proc_status_number(status, "PPid"), 7);
	assert_int_equal(proc_status_number(status, "NStgid"), 3);
	assert_int_equal(proc_status_number(status, "VmHWM"), 1084);
	assert_true(proc_status_number(status, "Seccomp") == UNKNOWN);
}

static void a_name_does_not_shift_the_fields_of_a_stat_file(void **state)
{
	(void)state;
	struct slice stat = SLICE("7 (a) R 1 (b) t 6 7 6 0 -1 4194304 80 0 0 0 0 0 0 0 20 0 1 0 5150 2990080 234 "
	                          "18446744073709551615 94000000000000 94000000020000 140720000000000 0 0\n");
	assert_int_equal(proc_stat_number(stat, PROC_STAT_STACK_START), 140720000000000);
	assert_int_equal(proc_stat_number(slice_take(stat, 60), PROC_STAT_STACK_START), UNKNOWN);
}

static void a_mapping_keeps_the_spaces_in_its_path(void **state)
{
	(void)state;
	struct region region;
	bool is_executable;
	assert_true(
	    region_parse(SLICE("7f00-8f00 r-xp 00001000 fe:01 123    /a b/c (deleted)"), &region, &is_executable));
	assert_true(is_executable && region.start == 0x7f00 && region.end == 0x8f00 && region.offset == 0x1000);
	assert_true(slice_is(region_file_path(&region), "/a b/c"));
	assert_true(region_parse(SLICE("7f00-8f00 rw-p 00000000 00:00 0 "), &region, &is_executable));
	assert_true(!is_executable && region.path.length == 0);
	assert_false(region_parse(SLICE("7f00-8f00 r-"), &region, &is_executable));
}

static void a_child_whose_fork_was_not_seen_gets_its_parent_from_proc(void **state)
{
	(void)state;
	pid_t child = fork();
	if (child == 0)
		_exit(0);
	struct journal journal = {0};
	journal_adopt(&journal, (struct stamp){getpid(), NS_PER_SECOND});
	journal_adopt(&journal, (struct stamp){child, 2 * NS_PER_SECOND});
	waitpid(child, NULL, 0);

	AUTO_FREE char *expected =
	    xasprintf("%-5d 2.000000 clone(child_stack=NULL, flags=SIGCHLD) = %d\n", (int)getpid(), (int)child);
	assert_string_equal(buffer_string(&journal.lines), expected);
	assert_int_equal(journal_process_of(&journal, child), child);
	journal_deinit(&journal);
}

static void a_core_dump_is_spelled_as_strace_does(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer lines = {0};
	log_lines_add_death(&lines, (struct stamp){7, 1500 * NS_PER_MS}, SIGSEGV | WCOREFLAG);
	log_lines_add_wait(&lines, (struct stamp){6, 1500 * NS_PER_MS}, 7, SIGSEGV | WCOREFLAG);
	assert_string_equal(
	    buffer_string(&lines),
	    "7     1.500000 +++ killed by SIGSEGV (core dumped) +++\n"
	    "6     1.500000 wait4(-1, [{WIFSIGNALED(s) && WTERMSIG(s) == SIGSEGV && WCOREDUMP(s)}], "
	    "0, NULL) = 7\n");
}

static void an_epoll_set_is_read_from_its_fdinfo(void **state)
{
	(void)state;
	struct polled_descriptors polled = {0};
	blocked_call_add_epolled(
	    SLICE("pos:\t0\ntfd:       17 events:       19 data:               11  pos:0 ino:3c\n"
	          "tfd:        4 events:       1c data: 4\ntfd:        5 events:       18 data: 5\n"),
	    &polled);
	assert_int_equal(polled.count, 2);
	assert_true(polled.items[0].number == 17 && !polled.items[0].for_writing);
	assert_true(polled.items[1].number == 4 && polled.items[1].for_writing);
	VECTOR_FREE(&polled);
}

static const char *const cgroup_files[][2] = {
    {"a b", NULL},
    {"a b/cpu.max", "max 100000\n"},
    {"a b/cpu.cfs_quota_us", "-1\n"},
    {"a b/cpu.cfs_period_us", "100000\n"},
    {"a b/pod", NULL},
    {"a b/pod/cpu.max", "150000 100000\n"},
    {"a b/pod/cpu.cfs_quota_us", "25000\n"},
    {"a b/pod/cpu.cfs_period_us", "50000\n"},
    {"a b/pod/job", NULL},
    {"a b/pod/job/cpu.max", "400000 100000\n"},
};

static int64_t limit_with(const char *folder, const char *cgroups, const char *root, const char *kind)
{
	AUTO_FREE char *mounts = xasprintf(
	    "1 0 0:1 / /proc rw - proc proc rw\n2 1 0:2 %s %s/a\\040b rw shared:9 - %s\n", root, folder, kind);
	return machine_cgroup_millicores(slice_from_string(cgroups), slice_from_string(mounts));
}

static void the_tightest_cgroup_above_a_process_limits_it(void **state)
{
	(void)state;
	char folder[] = "/tmp/exectime-cgroups-XXXXXX";
	assert_non_null(mkdtemp(folder));
	for (size_t i = 0; i < COUNT_OF(cgroup_files); i++) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, cgroup_files[i][0]);
		FILE *file = cgroup_files[i][1] ? fopen(path, "we") : NULL;
		assert_true(file ? fputs(cgroup_files[i][1], file) >= 0 && fclose(file) == 0 : mkdir(path, 0700) == 0);
	}

	const char *v2 = "cgroup2 cgroup2 rw", *v1 = "cgroup cgroup rw,cpu,cpuacct";
	assert_int_equal(limit_with(folder, "0::/pod/job\n", "/", v2), 1500);
	assert_int_equal(limit_with(folder, "0::/outer/pod\n", "/outer", v2), 1500);
	assert_int_equal(limit_with(folder, "3:memory:/\n2:cpu,cpuacct:/pod/job\n0::/\n", "/", v1), 500);
	assert_int_equal(limit_with(folder, "0::/\n", "/", v2), INT64_MAX);
	assert_int_equal(limit_with(folder, "0::/outerpod\n", "/outer", v2), INT64_MAX);
	assert_int_equal(limit_with(folder, "2:cpuset:/pod\n", "/", v1), INT64_MAX);

	for (size_t i = COUNT_OF(cgroup_files); i-- > 0;) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, cgroup_files[i][0]);
		assert_int_equal(remove(path), 0);
	}
	assert_int_equal(remove(folder), 0);
}

static void a_program_that_a_build_cuts_short_has_no_more_symbols(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer program = {0};
	assert_true(proc_read(getpid(), "exe", &program));
	AUTO_CLOSE int copy = memory_file(buffer_slice(&program));
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", copy);
	struct elf_tables *whole = elf_tables_open(path), *cut = elf_tables_open(path);

	assert_true(elf_tables_imports(whole, "elf_begin"));
	assert_int_equal(ftruncate(copy, 0), 0);
	assert_false(elf_tables_imports(cut, "elf_begin"));

	elf_tables_close(whole);
	elf_tables_close(cut);
}

static void cores_have_only_the_decimals_that_they_need(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer lines = {0};
	log_lines_add_machine(&lines, 10000);
	log_lines_add_machine(&lines, 1050);
	assert_string_equal(buffer_string(&lines),
	                    " * exectime machine cores=10\n * exectime machine cores=1.05\n");
}

#define SOCKET_ROW(remote, inode)                                                                              \
	"  1: 00000000:A1B2 " remote " 01 00000000:00000000 00:00000000 00000000  1000    0 " inode " 1\n"

static void a_socket_table_gives_the_peer(void **state)
{
	(void)state;
	struct slice table = SLICE("  sl  local_address rem_address   st\n" SOCKET_ROW("0100007F:0035", "7")
	                               SOCKET_ROW("00000000000000000000000001000000:01BB", "8")
	                                   SOCKET_ROW("0000000000000000FFFF00000100007F:1538", "9")
	                                       SOCKET_ROW("00000000:0000", "10"));
	static const char *const names[] = {"127.0.0.1:53", "[::1]:443", "127.0.0.1:5432", ""};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct socket_peer peer = sockets_search_table(table, 7 + (int64_t)i);
		assert_string_equal(peer.name, names[i]);
		assert_int_equal(peer.kind, names[i][0] ? SOCKET_CONNECTED : SOCKET_UNCONNECTED);
	}
	assert_int_equal(sockets_search_table(table, 1000).kind, SOCKET_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_cause_of_a_refusal_has_its_remedy),
	    cmocka_unit_test(only_a_blocking_wait_that_could_return_the_child_counts),
	    cmocka_unit_test(a_status_key_is_matched_whole_at_the_start_of_a_line),
	    cmocka_unit_test(a_name_does_not_shift_the_fields_of_a_stat_file),
	    cmocka_unit_test(a_mapping_keeps_the_spaces_in_its_path),
	    cmocka_unit_test(a_child_whose_fork_was_not_seen_gets_its_parent_from_proc),
	    cmocka_unit_test(a_core_dump_is_spelled_as_strace_does),
	    cmocka_unit_test(a_socket_table_gives_the_peer),
	    cmocka_unit_test(an_epoll_set_is_read_from_its_fdinfo),
	    cmocka_unit_test(the_tightest_cgroup_above_a_process_limits_it),
	    cmocka_unit_test(a_program_that_a_build_cuts_short_has_no_more_symbols),
	    cmocka_unit_test(cores_have_only_the_decimals_that_they_need),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

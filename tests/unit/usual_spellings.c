/* The shortcut for usual lines gives the events that the general readers give, also for every near miss. */
#include <inttypes.h>

#include "../support/memory_log.h"
#include "../support/unit.h"

#define COLUMNS "4100  1800000000.250000 "
#define EXITED "[{WIFEXITED(s) && WEXITSTATUS(s) == 3}]"
#define CLONE "clone(child_stack=NULL, flags=CLONE_CHILD_CLEARTID|CLONE_CHILD_SETTID|SIGCHLD"

static const char *const usual_lines[] = {
    COLUMNS "+++ exited with 300 +++",
    COLUMNS "--- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=1, si_uid=0, si_status=1, si_utime=2, "
            "si_stime=3} ---",
    COLUMNS "exit_group(2)   = ?",
    COLUMNS "exit_group(2 <unfinished ...>",
    COLUMNS "clone(child_stack=NULL, flags=SIGCHLD) = 999999999",
    COLUMNS CLONE ", child_tidptr=0x7f10) = 7",
    COLUMNS CLONE " <unfinished ...>",
    COLUMNS "<... clone resumed>, child_tidptr=0x7f10) = 7",
    COLUMNS "vfork() = 7",
    COLUMNS "vfork( <unfinished ...>",
    COLUMNS "<... vfork resumed>) = 7",
    COLUMNS "<... execve resumed>) = 0",
    COLUMNS "wait4(-1,  <unfinished ...>",
    COLUMNS "wait4(7,  <unfinished ...>",
    COLUMNS "wait4(-1, " EXITED ", 0, NULL) = 7",
    COLUMNS "wait4(7, " EXITED ", WNOHANG, NULL) = 7",
    COLUMNS "<... wait4 resumed>" EXITED ", 0, NULL) = 7",
    COLUMNS "wait4(7, 0x7f10, WNOHANG, NULL) = 0",
    COLUMNS "wait4(-1, 0x7f10, WNOHANG, NULL) = -1 ECHILD (No child processes)",
    " * exectime usage pid=7 cpu_ns=12345678901 max_rss_bytes=4",
    " * exectime context pid=7 cwd=\"/home/me/a b\" secrets=70000",
    " * exectime script pid=7 language=make file=\"/a/Makefile\"",
    " * exectime script pid=7 language=shell file=\"/a\" line=12 function=\"f\" digest=0f1 library=1 helper=1",
};

static void describe_context(struct buffer *out, const struct event_context *context)
{
	buffer_addf(out, " %.*s|%.*s|%.*s|%d", SLICE_ARGS(context->cwd), SLICE_ARGS(context->package),
	            SLICE_ARGS(context->hook), context->secrets_id);
	for (uint32_t i = 0; i < context->frame_count; i++) {
		const struct script_frame *frame = &context->frames[i];
		buffer_addf(out, " %d %.*s:%" PRIu32 " %.*s %" PRIx64 " %d", frame->language, SLICE_ARGS(frame->file),
		            frame->line, SLICE_ARGS(frame->function), frame->file_digest, frame->flags);
	}
}

static void describe_event(void *out, const struct event *event)
{
	const struct event_child_death *death = &event->child_death;
	buffer_addf(out, "\n%d %d %" PRId64, event->kind, event->tid, event->time_ns);
	if (event->kind == EVENT_FORK)
		buffer_addf(out, " %d %d %d %d %d", event->fork.child, event->fork.traced_child, event->fork.thread,
		            event->fork.untraced, event->fork.announced);
	else if (event->kind == EVENT_DEATH || event->kind == EVENT_EXIT_GROUP)
		buffer_addf(out, " %d %d", event->fate.kind, event->fate.exit_code);
	else if (event->kind == EVENT_WAIT)
		buffer_addf(out, " %d %d", event->wait.child, event->wait.is_open);
	else if (event->kind == EVENT_USAGE)
		buffer_addf(out, " %" PRId64 " %" PRId64, event->usage.cpu_ns, event->usage.max_rss_bytes);
	else if (event->kind == EVENT_CONTEXT)
		describe_context(out, &event->context);
	else if (event->kind == EVENT_CHILD_DEATH)
		buffer_addf(out, " %d %d %d %d %d %" PRId64 " %" PRId64 " %" PRId64, death->child, death->fate.kind,
		            death->fate.exit_code, death->by_wait, death->blocking, death->returned_after_ns,
		            death->own_cpu_ns, death->family_cpu_ns);
}

/* With any `indent`, no line has a usual spelling. */
static void describe_variants(const char *line, const char *indent, struct buffer *out)
{
	static const char *const changes[] = {"",  "0", "9", " ",  "  ", "-",  "x",
	                                      ",", "(", ")", "00", "\"", "\\", "="};
	AUTO_BUFFER struct buffer log = {0};
	for (int i = 0; i < 200; i++)
		buffer_add_string(&log, COLUMNS "exit(0) = ?\n");
	for (size_t at = 0; at <= strlen(line); at++)
		for (size_t i = 0; i < COUNT_OF(changes); i++)
			buffer_addf(&log, COLUMNS "exit(0) = ?\n%s%.*s%s%s\n%s%s\n", indent, (int)at, line, changes[i],
			            line + at + (line[at] != '\0'), indent, line);

	AUTO_CLOSE int descriptor = memory_file(buffer_slice(&log));
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", descriptor);
	char *paths[] = {path};
	struct parse_request request = {{describe_event, out}, stack_table_create(), .block_size = log.length};
	struct log_facts facts;
	assert_null(parse_run(&(struct run){path, {paths, 1}}, &request, &facts));
	buffer_addf(out, "\n%" PRIu64 " unreadable", facts.unreadable_count);
	stack_table_destroy(request.stacks);
}

static void the_shortcut_changes_no_event(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(usual_lines); i++) {
		AUTO_BUFFER struct buffer usual = {0};
		AUTO_BUFFER struct buffer general = {0};
		describe_variants(usual_lines[i], "", &usual);
		describe_variants(usual_lines[i], "\t", &general);
		if (!slice_equals(buffer_slice(&usual), buffer_slice(&general)))
			fail_msg("a variant of this line is read in two ways: %s", usual_lines[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(the_shortcut_changes_no_event)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

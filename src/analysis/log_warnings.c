#include "analysis/log_warnings.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "secret/redact.h"

#define USUAL_STRING_LIMIT UINT64_C(4096)
/* Linux refuses a longer argument. */
#define MAX_ARGUMENT_LENGTH UINT64_C(131072)

void log_warnings_collect_on_reading(const struct log_facts *log, struct strings *warnings)
{
	if (log->interrupted)
		strings_addf(warnings, "interrupted; this covers only what was read so far");
	if (log->changed_size)
		strings_addf(warnings, "the log changed size while it was read, so this covers only a part; read it "
		                       "again once strace has finished");
	if (log->unreadable_count) {
		AUTO_BUFFER struct buffer file = {0};
		if (log->first_unreadable_file)
			redact_add(&file, slice_from_string(log->first_unreadable_file), REDACT_MESSAGE);
		strings_addf(warnings,
		             "%" PRIu64 " event line%s could not be read, the first at line %" PRIu64
		             "%s%s, so execs may be missing "
		             "or mistimed; record with -o FILE and pass the file on unchanged",
		             log->unreadable_count, plural(log->unreadable_count), log->first_unreadable_line,
		             file.length ? " of " : "", buffer_string(&file));
	}
	if (log->lost_result_count)
		strings_addf(warnings,
		             "the log lacks the result of %" PRIu64 " exec call%s, so execs may be missing; pass the "
		             "log on unfiltered, with its 'resumed' lines",
		             log->lost_result_count, plural(log->lost_result_count));
	if (log->guessed_root)
		strings_addf(warnings, "this standard-error log does not say which pid the first process has, so that "
		                       "is a guess; record with -o FILE");
	if (log->timed && log->resolution_ns >= NS_PER_SECOND)
		strings_addf(
		    warnings,
		    "the timestamps are whole seconds, so anything shorter reads as 0s or 1s; record with -ttt");
	if (log->lacks_deltas)
		strings_addf(warnings,
		             "this seems to be one file of `strace -ff -r`, whose deltas leave out what passed in the "
		             "other files, so its times are too short; record with -ttt");
	if (log->clock_stepped)
		strings_addf(warnings, "time runs backwards in the log (the clock was set, or logs were joined), so "
		                       "times across that point are wrong; record again with -ttt");
}

static void warn_of_ends(const struct summary *summary, struct strings *warnings)
{
	uint64_t unfinished = summary->unfinished_exec_count;
	bool recorded = summary->log.from_recorder;
	const char *are = unfinished == 1 ? "is" : "are";
	if (summary->hides_deaths && !recorded)
		strings_addf(warnings, "the log has no '+++ exited' lines, so ends are taken from exit_group, SIGCHLD "
		                       "and waits, and may be late or missing; record without -qq");
	else if (summary->log.interrupted)
		return;
	else if (summary->cut_off)
		strings_addf(warnings,
		             "the log is cut off: its first process has no end, and what still ran is "
		             "measured to the last line; %s",
		             recorded ? "let the recording finish" : "let strace finish, and record without -qq");
	else if (unfinished && recorded)
		strings_addf(warnings,
		             "%" PRIu64 " exec%s outlived the command, and %s measured to the log's last line",
		             unfinished, plural(unfinished), are);
	else if (unfinished)
		strings_addf(warnings,
		             "%" PRIu64 " exec%s no end in the log, and %s measured to its last line; let strace "
		             "finish, and record without -e signal=",
		             unfinished, unfinished == 1 ? " has" : "s have", are);
}

static void warn_of_missing_forks(const struct summary *summary, struct strings *warnings)
{
	if (!summary->log.names_tasks && summary->has_untraced_children && summary->lacks_head &&
	    !summary->has_forks)
		strings_addf(warnings,
		             "child processes were not traced, so their execs are missing; they began before the "
		             "attach, or strace ran without -f");
	else if (!summary->log.names_tasks && summary->has_untraced_children)
		strings_addf(warnings, "child processes were not traced, so their execs are missing; record with -f");
	else if (summary->has_untraced_children)
		strings_addf(warnings, "some child processes were not traced, so their execs are missing and their "
		                       "parents' self time is unknown; record with -f");
	else if (!summary->has_forks && summary->process_count > 1)
		strings_addf(warnings, "the log has no fork lines, so self times are unknown and parents are known "
		                       "only from SIGCHLD; record with -e trace=%%process");
	if (summary->detached_exec_count)
		strings_addf(warnings,
		             "strace let go of %" PRIu64
		             " exec%s at the start, so their children are missing and their self "
		             "time is unknown; record without -b execve",
		             summary->detached_exec_count, plural(summary->detached_exec_count));
	if (summary->unparented_count)
		strings_addf(
		    warnings,
		    "%" PRIu64
		    " process%s no fork line, so parents and self times may be off; record with -f -e trace=%%process",
		    summary->unparented_count, summary->unparented_count == 1 ? " has" : "es have");
	if (summary->guessed_namespace)
		strings_addf(warnings, "forks inside a pid namespace were matched to their children by their order; "
		                       "record with --pidns-translation");
}

static void warn_of_arguments(const struct summary *summary, struct strings *warnings)
{
	uint64_t pathless = summary->pathless_exec_count, truncated = summary->truncated_exec_count;
	bool recorded = summary->log.from_recorder;
	if (pathless)
		strings_addf(warnings, "the log does not show the path of %" PRIu64 " exec%s%s", pathless,
		             plural(pathless),
		             recorded ? ", which the recorder could not read" : "; record without -e raw= and -z");
	if (truncated > pathless && recorded)
		strings_addf(warnings, "the recorder could not read all the arguments of %" PRIu64 " exec%s", truncated,
		             plural(truncated));
	else if (truncated > pathless)
		strings_addf(
		    warnings,
		    "strace cut the arguments of %" PRIu64 " exec%s; record with -s %" PRIu64 " to see them whole",
		    truncated, plural(truncated),
		    summary->string_limit < USUAL_STRING_LIMIT ? USUAL_STRING_LIMIT
		                                               : MAX(MAX_ARGUMENT_LENGTH, 8 * summary->string_limit));
}

static void warn_of_let_go(const struct summary *summary, struct strings *warnings)
{
	static const char *const reasons[LET_GO_COUNT] = {
	    [LET_GO_PRIVILEGES] = "privileges",
	    [LET_GO_SANITIZER] = "LeakSanitizer",
	    [LET_GO_DEBUGGER] = "debugger or tracer",
	    [LET_GO_ASKED] = "--untraced",
	};
	AUTO_BUFFER struct buffer list = {0};
	uint64_t count = 0;
	for (enum let_go reason = LET_GO_NO + 1; reason < LET_GO_COUNT; reason++) {
		const struct let_go_tally *tally = &summary->let_go[reason];
		if (!tally->count)
			continue;
		buffer_addf(&list, "%s%s", count ? ", " : "", tally->first_name);
		if (tally->count > 1)
			buffer_addf(&list, " and %" PRIu64 " more", tally->count - 1);
		buffer_addf(&list, " (%s)", reasons[reason]);
		count += tally->count;
	}
	if (count)
		strings_addf(warnings,
		             "%" PRIu64
		             " exec%s ran untraced, so what %s started was not seen and counts as %s own time: %s",
		             count, plural(count), count == 1 ? "it" : "they", count == 1 ? "its" : "their",
		             buffer_string(&list));
}

void log_warnings_collect(const struct summary *summary, struct strings *warnings)
{
	log_warnings_collect_on_reading(&summary->log, warnings);
	if (!summary->exec_count)
		strings_addf(warnings, "the log has no successful exec; trace a command from its start, with -f and "
		                       "with execve among the calls");
	warn_of_ends(summary, warnings);
	warn_of_missing_forks(summary, warnings);
	warn_of_arguments(summary, warnings);
	warn_of_let_go(summary, warnings);
	if (summary->tracer_ns > MAX(summary->self_ns / 4, 100 * NS_PER_MS))
		strings_addf(warnings, "much of the time in this log is strace's own; for true times use `exectime "
		                       "record -- COMMAND`, or " ADVICE_LEAN_STRACE);
}

#include "readers.h"

#define HOW_TO_RECORD "`strace -f -ttt -o trace.log COMMAND`"

struct error *reader_adopt_layout(const struct layout *layout, const char *name,
                                  const struct parse_request *request, struct log_facts *facts)
{
	facts->timed = layout->clock != CLOCK_ABSENT;
	facts->resolution_ns = layout->resolution_ns;
	facts->has_other_calls = layout->has_other_calls;
	facts->has_all_calls = layout->has_all_calls;
	facts->traced_call_ns = facts->timed ? layout->traced_call_ns : UNKNOWN;
	if (facts->timed || request->allows_untimed)
		return NULL;
	return error_format("%s has no timestamps; record it with -ttt, as in " HOW_TO_RECORD
	                    " (`exectime tree` shows who ran what without them)",
	                    name);
}

struct error *reader_check_block(const struct block *block, const char *name, uint64_t next_line,
                                 struct log_facts *facts)
{
	facts->ends_mid_line |= block->ends_mid_line;
	facts->changed_size |= block->found_file_shorter;
	if (!block->before_overlong_line)
		return NULL;
	return error_format(
	    "line %llu of %s is longer than the limit of %zu MiB; record with a smaller -s, such as -s 4096",
	    (unsigned long long)next_line, name, LINE_LIMIT >> 20);
}

void reader_finish(struct assembler *assembler, enum clock_style clock, struct log_facts *facts)
{
	assembler_finish(assembler);
	if (clock == CLOCK_EPOCH)
		facts->epoch_ns = assembler->origin_ns;
}

static bool has_line(struct slice text, const char *hint, enum pattern pattern)
{
	if (!slice_find(text, hint))
		return false;
	struct regex *regex = pattern_compile(pattern);
	bool found = regex_matches(regex, text);
	regex_destroy(regex);
	return found;
}

struct error *reader_refuse_lookalike(const char *name, struct slice start)
{
	if (!slice_find(start, " = ") && has_line(start, " =3D", PATTERN_MAIL_ENCODING))
		return error_format(
		    "%s is in the quoted-printable encoding of mail, with =3D for each '='; save it from a "
		    "mail program, or decode it with `python3 -m quopri -d`",
		    name);
	/* Lines that only strace writes show that it traced an ltrace. */
	if (!slice_find(start, "execve(\"") && !slice_find(start, "+++ exited with ") &&
	    has_line(start, "(", PATTERN_LTRACE_LINE))
		return error_format(
		    "%s is the output of ltrace, which lists library calls; record a log with " HOW_TO_RECORD, name);
	return NULL;
}

struct error *reader_reject(const char *name, struct slice start)
{
	if (!slice_trim(start).length)
		return error_format("%s is empty; record a log with " HOW_TO_RECORD, name);
	if (slice_find(start, "% time ") && slice_find(start, "usecs/call"))
		return error_format("%s holds only the summary of `strace -c`; record a log with " HOW_TO_RECORD, name);
	TRY(reader_refuse_lookalike(name, start));
	if (has_line(start, ":", PATTERN_GREP_LINE))
		return error_format(
		    "each line of %s starts with a file name, as grep prints it; name the log itself, or all "
		    "the files of `strace -ff`",
		    name);
	if (memchr(start.data, 0, MIN(start.length, 2)))
		return error_format(
		    "%s is not an strace log; if it is UTF-16 without a byte-order mark, save it as UTF-8", name);
	return error_format(
	    "%s is not an strace log: no line of it is a system call; record one with " HOW_TO_RECORD, name);
}

struct error *parse_run(const struct run *run, const struct parse_request *request, struct log_facts *facts)
{
	*facts = (struct log_facts)LOG_FACTS_UNKNOWN;
	request->sink.accept(request->sink.context, &(struct event){EVENT_FACTS, .facts = facts});
	struct parse_request complete = *request;
	if (!complete.block_size)
		complete.block_size = BLOCK_SIZE;
	TRY(run->file_per_task ? read_task_files(run, &complete, facts)
	                       : read_log(run->paths.items[0], &complete, facts));
	if (facts->has_stacks)
		facts->written_ns = run_written_ns(run);
	return NULL;
}

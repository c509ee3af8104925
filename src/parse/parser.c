#include "blocking/blocking.h"
#include "readers.h"

bool reader_wants_calls(const struct parse_request *request, const struct log_facts *facts)
{
	return request->wants_calls || (request->wants_blocked && facts->traced_call_ns != UNKNOWN);
}

struct error *reader_adopt_layout(const struct layout *layout, const char *name,
                                  const struct parse_request *request, struct log_facts *facts)
{
	facts->timed = layout->clock != CLOCK_ABSENT;
	facts->resolution_ns = layout->resolution_ns;
	facts->has_other_calls = layout->has_other_calls;
	facts->has_all_calls = layout->has_all_calls;
	facts->traced_call_ns = facts->timed ? layout->traced_call_ns : UNKNOWN;
	facts->shows_waits = request->wants_blocked && facts->traced_call_ns != UNKNOWN && layout->has_all_calls;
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
	recorder_lines_finish(&assembler->recorder);
}

static void release_blocking(struct blocking **blocking)
{
	blocking_destroy(*blocking);
}

struct error *parse_run(const struct run *run, const struct parse_request *request, struct log_facts *facts)
{
	*facts = (struct log_facts)LOG_FACTS_UNKNOWN;
	request->sink.accept(request->sink.context, &(struct event){EVENT_FACTS, .facts = facts});
	struct parse_request complete = *request;
	if (!complete.block_size)
		complete.block_size = BLOCK_SIZE;
	CLEANUP(release_blocking) struct blocking *blocking = NULL;
	if (request->wants_blocked)
		complete.sink = blocking_sink(blocking = blocking_create(request->sink, facts, request->wants_calls));
	TRY(run->file_per_task ? read_task_files(run, &complete, facts)
	                       : read_log(run->paths.items[0], &complete, facts));
	if (blocking)
		blocking_finish(blocking);
	if (facts->has_stacks)
		facts->written_ns = run_written_ns(run);
	return NULL;
}

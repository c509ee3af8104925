/* Reads a run that is one file or pipe. */
#include "base/interrupt.h"
#include "clock.h"
#include "read_ahead.h"
#include "readers.h"

struct log {
	const struct parse_request *request;
	struct log_facts *facts;
	struct blocks blocks;
	struct block first; /* with strace lines */
	struct layout layout;
	uint64_t next_line;
};

static void log_deinit(struct log *log)
{
	blocks_close(&log->blocks);
	block_deinit(&log->first);
	layout_deinit(&log->layout);
}

/* A CI job's output may run for megabytes before the trace starts. */
static struct error *find_layout(struct log *log)
{
	const char *name = source_name(log->blocks.source);
	AUTO_BUFFER struct buffer start = {0};
	for (;;) {
		TRY(blocks_next(&log->blocks, &log->first));
		struct slice text = {log->first.text, log->first.length};
		if (layout_detect(text, log->first.is_last, &log->layout)) {
			TRY(reader_refuse_lookalike(name, text));
			return reader_adopt_layout(&log->layout, name, log->request, log->facts);
		}

		if (!slice_trim(buffer_slice(&start)).length) {
			start.length = 0;
			buffer_add(&start, text);
		}
		log->next_line += scan_best_engine()->count_lines(text.data, slice_end(text));
		TRY(reader_check_block(&log->first, name, log->next_line, log->facts));
		if (log->first.is_last || log->first.found_file_shorter)
			return reader_reject(name, buffer_slice(&start));
	}
}

static struct error *assemble(struct log *log, struct read_ahead *ahead, struct assembler *assembler)
{
	const struct parse_request *request = log->request;
	uint64_t size = source_file(log->blocks.source)->size;
	struct clock clock = {0};
	for (bool more = true; more;) {
		struct parsed_block *parsed;
		TRY(read_ahead_next(ahead, &parsed));
		struct batch *batch = &parsed->batch;
		if (log->layout.clock != CLOCK_EPOCH)
			clock_resolve(&clock, log->layout.clock, batch);
		TRY(assembler_accept(assembler, batch, 0, batch->lines.count,
		                     (struct batch_origin){NULL, log->next_line}));
		log->next_line += batch->line_count;
		TRY(reader_check_block(&parsed->block, source_name(log->blocks.source), log->next_line, log->facts));
		if (request->on_progress)
			request->on_progress(request->progress_context, parsed->block.position, size);
		more = !parsed->block.is_last && !parsed->block.found_file_shorter;
	}
	return NULL;
}

static struct error *read_opened_log(struct log *log)
{
	const struct parse_request *request = log->request;
	TRY(find_layout(log));
	if (line_parser_skips_most(&log->layout, reader_wants_calls(request, log->facts)))
		blocks_map(&log->blocks);

	CLEANUP(assembler_deinit) struct assembler assembler;
	assembler_init(&assembler, request->sink, request->stacks, &log->layout, log->facts);
	struct read_ahead *ahead =
	    read_ahead_create(&log->blocks, &log->first, &log->layout, reader_wants_calls(request, log->facts),
	                      request->thread_count);
	struct error *error = assemble(log, ahead, &assembler);
	read_ahead_destroy(ahead);
	if (error)
		return error;
	reader_finish(&assembler, log->layout.clock, log->facts);
	log->facts->changed_size |= blocks_file_changed(&log->blocks);
	return NULL;
}

struct error *read_log(const char *path, const struct parse_request *request, struct log_facts *facts)
{
	CLEANUP(log_deinit) struct log log = {request, facts, .next_line = 1};
	/* A pipe may never end, so Ctrl-C asks for the report so far. A file ends soon enough. */
	bool may_be_endless = !source_is_regular_file(path);
	if (may_be_endless)
		interrupt_catch();
	struct error *error = blocks_open(&log.blocks, path, request->block_size, long_line_matters);
	if (!error)
		error = read_opened_log(&log);
	facts->lacks_deltas |= log.layout.clock == CLOCK_RELATIVE && !facts->names_tasks && run_task_of(path);
	facts->interrupted = may_be_endless && interrupt_release();
	return error;
}

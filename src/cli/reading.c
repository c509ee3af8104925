#include "reading.h"

#include <assert.h>
#include <unistd.h>

#include "analysis/log_warnings.h"
#include "parse/parser.h"
#include "progress.h"

struct error *reading_find_runs(const struct arguments *operands, struct runs *runs)
{
	if (operands->count)
		return runs_find(operands->items, operands->count, runs);
	*runs = (struct runs){0};
	if (isatty(STDIN_FILENO))
		return error_format("no log was named; record one with `strace -f -ttt -o trace.log COMMAND`, then run "
		                    "`exectime trace.log` (see --help)");
	return runs_find((const char *const[]){"-"}, 1, runs);
}

struct error *reading_read(const struct run *run, const struct reading_request *request,
                           struct reading *reading)
{
	size_t threads = shared_thread_count(request->general);
	*reading = (struct reading){.stacks = stack_table_create(), .forest.threads = threads};
	struct model *model =
	    model_create(request->keeps_forest ? forest_consumer(&reading->forest) : request->consumer);
	struct progress progress = progress_begin();
	struct parse_request parse = {
	    .sink = model_sink(model),
	    .stacks = reading->stacks,
	    .wants_calls = request->consumer.on_call,
	    .wants_blocked = request->wants_causes,
	    .allows_untimed = request->allows_untimed,
	    .thread_count = threads,
	    .on_progress = progress_update,
	    .progress_context = &progress,
	};
	struct log_facts facts;
	struct error *error = parse_run(run, &parse, &facts);
	if (!error) {
		model_finish(model, &facts, &reading->summary);
		if (request->allows_no_exec && !reading->summary.exec_count)
			log_warnings_collect_on_reading(&facts, &reading->warnings);
		else
			log_warnings_collect(&reading->summary, &reading->warnings);
		reading->summary.log.first_unreadable_file = NULL; /* it belongs to the run, which may be freed first */
	}
	progress_end(&progress);
	model_destroy(model);
	return error;
}

struct error *reading_read_one(const struct arguments *operands, const struct reading_request *request,
                               struct reading *reading)
{
	*reading = (struct reading){0};
	CLEANUP(runs_deinit) struct runs runs;
	TRY(reading_find_runs(operands, &runs));
	assert(runs.count > 0);
	if (runs.count == 1)
		return reading_read(&runs.items[0], request, reading);
	if (access(runs.items[0].name, F_OK) != 0 && !runs.items[0].file_per_task &&
	    strcmp(runs.items[0].name, "-") != 0)
		return error_format("'%s' is neither a command nor a log; --help lists the commands",
		                    runs.items[0].name);
	return error_format("that is %zu runs ('%s', '%s'%s), and this command reads one; name one log, or the "
	                    "files of one `strace -ff`",
	                    runs.count, runs.items[0].name, runs.items[1].name, runs.count > 2 ? ", ..." : "");
}

void reading_deinit(struct reading *reading)
{
	forest_deinit(&reading->forest);
	strings_deinit(&reading->warnings);
	if (reading->stacks)
		stack_table_destroy(reading->stacks);
	reading->stacks = NULL;
}

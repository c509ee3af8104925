/*
 * Reads a run through the parser and the model, with a progress bar, and collects warnings about what the log
 * lacks.
 */
#pragma once
#include "model/model.h"
#include "parse/run.h"
#include "parse/stacks.h"
#include "shared.h"
#include "tree/forest.h"

struct reading_request {
	const struct general_options *general;
	struct model_consumer consumer; /* every system call is parsed if it has `on_call` */
	bool keeps_forest;              /* in place of a consumer */
	bool allows_untimed;            /* otherwise a log without timestamps is an error */
	bool wants_causes;   /* from the calls of a full trace, which makes reading one several times slower */
	bool allows_no_exec; /* otherwise a log without one gets advice on how to record them */
};

struct reading {
	struct summary summary;
	struct strings warnings;    /* the command adds its own and prints them */
	struct stack_table *stacks; /* what the execs' stacks point into */
	struct forest forest;       /* if it was asked for; the caller finishes it */
};

/** The runs that the operands name; standard input if there are none. Always call runs_deinit(). */
MUST_CHECK struct error *reading_find_runs(const struct arguments *operands, struct runs *runs);
/** Call reading_deinit() whether or not this succeeds. */
MUST_CHECK struct error *reading_read(const struct run *run, const struct reading_request *request,
                                      struct reading *reading);
/** The two steps above, for a command that takes exactly one run. */
MUST_CHECK struct error *reading_read_one(const struct arguments *operands,
                                          const struct reading_request *request, struct reading *reading);
void reading_deinit(struct reading *reading);

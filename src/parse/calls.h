/* Joins the halves of split calls, and turns whole calls into events. */
#pragma once
#include "base/idmap.h"
#include "parsed_line.h"
#include "stop_costs.h"

struct pending_calls {
	struct event_sink sink;
	struct stop_costs costs;
	struct idmap open; /* by tid: the exec or fork that each task is inside */
	VECTOR(struct open_call *) spare;
	struct idmap open_chdirs; /* see folder_calls.h */
	/* The open execs that are not reported yet. With only one, the xor of their tids is its tid. */
	size_t pending_exec_count;
	int32_t pending_exec_tids;
	uint64_t lost_result_count;
};

/** What the frames after a line would be the stack of. */
enum stack_role {
	STACK_UNWANTED,
	STACK_OF_EVENT,
	STACK_OF_FORK,
	STACK_OF_SIGPROCMASK,
};

void calls_deinit(struct pending_calls *calls);
/** `parsed` has its task and its final time, and `text` is its text. */
enum stack_role calls_accept(struct pending_calls *calls, const struct parsed_line *parsed, struct slice text);
/** Moves what TID_UNNAMED has open to `tid`, and sends EVENT_NAMED. */
void calls_name_task(struct pending_calls *calls, int32_t tid, int64_t time_ns);
/** Ends the calls that are still open when the log ends. */
void calls_finish(struct pending_calls *calls);

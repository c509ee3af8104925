/* Decides at an exec whether tracing would break the new program. Each file is inspected only once. */
#pragma once
#include "../invocation.h"
#include "base/map.h"
#include "event/let_go.h"
#include "record/record.h"

/** Set `request`, and zero the rest. */
struct let_go_decider {
	const struct record_request *request;
	struct map programs; /* by the identity of the file */
	struct buffer scratch;
};

void let_go_decider_deinit(struct let_go_decider *decider);

/**
 * The process is stopped at its exec. With any result but LET_GO_NO, the caller must detach from it. A program
 * that was denied its privileges has been prepared to repeat its exec then; if that is impossible, this warns.
 */
enum let_go let_go_decide(struct let_go_decider *decider, pid_t pid, const struct invocation *invocation);

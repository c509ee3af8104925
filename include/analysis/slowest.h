/* The N slowest execs of a stream, in a min-heap: memory follows N, not the log. */
#pragma once
#include "base/heap.h"
#include "model/exec.h"

enum slowest_order {
	SLOWEST_BY_WALL,
	SLOWEST_BY_SELF, /* those whose self time is not known come last, by wall time */
};

struct slowest {
	size_t limit;
	struct heap heap;
	VECTOR(struct exec *) execs; /* after slowest_finish(): slowest first, ties by start */
};

void slowest_init(struct slowest *slowest, size_t limit, enum slowest_order order);
void slowest_deinit(struct slowest *slowest);
void slowest_offer(struct slowest *slowest, struct exec *exec);
void slowest_finish(struct slowest *slowest);

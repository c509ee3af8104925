/* Takes a run into the gate exec by exec, and refuses one that could pass by accident. */
#pragma once
#include "analysis/filter.h"
#include "gate/budget.h"

/** The first to start and the last to end of the processes without a known parent. */
struct admitted_roots {
	bool has_any;
	int64_t first_start_ns, first_end_ns, last_end_ns;
	bool last_saw_start;       /* it made an exec before any fork */
	int64_t latest_command_ns; /* the last start of any that did */
};

/** For one run. Everything that it points to is borrowed. */
struct admission {
	struct sampler *sampler;
	struct filter *filter;
	struct budget *budget; /* its `ignore` lines always apply */
	bool holds_limits;     /* the run counts against the budget's limits */
	bool is_compared;      /* the run must tell self times */
	bool allows_failure;

	/* Zero at the start. */
	uint64_t kept_count, without_self_count;
	struct admitted_roots roots;
};

struct model_consumer admit_consumer(struct admission *admission);
/** After the last exec: adds the run to the sampler's set, or says why not. `root_fate` is for that message. */
MUST_CHECK struct error *admit_run(const struct admission *admission, const char *name,
                                   const struct summary *summary, const char *root_fate,
                                   struct strings *warnings);

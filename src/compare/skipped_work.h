/* Finds work that a comparison would not measure, so that a PASS never means "not measured". */
#pragma once
#include "compare/sides.h"
#include "model/model.h"
#include "steps/run_set.h"

/** Compares each side's warm-up with its first measured run. Fails if there can be no verdict. */
MUST_CHECK struct error *skipped_work_check(const struct sides *sides, const struct run_set warm_up[SIDES],
                                            const struct run_set measured[SIDES], struct strings *warnings);
/** Fails if the run of sides_run_probe() did work that the new side's measured runs were spared. */
MUST_CHECK struct error *skipped_work_check_probe(const struct run_set *probe, const struct run_set *measured);

/** Time in which a run waited for work outside its log: that of a daemon, or of a program that was let go. */
struct unseen_work {
	int64_t unseen_ns, seen_ns;
	int64_t longest_ns;
	struct buffer label; /* of the exec that waited longest */
};

void unseen_work_deinit(struct unseen_work *work);
/** Initialize `work` with zeroes. */
struct model_consumer unseen_work_consumer(struct unseen_work *work);
/** Fails if nearly all the work was unseen. */
MUST_CHECK struct error *unseen_work_check(const struct unseen_work *work);

/* Compares new runs with old ones, label by label. docs/gate.md describes the rules. */
#pragma once
#include "gate/paired.h"

/** What a finding of the rule `slower` does. */
enum slower_policy {
	SLOWER_AUTO, /* it fails if the sides were recorded within an hour of each other, and otherwise warns */
	SLOWER_FAILS,
	SLOWER_WARNS,
};

struct judge_options {
	int slower;                       /* enum slower_policy */
	bool same_runner;                 /* make no allowance for a slower machine */
	const struct paired_runs *paired; /* if not NULL, the rule `slower` is the paired test on these runs */
	/** Optional: whether the old side has the file that this absolute path names on the new side. */
	bool (*old_side_has)(void *context, const char *path);
	void *context;
};

/** Each side has a run. `budget` gives thresholds and labels to ignore. Fails if the sides do not compare. */
MUST_CHECK struct error *judge_runs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                                    const struct judge_options *options, struct verdict *verdict);

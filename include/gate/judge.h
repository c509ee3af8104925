/* Compares new runs with old ones, label by label. docs/gate.md describes the rules. */
#pragma once
#include "gate/budget.h"

/** What a finding of the finest rule does. */
enum slower_policy {
	SLOWER_AUTO, /* it fails if the sides were recorded within an hour of each other, and otherwise warns */
	SLOWER_FAILS,
	SLOWER_WARNS,
};

struct judge_options {
	int slower;       /* enum slower_policy */
	bool same_runner; /* excuse nothing because everything is slower */
};

/** Each side has a run. `budget` gives thresholds and labels to ignore. Fails if the sides do not compare. */
MUST_CHECK struct error *judge_runs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                                    const struct judge_options *options, struct verdict *verdict);

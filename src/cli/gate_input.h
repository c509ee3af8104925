/* Reads the runs, stored baselines and budgets that the gate's commands are given. */
#pragma once
#include "gate/budget.h"
#include "shared.h"

/** All zeroes is the default. */
struct gate_options {
	struct filter_options filter; /* without `min_ns`, which would make counts depend on timing */
	bool allow_failure;
	struct general_options general;
};

extern const struct option_spec gate_option_specs[];

struct gate_input {
	const struct gate_options *options;
	struct budget *budget; /* its `ignore` lines apply to every run */
	bool is_compared;      /* the runs must have self times */
	struct strings warnings;
};

/** Adds runs to `set`: standard input if there are no operands. `holds_limits` counts them in the budget. */
MUST_CHECK struct error *gate_read_runs(struct gate_input *input, const struct arguments *operands,
                                        bool holds_limits, struct run_set *set);
/** Likewise for one log, which messages call `name`. */
MUST_CHECK struct error *gate_read_named_run(struct gate_input *input, const char *name, const char *path,
                                             bool holds_limits, struct run_set *set);
/** Adds each operand to `paths`, or else the files that it names as a wildcard. */
void gate_expand_wildcards(const struct arguments *operands, struct strings *paths);
/** Adds runs and stored baselines to `set`. */
MUST_CHECK struct error *gate_read_baselines(struct gate_input *input, const struct arguments *paths,
                                             struct run_set *set);
MUST_CHECK struct error *gate_read_budget(const char *path, struct budget *budget);

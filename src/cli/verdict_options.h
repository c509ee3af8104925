/* The options that `check` and `compare` share: the rules for a verdict, and where it is written. */
#pragma once
#include "gate/judge.h"
#include "options.h"
#include "report/verdict_report.h"

struct verdict_options {
	struct arguments accepted, thresholds;
	struct judge_options judge;

	struct arguments budgets, rules;
	int64_t max_total_ns, max_exec_ns;
	size_t max_execs;

	enum format format;
	const char *output;
	const char *copies[FORMAT_COUNT];
	size_t limit;
};

#define VERDICT_OPTION_DEFAULTS                                                                                \
	{                                                                                                          \
		.max_total_ns = UNKNOWN, .max_exec_ns = UNKNOWN, .max_execs = SIZE_MAX, .limit = 10                    \
	}

/* All three describe a struct verdict_options. */
extern const struct option_spec verdict_rule_specs[], verdict_budget_specs[], verdict_output_specs[];

/** Adds to the lines that `budget` has already. */
MUST_CHECK struct error *verdict_options_add_rules(const struct verdict_options *options,
                                                   struct budget *budget);
/** Fails if an output would replace a log, a budget or one of `inputs`. */
MUST_CHECK struct error *verdict_options_check_outputs(const struct verdict_options *options,
                                                       const struct arguments *inputs);
/** Writes every format that was asked for. It gives the view its `limit` and `workspace`. */
MUST_CHECK struct error *verdict_options_write(const struct verdict_options *options, struct verdict_view view,
                                               enum color_choice color);

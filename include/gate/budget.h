/* Limits, execs to ignore and thresholds, from a file or the command line. docs/gate-files.md gives the syntax.
 */
#pragma once
#include "base/regex.h"
#include "gate/verdict.h"
#include "steps/sampler.h"

/** The rules that compare two sides. */
enum comparison_rule {
	RULE_COUNT,
	RULE_NEW,
	RULE_WAIT,
	RULE_GROSS,
	RULE_CHANGED,
	RULE_SLOWER,
	RULE_MEMORY,
	RULE_PARALLELISM,
	COMPARISON_RULES,
};

const char *comparison_rule_name(enum comparison_rule rule);

/** A rule fires on a rise of more than `fraction` of the old value and at least `amount`. */
struct threshold {
	double fraction; /* in a budget's line, negative if it is not set */
	int64_t amount;  /* likewise */
	bool is_off;
};

enum budget_kind {
	BUDGET_TOTAL, /* the run's length */
	BUDGET_EACH,  /* the metric of each exec that matches */
	BUDGET_SUM,   /* the sum of the metric over the execs that match */
	BUDGET_FORBID,
	BUDGET_IGNORE,
	BUDGET_THRESHOLD,
	BUDGET_ACCEPT,
};

struct budget_rule {
	enum budget_kind kind;
	const char *keyword;
	char *origin;        /* "FILE:LINE", or an option */
	char *pattern;       /* as written; NULL matches everything */
	char *shown_pattern; /* with secrets masked, for messages */
	struct regex *regex; /* NULL if the pattern is a glob */
	enum metric metric;
	int64_t limit;
	enum comparison_rule adjusts;
	struct threshold threshold;

	/* What the runs have shown. */
	bool has_matched, is_undecided;
	struct budget_tally *tally;
};

/** All zeroes is an empty one. */
struct budget {
	VECTOR(struct budget_rule) rules;
	size_t run_count;
	struct buffer label, command_line;
};

void budget_deinit(struct budget *budget);
/** Adds the rules of a file. The error gives its name, the line and the cause. */
MUST_CHECK struct error *budget_parse(struct budget *budget, const char *name, struct slice text);
/** Adds one rule, such as "max-total 2min", if the line has one. */
MUST_CHECK struct error *budget_parse_line(struct budget *budget, const char *origin, struct slice line);
/** Adds a limit on every exec, or on the run. `keyword` is that of such a rule. */
void budget_add_limit(struct budget *budget, const char *keyword, int64_t limit);
/** Adds the rule "accept `pattern`". The verdict shows `origin`, such as "commit 1a2b3c4". */
MUST_CHECK struct error *budget_accept(struct budget *budget, const char *origin, struct slice pattern);
/** Whether any rule can fail the gate. */
bool budget_has_limits(const struct budget *budget);
/** Likewise, leaving out a limit on the length of the run. */
bool budget_limits_execs(const struct budget *budget);

/** What a pattern is matched against. */
struct budget_subject {
	struct slice label;
	size_t program_length;
	const struct exec *exec; /* NULL where only the label is known */
};

bool budget_ignores(struct budget *budget, const struct budget_subject *subject);
/** Where only the label is known: whether an `ignore` line is a path that could end in its program. */
bool budget_may_ignore_by_path(struct budget *budget, const struct budget_subject *subject);
/** The origin of the first `accept` line that matches, or NULL. */
const char *budget_accepted_by(struct budget *budget, const struct budget_subject *subject);
/** The defaults, changed by each line that matches; no pattern matches NULL. Returns whether a pattern matched.
 */
bool budget_thresholds(struct budget *budget, const struct budget_subject *subject,
                       struct threshold thresholds[COMPARISON_RULES]);

/** Checks an exec of the current run against the limits. */
void budget_add_exec(struct budget *budget, struct sampler *sampler, const struct exec *exec);
/** Fails if the run lacks a measure that a limit applies to. */
MUST_CHECK struct error *budget_end_run(struct budget *budget, const char *name, int64_t total_ns);
/** After the last run and any comparison. Fails if a pattern could not be decided. */
MUST_CHECK struct error *budget_judge(struct budget *budget, const struct run_set *set, struct verdict *verdict,
                                      struct strings *warnings);

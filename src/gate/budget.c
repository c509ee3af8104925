#include "gate/budget.h"

#include <fnmatch.h>

#include "budget_parts.h"

#define MIB (INT64_C(1) << 20)

/* docs/gate.md describes the rules. */
static const struct {
	const char *name;
	struct threshold threshold;
} defaults[COMPARISON_RULES] = {
    [RULE_COUNT] = {"count", {0.2, 20}},
    [RULE_NEW] = {"new", {0, 100 * NS_PER_MS}},
    [RULE_WAIT] = {"wait", {0.25, 200 * NS_PER_MS}},
    [RULE_GROSS] = {"gross", {2, 500 * NS_PER_MS}},
    [RULE_CHANGED] = {"changed", {0.6, 250 * NS_PER_MS}},
    [RULE_SLOWER] = {"slower", {0.2, 50 * NS_PER_MS}},
    [RULE_MEMORY] = {"memory", {0.5, 50 * MIB}},
    [RULE_PARALLELISM] = {"parallelism", {0.25, 250 * NS_PER_MS}},
};

const char *comparison_rule_name(enum comparison_rule rule)
{
	return defaults[rule].name;
}

void budget_deinit(struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules) {
		free(rule->origin);
		free(rule->pattern);
		free(rule->shown_pattern);
		regex_destroy(rule->regex);
		budget_tally_destroy(rule->tally);
	}
	VECTOR_FREE(&budget->rules);
	buffer_deinit(&budget->label);
	buffer_deinit(&budget->command_line);
}

bool budget_has_limits(const struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules)
		if (budget_rule_is_limit(rule))
			return true;
	return false;
}

bool budget_limits_execs(const struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules)
		if (budget_rule_is_limit(rule) && rule->kind != BUDGET_TOTAL)
			return true;
	return false;
}

static bool glob_matches(struct budget *budget, const char *pattern, struct slice text)
{
	budget->label.length = 0;
	buffer_add(&budget->label, text);
	/* The program "[" is no valid glob. */
	return slice_is(text, pattern) || fnmatch(pattern, buffer_string(&budget->label), 0) == 0;
}

static bool text_matches(struct budget *budget, struct budget_rule *rule, struct slice text)
{
	if (rule->regex) {
		enum regex_result result = regex_search(rule->regex, text);
		rule->is_undecided |= result == REGEX_TOO_HARD;
		return result == REGEX_MATCH;
	}
	return glob_matches(budget, rule->pattern, text);
}

/* A relative pattern matches the end of a path, from any folder on: "bin/cc", or just "cc". */
static bool path_matches(struct budget *budget, struct budget_rule *rule, struct slice path)
{
	if (!strchr(rule->pattern, '/'))
		return text_matches(budget, rule, slice_basename(path));
	const char *pattern = rule->pattern + (strncmp(rule->pattern, "./", 2) == 0 ? 2 : 0);
	for (struct slice folder; path.length; slice_split(&path, '/', &folder)) {
		if (glob_matches(budget, pattern, path))
			return true;
		if (pattern[0] == '/')
			break;
	}
	return false;
}

static bool exec_matches(struct budget *budget, struct budget_rule *rule, const struct exec *exec)
{
	/* The path's own name counts too: the label of a script's interpreter does not show it. */
	if (!rule->regex)
		return path_matches(budget, rule, exec_path(exec));
	return text_matches(budget, rule, exec_path(exec)) ||
	       text_matches(budget, rule, exec_join_arguments(exec, &budget->command_line));
}

static bool label_matches(struct budget *budget, struct budget_rule *rule, const struct budget_subject *subject)
{
	struct slice without_package = step_label_without_package(subject->label);
	return text_matches(budget, rule, subject->label) ||
	       (without_package.length < subject->label.length && text_matches(budget, rule, without_package)) ||
	       text_matches(budget, rule, slice_take(subject->label, subject->program_length));
}

bool budget_rule_matches(struct budget *budget, struct budget_rule *rule, const struct budget_subject *subject)
{
	bool is_match = !rule->pattern || label_matches(budget, rule, subject) ||
	                (subject->exec && exec_matches(budget, rule, subject->exec));
	rule->has_matched |= is_match;
	return is_match;
}

bool budget_ignores(struct budget *budget, const struct budget_subject *subject)
{
	bool is_ignored = false;
	VECTOR_EACH(rule, &budget->rules)
		is_ignored |= rule->kind == BUDGET_IGNORE && budget_rule_matches(budget, rule, subject);
	return is_ignored;
}

bool budget_may_ignore_by_path(struct budget *budget, const struct budget_subject *subject)
{
	VECTOR_EACH(rule, &budget->rules) {
		const char *slash = rule->kind == BUDGET_IGNORE && !rule->regex ? strrchr(rule->pattern, '/') : NULL;
		if (slash && slash[1] != '*' &&
		    glob_matches(budget, slash + 1, slice_take(subject->label, subject->program_length)))
			return true;
	}
	return false;
}

const char *budget_accepted_by(struct budget *budget, const struct budget_subject *subject)
{
	const char *origin = NULL;
	VECTOR_EACH(rule, &budget->rules)
		if (rule->kind == BUDGET_ACCEPT && budget_rule_matches(budget, rule, subject) && !origin)
			origin = rule->origin;
	return origin;
}

bool budget_thresholds(struct budget *budget, const struct budget_subject *subject,
                       struct threshold thresholds[COMPARISON_RULES])
{
	for (size_t i = 0; i < COMPARISON_RULES; i++)
		thresholds[i] = defaults[i].threshold;
	bool is_special = false;
	/* Lines with a pattern are applied second, so they win wherever they are in the file. */
	for (int with_pattern = 0; with_pattern < (subject ? 2 : 1); with_pattern++) {
		VECTOR_EACH(rule, &budget->rules) {
			if (rule->kind != BUDGET_THRESHOLD || (rule->pattern != NULL) != with_pattern ||
			    !budget_rule_matches(budget, rule, subject))
				continue;
			struct threshold *old = &thresholds[rule->adjusts], new = rule->threshold;
			*old = (struct threshold){new.fraction < 0 ? old->fraction : new.fraction,
			                          new.amount < 0 ? old->amount : new.amount, new.is_off};
			is_special |= with_pattern;
		}
	}
	return is_special;
}

#include "gate/budget.h"

#include <fnmatch.h>

#include "base/idmap.h"
#include "base/median.h"
#include "steps/statistics.h"

#define MIB (INT64_C(1) << 20)

/* docs/gate.md says how these were chosen. */
static const struct {
	const char *name;
	struct threshold threshold;
} defaults[COMPARISON_RULES] = {
    [RULE_COUNT] = {"count", {0.2, 20}},
    [RULE_NEW] = {"new", {0, 100 * NS_PER_MS}},
    [RULE_GROSS] = {"gross", {2, 500 * NS_PER_MS}},
    [RULE_SLOWER] = {"slower", {0.2, 50 * NS_PER_MS}},
    [RULE_MEMORY] = {"memory", {0.5, 50 * MIB}},
};

struct values VECTOR_OF(int64_t);

/* A label that broke a limit on each exec, or that a limit on a sum has matched. */
struct offender {
	struct values by_run; /* its worst exec, or its sum */
	int64_t worst;
	char *under;       /* of the worst */
	bool is_innermost; /* it broke the limit with no descendant that did */
};

struct offence {
	uint32_t id;
	struct offender *offender;
};

struct budget_tally {
	struct values by_run; /* the worst exec, or the sum */
	struct map offenders;
	/* In the current run: */
	VECTOR(struct offence) offences;
	struct idmap above_offences;
	char *unmeasured; /* a label whose metric the log does not tell */
};

const char *comparison_rule_name(enum comparison_rule rule)
{
	return defaults[rule].name;
}

static void tally_destroy(struct budget_tally *tally)
{
	if (!tally)
		return;
	for (struct offender *offender = map_first(&tally->offenders); offender; offender = map_next(offender)) {
		VECTOR_FREE(&offender->by_run);
		free(offender->under);
	}
	map_deinit(&tally->offenders);
	VECTOR_FREE(&tally->by_run);
	VECTOR_FREE(&tally->offences);
	idmap_deinit(&tally->above_offences, NULL);
	free(tally->unmeasured);
	free(tally);
}

static struct budget_tally *tally_of(struct budget_rule *rule)
{
	if (!rule->tally)
		rule->tally = xcalloc(1, sizeof(*rule->tally));
	return rule->tally;
}

void budget_deinit(struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules) {
		free(rule->origin);
		free(rule->pattern);
		regex_destroy(rule->regex);
		tally_destroy(rule->tally);
	}
	VECTOR_FREE(&budget->rules);
	buffer_deinit(&budget->label);
	buffer_deinit(&budget->command_line);
}

static bool is_limit(const struct budget_rule *rule)
{
	return rule->kind != BUDGET_IGNORE && rule->kind != BUDGET_THRESHOLD;
}

bool budget_has_limits(const struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules)
		if (is_limit(rule))
			return true;
	return false;
}

bool budget_limits_execs(const struct budget *budget)
{
	VECTOR_EACH(rule, &budget->rules)
		if (is_limit(rule) && rule->kind != BUDGET_TOTAL)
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

static bool matches(struct budget *budget, struct budget_rule *rule, const struct budget_subject *subject)
{
	bool is_match = !rule->pattern || text_matches(budget, rule, subject->label) ||
	                text_matches(budget, rule, slice_take(subject->label, subject->program_length)) ||
	                (subject->exec && exec_matches(budget, rule, subject->exec));
	rule->has_matched |= is_match;
	return is_match;
}

bool budget_ignores(struct budget *budget, const struct budget_subject *subject)
{
	bool is_ignored = false;
	VECTOR_EACH(rule, &budget->rules)
		is_ignored |= rule->kind == BUDGET_IGNORE && matches(budget, rule, subject);
	return is_ignored;
}

bool budget_thresholds(struct budget *budget, const struct budget_subject *subject,
                       struct threshold thresholds[COMPARISON_RULES])
{
	for (size_t i = 0; i < COMPARISON_RULES; i++)
		thresholds[i] = defaults[i].threshold;
	bool is_special = false;
	/* Lines with a pattern come second, and so win wherever they stand. */
	for (int with_pattern = 0; with_pattern < (subject ? 2 : 1); with_pattern++) {
		VECTOR_EACH(rule, &budget->rules) {
			if (rule->kind != BUDGET_THRESHOLD || (rule->pattern != NULL) != with_pattern ||
			    !matches(budget, rule, subject))
				continue;
			struct threshold *old = &thresholds[rule->adjusts], new = rule->threshold;
			*old = (struct threshold){new.fraction < 0 ? old->fraction : new.fraction,
			                          new.amount < 0 ? old->amount : new.amount, new.is_off};
			is_special |= with_pattern;
		}
	}
	return is_special;
}

static int64_t *value_in_run(struct values *values, size_t run)
{
	while (values->count <= run)
		VECTOR_PUSH(values, 0);
	return &values->items[run];
}

static void accumulate(const struct budget_rule *rule, struct values *values, size_t run, int64_t value)
{
	int64_t *so_far = value_in_run(values, run);
	*so_far = rule->kind == BUDGET_EACH ? MAX(*so_far, value) : duration_add(*so_far, value);
}

/* The wall time of an exec includes that of its descendants, so only the innermost offender is to blame. */
static void note_offence(struct budget_tally *tally, struct offender *offender, const struct exec *exec)
{
	VECTOR_PUSH(&tally->offences, {exec->id, offender});
	const struct exec *above = exec_parent(exec);
	while (above && !idmap_put(&tally->above_offences, above->id, tally))
		above = exec_parent(above);
}

/* No recording tells what a daemon used, or the memory of an exec that another replaced. */
static bool can_be_measured(const struct exec *exec, enum metric metric)
{
	if (exec->fate.kind == END_UNKNOWN)
		return metric != METRIC_CPU && metric != METRIC_MEMORY;
	return metric != METRIC_MEMORY || exec->fate.kind != END_EXEC;
}

static void tally_exec(struct budget *budget, struct budget_rule *rule, struct sampler *sampler,
                       const struct exec *exec)
{
	struct budget_tally *tally = tally_of(rule);
	int64_t value = metric_of(exec, rule->metric);
	if (value == UNKNOWN) {
		if (!tally->unmeasured && can_be_measured(exec, rule->metric))
			tally->unmeasured = slice_dup(sampler_label(sampler, exec, NULL));
		return;
	}
	accumulate(rule, &tally->by_run, budget->run_count, value);
	if (rule->kind == BUDGET_EACH && value <= rule->limit)
		return;

	struct offender *offender =
	    map_obtain(&tally->offenders, sampler_label(sampler, exec, NULL), sizeof(*offender));
	accumulate(rule, &offender->by_run, budget->run_count, value);
	if (!offender->under || value > offender->worst) {
		free(offender->under);
		offender->under = slice_dup(sampler_ancestry(sampler, exec));
		offender->worst = value;
	}
	if (rule->metric == METRIC_WALL)
		note_offence(tally, offender, exec);
	else
		offender->is_innermost = true;
}

void budget_add_exec(struct budget *budget, struct sampler *sampler, const struct exec *exec)
{
	VECTOR_EACH(rule, &budget->rules) {
		if (!is_limit(rule) || rule->kind == BUDGET_TOTAL)
			continue;
		struct budget_subject subject = {.exec = exec};
		subject.label = sampler_label(sampler, exec, &subject.program_length);
		if (matches(budget, rule, &subject))
			tally_exec(budget, rule, sampler, exec);
	}
}

struct error *budget_end_run(struct budget *budget, const char *name, int64_t total_ns)
{
	VECTOR_EACH(rule, &budget->rules) {
		struct budget_tally *tally = tally_of(rule);
		if (tally->unmeasured)
			return error_format("%s: '%s' does not tell the %s of '%s'; record with %s", rule->origin, name,
			                    metric_name(rule->metric), tally->unmeasured,
			                    rule->metric == METRIC_SELF ? "strace -f -e trace=%process"
			                                                : "exectime record");
		accumulate(rule, &tally->by_run, budget->run_count, rule->kind == BUDGET_TOTAL ? total_ns : 0);
		VECTOR_EACH(offence, &tally->offences)
			offence->offender->is_innermost |= !idmap_get(&tally->above_offences, offence->id);
		tally->offences.count = 0;
		idmap_deinit(&tally->above_offences, NULL);
		tally->above_offences = (struct idmap){0};
	}
	budget->run_count++;
	return NULL;
}

/* A count is exact, so its worst run is held against the limit. Other measures are noisy: their median is. */
static int64_t measure(const struct budget *budget, const struct budget_rule *rule, struct values *values)
{
	value_in_run(values, budget->run_count - 1);
	int64_t median = median_upper(values->items, values->count);
	return rule->metric == METRIC_COUNT ? values->items[values->count - 1] : median;
}

static void report(const struct budget_rule *rule, int64_t value, struct slice label, const char *under,
                   struct verdict *verdict)
{
	bool fails = value > rule->limit;
	struct gate_finding finding = {fails ? FINDING_FAILURE : FINDING_HELD,
	                               rule->keyword,
	                               rule->metric,
	                               rule->limit,
	                               value,
	                               rule->metric == METRIC_MEMORY ? 0 : (double)(value - rule->limit)};
	AUTO_BUFFER struct buffer change = {0};
	struct duration_text amount = metric_format(rule->metric, value);
	if (rule->metric == METRIC_COUNT)
		buffer_addf(&change, "%s exec%s", amount.text, plural((uint64_t)value));
	else
		buffer_addf(&change, "%s %s", metric_name(rule->metric), amount.text);
	if (rule->kind == BUDGET_FORBID)
		buffer_add_string(&change, ", forbidden");
	else
		buffer_addf(&change, ", %s the limit of %s", fails ? "over" : "within",
		            metric_format(rule->metric, rule->limit).text);
	verdict_add(verdict, finding, label, slice_from_string(under), "%s (%s)", buffer_string(&change),
	            rule->origin);
}

/* Returns how many labels it reported. */
static size_t report_offenders(const struct budget *budget, const struct budget_rule *rule, bool innermost,
                               struct verdict *verdict)
{
	size_t count = 0;
	for (struct offender *offender = map_first(&rule->tally->offenders); offender;
	     offender = map_next(offender)) {
		int64_t value = measure(budget, rule, &offender->by_run);
		if (value > rule->limit && offender->is_innermost == innermost) {
			report(rule, value, map_key(offender), offender->under, verdict);
			count++;
		}
	}
	return count;
}

static void judge_limit(const struct budget *budget, const struct budget_rule *rule, struct verdict *verdict)
{
	int64_t value = measure(budget, rule, &rule->tally->by_run);
	bool names_labels = rule->kind != BUDGET_SUM || (rule->pattern && map_count(&rule->tally->offenders) == 1);
	if (value > rule->limit && names_labels &&
	    (report_offenders(budget, rule, true, verdict) || report_offenders(budget, rule, false, verdict)))
		return;
	report(rule, value, slice_from_string(rule->pattern ? rule->pattern : VERDICT_WHOLE_RUN), "", verdict);
}

/* "forbid curl wget" is one pattern, and would let both through without a word. */
static void warn_of_list(const struct budget_rule *rule, const struct run_set *set, struct strings *warnings)
{
	struct slice rest = slice_from_string(rule->pattern), word;
	while (slice_split(&rest, ' ', &word)) {
		if (map_find(&set->steps, word)) {
			strings_addf(warnings,
			             "%s: '%s' is one pattern and matches nothing, but '%.*s' ran; to forbid several "
			             "programs, give one a line",
			             rule->origin, rule->pattern, SLICE_ARGS(word));
			return;
		}
	}
}

struct error *budget_judge(struct budget *budget, const struct run_set *set, struct verdict *verdict,
                           struct strings *warnings)
{
	VECTOR_EACH(rule, &budget->rules) {
		if (rule->is_undecided)
			return error_format("%s: %s backtracks too much to be decided; simplify it", rule->origin,
			                    rule->pattern);
		if (rule->kind == BUDGET_FORBID && !rule->has_matched && !rule->regex)
			warn_of_list(rule, set, warnings);
		if (rule->pattern && !rule->has_matched && rule->kind != BUDGET_FORBID)
			strings_addf(warnings, "%s: '%s' matches nothing%s", rule->origin, rule->pattern,
			             rule->kind == BUDGET_THRESHOLD ? " that was compared with a baseline"
			                                            : "; exectime --by label lists the labels");
		else if (is_limit(rule))
			judge_limit(budget, rule, verdict);
	}
	return NULL;
}

/* Checks the runs against the limits of a budget. */
#include <inttypes.h>

#include "analysis/log_warnings.h"
#include "base/idmap.h"
#include "base/median.h"
#include "budget_parts.h"

#define UNMEASURED "%s: '%s' does not show the %s of '%s'; record with `exectime record`"

struct values VECTOR_OF(int64_t);

/* A label that broke a limit on each exec, or that a limit on a sum has matched. */
struct offender {
	struct values by_run; /* its worst exec, or its sum */
	int64_t worst;
	char *under; /* of the worst */
	struct script_lines lines;
	bool is_innermost; /* it broke the limit with no descendant that did */
};

struct offence {
	uint32_t id;
	struct offender *offender;
};

struct budget_tally {
	struct values by_run; /* the worst exec, or the sum */
	struct map offenders;
	uint64_t replaced_count; /* execs whose peak memory was lost when another took their place */
	char *longest_replaced;
	int64_t longest_replaced_ns;
	/* In the current run: */
	VECTOR(struct offence) offences;
	struct idmap above_offences;
	char *unmeasured; /* a label whose metric the log does not show */
};

void budget_tally_destroy(struct budget_tally *tally)
{
	if (!tally)
		return;
	for (struct offender *offender = map_first(&tally->offenders); offender; offender = map_next(offender)) {
		VECTOR_FREE(&offender->by_run);
		free(offender->under);
		script_lines_deinit(&offender->lines);
	}
	map_deinit(&tally->offenders);
	VECTOR_FREE(&tally->by_run);
	VECTOR_FREE(&tally->offences);
	idmap_deinit(&tally->above_offences, NULL);
	free(tally->unmeasured);
	free(tally->longest_replaced);
	free(tally);
}

static struct budget_tally *tally_of(struct budget_rule *rule)
{
	if (!rule->tally)
		rule->tally = xcalloc(1, sizeof(*rule->tally));
	return rule->tally;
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

/* No log shows what a daemon used, which has its own warning. Some logs lack the peak of a replaced exec. */
static void note_unknown(struct budget_rule *rule, struct sampler *sampler, const struct exec *exec)
{
	struct budget_tally *tally = rule->tally;
	if (exec->fate.kind == END_UNKNOWN && (rule->metric == METRIC_CPU || rule->metric == METRIC_MEMORY))
		return;
	if (exec->fate.kind != END_EXEC || rule->metric != METRIC_MEMORY) {
		if (!tally->unmeasured)
			tally->unmeasured = slice_dup(sampler_label(sampler, exec, NULL));
	} else if (tally->replaced_count++ == 0 || exec->duration_ns > tally->longest_replaced_ns) {
		free(tally->longest_replaced);
		tally->longest_replaced = slice_dup(sampler_label(sampler, exec, NULL));
		tally->longest_replaced_ns = exec->duration_ns;
	}
}

static void tally_exec(struct budget *budget, struct budget_rule *rule, struct sampler *sampler,
                       const struct exec *exec)
{
	struct budget_tally *tally = tally_of(rule);
	int64_t value = metric_of(exec, rule->metric);
	if (value == UNKNOWN) {
		note_unknown(rule, sampler, exec);
		return;
	}
	accumulate(rule, &tally->by_run, budget->run_count, value);
	if (rule->kind == BUDGET_EACH && value <= rule->limit)
		return;

	struct offender *offender =
	    map_obtain(&tally->offenders, sampler_label(sampler, exec, NULL), sizeof(*offender));
	accumulate(rule, &offender->by_run, budget->run_count, value);
	script_lines_add(&offender->lines, sampler_line(sampler, exec), value);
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

static bool rule_matches(struct budget *budget, struct budget_rule *rule, struct sampler *sampler,
                         const struct exec *exec)
{
	struct budget_subject subject = {.exec = exec};
	subject.label = sampler_label(sampler, exec, &subject.program_length);
	return budget_rule_matches(budget, rule, &subject);
}

/* A `#!/usr/bin/env` script and its interpreter are one run of a program, as `--by label` counts them. */
static bool is_counted_as_script(struct budget *budget, struct budget_rule *rule, struct sampler *sampler,
                                 const struct exec *exec)
{
	return rule->metric == METRIC_COUNT && rule->pattern && exec_env_script(exec) &&
	       rule_matches(budget, rule, sampler, exec_env_script(exec));
}

void budget_add_exec(struct budget *budget, struct sampler *sampler, const struct exec *exec)
{
	VECTOR_EACH(rule, &budget->rules)
		if (budget_rule_is_limit(rule) && rule->kind != BUDGET_TOTAL &&
		    rule_matches(budget, rule, sampler, exec) && !is_counted_as_script(budget, rule, sampler, exec))
			tally_exec(budget, rule, sampler, exec);
}

struct error *budget_end_run(struct budget *budget, const char *name, int64_t total_ns)
{
	VECTOR_EACH(rule, &budget->rules) {
		struct budget_tally *tally = tally_of(rule);
		if (tally->unmeasured)
			return error_format(rule->metric == METRIC_SELF ? UNMEASURED " or " ADVICE_LEAN_STRACE : UNMEASURED,
			                    rule->origin, name, metric_name(rule->metric), tally->unmeasured);
		accumulate(rule, &tally->by_run, budget->run_count, rule->kind == BUDGET_TOTAL ? total_ns : 0);
		VECTOR_EACH(offence, &tally->offences)
			offence->offender->is_innermost |= !idmap_get(&tally->above_offences, offence->id);
		tally->offences.count = 0;
		idmap_deinit(&tally->above_offences, NULL);
	}
	budget->run_count++;
	return NULL;
}

/* A count is exact, so its worst run is compared with the limit. Other measures are noisy: their median is. */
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
	struct gate_finding finding = {fails ? FINDING_FAILURE : FINDING_KEPT,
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
			verdict_set_line(verdict, script_lines_heaviest(&offender->lines));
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
	report(rule, value, slice_from_string(rule->pattern ? rule->shown_pattern : VERDICT_WHOLE_RUN), "",
	       verdict);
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
			             rule->origin, rule->shown_pattern, SLICE_ARGS(word));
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
			                    rule->shown_pattern);
		const struct budget_tally *tally = tally_of(rule);
		if (tally->replaced_count)
			strings_addf(warnings,
			             "%s: the limit was not applied to %" PRIu64
			             " exec%s whose peak memory the log does not show, "
			             "since another replaced %s; the longest is '%s'",
			             rule->origin, tally->replaced_count, plural(tally->replaced_count),
			             tally->replaced_count == 1 ? "it" : "them", tally->longest_replaced);
		if (rule->kind == BUDGET_FORBID && !rule->has_matched && !rule->regex)
			warn_of_list(rule, set, warnings);
		if (rule->pattern && !rule->has_matched && rule->kind != BUDGET_FORBID)
			strings_addf(warnings, "%s: '%s' matches nothing%s", rule->origin, rule->shown_pattern,
			             rule->kind >= BUDGET_THRESHOLD ? " that was compared with a baseline"
			                                            : "; exectime --by label lists the labels");
		else if (budget_rule_is_limit(rule))
			judge_limit(budget, rule, verdict);
	}
	return NULL;
}

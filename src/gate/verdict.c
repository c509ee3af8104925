#include "gate/verdict.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/median.h"

void verdict_deinit(struct verdict *verdict)
{
	VECTOR_EACH(finding, &verdict->findings) {
		free(finding->label);
		free(finding->under);
		free(finding->change);
		script_line_deinit(&finding->line);
	}
	VECTOR_FREE(&verdict->findings);
}

void verdict_add(struct verdict *verdict, struct gate_finding finding, struct slice label, struct slice under,
                 const char *change_format, ...)
{
	va_list arguments;
	va_start(arguments, change_format);
	finding.change = xvasprintf(change_format, arguments);
	va_end(arguments);
	finding.label = slice_dup(label);
	finding.under = ancestry_to_text(under);
	finding.line = (struct script_line){0};
	VECTOR_PUSH(&verdict->findings, finding);
	verdict->counts[finding.level]++;
}

void verdict_set_line(struct verdict *verdict, const struct script_line *line)
{
	verdict->findings.items[verdict->findings.count - 1].line = script_line_copy(line);
}

static int compare_findings(const void *a, const void *b)
{
	const struct gate_finding *one = a, *other = b;
	if (one->level != other->level)
		return COMPARE(one->level, other->level);
	if (one->weight != other->weight)
		return COMPARE(other->weight, one->weight);
	int order = strcmp(one->label, other->label);
	return order ? order : strcmp(one->change, other->change);
}

static int64_t median_total(const struct run_set *set)
{
	AUTO_FREE int64_t *totals = xcalloc(set->runs.count + 1, sizeof(*totals));
	for (size_t i = 0; i < set->runs.count; i++)
		totals[i] = set->runs.items[i].total_ns;
	return set->runs.count ? median_averaging(totals, set->runs.count) : UNKNOWN;
}

void verdict_finish(struct verdict *verdict, const struct run_set *old, const struct run_set *new)
{
	VECTOR_SORT(&verdict->findings, compare_findings);
	verdict->old_runs = old->runs.count;
	verdict->new_runs = new->runs.count;
	verdict->old_total_ns = median_total(old);
	verdict->new_total_ns = median_total(new);
}

struct duration_text metric_format(enum metric metric, int64_t value)
{
	struct duration_text out;
	if (value == UNKNOWN || (metric != METRIC_COUNT && metric != METRIC_MEMORY))
		return duration_format(value);
	if (metric == METRIC_COUNT)
		snprintf(out.text, sizeof(out.text), "%" PRId64, value);
	else
		snprintf(out.text, sizeof(out.text), "%.*fMiB", value < 100 << 20, (double)value / (1 << 20));
	return out;
}

const char *metric_name(enum metric metric)
{
	static const char *const names[] = {"execs", "self time",       "CPU",      "peak memory",
	                                    "sleep", "wait for a core", "wall time"};
	return names[metric];
}

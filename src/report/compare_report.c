#include "report/compare_report.h"

#include <math.h>

static const struct column columns[] = {
    {"Old CPU", COLUMN_NUMBER},  {"New CPU", COLUMN_NUMBER},     {"Change", COLUMN_NUMBER},
    {"Interval", COLUMN_NUMBER}, {"Answer", COLUMN_WORDS, true}, {"Step", COLUMN_CODE},
};

static const struct {
	const char *word;
	enum style style;
} answers[] = {
    [PAIRED_OPEN] = {"unclear", STYLE_CAUTION}, [PAIRED_SUSPECT] = {"unclear", STYLE_CAUTION},
    [PAIRED_STEADY] = {"steady", STYLE_FAINT},  [PAIRED_SLOWER] = {"slower", STYLE_BAD},
    [PAIRED_FASTER] = {"faster", STYLE_GOOD},
};

static void fill_table(struct table *table, const struct compare_view *view)
{
	*table = (struct table){columns, COUNT_OF(columns)};
	for (size_t i = 0; i < MIN(view->paired->changes.count, view->limit); i++) {
		const struct paired_change *change = &view->paired->changes.items[i];
		table_add_duration(table, STYLE_PLAIN, change->old_cpu_ns);
		table_add_duration(table, STYLE_PLAIN, change->new_cpu_ns);
		table_addf(table, STYLE_PLAIN, "%s", paired_format_ratio(change->ratio).text);
		table_addf(table, STYLE_PLAIN, "%s", paired_format_interval(change).text);
		/* In turns the gate's rules decide, and a group that follows its steps has no answer of its own. */
		bool has_answer = !view->in_turns && !change->is_explained;
		table_addf(table, answers[change->answer].style, "%s", has_answer ? answers[change->answer].word : "");
		if (change->new_step || slice_is(change->label, VERDICT_WHOLE_RUN))
			table_add(table, STYLE_PLAIN, change->label);
		else
			table_addf(table, STYLE_PLAIN, "%.*s (%zu labels)", SLICE_ARGS(change->label), change->label_count);
	}
}

static json_t *json_from_bound(const struct paired_change *change, double bound)
{
	return isfinite(change->high) ? json_real(bound) : json_null();
}

static json_t *cpu_times_json(const struct step *step)
{
	json_t *times = json_array();
	VECTOR_EACH(sample, &step->samples)
		json_push(times, json_from_measure(sample->of[METRIC_CPU]));
	return times;
}

static json_t *change_json(const struct paired_change *change)
{
	json_t *object = json_object();
	json_set(object, "label", json_from_slice(change->label));
	json_set(object, "old_cpu_ns", json_from_measure(change->old_cpu_ns));
	json_set(object, "new_cpu_ns", json_from_measure(change->new_cpu_ns));
	json_set(object, "ratio", json_real(change->ratio));
	json_set(object, "ratio_low", json_from_bound(change, change->low));
	json_set(object, "ratio_high", json_from_bound(change, change->high));
	if (change->new_step) {
		json_set(object, "old_samples_ns", cpu_times_json(change->old_step));
		json_set(object, "new_samples_ns", cpu_times_json(change->new_step));
	} else {
		json_set(object, "label_count", json_integer((json_int_t)change->label_count));
	}
	return object;
}

static json_t *members_json(const struct compare_view *view)
{
	json_t *members = json_object(), *steps = json_array(), *groups = json_array();
	VECTOR_EACH(change, &view->paired->changes)
		json_push(change->new_step ? steps : groups, change_json(change));
	json_set(members, "pairs", json_integer((json_int_t)view->paired->pairs));
	json_set(members, "in_turns", json_boolean(view->in_turns));
	json_set(members, "steps", steps);
	json_set(members, "groups", groups);
	return members;
}

static void describe_basis(const struct compare_view *view, struct buffer *out)
{
	const struct verdict *verdict = view->verdict;
	size_t pairs = view->paired->pairs;
	buffer_addf(out, "(%zu pair%s %s", pairs, plural(pairs), view->in_turns ? "in turns" : "at once");
	if (!view->in_turns)
		buffer_addf(out, ", %zu in turns", verdict->new_runs);
	buffer_add_char(out, ')');
	size_t unclear = 0;
	VECTOR_EACH(change, &view->paired->changes)
		unclear += change->new_step && paired_is_unclear(change);
	if (unclear && !view->in_turns && !verdict_fails(verdict))
		buffer_addf(out, "; %zu step%s still unclear", unclear, plural(unclear));
	buffer_addf(out, "; total %s -> %s", duration_format(verdict->old_total_ns).text,
	            duration_format(verdict->new_total_ns).text);
}

void compare_report_init(struct compare_report *report, const struct compare_view *view)
{
	*report = (struct compare_report){0};
	describe_basis(view, &report->basis);
	buffer_add_string(&report->title, "Large steps that both sides have");
	if (view->paired->changes.count > view->limit)
		buffer_addf(&report->title, " (%zu of %zu; -n all shows the rest)", view->limit,
		            view->paired->changes.count);
	fill_table(&report->table, view);
	report->extra = (struct verdict_extra){buffer_string(&report->basis), buffer_string(&report->title),
	                                       &report->table, members_json(view)};
}

void compare_report_deinit(struct compare_report *report)
{
	json_decref(report->extra.members);
	table_deinit(&report->table);
	buffer_deinit(&report->basis);
	buffer_deinit(&report->title);
}

/* The first rows of `exectime blame` by label, phase and site, as JSON for the top of the page. */
#include "html_data.h"
#include "report/cause_text.h"
#include "tree/blame.h"

static bool is_in_row(const struct blame *blame, const struct blame_row *row, uint32_t group)
{
	return group == row->group || blame->merged_into[group] == row->group;
}

static bool is_in_doubt(const struct blame *blame, const struct blame_row *row)
{
	VECTOR_EACH(doubt, &blame->path->doubts)
		if (is_in_row(blame, row, blame->grouping.group_of[doubt->charged]))
			return true;
	return false;
}

static bool is_lower_bound(const struct blame *blame, const struct blame_row *row)
{
	const struct forest *forest = blame->grouping.forest;
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (forest->execs.items[i].exec->fate.kind == END_UNKNOWN &&
		    (i == row->exec || is_in_row(blame, row, blame->grouping.group_of[i])))
			return true;
	return false;
}

static json_t *describe_lead(const struct blame *blame, const struct blame_row *row)
{
	AUTO_BUFFER struct buffer name = {0};
	json_t *lead = json_object();
	json_set(lead, "grouping", json_string(page_grouping_name(blame->grouping.key)));
	json_set(lead, "name", export_text(blame_row_name(blame, row, &name)));
	json_set(lead, "ns", json_integer(row->path_ns));
	json_set(lead, "isTracer", json_boolean(row->is_mostly_tracer));
	json_set(lead, "isInDoubt", json_boolean(is_in_doubt(blame, row)));
	json_set(lead, "isLowerBound", json_boolean(is_lower_bound(blame, row)));
	return lead;
}

/* A phase or a line says nothing if it is the only one. Parentheses mark a row such as "(no script line)". */
static bool has_lead(const struct blame *blame)
{
	const struct blame_row *rows = blame->rows.items;
	if (!blame->rows.count || !rows[0].path_ns)
		return false;
	return blame->grouping.key == GROUP_BY_LABEL ||
	       (blame->rows.count > 1 && rows[1].path_ns && !slice_starts_with(blame_row_label(blame, rows), "("));
}

void page_write_leads(struct export_writer *writer, const struct timeline *timeline)
{
	static const enum grouping_key keys[] = {GROUP_BY_LABEL, GROUP_BY_PHASE, GROUP_BY_SITE};
	const struct forest *forest = timeline->forest;
	AUTO_BUFFER struct buffer why = {0};
	json_t *leads = json_array();
	for (size_t i = 0; timeline->is_analysed && timeline->path && i < COUNT_OF(keys); i++) {
		struct grouping grouping;
		grouping_init(&grouping, forest, timeline->path, keys[i], timeline->launches);
		CLEANUP(blame_deinit) struct blame blame;
		blame_init_grouped(&blame, &grouping, timeline->path, NULL);
		blame_condense(&blame, SIZE_MAX);
		if (has_lead(&blame))
			json_push(leads, describe_lead(&blame, blame.rows.items));
		if (keys[i] == GROUP_BY_LABEL && causes_are_known(forest)) {
			blame_find_causes(&blame);
			cause_text_add_shares(&why, &blame.causes, timeline->home, buffer_add);
		}
	}
	export_add_member(writer, "leads", leads);
	export_add_key(writer, "why");
	export_add_string(writer, buffer_slice(&why));
}

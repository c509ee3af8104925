/* The page in assets/, with one run in it as JSON, or two and what changed between them. */
#include "html_data.h"
#include "report/exec_fields.h"
#include "secret/redact.h"
#include "tree/blame.h"
#include "tree/main_groups.h"

/** assets/page.html with its style and scripts, which scripts/build/embed-page cuts in two where the run goes.
 */
extern const unsigned char page_before_run[], page_after_run[];

/* The page shows whatever is listed here among the details of an exec. */
static json_t *describe_usage_fields(void)
{
	static const char *const units[] = {
	    [UNIT_NUMBER] = "number", [UNIT_NANOSECONDS] = "ns", [UNIT_BYTES] = "bytes"};
	json_t *fields = json_array();
	for (size_t i = FIELD_FIRST_USAGE; i < exec_field_count; i++)
		json_push(fields, json_pack("{s: s, s: s, s: s}", "key", exec_fields[i].key, "title",
		                            exec_fields[i].title, "unit", units[exec_fields[i].unit]));
	return fields;
}

/* `names` may be NULL for one run. */
static void begin_page(struct export_writer *writer, const struct export_source *sources,
                       const struct slice *names, size_t count)
{
	export_add(writer, (const char *)page_before_run);
	export_add(writer, "{\"version\": \"" EXECTIME_VERSION "\"");
	export_add_member(writer, "redacted", json_boolean(redact_is_enabled()));
	export_add_member(writer, "warnings", export_texts(sources->warnings));
	export_add_member(writer, "fields", describe_usage_fields());
	/* The page sums the range in view for itself, by the same thresholds as blame. */
	export_add_member(writer, "divisors",
	                  json_pack("{s: i, s: i, s: i}", "ownRow", BLAME_OWN_ROW_DIVISOR, "phase",
	                            MIN_PHASE_DIVISOR, "phaseDepth", MIN_PHASE_DEPTH_DIVISOR));
	struct page_list runs = page_list_begin(writer, "runs");
	for (size_t i = 0; i < count; i++)
		page_write_run(page_list_next(&runs), &sources[i], names ? names[i] : SLICE(""));
	page_list_end(&runs);
}

static void end_page(struct export_writer *writer)
{
	export_add(writer, "}\n");
	export_add(writer, (const char *)page_after_run);
}

void export_html(FILE *out, const struct export_source *source)
{
	CLEANUP(export_writer_deinit) struct export_writer writer = {out};
	begin_page(&writer, source, NULL, 1);
	end_page(&writer);
}

void export_html_diff(FILE *out, const struct export_diff *diff)
{
	struct filter everything = {0};
	CLEANUP(timeline_deinit) struct timeline old, new;
	timeline_init(&old, diff->diff->old->forest, diff->old_summary, &everything);
	timeline_init(&new, diff->diff->new->forest, diff->new_summary, &everything);
	filter_deinit(&everything);
	timeline_add_grouping(&old, GROUP_BY_LABEL);
	timeline_add_grouping(&new, GROUP_BY_LABEL);

	const struct export_source sources[] = {{&old, diff->warnings, STACKS_SHORT, 1},
	                                        {&new, diff->warnings, STACKS_SHORT, 1}};
	CLEANUP(export_writer_deinit) struct export_writer writer = {out};
	begin_page(&writer, sources, (const struct slice[]){diff->old_name, diff->new_name}, COUNT_OF(sources));
	export_add_key(&writer, "diff");
	page_write_diff(&writer, diff->diff);
	end_page(&writer);
}

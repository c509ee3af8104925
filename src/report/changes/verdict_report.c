/* The verdict for people: text and Markdown. */
#include "format/escape.h"
#include "format/table.h"
#include "verdict_words.h"

static const struct {
	const char *title;
	enum style style;
} sections[FINDING_LEVELS] = {
    [FINDING_FAILURE] = {"Failures", STYLE_BAD},
    [FINDING_WARNING] = {"Warnings", STYLE_CAUTION},
    [FINDING_ACCEPTED] = {"Accepted", STYLE_CAUTION},
    [FINDING_OFFSET] = {"More execs, in a job that is faster overall", STYLE_FAINT},
    [FINDING_NEAR_MISS] = {"Near misses, which may be noise", STYLE_FAINT},
    [FINDING_GROWTH] = {"Ordinary growth", STYLE_FAINT},
    [FINDING_IMPROVEMENT] = {"Improvements", STYLE_GOOD},
    [FINDING_RENAME] = {"Renamed steps", STYLE_FAINT},
    [FINDING_DETECTABLE] = {"The smallest slowdown that these runs could detect", STYLE_FAINT},
    [FINDING_KEPT] = {"Limits kept", STYLE_GOOD},
};

/* The remarks at the end of the verdict, by their index; NULL past the last. */
static const char *remark(const struct verdict_view *view, size_t index)
{
	const struct verdict *verdict = view->verdict;
	bool is_compare = view->extra && view->extra->basis, is_check = verdict->old_runs && !is_compare;
	const struct {
		bool applies;
		const char *text;
	} remarks[] = {
	    {is_check,
	     "The totals are not compared, because they vary with the machine's load; --max-total sets a limit."},
	    {is_check && MIN(verdict->old_runs, verdict->new_runs) < VERDICT_RUNS_FOR_NOISE,
	     "With fewer than 3 runs a side the noise is unknown, so only large changes can fail."},
	    {verdict->lacks_timers && !verdict_fails(verdict),
	     "Sleeps and timeouts were not measured on their own; exectime record does that."},
	    {verdict->has_regression && is_check,
	     "If a change is intended, save the baseline again, or give --accept 'STEP'."},
	    {verdict->has_regression && is_compare, "If a change is intended, give --accept 'STEP', or add "
	                                            "'Exectime-Accept: STEP' to its commit message."},
	};
	for (size_t i = 0; i < COUNT_OF(remarks); i++)
		if (remarks[i].applies && index-- == 0)
			return remarks[i].text;
	return NULL;
}

/* The findings of one level. */
struct section {
	enum finding_level level;
	const struct gate_finding *first;
	size_t shown, left_out;
};

static struct section section_of(const struct verdict_view *view, enum finding_level level)
{
	const struct verdict *verdict = view->verdict;
	size_t before = 0, count = verdict->counts[level], shown = MIN(count, view->limit);
	for (enum finding_level earlier = 0; earlier < level; earlier++)
		before += verdict->counts[earlier];
	return (struct section){level, count ? &verdict->findings.items[before] : NULL, shown, count - shown};
}

/* A command's own table comes after the findings that need attention, and before the others. */
static bool extra_follows(const struct verdict_view *view, enum finding_level level)
{
	return level == FINDING_OFFSET && view->extra && view->extra->table && view->extra->table->cells.count;
}

static void write_text_section(const struct verdict_view *view, const struct terminal *terminal,
                               const struct section *section)
{
	AUTO_BUFFER struct buffer line = {0};
	int width = 0;
	bool shows_rule = section->level != FINDING_DETECTABLE && section->level != FINDING_RENAME &&
	                  section->level != FINDING_GROWTH;
	for (size_t i = 0; shows_rule && i < section->shown; i++)
		width = MAX(width, (int)strlen(section->first[i].rule));

	fputc('\n', terminal->file);
	terminal_printf(terminal, STYLE_STRONG, "%s:\n", sections[section->level].title);
	for (const struct gate_finding *finding = section->first; finding < section->first + section->shown;
	     finding++) {
		fputs("  ", terminal->file);
		if (width)
			terminal_printf(terminal, sections[section->level].style, "%-*s  ", width, finding->rule);
		terminal_printf(terminal, section->level == FINDING_FAILURE ? STYLE_STRONG : STYLE_PLAIN, "%s",
		                finding->label);
		terminal_printf(terminal, STYLE_PLAIN, " %s\n", finding->change);
		int indent = width ? width + 6 : 4;
		if (*verdict_describe_line(view, finding, &line))
			terminal_printf(terminal, STYLE_PLAIN, "%*sstarted at %s\n", indent, "", buffer_string(&line));
		if (*finding->under && section->level <= FINDING_NEAR_MISS)
			terminal_printf(terminal, STYLE_FAINT, "%*sunder %s\n", indent, "", finding->under);
	}
	if (section->left_out)
		terminal_printf(terminal, STYLE_FAINT, "  and %zu more; -n all shows them\n", section->left_out);
}

void verdict_report_write_text(const struct verdict_view *view, FILE *out)
{
	struct terminal terminal = terminal_for(out, view->color);
	AUTO_BUFFER struct buffer headline = {0};
	bool fails = verdict_fails(view->verdict);
	terminal_printf(&terminal, fails ? STYLE_BAD : STYLE_GOOD, "%s", fails ? "FAIL" : "PASS");
	terminal_printf(&terminal, STYLE_PLAIN, "  %.*s\n", SLICE_ARGS(verdict_headline(view, &headline)));
	for (enum finding_level level = 0; level < FINDING_LEVELS; level++) {
		struct section section = section_of(view, level);
		if (section.first)
			write_text_section(view, &terminal, &section);
		if (extra_follows(view, level)) {
			fputc('\n', out);
			terminal_printf(&terminal, STYLE_STRONG, "%s:\n", view->extra->title);
			table_write_text(view->extra->table, &terminal, NULL);
		}
	}
	if (remark(view, 0))
		fputc('\n', out);
	for (size_t i = 0; remark(view, i); i++)
		terminal_printf(&terminal, STYLE_FAINT, "%s\n", remark(view, i));
}

static void write_markdown_section(const struct verdict_view *view, const struct section *section, FILE *out)
{
	static const struct column columns[] = {{"Rule", COLUMN_WORDS},
	                                        {"Step", COLUMN_CODE},
	                                        {"Finding", COLUMN_WORDS},
	                                        {"Started at", COLUMN_CODE, true},
	                                        {"Under", COLUMN_CODE, true}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer line = {0};
	for (const struct gate_finding *finding = section->first; finding < section->first + section->shown;
	     finding++) {
		const char *texts[] = {finding->rule, finding->label, finding->change,
		                       verdict_describe_line(view, finding, &line), finding->under};
		for (size_t i = 0; i < COUNT_OF(texts); i++)
			table_add(&table, STYLE_PLAIN, slice_from_string(texts[i]));
	}

	/* Sections that need no action are collapsed, to keep a pull request readable. */
	bool is_folded = section->level > FINDING_ACCEPTED;
	fprintf(out, is_folded ? "\n<details><summary>%s</summary>\n\n" : "\n**%s**\n\n",
	        sections[section->level].title);
	table_write_markdown(&table, out);
	if (section->left_out)
		fprintf(out, "\nAnd %zu more.\n", section->left_out);
	if (is_folded)
		fputs("\n</details>\n", out);
}

void verdict_report_write_markdown(const struct verdict_view *view, FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer escaped = {0};
	escape_markdown(&escaped, verdict_headline(view, &text));
	fprintf(out, "### exectime: %s\n\n%s\n", verdict_fails(view->verdict) ? "FAIL" : "PASS",
	        buffer_string(&escaped));
	for (enum finding_level level = 0; level < FINDING_LEVELS; level++) {
		struct section section = section_of(view, level);
		if (section.first)
			write_markdown_section(view, &section, out);
		if (extra_follows(view, level)) {
			fprintf(out, "\n**%s**\n\n", view->extra->title);
			table_write_markdown(view->extra->table, out);
		}
	}
	for (size_t i = 0; remark(view, i); i++)
		fprintf(out, "%s%s\n", i ? "" : "\n", remark(view, i));
	table_write_markdown_warnings(view->warnings, out);
}

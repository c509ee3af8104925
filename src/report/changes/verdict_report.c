/* The verdict for people: text and Markdown. */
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

static void write_remarks(const struct verdict_view *view, const struct document *document)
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
	for (size_t i = 0, written = 0; i < COUNT_OF(remarks); i++) {
		if (!remarks[i].applies)
			continue;
		fputs(written++ ? "" : "\n", document->file);
		document_printf(document, STYLE_FAINT, "%s\n", remarks[i].text);
	}
}

/* The findings of one level. */
struct section {
	enum finding_level level;
	const struct gate_finding *first;
	size_t shown, left_out;
};

static void write_title(const struct document *document, const char *title)
{
	fputc('\n', document->file);
	document_printf(document, STYLE_STRONG, document->format == FORMAT_TEXT ? "%s:\n" : "**%s**\n", title);
	fputs(document->format == FORMAT_TEXT ? "" : "\n", document->file);
}

static void write_text_section(const struct verdict_view *view, const struct document *document,
                               const struct section *section)
{
	AUTO_BUFFER struct buffer line = {0};
	int width = 0;
	bool shows_rule = section->level != FINDING_DETECTABLE && section->level != FINDING_RENAME &&
	                  section->level != FINDING_GROWTH;
	for (size_t i = 0; shows_rule && i < section->shown; i++)
		width = MAX(width, (int)strlen(section->first[i].rule));

	write_title(document, sections[section->level].title);
	for (const struct gate_finding *finding = section->first; finding < section->first + section->shown;
	     finding++) {
		fputs("  ", document->file);
		if (width)
			document_printf(document, sections[section->level].style, "%-*s  ", width, finding->rule);
		document_printf(document, section->level == FINDING_FAILURE ? STYLE_STRONG : STYLE_PLAIN, "%s",
		                finding->label);
		document_printf(document, STYLE_PLAIN, " %s\n", finding->change);
		int indent = width ? width + 6 : 4;
		if (*verdict_describe_line(view, finding, &line))
			document_printf(document, STYLE_PLAIN, "%*sstarted at %s\n", indent, "", buffer_string(&line));
		if (*finding->under && section->level <= FINDING_NEAR_MISS)
			document_printf(document, STYLE_FAINT, "%*sunder %s\n", indent, "", finding->under);
	}
	if (section->left_out)
		document_printf(document, STYLE_FAINT, "  and %zu more; -n all shows them\n", section->left_out);
}

static void write_markdown_section(const struct verdict_view *view, const struct document *document,
                                   const struct section *section)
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
	FILE *out = document->file;
	fprintf(out, is_folded ? "\n<details><summary>%s</summary>\n\n" : "\n**%s**\n\n",
	        sections[section->level].title);
	table_write(&table, document, NULL);
	if (section->left_out)
		fprintf(out, "\nAnd %zu more.\n", section->left_out);
	if (is_folded)
		fputs("\n</details>\n", out);
}

static void write_headline(const struct verdict_view *view, const struct document *document)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer escaped = {0};
	bool fails = verdict_fails(view->verdict);
	if (document->format == FORMAT_TEXT) {
		document_printf(document, fails ? STYLE_BAD : STYLE_GOOD, "%s", fails ? "FAIL" : "PASS");
		document_printf(document, STYLE_PLAIN, "  %.*s\n", SLICE_ARGS(verdict_headline(view, &text)));
	} else {
		escape_markdown(&escaped, verdict_headline(view, &text));
		fprintf(document->file, "### exectime: %s\n\n%s\n", fails ? "FAIL" : "PASS", buffer_string(&escaped));
	}
}

void verdict_report_write(const struct verdict_view *view, const struct document *document)
{
	write_headline(view, document);
	struct section section = {.first = view->verdict->findings.items};
	for (; section.level < FINDING_LEVELS; section.level++) {
		size_t count = view->verdict->counts[section.level];
		section.shown = MIN(count, view->limit);
		section.left_out = count - section.shown;
		if (count) {
			(document->format == FORMAT_TEXT ? write_text_section : write_markdown_section)(view, document,
			                                                                                &section);
			section.first += count;
		}
		/* A command's own table comes after the findings that need attention, and before the others. */
		if (section.level == FINDING_OFFSET && view->extra && view->extra->table->cells.count) {
			write_title(document, view->extra->title);
			table_write(view->extra->table, document, NULL);
		}
	}
	write_remarks(view, document);
	document_write_warnings(document, view->warnings);
}

#include "report/tree_report.h"

#include <inttypes.h>

#include "report/command_line.h"
#include "report/exec_json.h"
#include "report/launch_json.h"

#define TIME_WIDTH 7
#define MIN_COMMAND_WIDTH 24
#define MIN_SITE_WIDTH 24

struct branches {
	const char *through, *child, *last_child, *successor, *last_successor, *root_successor;
};

static const struct branches ascii = {"|  ", "|- ", "`- ", "|> ", "`> ", "> "};
static const struct branches unicode = {"\u2502  ",      "\u251c\u2500 ", "\u2514\u2500 ",
                                        "\u251c\u2192 ", "\u2514\u2192 ", "\u2192 "};

struct writer {
	const struct tree_report *report;
	const struct document *document;
	const struct branches *branches;
	int id_width;
	bool marks_path;
	struct slice home;                   /* of the scripts */
	bool continues[TREE_MAX_INDENT + 1]; /* by depth: the latest line there has siblings to come */
	struct buffer columns, indent, name, notes, site;
};

static void compose_columns(struct writer *writer, const struct outline_line *line)
{
	const struct exec *exec = writer->report->forest->execs.items[line->exec].exec;
	/* A precision of 0 leaves the column blank for a line that has no single id. */
	buffer_addf(&writer->columns, "%*.0" PRIu32 " ", writer->id_width, line->count == 1 ? exec->id : 0);
	if (writer->report->summary->log.timed)
		buffer_addf(&writer->columns, "%*s %*s %*s ", TIME_WIDTH, duration_format(exec->start_ns).text,
		            TIME_WIDTH, duration_format(line->duration_ns).text, TIME_WIDTH,
		            duration_format(line->self_ns).text);
}

static void compose_indent(struct writer *writer, const struct outline_line *line)
{
	const struct branches *branches = writer->branches;
	size_t depth = MIN(line->depth, TREE_MAX_INDENT);
	for (size_t level = 1; level < depth; level++)
		buffer_add_string(&writer->indent, writer->continues[level] ? branches->through : "   ");
	writer->continues[depth] = !line->is_last;
	if (depth == 0)
		buffer_add_string(&writer->indent, line->is_successor ? branches->root_successor : "");
	else if (line->is_successor)
		buffer_add_string(&writer->indent, line->is_last ? branches->last_successor : branches->successor);
	else
		buffer_add_string(&writer->indent, line->is_last ? branches->last_child : branches->child);
	if (line->depth > depth)
		buffer_addf(&writer->indent, "[depth %" PRIu32 "] ", line->depth);
}

static enum style compose_notes(struct writer *writer, const struct outline_line *line)
{
	struct buffer *notes = &writer->notes;
	if (line->is_shim)
		buffer_add_string(notes, "  [shim]");
	if (line->mostly_tracer_count == line->count)
		buffer_add_string(notes, "  [mostly tracer]");
	else if (line->mostly_tracer_count)
		buffer_addf(notes, "  [%" PRIu32 " mostly tracer]", line->mostly_tracer_count);
	if (line->count == 1) {
		struct fate fate = writer->report->forest->execs.items[line->exec].exec->fate;
		struct fate_text ending = fate_describe(fate);
		if (!ending.text[0] || fate.kind == END_EXEC)
			return line->mostly_tracer_count ? STYLE_CAUTION : STYLE_FAINT;
		buffer_addf(notes, "  [%s]", ending.text);
		return ending.style;
	}
	if (writer->report->summary->log.timed)
		buffer_addf(notes, "  (longest %s)", duration_format(line->longest_ns).text);
	if (line->failed_count)
		buffer_addf(notes, "  [%" PRIu32 " failed]", line->failed_count);
	if (line->unfinished_count)
		buffer_addf(notes, "  [%" PRIu32 " with no end]", line->unfinished_count);
	return line->failed_count || line->unfinished_count || line->mostly_tracer_count ? STYLE_CAUTION
	                                                                                 : STYLE_FAINT;
}

/* It is shortened, or left out, where the command would otherwise have no room. */
static void compose_site(struct writer *writer, const struct outline_line *line, size_t width)
{
	if (!line->has_one_site || width < MIN_COMMAND_WIDTH + MIN_SITE_WIDTH)
		return;
	buffer_add_string(&writer->site, "  started at ");
	launch_script_frame_fit(&writer->site,
	                        exec_script_site(writer->report->forest->execs.items[line->exec].exec),
	                        writer->home, width - MIN_COMMAND_WIDTH - writer->site.length);
}

static void compose_name(struct writer *writer, const struct outline_line *line, size_t width)
{
	const struct forest *forest = writer->report->forest;
	const struct forest_exec *node = &forest->execs.items[line->exec];
	if (line->is_remainder) {
		buffer_addf(&writer->name, "%s %" PRIu32 " more", terminal_ellipsis(), line->count);
	} else if (line->count == 1) {
		command_line_add_fitted(&writer->name, node->exec, width);
	} else {
		char times[16];
		int length = snprintf(times, sizeof(times), " x%" PRIu32, line->count);
		terminal_add_fitted(&writer->name,
		                    (line->has_one_label ? forest_label : forest_program)(forest, node->label),
		                    width - (size_t)length, CUT_MIDDLE);
		buffer_add_string(&writer->name, times);
	}
}

static void write_line(void *context, const struct outline_line *line)
{
	struct writer *writer = context;
	const struct document *document = writer->document;
	writer->columns.length = writer->indent.length = writer->name.length = 0;
	writer->notes.length = writer->site.length = 0;
	compose_columns(writer, line);
	compose_indent(writer, line);
	enum style notes_style = compose_notes(writer, line);
	bool marked = writer->marks_path && line->is_on_path;
	struct slice mark = !writer->marks_path ? SLICE(" ") : marked ? SLICE("* ") : SLICE("  ");
	size_t used = writer->columns.length + mark.length + terminal_text_width(buffer_slice(&writer->indent)) +
	              writer->notes.length;
	size_t room = MAX(document->width, used + MIN_COMMAND_WIDTH) - used;
	compose_site(writer, line, room);
	compose_name(writer, line, room - terminal_text_width(buffer_slice(&writer->site)));

	document_write(document, STYLE_PLAIN, buffer_slice(&writer->columns));
	document_write(document, marked ? STYLE_ACCENT : STYLE_PLAIN, mark);
	document_write(document, STYLE_FAINT, buffer_slice(&writer->indent));
	document_write(document,
	               !line->is_selected || line->is_remainder ? STYLE_FAINT
	               : marked                                 ? STYLE_STRONG
	                                                        : STYLE_PLAIN,
	               buffer_slice(&writer->name));
	document_write(document, notes_style, buffer_slice(&writer->notes));
	document_write(document, STYLE_FAINT, buffer_slice(&writer->site));
	fputc('\n', document->file);
}

static void write_titles(const struct writer *writer)
{
	const struct document *document = writer->document;
	document_printf(document, STYLE_FAINT, "%*s ", writer->id_width, "ID");
	if (writer->report->summary->log.timed)
		document_printf(document, STYLE_FAINT, "%*s %*s %*s ", TIME_WIDTH, "START", TIME_WIDTH, "TIME",
		                TIME_WIDTH, "SELF");
	document_printf(document, STYLE_FAINT, "%s\n",
	                writer->marks_path ? "  COMMAND (* on the critical path)" : " COMMAND");
}

void tree_report_write_text(const struct tree_report *report, const struct outline_options *options,
                            const struct critical_path *path, const struct document *document)
{
	int id_width = snprintf(NULL, 0, "%zu", report->forest->id_limit);
	struct writer writer = {report, document, terminal_is_utf8() ? &unicode : &ascii, MAX(id_width, 2),
	                        path->segments.count > 0};
	writer.home = forest_home(report->forest);
	write_titles(&writer);
	outline_walk(report->forest, path, report->selected, options, write_line, &writer);
	buffer_deinit(&writer.columns);
	buffer_deinit(&writer.indent);
	buffer_deinit(&writer.name);
	buffer_deinit(&writer.notes);
	buffer_deinit(&writer.site);
}

void tree_report_write_json(const struct tree_report *report, const struct strings *warnings, FILE *out)
{
	struct json_stream stream = exec_json_begin(out, report->summary, warnings, "execs");
	CLEANUP(launch_json_deinit) struct launch_json chains = {report->launches};
	for (size_t i = 0; i < report->forest->execs.count && !ferror(out); i++) {
		if (!report->selected[i])
			continue;
		const struct exec *exec = report->forest->execs.items[i].exec;
		json_t *object = exec_json_create(exec, report->summary->log.timed, report->launches);
		json_stream_add_more(&stream, object, launch_json_members(&chains, exec));
	}
	json_stream_end(&stream);
}

#include "launch_summary.h"

#include <inttypes.h>

#define STARTED_AT "started at "
#define ARROW " > "
#define MAX_PATH_WIDTH 32
#define MIN_LINE_WIDTH 32
#define MIN_FUNCTION_WIDTH 10 /* with its " in " */

/* The home folder only shortens paths, so a very deep tree is not walked to find it. */
static struct slice home_if_near(const struct exec *exec)
{
	for (size_t depth = 0; depth < LAUNCH_CHAIN_LIMIT && exec_parent(exec); depth++)
		exec = exec_parent(exec);
	return exec_parent(exec) ? (struct slice){0} : exec_site_home(exec);
}

/* A long path is shortened to the file's name and its folder. */
static void add_place(struct buffer *out, struct slice file, uint32_t line, struct slice home)
{
	AUTO_BUFFER struct buffer buffer = {0};
	exec_site_add_path(&buffer, file, home);
	struct slice path = buffer_slice(&buffer);
	const char *last = slice_find_last(path, "/");
	const char *before = last ? slice_find_last(slice_between(path.data, last), "/") : NULL;
	if (path.length > MAX_PATH_WIDTH && before && before > path.data + strlen("...")) {
		buffer_add_string(out, terminal_ellipsis());
		path = slice_between(before, slice_end(path));
	}
	buffer_add(out, path);
	if (line)
		buffer_addf(out, ":%" PRIu32, line);
}

void launch_script_frame_add(struct buffer *out, const struct script_frame *frame, struct slice home)
{
	add_place(out, frame->file, frame->line, home);
	if (!frame->function.length || slice_is(frame->function, "<module>"))
		return;
	buffer_add_string(out, " in ");
	buffer_add(out, frame->function);
}

void launch_script_frame_fit(struct buffer *out, const struct script_frame *frame, struct slice home,
                             size_t width)
{
	AUTO_BUFFER struct buffer raw = {0};
	AUTO_BUFFER struct buffer place = {0};
	AUTO_BUFFER struct buffer whole = {0};
	add_place(&raw, frame->file, frame->line, home);
	escape_terminal(&place, buffer_slice(&raw));
	raw.length = 0;
	launch_script_frame_add(&raw, frame, home);
	escape_terminal(&whole, buffer_slice(&raw));

	size_t place_width = terminal_text_width(buffer_slice(&place));
	size_t room = width - MIN(width, terminal_text_width(slice_from_string(terminal_ellipsis())));
	if (terminal_text_width(buffer_slice(&whole)) <= width) {
		buffer_add(out, buffer_slice(&whole));
	} else if (place_width + MIN_FUNCTION_WIDTH <= room) {
		buffer_add(out, terminal_text_head(buffer_slice(&whole), room));
		buffer_add_string(out, terminal_ellipsis());
	} else {
		buffer_add_string(out, place_width > width ? terminal_ellipsis() : "");
		buffer_add(out, terminal_text_tail(buffer_slice(&place), place_width > width ? room : width));
	}
}

static void add_program(struct buffer *out, struct slice path)
{
	buffer_add(out, path.length ? slice_basename(path) : SLICE("?"));
}

/* Lists the launches from the outermost known line down, by program where one has no line. Returns their count.
 */
static size_t add_path_down(struct buffer *out, const struct launch_chain *chain, const struct exec *exec)
{
	struct slice home = home_if_near(exec);
	size_t count = 0;
	for (size_t i = chain->count; i-- > 0;) {
		const struct resolved_launch *step = &chain->steps[i];
		struct exec_site site = exec_site_choose(step->script, step->stack);
		bool has_line = site.is_own && (site.script || site.location.line);
		if (!has_line && (!count || !step->launch.parent))
			continue;
		if (!count++ && chain->is_cut)
			buffer_addf(out, "%s" ARROW, terminal_ellipsis());
		if (has_line)
			add_place(out, site.location.file, site.location.line, home);
		else
			add_program(out, step->launch.path);
		buffer_add_string(out, ARROW);
	}
	if (count)
		add_program(out, exec_path(exec));
	return count;
}

bool launch_summary_add(struct buffer *out, const struct resolved_launches *launches, const struct exec *exec)
{
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	return add_path_down(out, &chain, exec);
}

/* Appends nothing if the path would only repeat the exec's own line. */
static void add_path_beyond_site(struct buffer *out, const struct launch_chain *chain, const struct exec *exec)
{
	if (add_path_down(out, chain, exec) == 1 && exec_script_site(exec))
		out->length = 0;
}

/* Leaves out whole links from the start, since half a line number would mislead. Returns the width. */
static size_t escape_and_fit_path(struct buffer *text, size_t width)
{
	AUTO_BUFFER struct buffer safe = {0};
	escape_terminal(&safe, buffer_slice(text));
	struct slice kept = buffer_slice(&safe);
	text->length = 0;
	if (terminal_text_width(kept) > width) {
		buffer_add_string(text, terminal_ellipsis());
		kept = terminal_text_tail(kept, width - terminal_text_width(buffer_slice(text)));
		const char *arrow = slice_find(kept, ARROW);
		kept = arrow ? slice_between(arrow, slice_end(kept)) : kept;
	}
	buffer_add(text, kept);
	return terminal_text_width(buffer_slice(text));
}

void launch_summary_write_text(const struct launch_chain *chain, const struct exec *exec,
                               const struct document *document, size_t indent)
{
	AUTO_BUFFER struct buffer line = {0};
	AUTO_BUFFER struct buffer path = {0};
	add_path_beyond_site(&path, chain, exec);
	size_t room = MAX(document->width - MIN(indent, document->width), MIN_LINE_WIDTH);
	if (exec_script_site(exec))
		launch_script_frame_fit(&line, exec_script_site(exec), home_if_near(exec), room - strlen(STARTED_AT));
	size_t line_width = terminal_text_width(buffer_slice(&line));
	size_t path_width = escape_and_fit_path(&path, room);
	fprintf(document->file, "%*s", (int)indent, "");
	if (line_width) {
		document_write(document, STYLE_FAINT, SLICE(STARTED_AT));
		document_write(document, STYLE_ACCENT, buffer_slice(&line));
	}
	bool shares_line = line_width && strlen(STARTED_AT "  ()") + line_width + path_width <= room;
	if (path_width && shares_line) {
		document_write(document, STYLE_FAINT, SLICE("  ("));
		buffer_add_char(&path, ')');
	} else if (path_width && line_width) {
		fprintf(document->file, "\n%*s", (int)indent, "");
	}
	if (path_width)
		document_write(document, STYLE_FAINT, buffer_slice(&path));
	fputc('\n', document->file);
}

void launch_summary_write_markdown(const struct launch_chain *chain, const struct exec *exec, FILE *out)
{
	AUTO_BUFFER struct buffer line = {0};
	AUTO_BUFFER struct buffer path = {0};
	AUTO_BUFFER struct buffer text = {0};
	if (exec_script_site(exec)) {
		launch_script_frame_add(&line, exec_script_site(exec), home_if_near(exec));
		buffer_add_string(&text, STARTED_AT);
		escape_markdown_code(&text, buffer_slice(&line));
	}
	add_path_beyond_site(&path, chain, exec);
	if (path.length) {
		buffer_add_string(&text, line.length ? ", through " : "started through ");
		escape_markdown_code(&text, buffer_slice(&path));
	}
	fprintf(out, "  - %s\n", buffer_string(&text));
}

#include "report/launch_chain.h"

#include "format/escape.h"
#include "launch_summary.h"

#define MAX_HEAD_WIDTH 32
/* However narrow the window, a call keeps this many columns. */
#define MIN_CALL_WIDTH 48

static const char *verb_of(const struct launch *launch)
{
	return launch->parent ? "from" : "after";
}

static struct slice program_of(const struct launch *launch)
{
	return launch->path.length ? slice_basename(launch->path) : SLICE("?");
}

static struct slice format_head(const struct launch *launch, struct buffer *out)
{
	AUTO_BUFFER struct buffer program = {0};
	escape_terminal(&program, program_of(launch));
	out->length = 0;
	buffer_addf(out, "%s ", verb_of(launch));
	terminal_add_fitted(out, buffer_slice(&program), MAX_HEAD_WIDTH);
	return buffer_slice(out);
}

static void write_call(const struct call *call, const struct terminal *terminal, size_t width)
{
	AUTO_BUFFER struct buffer text = {0};
	launch_call_fit(&text, call, width);
	terminal_write(terminal, call->location && call->location->line ? STYLE_ACCENT : STYLE_PLAIN,
	               buffer_slice(&text));
}

/* One line under an ancestor: a native call, or a frame of a script. */
struct shown_line {
	const struct frame *frame; /* NULL for a script's */
	struct source_location location;
	bool is_located;
};

struct shown_step {
	VECTOR(struct shown_line) lines;
	const char *remark; /* or NULL */
};

static struct call call_of(const struct shown_line *line)
{
	return (struct call){line->frame, line->is_located ? &line->location : NULL};
}

/* A script's frames come first. In the short form they replace the interpreter's native ones. */
static struct shown_step show_step(const struct resolved_launch *step, enum stack_detail detail)
{
	struct shown_step shown = {0};
	struct exec_site site = exec_site_choose(step->script, step->stack);
	bool has_script = step->script && step->script->count && (detail == STACKS_FULL || site.script);
	for (uint32_t i = 0; has_script && i < step->script->count; i++) {
		const struct script_frame *frame = &step->script->frames[i];
		struct source_location location = {frame->function.length ? frame->function : SLICE("(top level)"),
		                                   frame->file, frame->line};
		if (detail == STACKS_FULL ||
		    (!script_stack_hides(step->script, frame) && shown.lines.count < SHORT_CALL_COUNT))
			VECTOR_PUSH(&shown.lines, {NULL, location, true});
	}
	if (has_script && (detail != STACKS_FULL || !step->stack))
		return shown;

	struct calls calls = {0};
	launch_list_shown_calls(step->stack, detail, &calls);
	VECTOR_EACH(call, &calls) {
		struct shown_line line = {call->frame, .is_located = call->location};
		if (call->location)
			line.location = *call->location;
		VECTOR_PUSH(&shown.lines, line);
	}
	shown.remark = step->has_native_stacks ? launch_remark(step->launch.evidence, calls.count) : "no line";
	VECTOR_FREE(&calls);
	return shown;
}

static void write_step(const struct resolved_launch *step, enum stack_detail detail,
                       const struct terminal *terminal, size_t indent, size_t column)
{
	AUTO_BUFFER struct buffer text = {0};
	struct slice head = format_head(&step->launch, &text);
	fprintf(terminal->file, "%*s", (int)indent, "");
	terminal_write(terminal, STYLE_FAINT, head);
	size_t padding = column - indent - terminal_text_width(head);

	struct shown_step shown = show_step(step, detail);
	if (shown.remark) {
		fprintf(terminal->file, "%*s", (int)padding, "");
		terminal_printf(terminal, STYLE_CAUTION, "(%s)\n", shown.remark);
		padding = column;
	}
	size_t width = MAX(terminal->width - MIN(column, terminal->width), MIN_CALL_WIDTH);
	VECTOR_EACH(line, &shown.lines) {
		fprintf(terminal->file, "%*s", (int)padding, "");
		struct call call = call_of(line);
		write_call(&call, terminal, detail == STACKS_FULL ? SIZE_MAX : width);
		fputc('\n', terminal->file);
		padding = column;
	}
	VECTOR_FREE(&shown.lines);
}

static bool has_script_site(const struct launch_chain *chain)
{
	for (size_t i = 0; i < chain->count; i++)
		if (script_stack_site(chain->steps[i].script))
			return true;
	return false;
}

/* Without native stacks the summary is enough, unless every frame is asked for. */
static bool lists_steps(const struct resolved_launches *launches, const struct launch_chain *chain,
                        enum stack_detail detail)
{
	for (size_t i = 0; detail == STACKS_FULL && i < chain->count; i++)
		if (chain->steps[i].script)
			return true;
	return launches;
}

bool launch_chain_is_empty(const struct resolved_launches *launches, const struct exec *exec)
{
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	return launches ? !chain.count : !has_script_site(&chain);
}

void launch_chain_write_text(const struct resolved_launches *launches, const struct exec *exec,
                             enum stack_detail detail, const struct terminal *terminal, size_t indent)
{
	if (detail == STACKS_NONE)
		return;
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	if (has_script_site(&chain))
		launch_summary_write_text(&chain, exec, terminal, indent);
	if (!lists_steps(launches, &chain, detail))
		return;

	AUTO_BUFFER struct buffer head = {0};
	size_t widest = 0;
	for (size_t i = 0; i < chain.count; i++) {
		size_t width = terminal_text_width(format_head(&chain.steps[i].launch, &head));
		widest = MAX(widest, width);
	}
	for (size_t i = 0; i < chain.count; i++)
		write_step(&chain.steps[i], detail, terminal, indent, indent + widest + 2);
	if (chain.is_cut)
		terminal_printf(terminal, STYLE_FAINT, "%*s(further ancestors left out)\n", (int)indent, "");
}

static void add_markdown_step(struct buffer *out, const struct resolved_launch *step, enum stack_detail detail)
{
	buffer_addf(out, "  - %s ", verb_of(&step->launch));
	escape_markdown_code(out, program_of(&step->launch));
	struct shown_step shown = show_step(step, detail);
	if (shown.remark)
		buffer_addf(out, " (%s)", shown.remark);
	buffer_add_char(out, '\n');
	AUTO_BUFFER struct buffer raw = {0};
	VECTOR_EACH(line, &shown.lines) {
		raw.length = 0;
		struct call call = call_of(line);
		launch_call_add(&raw, &call);
		buffer_add_string(out, "    - ");
		escape_markdown_code(out, buffer_slice(&raw));
		buffer_add_char(out, '\n');
	}
	VECTOR_FREE(&shown.lines);
}

void launch_chain_write_markdown(const struct resolved_launches *launches, const struct exec *exec,
                                 enum stack_detail detail, FILE *out)
{
	if (detail == STACKS_NONE)
		return;
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	AUTO_BUFFER struct buffer text = {0};
	if (has_script_site(&chain))
		launch_summary_add_markdown(&text, &chain, exec);
	if (lists_steps(launches, &chain, detail)) {
		for (size_t i = 0; i < chain.count; i++)
			add_markdown_step(&text, &chain.steps[i], detail);
		if (chain.is_cut)
			buffer_add_string(&text, "  - (further ancestors left out)\n");
	}
	fputs(buffer_string(&text), out);
}

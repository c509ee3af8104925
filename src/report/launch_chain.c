#include "report/launch_chain.h"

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
	out->length = 0;
	buffer_addf(out, "%s ", verb_of(launch));
	terminal_add_fitted(out, program_of(launch), MAX_HEAD_WIDTH, CUT_MIDDLE);
	return buffer_slice(out);
}

struct step_writer {
	const struct document *document;
	enum stack_detail detail;
	size_t indent, column; /* in text: where a step's head starts, and where its calls do */
	size_t padding;        /* from the end of what the current line holds to `column` */
};

/* `remark` may be NULL. */
static void write_head(struct step_writer *writer, const struct launch *launch, const char *remark)
{
	const struct document *document = writer->document;
	AUTO_BUFFER struct buffer text = {0};
	if (document->format == FORMAT_MARKDOWN) {
		escape_markdown_code(&text, program_of(launch));
		if (remark)
			buffer_addf(&text, " (%s)", remark);
		fprintf(document->file, "  - %s %s\n", verb_of(launch), buffer_string(&text));
		return;
	}
	struct slice head = format_head(launch, &text);
	fprintf(document->file, "%*s", (int)writer->indent, "");
	document_write(document, STYLE_FAINT, head);
	writer->padding = writer->column - writer->indent - terminal_text_width(head);
	if (remark) {
		fprintf(document->file, "%*s", (int)writer->padding, "");
		document_printf(document, STYLE_CAUTION, "(%s)\n", remark);
		writer->padding = writer->column;
	}
}

static void write_call(struct step_writer *writer, const struct call *call)
{
	const struct document *document = writer->document;
	AUTO_BUFFER struct buffer raw = {0};
	AUTO_BUFFER struct buffer text = {0};
	if (document->format == FORMAT_MARKDOWN) {
		launch_call_add(&raw, call);
		escape_markdown_code(&text, buffer_slice(&raw));
		fprintf(document->file, "    - %s\n", buffer_string(&text));
		return;
	}
	size_t width = MAX(document->width - MIN(writer->column, document->width), MIN_CALL_WIDTH);
	launch_call_fit(&text, call, writer->detail == STACKS_FULL ? SIZE_MAX : width);
	fprintf(document->file, "%*s", (int)writer->padding, "");
	document_write(document, call->location && call->location->line ? STYLE_ACCENT : STYLE_PLAIN,
	               buffer_slice(&text));
	fputc('\n', document->file);
	writer->padding = writer->column;
}

/* A script's frames come first. In the short form they replace the interpreter's native ones. */
static void write_step(struct step_writer *writer, const struct resolved_launch *step)
{
	bool is_full = writer->detail == STACKS_FULL;
	bool has_script =
	    step->script && step->script->count && (is_full || exec_site_choose(step->script, step->stack).script);
	struct calls calls = {0};
	const char *remark = NULL;
	if (!has_script || (is_full && step->stack)) {
		launch_list_shown_calls(step->stack, writer->detail, &calls);
		remark = step->has_native_stacks ? launch_remark(step->launch.evidence, calls.count) : "no line";
	}

	write_head(writer, &step->launch, remark);
	for (uint32_t i = 0, shown = 0; has_script && i < step->script->count; i++) {
		const struct script_frame *frame = &step->script->frames[i];
		struct source_location location = {frame->function.length ? frame->function : SLICE("(top level)"),
		                                   frame->file, frame->line};
		if (is_full || (!script_stack_hides(step->script, frame) && shown++ < SHORT_CALL_COUNT))
			write_call(writer, &(struct call){.location = &location});
	}
	VECTOR_EACH(call, &calls)
		write_call(writer, call);
	VECTOR_FREE(&calls);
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

void launch_chain_write(const struct resolved_launches *launches, const struct exec *exec,
                        enum stack_detail detail, const struct document *document, size_t indent)
{
	if (detail == STACKS_NONE)
		return;
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	bool is_text = document->format == FORMAT_TEXT;
	if (has_script_site(&chain) && is_text)
		launch_summary_write_text(&chain, exec, document, indent);
	else if (has_script_site(&chain))
		launch_summary_write_markdown(&chain, exec, document->file);
	if (!lists_steps(launches, &chain, detail))
		return;

	AUTO_BUFFER struct buffer head = {0};
	size_t widest = 0;
	for (size_t i = 0; i < chain.count; i++) {
		size_t width = terminal_text_width(format_head(&chain.steps[i].launch, &head));
		widest = MAX(widest, width);
	}
	struct step_writer writer = {document, detail, indent, indent + widest + 2};
	for (size_t i = 0; i < chain.count; i++)
		write_step(&writer, &chain.steps[i]);
	if (chain.is_cut)
		document_printf(document, STYLE_FAINT, "%*s(further ancestors left out)\n", is_text ? (int)indent : 0,
		                is_text ? "" : "  - ");
}

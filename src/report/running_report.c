#include "report/running_report.h"

#include <inttypes.h>

#include "base/signals.h"
#include "report/cause_text.h"
#include "report/finding_text.h"
#include "report/launch_chain.h"
#include "report/launch_json.h"

#define MAX_SHOWN 10
#define AGE_WIDTH 8
#define INDENT (AGE_WIDTH + 2)
#define MIN_COMMAND_WIDTH 20
#define MARKDOWN_COMMAND_WIDTH 100

static void add_heading(struct buffer *out, const struct running *running)
{
	struct duration_text elapsed = duration_format(running->elapsed_ns);
	if (!running->was_cancelled)
		buffer_addf(out, "Still running where the log ends, after %s:", elapsed.text);
	else if (running->cancel_signal)
		buffer_addf(out, "Cancelled by %s after %s. Still running then:", signal_name(running->cancel_signal),
		            elapsed.text);
	else
		buffer_addf(out, "Timed out after %s. Still running then:", elapsed.text);
}

/* Appends "blocked on pipe, waiting for cat; from ci.sh:3; id 4, pid 812". */
static void add_state(const struct wording *wording, const struct running_exec *item)
{
	const struct exec *exec = wording->forest->execs.items[item->exec].exec;
	AUTO_BUFFER struct buffer text = {0};
	if (item->cause == CAUSE_CPU) {
		buffer_add_string(wording->out, "computing; ");
	} else if (item->cause != CAUSE_UNKNOWN) {
		buffer_add_string(wording->out, item->cause == CAUSE_STOPPED ? "" : "blocked on ");
		cause_text_add(&text, item->cause, item->on, SLICE(""));
		finding_text_add_name(wording, buffer_slice(&text));
		if (item->peer != FOREST_NONE) {
			buffer_add_string(wording->out, ", waiting for ");
			finding_text_add_name(wording, forest_exec_label(wording->forest, item->peer));
		}
		buffer_add_string(wording->out, "; ");
	} else if (item->is_blocked) {
		buffer_add_string(wording->out, "blocked, for an unknown reason; ");
	}
	if (exec->let_go)
		buffer_add_string(wording->out, "not traced; ");
	if (exec_context(exec)->site) {
		text.length = 0;
		launch_script_frame_add(&text, exec_context(exec)->site, exec_site_home(exec));
		buffer_add_string(wording->out, "from ");
		finding_text_add_name(wording, buffer_slice(&text));
		buffer_add_string(wording->out, "; ");
	}
	buffer_addf(wording->out, "id %" PRIu32 ", pid %" PRId32, exec->id, exec_pid(exec));
}

static void write_line(const struct document *document, enum style style, struct buffer *text)
{
	document_write(document, style, buffer_slice(text));
	fputc('\n', document->file);
	text->length = 0;
}

void running_report_write(const struct running *running, const struct forest *forest,
                          const struct document *document)
{
	if (!running->execs.count)
		return;
	bool is_text = document->format == FORMAT_TEXT;
	size_t width = is_text ? MAX(document->width, INDENT + MIN_COMMAND_WIDTH) - INDENT : MARKDOWN_COMMAND_WIDTH;
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {forest, &text, document_quoter(document)};
	add_heading(&text, running);
	buffer_add_string(&text, is_text ? "" : "\n");
	write_line(document, STYLE_CAUTION, &text);
	for (size_t i = 0; i < MIN(running->execs.count, MAX_SHOWN); i++) {
		const struct running_exec *item = &running->execs.items[i];
		document_begin_item(document, STYLE_PLAIN, false, AGE_WIDTH, duration_format(item->age_ns).text);
		finding_text_add_command(&wording, item->exec, width);
		write_line(document, STYLE_STRONG, &text);
		document_begin_item(document, STYLE_PLAIN, true, AGE_WIDTH, "");
		add_state(&wording, item);
		write_line(document, STYLE_PLAIN, &text);
		if (is_text && forest->execs.items[item->exec].parent == FOREST_NONE)
			continue;
		document_begin_item(document, STYLE_PLAIN, true, AGE_WIDTH, "");
		finding_text_add_ancestry(&wording, item->exec);
		write_line(document, STYLE_FAINT, &text);
	}
	if (running->execs.count > MAX_SHOWN)
		fprintf(document->file, "%*sand %zu more\n", is_text ? INDENT : 0, is_text ? "" : "- ",
		        running->execs.count - MAX_SHOWN);
	fputc('\n', document->file);
}

json_t *running_report_json(const struct running *running, const struct forest *forest)
{
	json_t *list = json_array();
	VECTOR_EACH(item, &running->execs) {
		const struct exec *exec = forest->execs.items[item->exec].exec;
		json_t *object = json_object();
		json_set(object, "id", json_integer(exec->id));
		json_set(object, "label", json_from_slice(forest_exec_label(forest, item->exec)));
		json_set(object, "age_ns", json_integer(item->age_ns));
		json_set(object, "site", launch_site_json(NULL, exec));
		json_set(object, "cause", json_string(cause_name(item->cause)));
		json_set(object, "on", json_from_slice_or_null(item->on));
		json_push(list, object);
	}
	return list;
}

#include "report/finding_text.h"

#include <inttypes.h>

#include "format/redact.h"
#include "report/command_line.h"

#define MOST_LINKS 8
#define COMMAND_WIDTH 80

const char *finding_text_kind(enum finding_kind kind)
{
	static const char *const names[FINDING_KIND_COUNT] = {
	    [FINDING_SERIAL] = "serial",    [FINDING_SLEEP] = "sleep",     [FINDING_REPEAT] = "repeat",
	    [FINDING_PROBE] = "path_probe", [FINDING_WRAPPER] = "wrapper", [FINDING_SURVIVOR] = "survivor",
	};
	return names[kind];
}

static void add_count(struct buffer *out, uint64_t count, const char *one, const char *many)
{
	buffer_addf(out, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

void finding_text_add_sentence(const struct wording *wording, const struct blame_finding *finding)
{
	struct buffer *out = wording->out;
	switch (finding->kind) {
	case FINDING_SERIAL:
		buffer_addf(out, "with only one process running (%.0f%% of the run)",
		            100.0 * (double)finding->ns /
		                (double)(wording->forest->end_ns - wording->forest->start_ns));
		break;
	case FINDING_SLEEP:
		buffer_add_string(out, "waiting for ");
		add_count(out, finding->count, "sleep", "sleeps");
		break;
	case FINDING_REPEAT:
		buffer_add_string(out, "running ");
		add_count(out, finding->count, "command", "commands");
		buffer_add_string(out, " again with identical arguments");
		break;
	case FINDING_PROBE:
		buffer_add_string(out, "in ");
		add_count(out, finding->count, "failed PATH probe", "failed PATH probes");
		break;
	case FINDING_WRAPPER:
		buffer_add_string(out, "in wrappers before the real program started, in ");
		add_count(out, finding->count, "process", "processes");
		break;
	default:
		buffer_add_string(out, "after the end, not counted above: ");
		add_count(out, finding->count, "exec", "execs");
		buffer_add_string(out, " outlived the root");
	}
}

static void add_label(const struct wording *wording, uint32_t label)
{
	AUTO_BUFFER struct buffer text = {0};
	(wording->redact ? redact_text : buffer_add)(&text, forest_label(wording->forest, label));
	wording->add_quoted(wording->out, buffer_slice(&text));
}

static void add_command(const struct wording *wording, uint32_t exec)
{
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, wording->forest->execs.items[exec].exec, COMMAND_WIDTH, wording->redact);
	wording->add_quoted(wording->out, buffer_slice(&text));
}

/* The execs of one process. Past a few, it skips to the last. */
static void add_chain(const struct wording *wording, uint32_t exec)
{
	const struct forest_exec *execs = wording->forest->execs.items;
	size_t links = 0;
	for (; execs[exec].successor != FOREST_NONE; exec = execs[exec].successor) {
		if (execs[exec].label == execs[execs[exec].successor].label || ++links > MOST_LINKS)
			continue;
		if (links < MOST_LINKS)
			add_label(wording, execs[exec].label);
		buffer_add_string(wording->out, links < MOST_LINKS ? " > " : "... > ");
	}
	add_label(wording, execs[exec].label);
	buffer_addf(wording->out, ", which then ran for %s", duration_format(execs[exec].exec->duration_ns).text);
}

void finding_text_add_example(const struct wording *wording, const struct blame_finding *finding,
                              size_t example)
{
	const struct finding_example *shown = &finding->examples[example];
	const struct forest_exec *node = &wording->forest->execs.items[shown->exec];
	if (finding->kind == FINDING_WRAPPER) {
		add_chain(wording, shown->exec);
	} else if (finding->kind == FINDING_REPEAT) {
		add_command(wording, shown->exec);
		buffer_add_string(wording->out, ", ");
		add_count(wording->out, shown->count, "more time", "more times");
	} else {
		add_label(wording, node->label);
		if (shown->count > 1)
			buffer_addf(wording->out, " x%" PRIu32, shown->count);
		else if (node->parent != FOREST_NONE)
			buffer_addf(wording->out, ", started at %s", duration_format(node->exec->start_ns).text);
	}
}

void finding_text_add_ancestry(const struct wording *wording, uint32_t exec)
{
	const struct forest_exec *execs = wording->forest->execs.items;
	struct {
		uint32_t label, count;
	} links[MOST_LINKS];
	size_t count = 0;
	for (; exec != FOREST_NONE; exec = execs[exec].parent) {
		if (count && links[count - 1].label == execs[exec].label) {
			links[count - 1].count++;
		} else if (count < MOST_LINKS) {
			links[count].label = execs[exec].label;
			links[count++].count = 1;
		} else {
			buffer_add_string(wording->out, "... > ");
			break;
		}
	}
	while (count-- > 0) {
		add_label(wording, links[count].label);
		if (links[count].count > 1)
			buffer_addf(wording->out, " x%" PRIu32, links[count].count);
		buffer_add_string(wording->out, count ? " > " : "");
	}
}

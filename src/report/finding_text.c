#include "report/finding_text.h"

#include <inttypes.h>

#include "finding_words.h"
#include "report/command_line.h"
#include "report/launch_chain.h"

#define MAX_LINKS 6
#define MIN_PROFILED_PERCENT 40

static double percent_of_run(const struct forest *forest, int64_t ns)
{
	return duration_percent(ns, forest_elapsed_ns(forest));
}

void finding_text_add_sentence(const struct wording *wording, const struct blame_finding *finding)
{
	const struct finding_words *words = &finding_words[finding->kind];
	buffer_add_string(wording->out, words->before);
	if (words->one)
		buffer_addf(wording->out, "%" PRIu64 " %s%s", finding->count,
		            finding->count == 1 ? words->one : words->many, words->after);
	if (finding->kind == FINDING_REPEAT)
		buffer_add_string(wording->out,
		                  finding->is_uncertain ? ", though perhaps in another folder" : " in the same folder");
	if (finding->kind != FINDING_SURVIVOR)
		buffer_addf(wording->out, " (%.0f%%)", percent_of_run(wording->forest, finding->ns));
}

void finding_text_add_name(const struct wording *wording, struct slice name)
{
	wording->add_quoted(wording->out, name);
}

static void add_label(const struct wording *wording, uint32_t label)
{
	finding_text_add_name(wording, forest_label(wording->forest, label));
}

void finding_text_add_place(const struct wording *wording, uint32_t exec, const struct script_frame *frame)
{
	AUTO_BUFFER struct buffer text = {0};
	struct script_frame place = *frame;
	place.function.length = 0;
	launch_script_frame_add(&text, &place, exec_site_home(wording->forest->execs.items[exec].exec));
	finding_text_add_name(wording, buffer_slice(&text));
}

void finding_text_add_site(const struct wording *wording, uint32_t exec)
{
	const struct forest *forest = wording->forest;
	const struct script_frame *site = exec_context(forest->execs.items[exec].exec)->site;
	if (!site)
		return;
	const struct exec *own = forest->execs.items[exec].exec;
	AUTO_BUFFER struct buffer text = {0};
	launch_script_frame_add(&text, site, exec_site_home(own));
	buffer_add_string(wording->out, exec_script_site(own) ? ", started at " : ", under ");
	finding_text_add_name(wording, buffer_slice(&text));
}

void finding_text_add_profiler(const struct wording *wording, uint32_t exec, int64_t path_ns)
{
	const struct forest *forest = wording->forest;
	const struct forest_exec *node = &forest->execs.items[exec];
	if (percent_of_run(forest, path_ns) < MIN_PROFILED_PERCENT ||
	    node->exec->cpu_ns <= MAX(node->exec->self_ns, 0) / 2)
		return;
	/* The module of `python -m pytest` is the last word of its label. */
	struct slice label = forest_label(forest, node->label);
	const char *module = slice_find(label, " -m ");
	const struct tool *tool = module ? tool_find(slice_between(module + strlen(" -m "), slice_end(label)))
	                                 : forest_tool(forest, exec);
	buffer_add_string(wording->out, ". It mostly computed");
	if (tool->profiler && !tool_has_role(tool, ROLE_CLIENT)) {
		buffer_add_string(wording->out, ": ");
		wording->add_quoted(wording->out, slice_from_string(tool->profiler));
		buffer_add_string(wording->out, " shows where");
	}
	buffer_add_char(wording->out, '.');
}

void finding_text_add_command(const struct wording *wording, uint32_t exec, size_t width)
{
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, wording->forest->execs.items[exec].exec, width);
	wording->add_quoted(wording->out, buffer_slice(&text));
}

/* A label says too little about a repeat or a job runner. */
static bool shows_command(enum finding_kind kind)
{
	return kind == FINDING_REPEAT || kind == FINDING_MAKE_SHELL || kind <= FINDING_JOB_CHAIN;
}

void finding_text_add_example(const struct wording *wording, const struct blame_finding *finding,
                              size_t example)
{
	const struct finding_example *shown = &finding->examples[example];
	const struct forest_exec *node = &wording->forest->execs.items[shown->exec];
	if (finding->kind == FINDING_WRAPPER) {
		buffer_add_string(wording->out, "the shim ");
		finding_text_add_name(wording, exec_path(node->exec));
	} else if (shows_command(finding->kind)) {
		finding_text_add_command(wording, shown->exec, FINDING_TEXT_COMMAND_WIDTH);
	} else {
		add_label(wording, node->label);
	}

	if (finding->kind == FINDING_REPEAT || finding->kind == FINDING_MAKE_SHELL)
		buffer_addf(wording->out, ", %" PRIu32 " more time%s", shown->count, plural(shown->count));
	else if (shown->count > 1)
		buffer_addf(wording->out, " x%" PRIu32, shown->count);
	else if (finding->kind == FINDING_LATE_START)
		buffer_addf(wording->out, ", which began at %s", duration_format(node->exec->start_ns).text);

	if (finding->kind == FINDING_TINY_EXECS && !attribution_line(wording->forest, shown->exec)) {
		buffer_add_string(wording->out, ", from ");
		add_label(wording, wording->forest->execs.items[node->parent].label);
	}
	finding_text_add_site(wording, shown->exec);
}

void finding_text_add_doubt(const struct wording *wording, const struct path_doubt *doubt, bool is_recorded)
{
	static const char *const alternatives[] = {
	    [DOUBT_PARENT_WAITED] = " on a guess: it may only have waited for its child ",
	    [DOUBT_PARENT_WORKED] = " on a guess: it may have run in the background of ",
	    [DOUBT_INPUT] = " on a guess: it may only have waited for the output of ",
	};
	const struct forest *forest = wording->forest;
	buffer_addf(wording->out, "%s (%.0f%% of the run) goes to ", duration_format(doubt->ns).text,
	            percent_of_run(forest, doubt->ns));
	add_label(wording, forest->execs.items[doubt->charged].label);
	buffer_add_string(wording->out, alternatives[doubt->kind]);
	add_label(wording, forest->execs.items[doubt->other].label);
	buffer_add_string(wording->out,
	                  is_recorded ? "." : ". `exectime record` sees what each process waits for.");
}

void finding_text_add_ancestry(const struct wording *wording, uint32_t exec)
{
	const struct forest_exec *execs = wording->forest->execs.items;
	struct {
		uint32_t label, count;
	} links[MAX_LINKS];
	size_t count = 0;
	for (; exec != FOREST_NONE; exec = execs[exec].parent) {
		if (count && links[count - 1].label == execs[exec].label) {
			links[count - 1].count++;
		} else if (count < MAX_LINKS) {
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

/* Empties `text`. */
static void set_text(json_t *object, const char *key, struct buffer *text)
{
	json_set(object, key, json_from_slice(buffer_slice(text)));
	text->length = 0;
}

json_t *finding_text_json(const struct forest *forest, const struct blame_finding *finding)
{
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {forest, &text, buffer_add};
	json_t *object = json_object(), *examples = json_array();
	json_set(object, "kind", json_string(finding_words[finding->kind].name));
	json_set(object, "cost_ns", json_integer(finding->ns));
	json_set(object, "max_gain_ns", json_from_measure(finding->max_gain_ns));
	json_set(object, "count", json_from_measure(finding->count ? (int64_t)finding->count : UNKNOWN));
	buffer_addf(&text, "%s ", duration_format(finding->ns).text);
	finding_text_add_sentence(&wording, finding);
	set_text(object, "message", &text);
	finding_text_add_remedy(&wording, finding);
	set_text(object, "remedy", &text);
	for (size_t i = 0; i < finding->example_count; i++) {
		const struct forest_exec *node = &forest->execs.items[finding->examples[i].exec];
		json_t *example = json_object();
		json_set(example, "id", json_integer(node->exec->id));
		add_label(&wording, node->label);
		set_text(example, "label", &text);
		json_set(example, "count", json_integer(finding->examples[i].count));
		json_set(example, "cost_ns", json_integer(finding->examples[i].ns));
		finding_text_add_example(&wording, finding, i);
		set_text(example, "text", &text);
		json_push(examples, example);
	}
	json_set(object, "examples", examples);
	return object;
}

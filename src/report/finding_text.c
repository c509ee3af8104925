#include "report/finding_text.h"

#include <inttypes.h>

#include "format/redact.h"
#include "report/command_line.h"
#include "report/launch_chain.h"
#include "tree/shims.h"

#define MAX_LINKS 6
#define COMMAND_WIDTH 60
/* From cc1 up to cc and the recipe's shell. A line further away says little about an exec. */
#define MAX_LEVELS_UNDER_A_SITE 2

const char *finding_text_kind(enum finding_kind kind)
{
	static const char *const names[FINDING_KIND_COUNT] = {
	    [FINDING_NO_JOBS] = "no_jobs",     [FINDING_LATE_START] = "late_start",
	    [FINDING_CONFIGURE] = "configure", [FINDING_TINY_EXECS] = "tiny_execs",
	    [FINDING_SLEEP] = "sleep",         [FINDING_REPEAT] = "repeat",
	    [FINDING_WRAPPER] = "wrapper",     [FINDING_BEFORE_EXEC] = "before_exec",
	    [FINDING_PROBE] = "path_probe",    [FINDING_DAEMON] = "daemon",
	    [FINDING_SERIAL] = "serial",       [FINDING_SURVIVOR] = "survivor",
	};
	return names[kind];
}

static double percent_of_run(const struct forest *forest, int64_t ns)
{
	return 100.0 * (double)ns / (double)MAX(forest_elapsed_ns(forest), 1);
}

void finding_text_add_sentence(const struct wording *wording, const struct blame_finding *finding)
{
	/* The count and its noun go between `before` and `after`. */
	static const struct {
		const char *before, *one, *many, *after;
	} sentences[FINDING_KIND_COUNT] = {
	    [FINDING_NO_JOBS] = {"running ", "job", "jobs", " one at a time"},
	    [FINDING_LATE_START] = {"waiting only for a long job that started late"},
	    [FINDING_CONFIGURE] = {"in configure, which compiled ", "test program", "test programs",
	                           " and has no cache"},
	    [FINDING_TINY_EXECS] = {"in ", "short exec", "short execs", " of the same few commands"},
	    [FINDING_SLEEP] = {"waiting for ", "sleep", "sleeps", ""},
	    [FINDING_REPEAT] = {"running ", "command", "commands", " again with identical arguments"},
	    [FINDING_WRAPPER] = {"in ", "shim or wrapper", "shims or wrappers",
	                         ", before the real program started"},
	    [FINDING_BEFORE_EXEC] = {"between fork and exec, in ", "slow launch", "slow launches", ""},
	    [FINDING_PROBE] = {"in ", "failed PATH probe", "failed PATH probes", ""},
	    [FINDING_DAEMON] = {"in ", "client", "clients", " of a daemon, whose work is not counted here"},
	    [FINDING_SERIAL] = {"with only one process running"},
	    [FINDING_SURVIVOR] = {"after the end, not counted above: ", "exec", "execs", " outlived the root"},
	};
	const __typeof__(*sentences) *words = &sentences[finding->kind];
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
	AUTO_BUFFER struct buffer text = {0};
	(wording->redact ? redact_text : buffer_add)(&text, name);
	wording->add_quoted(wording->out, buffer_slice(&text));
}

static void add_label(const struct wording *wording, uint32_t label)
{
	finding_text_add_name(wording, forest_label(wording->forest, label));
}

void finding_text_add_site(const struct wording *wording, uint32_t exec)
{
	const struct exec *own = wording->forest->execs.items[exec].exec;
	own = exec_named(own);
	const struct exec *at = own;
	for (int up = 0; at && !exec_script_site(at); up++)
		at = up < MAX_LEVELS_UNDER_A_SITE ? exec_parent(at) : NULL;
	if (!at)
		return;
	AUTO_BUFFER struct buffer text = {0};
	launch_script_frame_add(&text, exec_script_site(at), exec_site_home(at));
	buffer_add_string(wording->out, at == own ? ", started at " : ", under ");
	finding_text_add_name(wording, buffer_slice(&text));
}

static void add_command(const struct wording *wording, uint32_t exec)
{
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, wording->forest->execs.items[exec].exec, COMMAND_WIDTH, wording->redact);
	wording->add_quoted(wording->out, buffer_slice(&text));
}

static void add_wrapper(const struct wording *wording, const struct finding_example *example)
{
	const struct forest *forest = wording->forest;
	uint32_t label = forest->execs.items[example->exec].label;
	if (shims_real_program(forest, example->exec) == FOREST_NONE) {
		uint32_t real_label = forest->execs.items[shims_skip_wrappers(forest, example->exec)].label;
		add_label(wording, label);
		if (real_label != label) {
			buffer_add_string(wording->out, " > ");
			add_label(wording, real_label);
		}
		return;
	}
	buffer_add_string(wording->out, "the shim ");
	finding_text_add_name(wording, exec_path(forest->execs.items[example->exec].exec));
}

void finding_text_add_example(const struct wording *wording, const struct blame_finding *finding,
                              size_t example)
{
	const struct finding_example *shown = &finding->examples[example];
	const struct forest_exec *node = &wording->forest->execs.items[shown->exec];
	if (finding->kind == FINDING_WRAPPER)
		add_wrapper(wording, shown);
	else if (finding->kind == FINDING_REPEAT || finding->kind == FINDING_NO_JOBS)
		add_command(wording, shown->exec);
	else
		add_label(wording, node->label);

	if (finding->kind == FINDING_REPEAT)
		buffer_addf(wording->out, ", %" PRIu32 " more time%s", shown->count, plural(shown->count));
	else if (shown->count > 1)
		buffer_addf(wording->out, " x%" PRIu32, shown->count);
	else if (finding->kind == FINDING_LATE_START)
		buffer_addf(wording->out, ", which began at %s", duration_format(node->exec->start_ns).text);

	/* Of several execs, only those of a loop are known to share their line, or else their parent's label. */
	if (finding->kind == FINDING_TINY_EXECS && !exec_script_site(node->exec)) {
		buffer_add_string(wording->out, ", from ");
		add_label(wording, wording->forest->execs.items[node->parent].label);
	} else if (shown->count == 1 || finding->kind == FINDING_TINY_EXECS) {
		finding_text_add_site(wording, shown->exec);
	}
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

json_t *finding_text_json(const struct forest *forest, const struct blame_finding *finding, bool redact)
{
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {forest, &text, buffer_add, redact};
	json_t *object = json_object(), *examples = json_array();
	json_set(object, "kind", json_string(finding_text_kind(finding->kind)));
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

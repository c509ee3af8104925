/* The sentences of a diff, which the text, Markdown, JSON and the page share. */
#include "report/diff_words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/utf8.h"
#include "event/job_limit.h"

#define WORDS_SHOWN 6
#define MAX_WORD_WIDTH 48

struct duration_text diff_words_change(int64_t ns)
{
	struct duration_text out;
	snprintf(out.text, sizeof(out.text), "%s%.20s",
	         ns > 0   ? "+"
	         : ns < 0 ? "-"
	                  : "",
	         duration_format(llabs(ns)).text);
	return out;
}

static void add_words(struct buffer *out, const struct argument_list *list)
{
	size_t shown = list->words.count > WORDS_SHOWN ? WORDS_SHOWN - 1 : list->words.count;
	for (size_t i = 0; i < shown; i++) {
		const char *option = list->options.items[i];
		bool follows_it = i && strcmp(option, list->words.items[i - 1]) == 0;
		buffer_addf(out, "%s%s%s", i ? " " : "", follows_it ? "" : option, *option && !follows_it ? " " : "");
		struct slice word = slice_from_string(list->words.items[i]);
		struct slice rest = word;
		for (size_t taken = 0; rest.length && taken < MAX_WORD_WIDTH; taken++)
			utf8_take(&rest);
		buffer_add(out, slice_between(word.data, rest.data));
		buffer_add_string(out, rest.length ? "..." : "");
	}
	if (shown < list->words.count)
		buffer_addf(out, " (and %zu more)", list->words.count - shown);
}

void diff_words_add_arguments(struct buffer *out, const struct argument_diff *arguments)
{
	const struct argument_list *removed = &arguments->removed, *added = &arguments->added;
	add_words(out, removed);
	buffer_add_string(out, !removed->words.count ? "" : added->words.count ? " -> " : " gone");
	add_words(out, added);
	buffer_add_string(out, added->words.count && !removed->words.count ? " added" : "");
}

void diff_words_add_headline(struct buffer *out, const struct diff *diff)
{
	const struct diff_run *old = diff->old, *new = diff->new;
	buffer_addf(out, "%s -> %s elapsed (%s", duration_format(old->total_ns).text,
	            duration_format(new->total_ns).text, diff_words_change(new->total_ns - old->total_ns).text);
	if (old->total_ns)
		buffer_addf(out, ", %+.0f%%", 100 * ((double)new->total_ns / (double)old->total_ns - 1));
	buffer_addf(out, "), %zu -> %zu execs.", old->forest->execs.count, new->forest->execs.count);
}

struct duration_text diff_words_share(const struct diff *diff, const struct diff_cause *cause)
{
	struct duration_text out = {""};
	double difference = (double)(diff->new->total_ns - diff->old->total_ns);
	if (difference != 0 && fabs((double)diff->causes.items[0].ns) <= 1.5 * fabs(difference))
		snprintf(out.text, sizeof(out.text), "%d%%", (int)lround(100 * (double)cause->ns / difference));
	return out;
}

void diff_words_add_note(struct buffer *out, const struct diff *diff)
{
	const struct diff_run *old = diff->old, *new = diff->new;
	if (old->is_cut_off || new->is_cut_off)
		buffer_addf(out, "%s cut off, so the true change is unknown.",
		            !old->is_cut_off  ? "The new log is"
		            : new->is_cut_off ? "Both logs are"
		                              : "The old log is");
	else if (diff_parallelism_changed(diff))
		buffer_addf(out, "Parallelism %s: %.1f -> %.1f processes at work at once, on average.",
		            new->parallelism < old->parallelism ? "fell" : "rose", old->parallelism, new->parallelism);
	else if (!diff->causes.count && old->total_ns != new->total_ns)
		buffer_add_string(out, "No single change stands out from noise.");
	int64_t before = diff_run_millicores(old), after = diff_run_millicores(new);
	if (before != UNKNOWN && after != UNKNOWN && before != after)
		buffer_addf(out, "%sThe cores went from %g to %g.", out->length ? " " : "", (double)before / 1000,
		            (double)after / 1000);
}

const char *diff_words_mark(const struct diff_row *row)
{
	return row->is_cut_off ? "cut off" : row->change == DIFF_KEPT ? NULL : diff_change_name(row->change);
}

static void add_subject(struct buffer *out, const struct diff_cause *cause)
{
	buffer_add(out, cause->step_count == 1 ? cause->step->label : diff_row_program(cause->step));
	if (cause->step_count > 1)
		buffer_addf(out, "%s (%zu %s)", cause->has_several_programs ? " and others" : "", cause->step_count,
		            !cause->has_several_programs && diff_row_step(cause->step)->names_source ? "files"
		                                                                                     : "steps");
	buffer_add_string(out, ": ");
}

static void add_jobs(struct buffer *out, const struct diff_cause *cause)
{
	const int64_t values[] = {cause->old_value, cause->new_value};
	for (size_t i = 0; i < COUNT_OF(values); i++) {
		if (values[i] == JOBS_UNLIMITED)
			buffer_add_string(out, "unlimited");
		else
			buffer_add_integer(out, values[i]);
		buffer_add_string(out, i ? " jobs at once" : " -> ");
	}
	if (!argument_diff_is_empty(&cause->arguments)) {
		buffer_add_string(out, " (");
		diff_words_add_arguments(out, &cause->arguments);
		buffer_add_char(out, ')');
	}
}

static void add_wait(struct buffer *out, const struct diff_cause *cause)
{
	static const char *const objects[CAUSE_COUNT] = {
	    [CAUSE_DISK] = "for the disk",    [CAUSE_NETWORK] = "for the network", [CAUSE_LOCK] = "for a lock",
	    [CAUSE_PIPE] = "on a pipe",       [CAUSE_TIMER] = "on a timer",        [CAUSE_INPUT] = "for input",
	    [CAUSE_STOPPED] = "while stopped"};
	buffer_addf(out, "%s wait %s", cause->new_value > cause->old_value ? "longer" : "shorter",
	            objects[cause->wait] ? objects[cause->wait] : cause_name(cause->wait));
	if (cause->waited_on.length)
		buffer_addf(out, " (%.*s)", SLICE_ARGS(cause->waited_on));
}

void diff_words_add_cause(struct buffer *out, const struct diff_cause *cause)
{
	if (cause->kind != DIFF_CAUSE_PARALLELISM && cause->kind != DIFF_CAUSE_CORE)
		add_subject(out, cause);
	switch (cause->kind) {
	case DIFF_CAUSE_JOBS:
		add_jobs(out, cause);
		return;
	case DIFF_CAUSE_ARGUMENTS:
		buffer_add_string(out, "arguments ");
		diff_words_add_arguments(out, &cause->arguments);
		return;
	case DIFF_CAUSE_PROGRAM:
		buffer_addf(out, "program %s -> %s", cause->step->arguments.old_program,
		            cause->step->arguments.new_program);
		return;
	case DIFF_CAUSE_ADDED:
	case DIFF_CAUSE_REMOVED:
		buffer_add_string(out, diff_cause_kind_name(cause->kind));
		return;
	case DIFF_CAUSE_COUNT:
		buffer_addf(out, "%" PRId64 " -> %" PRId64 " execs", cause->old_value, cause->new_value);
		return;
	case DIFF_CAUSE_PARALLELISM:
		buffer_addf(out, "%s processes ran at once", cause->ns > 0 ? "fewer" : "more");
		return;
	case DIFF_CAUSE_CORE:
		buffer_addf(out, "%s waits for a free core", cause->ns > 0 ? "longer" : "shorter");
		return;
	case DIFF_CAUSE_WAIT:
		add_wait(out, cause);
		return;
	case DIFF_CAUSE_CPU:
	case DIFF_CAUSE_SELF:
		buffer_add_string(out, cause->kind == DIFF_CAUSE_CPU ? "CPU time" : "self time");
		break;
	}
	buffer_addf(out, " %s -> %s", duration_format(cause->old_value).text,
	            duration_format(cause->new_value).text);
}

#include "report/explain_report.h"

#include <inttypes.h>

#include "format/table.h"
#include "report/command_line.h"
#include "report/exec_json.h"

static void write_heading(const struct exec *exec, const struct profile *profile,
                          const struct terminal *terminal)
{
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, exec, terminal->width, false);
	terminal_write(terminal, STYLE_STRONG, buffer_slice(&text));
	fprintf(terminal->file, "\nid %" PRIu32 ", started at %s, ran for %s, self %s", exec->id,
	        duration_format(exec->start_ns).text, duration_format(exec->duration_ns).text,
	        duration_format(exec->self_ns).text);
	if (exec->cpu_ns != UNKNOWN)
		fprintf(terminal->file, ", CPU %s", duration_format(exec->cpu_ns).text);
	struct fate_text ending = fate_describe(exec->fate);
	if (ending.text[0])
		terminal_printf(terminal, ending.style, " [%s]", ending.text);

	fprintf(terminal->file, "\n%" PRIu64 " call%s", profile->call_count, plural(profile->call_count));
	if (profile->thread_count > 1)
		fprintf(terminal->file, ", summed over %" PRIu64 " threads", profile->thread_count);
	fprintf(terminal->file, ": %s in calls, %s between them, %s that could be either\n",
	        duration_format(profile->in_calls_ns).text, duration_format(profile->in_gaps_ns).text,
	        duration_format(profile->unsplit_ns).text);
}

static void add_time(struct table *table, int64_t ns, bool is_bound)
{
	table_addf(table, STYLE_STRONG, "%s%s", is_bound ? "<=" : "", duration_format(ns).text);
}

/* Writes the table unless it is empty, and frees it. */
static void finish_table(struct table *table, const struct terminal *terminal)
{
	if (table->cells.count) {
		fputc('\n', terminal->file);
		table_write_text(table, terminal, NULL);
	}
	table_deinit(table);
}

static void write_totals(const struct profile *profile, const struct terminal *terminal)
{
	static const struct column columns[] = {{"TIME", COLUMN_NUMBER},
	                                        {"LONGEST", COLUMN_NUMBER},
	                                        {"N", COLUMN_NUMBER},
	                                        {"SYSTEM CALL", COLUMN_CODE}};
	struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(total, &profile->totals) {
		add_time(&table, total->ns, total->bounded_ns);
		table_add_duration(&table, STYLE_PLAIN, total->longest_ns);
		table_addf(&table, STYLE_PLAIN, "%" PRIu64, total->count);
		table_add(&table, STYLE_PLAIN, total->name);
	}
	finish_table(&table, terminal);
}

static void write_stretches(const struct stretches *list, const char *title, bool names_threads,
                            const struct terminal *terminal)
{
	const struct column columns[] = {
	    {"TIME", COLUMN_NUMBER}, {"AT", COLUMN_NUMBER}, {"THREAD", COLUMN_NUMBER, true}, {title, COLUMN_CODE}};
	struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(stretch, &list->kept) {
		add_time(&table, stretch->ns, stretch->is_bound);
		table_add_duration(&table, STYLE_PLAIN, stretch->start_ns);
		table_addf(&table, STYLE_PLAIN, "%.0" PRId32, names_threads ? stretch->tid : 0);
		table_addf(&table, STYLE_PLAIN, "%s%s", stretch->text,
		           stretch->is_unfinished ? " [never returned]" : "");
	}
	finish_table(&table, terminal);
}

static bool has_bounds(const struct stretches *list)
{
	VECTOR_EACH(stretch, &list->kept)
		if (stretch->is_bound)
			return true;
	return false;
}

void explain_report_write_text(const struct exec *exec, const struct profile *profile,
                               const struct terminal *terminal)
{
	write_heading(exec, profile, terminal);
	write_totals(profile, terminal);
	write_stretches(&profile->calls, "LONGEST CALLS", profile->thread_count > 1, terminal);
	write_stretches(&profile->gaps, "LONGEST GAPS, AFTER", profile->thread_count > 1, terminal);
	if (!has_bounds(&profile->calls) && !has_bounds(&profile->gaps))
		return;
	fputc('\n', terminal->file);
	terminal_printf(terminal, STYLE_FAINT, "<= marks an upper bound: the time to the next line.%s\n",
	                has_bounds(&profile->calls) ? " Record with strace -T for exact times." : "");
}

static json_t *totals_to_json(const struct profile *profile)
{
	json_t *array = json_array();
	VECTOR_EACH(total, &profile->totals) {
		json_t *object = json_object();
		json_set(object, "name", json_from_slice(total->name));
		json_set(object, "count", json_integer((json_int_t)total->count));
		json_set(object, "total_ns", json_integer(total->ns));
		json_set(object, "longest_ns", json_integer(total->longest_ns));
		json_set(object, "upper_bound", json_boolean(total->bounded_ns));
		json_push(array, object);
	}
	return array;
}

static json_t *stretches_to_json(const struct stretches *list)
{
	json_t *array = json_array();
	VECTOR_EACH(stretch, &list->kept) {
		json_t *object = json_object();
		json_set(object, "name", json_from_slice(stretch->name));
		json_set(object, "text", json_from_slice(slice_from_string(stretch->text)));
		json_set(object, "tid", json_from_measure(stretch->tid == TID_UNNAMED ? UNKNOWN : stretch->tid));
		json_set(object, "start_ns", json_integer(stretch->start_ns));
		json_set(object, "duration_ns", json_integer(stretch->ns));
		json_set(object, "upper_bound", json_boolean(stretch->is_bound));
		json_set(object, "unfinished", json_boolean(stretch->is_unfinished));
		json_push(array, object);
	}
	return array;
}

void explain_report_write_json(const struct exec *exec, const struct profile *profile,
                               const struct strings *warnings, FILE *out)
{
	json_t *document = json_object();
	json_set(document, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(document, "warnings", json_from_strings(warnings));
	json_set(document, "exec", exec_json_create(exec, true));
	json_set(document, "call_count", json_integer((json_int_t)profile->call_count));
	json_set(document, "thread_count", json_integer((json_int_t)profile->thread_count));
	json_set(document, "in_calls_ns", json_integer(profile->in_calls_ns));
	json_set(document, "in_gaps_ns", json_integer(profile->in_gaps_ns));
	json_set(document, "unsplit_ns", json_integer(profile->unsplit_ns));
	json_set(document, "syscalls", totals_to_json(profile));
	json_set(document, "calls", stretches_to_json(&profile->calls));
	json_set(document, "gaps", stretches_to_json(&profile->gaps));
	json_write(out, document);
	fputc('\n', out);
}

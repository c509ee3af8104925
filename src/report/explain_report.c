#include "report/explain_report.h"

#include <inttypes.h>

#include "format/table.h"
#include "launch/exec_site.h"
#include "report/cause_text.h"
#include "report/command_line.h"
#include "report/exec_fields.h"
#include "report/exec_json.h"

/* UNKNOWN in a log without timestamps. */
static int64_t if_timed(const struct explanation *explanation, int64_t ns)
{
	return explanation->summary->log.timed ? ns : UNKNOWN;
}

static void write_exec_heading(const struct exec *exec, bool timed, const struct document *document)
{
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, exec, document->width);
	document_write(document, STYLE_STRONG, buffer_slice(&text));
	fprintf(document->file, "\nid %" PRIu32, exec->id);
	if (timed)
		fprintf(document->file, ", started at %s, ran for %s, self %s", duration_format(exec->start_ns).text,
		        duration_format(exec->duration_ns).text, duration_format(exec->self_ns).text);
	if (exec->cpu_ns != UNKNOWN)
		fprintf(document->file, ", CPU %s", duration_format(exec->cpu_ns).text);
	struct fate_text ending = fate_describe(exec->fate);
	if (ending.text[0])
		document_printf(document, ending.style, " [%s]", ending.text);
	if (exec_is_slowed_by_tracer(exec))
		document_printf(document, STYLE_FAINT, " [mostly strace's time]");
}

static void write_run_heading(const struct summary *summary, const struct document *document)
{
	document_printf(document, STYLE_STRONG, "The whole log");
	fputc('\n', document->file);
	if (summary->log.timed)
		fprintf(document->file, "%s, ", duration_format(summary->log.last_ns).text);
	fprintf(document->file, "%" PRIu64 " exec%s", summary->exec_count, plural(summary->exec_count));
}

static void write_call_summary(const struct profile *profile, bool timed, FILE *out)
{
	fprintf(out, "\n%" PRIu64 " call%s", profile->call_count, plural(profile->call_count));
	if (profile->thread_count > 1)
		fprintf(out, ", summed over %" PRIu64 " %s", profile->thread_count,
		        profile->is_of_whole_run ? "processes and threads" : "threads");
	fprintf(out, ": %s in calls", duration_format(profile->in_calls_ns).text);
	if (timed)
		fprintf(out, ", %s between them, %s that could be either", duration_format(profile->in_gaps_ns).text,
		        duration_format(profile->unsplit_ns).text);
	fputc('\n', out);
	if (profile->is_of_whole_run && profile->in_waits_ns)
		fprintf(out, "%s of the time in calls is parents waiting for their children\n",
		        duration_format(profile->in_waits_ns).text);
}

static void write_recorded(const struct explanation *explanation, FILE *out)
{
	static const char *const readings[] = {
	    [ACTIVITY_WAITING] =
	        "It mostly waited: for a disk, the network, a timer, another process or a free core.",
	    [ACTIVITY_MIXED] =
	        "It computed for part of its self time, and waited for the rest, if only for a free core.",
	    [ACTIVITY_COMPUTING] = "It mostly computed. A profiler such as `perf record -g` shows where.",
	};
	const struct exec *exec = explanation->exec;
	uint64_t threads = explanation->profile->threads_started + 1;
	fprintf(out, "\n%" PRIu64 " thread%s", threads, plural(threads));
	if (exec->max_rss_bytes != UNKNOWN)
		fprintf(out, ", peak memory %s",
		        exec_field_format(&exec_fields[FIELD_MAX_RSS], exec->max_rss_bytes).text);
	fputc('\n', out);
	if (explanation->children_ns > 0)
		fprintf(out, "\nIts children ran for %s of its time: see `exectime blame --id %" PRIu32 "`.",
		        duration_format(explanation->children_ns).text, exec->id);
	if (explanation->profile->causes.count && explanation->activity == ACTIVITY_COMPUTING)
		fprintf(out, "\n%s", readings[ACTIVITY_COMPUTING]);
	else if (explanation->profile->causes.count && explanation->children_ns <= 0)
		return;
	else if (!explanation->profile->causes.count && explanation->activity != ACTIVITY_UNKNOWN)
		fprintf(out, "\nIt used %s of CPU time, against %s of self time.\n%s",
		        duration_format(exec->cpu_ns).text, duration_format(exec->self_ns).text,
		        readings[explanation->activity]);
	fputc('\n', out);
}

static void add_time(struct table *table, int64_t ns, bool is_bound)
{
	table_addf(table, STYLE_STRONG, "%s%s", is_bound ? "<=" : "", duration_format(ns).text);
}

/* Writes the table unless it is empty, and frees it. */
static void finish_table(struct table *table, const struct document *document)
{
	if (table->cells.count) {
		fputc('\n', document->file);
		table_write(table, document, NULL);
	}
	table_deinit(table);
}

static void write_totals(const struct profile *profile, const struct document *document)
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
	finish_table(&table, document);
}

static void write_causes(const struct explanation *explanation, const struct document *document)
{
	static const struct column columns[] = {
	    {"TIME", COLUMN_NUMBER}, {"%", COLUMN_NUMBER}, {"SELF TIME, BY CAUSE", COLUMN_CODE}};
	const struct profile *profile = explanation->profile;
	struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < MIN(profile->causes.count, profile->limit); i++) {
		const struct cause_time *time = &profile->causes.items[i];
		table_add_duration(&table, STYLE_STRONG, time->ns);
		table_addf(&table, STYLE_PLAIN, "%.0f%%",
		           100.0 * (double)time->ns / (double)explanation->exec->self_ns);
		text.length = 0;
		cause_text_add(&text, time->cause, time->on, exec_site_home(explanation->exec));
		table_add(&table, STYLE_PLAIN, buffer_slice(&text));
	}
	finish_table(&table, document);
}

static void write_stretches(const struct explanation *explanation, const struct stretches *list,
                            const char *title, const struct document *document)
{
	const struct column columns[] = {{"TIME", COLUMN_NUMBER},
	                                 {"AT", COLUMN_NUMBER, true},
	                                 {"ID", COLUMN_NUMBER, true},
	                                 {"THREAD", COLUMN_NUMBER, true},
	                                 {title, COLUMN_CODE}};
	struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(stretch, &list->kept) {
		add_time(&table, stretch->ns, stretch->is_bound);
		table_addf(&table, STYLE_PLAIN, "%s",
		           explanation->summary->log.timed ? duration_format(stretch->start_ns).text : "");
		table_addf(&table, STYLE_PLAIN, "%.0" PRIu32, explanation->exec ? 0 : stretch->exec_id);
		table_addf(&table, STYLE_PLAIN, "%.0" PRId32,
		           explanation->profile->thread_count > 1 ? stretch->tid : 0);
		table_addf(&table, STYLE_PLAIN, "%s%s", stretch->text,
		           stretch->is_unfinished ? " [never returned]" : "");
	}
	finish_table(&table, document);
}

static bool has_bounds(const struct stretches *list)
{
	VECTOR_EACH(stretch, &list->kept)
		if (stretch->is_bound)
			return true;
	return false;
}

void explain_report_write_text(const struct explanation *explanation, const struct document *document)
{
	const struct log_facts *log = &explanation->summary->log;
	const struct profile *profile = explanation->profile;
	if (explanation->exec)
		write_exec_heading(explanation->exec, log->timed, document);
	else
		write_run_heading(explanation->summary, document);
	if (explanation->exec && log->from_recorder) {
		write_recorded(explanation, document->file);
		write_causes(explanation, document);
		return;
	}
	write_call_summary(profile, log->timed, document->file);
	write_totals(profile, document);
	write_stretches(explanation, &profile->calls, "LONGEST CALLS", document);
	write_stretches(explanation, &profile->gaps, "LONGEST GAPS, AFTER", document);
	if (!has_bounds(&profile->calls) && !has_bounds(&profile->gaps))
		return;
	fputc('\n', document->file);
	document_printf(document, STYLE_FAINT, "<= marks an upper bound: the time to the next line.%s\n",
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

static json_t *stretches_to_json(const struct explanation *explanation, const struct stretches *list)
{
	json_t *array = json_array();
	VECTOR_EACH(stretch, &list->kept) {
		json_t *object = json_object();
		json_set(object, "name", json_from_slice(stretch->name));
		json_set(object, "text", json_from_slice(slice_from_string(stretch->text)));
		json_set(object, "tid", json_from_measure(stretch->tid == TID_UNNAMED ? UNKNOWN : stretch->tid));
		json_set(object, "exec_id", json_from_measure(stretch->exec_id ? stretch->exec_id : UNKNOWN));
		json_set(object, "start_ns", json_from_measure(if_timed(explanation, stretch->start_ns)));
		json_set(object, "duration_ns", json_integer(stretch->ns));
		json_set(object, "upper_bound", json_boolean(stretch->is_bound));
		json_set(object, "unfinished", json_boolean(stretch->is_unfinished));
		json_push(array, object);
	}
	return array;
}

void explain_report_write_json(const struct explanation *explanation, const struct strings *warnings, FILE *out)
{
	static const char *const activities[] = {
	    [ACTIVITY_WAITING] = "waiting", [ACTIVITY_MIXED] = "mixed", [ACTIVITY_COMPUTING] = "computing"};
	/* A recorded log has no real system calls to summarise: its call lines only mark forks and exits. */
	static const struct profile no_calls = {
	    .in_calls_ns = UNKNOWN, .in_gaps_ns = UNKNOWN, .unsplit_ns = UNKNOWN};
	const struct log_facts *log = &explanation->summary->log;
	const struct profile *profile = log->from_recorder ? &no_calls : explanation->profile;
	uint64_t threads = log->from_recorder ? explanation->profile->threads_started + 1 : profile->thread_count;

	json_t *document = json_object();
	json_set(document, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(document, "warnings", json_from_strings(warnings));
	json_set(document, "exec",
	         explanation->exec ? exec_json_create(explanation->exec, log->timed, NULL) : json_null());
	json_set(document, "activity",
	         explanation->activity == ACTIVITY_UNKNOWN ? json_null()
	                                                   : json_string(activities[explanation->activity]));
	json_set(document, "causes", cause_text_json(&explanation->profile->causes, "self_ns"));
	json_set(document, "call_count",
	         json_from_measure(log->from_recorder ? UNKNOWN : (int64_t)profile->call_count));
	json_set(document, "thread_count", json_integer((json_int_t)threads));
	json_set(document, "in_calls_ns", json_from_measure(profile->in_calls_ns));
	json_set(document, "in_gaps_ns", json_from_measure(if_timed(explanation, profile->in_gaps_ns)));
	json_set(document, "unsplit_ns", json_from_measure(if_timed(explanation, profile->unsplit_ns)));
	json_set(document, "syscalls", totals_to_json(profile));
	json_set(document, "calls", stretches_to_json(explanation, &profile->calls));
	json_set(document, "gaps", stretches_to_json(explanation, &profile->gaps));
	json_write(out, document);
	fputc('\n', out);
}

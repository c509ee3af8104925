/* The default report for programs: JSON, CSV and snapd's format. */
#include "report/overview.h"

#include "base/signals.h"
#include "format/escape.h"
#include "format/table.h"
#include "label/label.h"
#include "report/command_line.h"
#include "report/exec_json.h"

void overview_write_json(const struct overview *overview, FILE *out)
{
	struct json_stream stream = exec_json_begin(out, overview->summary, overview->warnings);
	VECTOR_EACH(exec, &overview->slowest->execs) {
		json_t *object = exec_json_create(*exec, true);
		launch_chain_set_json(overview->launches, *exec, object);
		json_stream_add(&stream, object);
	}
	json_stream_end(&stream);
}

static void add_csv_row(struct table *table, const struct exec *exec)
{
	const struct exec *parent = exec_parent(exec);
	int32_t pid = exec->process->pid;
	const int64_t figures[] = {exec->id,
	                           parent ? parent->id : UNKNOWN,
	                           pid == TID_UNNAMED ? UNKNOWN : pid,
	                           exec->start_ns,
	                           exec->duration_ns,
	                           exec->self_ns,
	                           exec->cpu_ns,
	                           exec->max_rss_bytes};
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		table_add_measure(table, figures[i]);

	const char *signal = signal_name(exec->fate.signal);
	AUTO_BUFFER struct buffer text = {0};
	table_add(table, STYLE_PLAIN, slice_from_string(exec_end_name(exec->fate)));
	table_add_measure(table, exec->fate.exit_code < 0 ? UNKNOWN : exec->fate.exit_code);
	table_add(table, STYLE_PLAIN, slice_from_string(signal ? signal : ""));
	table_add(table, STYLE_PLAIN, label_of(exec, &text));
	table_add(table, STYLE_PLAIN, exec_path(exec));
	text.length = 0;
	command_line_add(&text, exec, false);
	table_add(table, STYLE_PLAIN, buffer_slice(&text));
}

void overview_write_csv(const struct overview *overview, FILE *out)
{
	static const struct column columns[] = {
	    {"id"},
	    {"parent"},
	    {"pid"},
	    {"start_ns"},
	    {"duration_ns"},
	    {"self_ns"},
	    {"cpu_ns"},
	    {"max_rss_bytes"},
	    {"end", COLUMN_WORDS},
	    {"exit_code"},
	    {"signal", COLUMN_WORDS},
	    {"label", COLUMN_CODE},
	    {"path", COLUMN_CODE},
	    {"command", COLUMN_CODE},
	};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(exec, &overview->slowest->execs)
		add_csv_row(&table, *exec);
	table_write_csv(&table, out);
}

static int compare_ends(const void *left, const void *right)
{
	const struct exec *a = *(const struct exec *const *)left, *b = *(const struct exec *const *)right;
	return exec_end_ns(a) != exec_end_ns(b) ? COMPARE(exec_end_ns(a), exec_end_ns(b))
	                                        : exec_compare_start(a, b);
}

void overview_write_snapd(const struct overview *overview, FILE *out)
{
	if (!overview->slowest->execs.count)
		return;
	VECTOR(const struct exec *) by_end = {0};
	VECTOR_EACH(exec, &overview->slowest->execs)
		VECTOR_PUSH(&by_end, *exec);
	VECTOR_SORT(&by_end, compare_ends);

	fprintf(out, "Slowest %zu exec calls during snap run:\n", by_end.count);
	VECTOR_EACH(exec, &by_end) {
		AUTO_BUFFER struct buffer path = {0};
		escape_controls(&path, exec_path(*exec));
		fprintf(out, "  %ss %s\n", duration_format_seconds((*exec)->duration_ns, 3).text, buffer_string(&path));
	}
	fprintf(out, "Total time: %ss\n", duration_format_seconds(overview->summary->log.last_ns, 3).text);
	VECTOR_FREE(&by_end);
}

/* The default report for programs: JSON, CSV and snapd's format. */

#include "base/signals.h"
#include "label/label.h"
#include "overview_parts.h"
#include "report/command_line.h"
#include "report/exec_fields.h"
#include "report/exec_json.h"
#include "report/launch_json.h"

void overview_write_json(const struct overview *overview, const struct document *document)
{
	struct json_stream stream = exec_json_begin(document->file, overview->summary, overview->warnings, "execs");
	CLEANUP(launch_json_deinit) struct launch_json chains = {overview->launches};
	VECTOR_EACH(row, overview->rows)
		json_stream_add_more(&stream, exec_json_create(row->exec, true, overview->launches),
		                     launch_json_members(&chains, row->exec));
	json_stream_end(&stream);
}

static void add_fields(struct table *table, const struct exec *exec, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		table_add_measure(table, exec_fields[i].get(exec));
}

static void add_csv_row(struct table *table, const struct exec *exec)
{
	const char *signal = signal_name(exec->fate.signal);
	AUTO_BUFFER struct buffer text = {0};
	add_fields(table, exec, FIELD_ID, FIELD_EXIT_CODE);
	add_fields(table, exec, FIELD_FIRST_USAGE, FIELD_FIRST_UNNAMED);
	table_add(table, STYLE_PLAIN, slice_from_string(exec_end_name(exec->fate)));
	add_fields(table, exec, FIELD_EXIT_CODE, FIELD_FIRST_USAGE);
	table_add(table, STYLE_PLAIN, slice_from_string(signal ? signal : ""));
	table_add(table, STYLE_PLAIN, label_of(exec, &text));
	table_add(table, STYLE_PLAIN, exec_path(exec));
	text.length = 0;
	command_line_add(&text, exec);
	table_add(table, STYLE_PLAIN, buffer_slice(&text));
	add_fields(table, exec, FIELD_FIRST_UNNAMED, exec_field_count);
}

static void add_field_columns(struct table_columns *columns, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		VECTOR_PUSH(columns, {exec_fields[i].key});
}

/* Scripts read columns by position, so a new field goes at the end. */
void overview_write_csv(const struct overview *overview, const struct document *document)
{
	struct table_columns columns = {0};
	add_field_columns(&columns, FIELD_ID, FIELD_EXIT_CODE);
	add_field_columns(&columns, FIELD_FIRST_USAGE, FIELD_FIRST_UNNAMED);
	VECTOR_PUSH(&columns, {"end", COLUMN_WORDS});
	add_field_columns(&columns, FIELD_EXIT_CODE, FIELD_FIRST_USAGE);
	VECTOR_PUSH(&columns, {"signal", COLUMN_WORDS});
	VECTOR_PUSH(&columns, {"label", COLUMN_CODE});
	VECTOR_PUSH(&columns, {"path", COLUMN_CODE});
	VECTOR_PUSH(&columns, {"command", COLUMN_CODE});
	add_field_columns(&columns, FIELD_FIRST_UNNAMED, exec_field_count);

	CLEANUP(table_deinit) struct table table = {columns.items, columns.count};
	VECTOR_EACH(row, overview->rows)
		add_csv_row(&table, row->exec);
	table_write(&table, document, NULL);
	VECTOR_FREE(&columns);
}

static int compare_ends(const void *left, const void *right)
{
	const struct exec *a = *(const struct exec *const *)left, *b = *(const struct exec *const *)right;
	return exec_end_ns(a) != exec_end_ns(b) ? COMPARE(exec_end_ns(a), exec_end_ns(b))
	                                        : exec_compare_start(a, b);
}

void overview_write_snapd(const struct overview *overview, const struct document *document)
{
	if (!overview->rows->count)
		return;
	VECTOR(const struct exec *) by_end = {0};
	VECTOR_EACH(row, overview->rows)
		VECTOR_PUSH(&by_end, row->exec);
	VECTOR_SORT(&by_end, compare_ends);

	fprintf(document->file, "Slowest %zu exec calls during snap run:\n", by_end.count);
	VECTOR_EACH(exec, &by_end) {
		AUTO_BUFFER struct buffer path = {0};
		escape_controls(&path, exec_path(*exec));
		fprintf(document->file, "  %ss %s\n", duration_format_seconds((*exec)->duration_ns, 3).text,
		        buffer_string(&path));
	}
	fprintf(document->file, "Total time: %ss\n",
	        duration_format_seconds(overview->summary->log.last_ns, 3).text);
	VECTOR_FREE(&by_end);
}

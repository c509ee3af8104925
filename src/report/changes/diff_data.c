/* A diff for programs: JSON and CSV. */
#include "format/table.h"
#include "report/diff_report.h"
#include "verdict_words.h"

static const char *const kind_names[] = {
    [STEP_EXECS] = "label", [STEP_PIPELINE] = "pipeline", [STEP_OTHER] = "other"};

static const struct column columns[] = {{"label", COLUMN_CODE},
                                        {"old_label", COLUMN_CODE},
                                        {"change", COLUMN_WORDS},
                                        {"old_count"},
                                        {"new_count"},
                                        {"old_path_ns"},
                                        {"new_path_ns"},
                                        {"old_self_ns"},
                                        {"new_self_ns"},
                                        {"old_cpu_ns"},
                                        {"new_cpu_ns"},
                                        {"arguments_added", COLUMN_CODE},
                                        {"arguments_removed", COLUMN_CODE},
                                        {"started_at", COLUMN_CODE}};

enum {
	FIRST_NUMBER = 3,
	NUMBERS = 8,
};

struct row_numbers {
	int64_t of[NUMBERS]; /* in the order of the columns */
};

static struct row_numbers numbers_of(const struct diff_row *row)
{
	return (struct row_numbers){{row->old.of[METRIC_COUNT], row->new.of[METRIC_COUNT], row->old.path_ns,
	                             row->new.path_ns, row->old.of[METRIC_SELF], row->new.of[METRIC_SELF],
	                             row->old.of[METRIC_CPU], row->new.of[METRIC_CPU]}};
}

static json_t *row_json(const struct diff_row *row)
{
	json_t *object = json_object();
	json_set(object, "label", json_from_slice(row->label));
	json_set(object, "old_label", json_from_slice_or_null(row->old_label));
	json_set(object, "change", json_string(diff_change_name(row->change)));
	struct row_numbers numbers = numbers_of(row);
	for (size_t i = 0; i < NUMBERS; i++)
		json_set(object, columns[FIRST_NUMBER + i].title, json_from_measure(numbers.of[i]));
	json_set(object, "arguments_added", json_from_strings(&row->arguments.added.words));
	json_set(object, "arguments_removed", json_from_strings(&row->arguments.removed.words));
	json_set(object, "started_at", verdict_line_json(&row->line));
	json_set(object, "kind", json_string(row->is_folded ? "program" : kind_names[row->kind]));
	if (row->arguments.new_program) {
		json_set(object, "old_program", json_from_slice(slice_from_string(row->arguments.old_program)));
		json_set(object, "new_program", json_from_slice(slice_from_string(row->arguments.new_program)));
	}
	return object;
}

void diff_report_write_json(const struct diff_view *view, FILE *out)
{
	const struct diff *diff = view->diff;
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "warnings", json_from_strings(view->warnings));
	json_set(head, "old_total_ns", json_integer(diff->old->total_ns));
	json_set(head, "new_total_ns", json_integer(diff->new->total_ns));
	json_set(head, "old_parallelism_percent", json_integer((json_int_t)(100 * diff->old->parallelism + 0.5)));
	json_set(head, "new_parallelism_percent", json_integer((json_int_t)(100 * diff->new->parallelism + 0.5)));
	struct json_stream stream = json_stream_begin(out, head, "rows");
	VECTOR_EACH(row, &diff->rows)
		json_stream_add(&stream, row_json(row));
	json_stream_end(&stream);
}

static void add_joined(struct table *table, const struct strings *words)
{
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(word, words)
		buffer_addf(&text, "%s%s", text.length ? " " : "", *word);
	table_add(table, STYLE_PLAIN, buffer_slice(&text));
}

void diff_report_write_csv(const struct diff_view *view, FILE *out)
{
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(row, &view->diff->rows) {
		table_add(&table, STYLE_PLAIN, row->label);
		table_add(&table, STYLE_PLAIN, row->old_label);
		table_add(&table, STYLE_PLAIN, slice_from_string(diff_change_name(row->change)));
		struct row_numbers numbers = numbers_of(row);
		for (size_t i = 0; i < NUMBERS; i++)
			table_add_measure(&table, numbers.of[i]);
		add_joined(&table, &row->arguments.added.words);
		add_joined(&table, &row->arguments.removed.words);
		if (row->line.file)
			table_addf(&table, STYLE_PLAIN, "%s:%u", row->line.file, (unsigned)row->line.number);
		else
			table_add(&table, STYLE_PLAIN, SLICE(""));
	}
	table_write_csv(&table, out);
}

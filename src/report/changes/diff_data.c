/* A diff for programs: JSON and CSV. */
#include "event/job_limit.h"
#include "format/table.h"
#include "report/diff_report.h"
#include "report/diff_words.h"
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
	json_set(object, "cut_off", json_boolean(row->is_cut_off));
	if (row->arguments.new_program) {
		json_set(object, "old_program", json_from_slice(slice_from_string(row->arguments.old_program)));
		json_set(object, "new_program", json_from_slice(slice_from_string(row->arguments.new_program)));
	}
	return object;
}

static json_t *cause_json(const struct diff_cause *cause)
{
	AUTO_BUFFER struct buffer text = {0};
	diff_words_add_cause(&text, cause);
	bool is_wait = cause->kind == DIFF_CAUSE_WAIT, is_jobs = cause->kind == DIFF_CAUSE_JOBS;
	json_t *object = json_object();
	json_set(object, "kind", json_string(diff_cause_kind_name(cause->kind)));
	json_set(object, "change_ns", json_integer(cause->ns));
	json_set(object, "message", json_from_slice(buffer_slice(&text)));
	json_set(object, "label", cause->step ? json_from_slice(cause->step->label) : json_null());
	json_set(object, "steps", json_integer((json_int_t)cause->step_count));
	const int64_t values[] = {cause->old_value, cause->new_value};
	for (size_t i = 0; i < COUNT_OF(values); i++)
		json_set(object, i ? "new" : "old",
		         !cause->step || (is_jobs && values[i] == JOBS_UNLIMITED) ? json_null()
		                                                                  : json_integer(values[i]));
	json_set(object, "arguments_added", json_from_strings(&cause->arguments.added.words));
	json_set(object, "arguments_removed", json_from_strings(&cause->arguments.removed.words));
	json_set(object, "wait", is_wait ? json_string(cause_name(cause->wait)) : json_null());
	json_set(object, "on", json_from_slice_or_null(cause->waited_on));
	return object;
}

void diff_report_write_json(const struct diff *diff, const struct strings *warnings, FILE *out)
{
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "warnings", json_from_strings(warnings));
	json_set(head, "old_total_ns", json_integer(diff->old->total_ns));
	json_set(head, "new_total_ns", json_integer(diff->new->total_ns));
	json_set(head, "old_parallelism_percent", json_integer((json_int_t)(100 * diff->old->parallelism + 0.5)));
	json_set(head, "new_parallelism_percent", json_integer((json_int_t)(100 * diff->new->parallelism + 0.5)));
	json_t *causes = json_array();
	VECTOR_EACH(cause, &diff->causes)
		json_push(causes, cause_json(cause));
	json_set(head, "causes", causes);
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

void diff_report_write_csv(const struct diff *diff, const struct document *document)
{
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(row, &diff->rows) {
		table_add(&table, STYLE_PLAIN, row->label);
		table_add(&table, STYLE_PLAIN, row->old_label);
		table_add(&table, STYLE_PLAIN, slice_from_string(diff_change_name(row->change)));
		struct row_numbers numbers = numbers_of(row);
		for (size_t i = 0; i < NUMBERS; i++)
			table_add_measure(&table, numbers.of[i]);
		add_joined(&table, &row->arguments.added.words);
		add_joined(&table, &row->arguments.removed.words);
		if (row->line.file)
			table_addf(&table, STYLE_PLAIN, "%s%s%.0u", row->line.file, row->line.number ? ":" : "",
			           (unsigned)row->line.number);
		else
			table_add(&table, STYLE_PLAIN, SLICE(""));
	}
	table_write(&table, document, NULL);
}

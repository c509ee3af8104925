/* What changed between two runs, in the words and rows of the text, as JSON for the page. */
#include "html_data.h"
#include "report/diff_words.h"

static json_t *describe_side(struct slice label, const struct sample *sample)
{
	json_t *side = json_object();
	json_set(side, "label", export_text(label));
	json_set(side, "count", json_integer(sample->of[METRIC_COUNT]));
	json_set(side, "onPath", json_integer(sample->path_ns));
	json_set(side, "self", json_from_measure(sample->of[METRIC_SELF]));
	json_set(side, "cpu", json_from_measure(sample->of[METRIC_CPU]));
	return side;
}

/* A variable of theme.css. */
static const char *colour_of(const struct diff *diff, const struct diff_row *row)
{
	int trend = diff_row_trend(diff, row);
	return trend > 0                           ? "slower"
	       : trend < 0                         ? "faster"
	       : diff_row_differs_beyond_time(row) ? "altered"
	                                           : "other";
}

static json_t *describe_row(struct export_writer *writer, const struct diff *diff, const struct diff_row *row)
{
	json_t *object = json_object();
	json_set(object, "old", describe_side(row->old_label, &row->old));
	json_set(object, "new", describe_side(row->label, &row->new));
	json_set(object, "change", json_string(diff_change_name(row->change)));
	json_set(object, "mark", diff_words_mark(row) ? json_string(diff_words_mark(row)) : json_null());
	json_set(object, "colour", json_string(colour_of(diff, row)));
	json_set(object, "foldedInto", diff_row_step(row) ? json_integer(row->folded_into) : json_null());
	json_set(object, "cause", json_integer(row->cause));
	diff_words_add_arguments(&writer->raw, &row->arguments);
	json_set(object, "arguments", export_take_text(&writer->raw));
	json_set(object, "argumentsAdded", export_texts(&row->arguments.added.words));
	json_set(object, "argumentsRemoved", export_texts(&row->arguments.removed.words));
	return object;
}

static void write_rows(struct export_writer *writer, const char *key, const struct diff *diff,
                       const struct diff_rows *rows)
{
	struct page_list list = page_list_begin(writer, key);
	VECTOR_EACH(row, rows)
		json_add(&page_list_next(&list)->out, describe_row(writer, diff, row));
	page_list_end(&list);
}

static json_t *describe_cause(struct export_writer *writer, const struct diff *diff,
                              const struct diff_cause *cause)
{
	json_t *object = json_object();
	json_set(object, "change", json_string(diff_words_change(cause->ns).text));
	json_set(object, "share", json_string(diff_words_share(diff, cause).text));
	json_set(object, "colour", json_string(cause->ns > 0 ? "slower" : cause->ns < 0 ? "faster" : "other"));
	json_set(object, "step", cause->step ? json_integer(cause->step - diff->steps.items) : json_null());
	diff_words_add_cause(&writer->raw, cause);
	json_set(object, "text", export_take_text(&writer->raw));
	return object;
}

void page_write_diff(struct export_writer *writer, const struct diff *diff)
{
	writer->raw.length = 0;
	export_add(writer, "{\"headline\": ");
	diff_words_add_headline(&writer->raw, diff);
	json_add(&writer->out, export_take_text(&writer->raw));
	diff_words_add_note(&writer->raw, diff);
	export_add_member(writer, "note", export_take_text(&writer->raw));
	struct page_list causes = page_list_begin(writer, "causes");
	VECTOR_EACH(cause, &diff->causes)
		json_add(&page_list_next(&causes)->out, describe_cause(writer, diff, cause));
	page_list_end(&causes);
	write_rows(writer, "rows", diff, &diff->rows);
	write_rows(writer, "steps", diff, &diff->steps);
	export_add(writer, "}");
}

/* The tables of `exectime predict`, as text or Markdown. */
#include "report/predict_report.h"

#include "format/table.h"

/* Writes nothing if the table has no rows. `title` may be empty. */
static void write_table(const struct document *document, const char *title, const struct table *table)
{
	if (!table->cells.count)
		return;
	AUTO_BUFFER struct buffer text = {0};
	buffer_add_string(&text, title);
	document_write_paragraph(document, STYLE_PLAIN, 0, &text);
	table_write(table, document, NULL);
	fputc('\n', document->file);
}

static void add_estimate(struct table *table, struct estimate estimate)
{
	AUTO_BUFFER struct buffer range = {0};
	predict_report_add_range(&range, estimate);
	table_add_duration(table, STYLE_STRONG, estimate.ns);
	table_add(table, STYLE_PLAIN, buffer_slice(&range));
}

static void write_curve(const struct document *document, const struct prediction *prediction)
{
	static const struct column columns[] = {{"Jobs and cores", COLUMN_NUMBER},
	                                        {"Elapsed", COLUMN_NUMBER},
	                                        {"Range", COLUMN_NUMBER},
	                                        {"Note", COLUMN_WORDS, true}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	for (const struct curve_point *point = prediction->curve; point < prediction->curve + CURVE_POINTS;
	     point++) {
		if (point->jobs == JOBS_UNLIMITED)
			table_add(&table, STYLE_PLAIN, SLICE("unlimited"));
		else
			table_addf(&table, STYLE_PLAIN, "%u", point->jobs);
		add_estimate(&table, point->elapsed);
		table_add(&table, STYLE_FAINT,
		          prediction_is_best_case(prediction, point->jobs) ? SLICE("best case") : SLICE(""));
	}
	write_table(document, "", &table);
}

static void write_chain(const struct document *document, const struct predict_report *report)
{
	static const struct column columns[] = {
	    {"Time", COLUMN_NUMBER}, {"ID", COLUMN_NUMBER}, {"Step", COLUMN_CODE}, {"Target", COLUMN_CODE, true}};
	const struct forest *forest = report->forest;
	const struct prediction *prediction = report->prediction;
	int64_t min_ns = prediction_min_step_ns(prediction, report->question->saving_count);
	int64_t whole_ns = prediction->curve[CURVE_POINTS - 1].elapsed.ns, rest_ns = whole_ns;
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(step, &prediction->chain) {
		if (step->duration_ns < min_ns)
			continue;
		const struct forest_exec *costliest = &forest->execs.items[step->costliest];
		table_add_duration(&table, STYLE_STRONG, step->duration_ns);
		table_addf(&table, STYLE_FAINT, "%u", forest->execs.items[step->exec].exec->id);
		table_add(&table, STYLE_PLAIN, forest_label(forest, costliest->label));
		table_add(&table, STYLE_PLAIN, exec_context(costliest->exec)->target);
		rest_ns -= step->duration_ns;
	}
	if (table.cells.count && rest_ns > whole_ns / 100) {
		table_add_duration(&table, STYLE_PLAIN, rest_ns);
		table_add(&table, STYLE_FAINT, SLICE(""));
		table_add(&table, STYLE_FAINT, SLICE("(everything between them)"));
		table_add(&table, STYLE_FAINT, SLICE(""));
	}
	write_table(document, "The chain of steps that no machine can shorten, in order:", &table);
}

static void write_savings(const struct document *document, const struct predict_report *report)
{
	static const struct column columns[] = {
	    {"Saves", COLUMN_NUMBER}, {"Range", COLUMN_NUMBER}, {"Own time", COLUMN_NUMBER}, {"Step", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(step, &report->prediction->savings) {
		add_estimate(&table, step->saving);
		table_add_duration(&table, STYLE_PLAIN, step->own_ns);
		table_add(&table, STYLE_PLAIN, forest_label(report->forest, step->label));
	}
	write_table(document, "What it would save, on the recorded machine, if one step took no time:", &table);
}

void predict_report_write(const struct predict_report *report, const struct document *document)
{
	const struct question *question = report->question;
	const struct prediction *prediction = report->prediction;
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {report->forest, &text, document_quoter(document)};
	if (question_is_asked(question)) {
		predict_report_add_answer(&wording, question, prediction);
		document_write_lines(document, STYLE_STRONG, 0, &text);
		fputc('\n', document->file);
		predict_report_add_basis(&wording, prediction, prediction_is_best_case(prediction, question->jobs));
		document_write_paragraph(document, STYLE_PLAIN, 0, &text);
	} else {
		predict_report_add_basis(&wording, prediction, prediction_is_best_case(prediction, JOBS_UNLIMITED));
		document_write_lines(document, STYLE_PLAIN, 0, &text);
		fputc('\n', document->file);
		write_curve(document, prediction);
		write_chain(document, report);
		write_savings(document, report);
		predict_report_add_conclusion(&text, prediction);
		document_write_paragraph(document, STYLE_STRONG, 0, &text);
	}
	document_write_warnings(document, report->warnings);
}

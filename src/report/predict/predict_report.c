/* The tables of `exectime predict`, as text or Markdown. */
#include "report/predict_report.h"

#include "format/escape.h"
#include "format/table.h"

/* Where the report goes: `terminal` is NULL for Markdown. */
struct predict_writer {
	const struct terminal *terminal;
	FILE *out;
	struct wording wording;
};

static void end_paragraph(const struct predict_writer *writer, enum style style, const char *spacing)
{
	if (writer->terminal)
		terminal_write_wrapped(writer->terminal, style, 0, writer->wording.out);
	else
		fprintf(writer->out, "%s\n", buffer_string(writer->wording.out));
	fputs(writer->terminal ? spacing : "\n", writer->out);
	writer->wording.out->length = 0;
}

static void end_table(const struct predict_writer *writer, struct table *table)
{
	if (writer->terminal)
		table_write_text(table, writer->terminal, NULL);
	else
		table_write_markdown(table, writer->out);
	fputc('\n', writer->out);
	table_deinit(table);
}

static void add_estimate(struct table *table, struct estimate estimate)
{
	AUTO_BUFFER struct buffer range = {0};
	predict_report_add_range(&range, estimate);
	table_add_duration(table, STYLE_STRONG, estimate.ns);
	table_add(table, STYLE_PLAIN, buffer_slice(&range));
}

static void write_curve(const struct predict_writer *writer, const struct prediction *prediction)
{
	static const struct column columns[] = {{"Jobs and cores", COLUMN_NUMBER},
	                                        {"Elapsed", COLUMN_NUMBER},
	                                        {"Range", COLUMN_NUMBER},
	                                        {"Note", COLUMN_WORDS, true}};
	struct table table = {columns, COUNT_OF(columns)};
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
	end_table(writer, &table);
}

static void write_chain(const struct predict_writer *writer, const struct predict_report *report)
{
	static const struct column columns[] = {
	    {"Time", COLUMN_NUMBER}, {"ID", COLUMN_NUMBER}, {"Step", COLUMN_CODE}, {"Target", COLUMN_CODE, true}};
	const struct forest *forest = report->forest;
	const struct prediction *prediction = report->prediction;
	int64_t min_ns = prediction_min_step_ns(prediction, report->question->saving_count);
	int64_t whole_ns = prediction->curve[CURVE_POINTS - 1].elapsed.ns, rest_ns = whole_ns;
	struct table table = {columns, COUNT_OF(columns)};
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
	if (!table.cells.count) {
		table_deinit(&table);
		return;
	}
	if (rest_ns > whole_ns / 100) {
		table_add_duration(&table, STYLE_PLAIN, rest_ns);
		table_add(&table, STYLE_FAINT, SLICE(""));
		table_add(&table, STYLE_FAINT, SLICE("(everything between them)"));
		table_add(&table, STYLE_FAINT, SLICE(""));
	}
	buffer_add_string(writer->wording.out, "The chain of steps that no machine can shorten, in order:");
	end_paragraph(writer, STYLE_PLAIN, "");
	end_table(writer, &table);
}

static void write_savings(const struct predict_writer *writer, const struct predict_report *report)
{
	static const struct column columns[] = {
	    {"Saves", COLUMN_NUMBER}, {"Range", COLUMN_NUMBER}, {"Own time", COLUMN_NUMBER}, {"Step", COLUMN_CODE}};
	if (!report->prediction->savings.count)
		return;
	struct table table = {columns, COUNT_OF(columns)};
	VECTOR_EACH(step, &report->prediction->savings) {
		add_estimate(&table, step->saving);
		table_add_duration(&table, STYLE_PLAIN, step->own_ns);
		table_add(&table, STYLE_PLAIN, forest_label(report->forest, step->label));
	}
	buffer_add_string(writer->wording.out,
	                  "What it would save, on the recorded machine, if one step took no time:");
	end_paragraph(writer, STYLE_PLAIN, "");
	end_table(writer, &table);
}

static void write_report(const struct predict_writer *writer, const struct predict_report *report)
{
	const struct question *question = report->question;
	const struct prediction *prediction = report->prediction;
	if (question_is_asked(question)) {
		predict_report_add_answer(&writer->wording, question, prediction);
		end_paragraph(writer, STYLE_STRONG, "\n");
		predict_report_add_basis(&writer->wording, prediction,
		                         prediction_is_best_case(prediction, question->jobs));
		end_paragraph(writer, STYLE_PLAIN, "");
		return;
	}
	predict_report_add_basis(&writer->wording, prediction, prediction_is_best_case(prediction, JOBS_UNLIMITED));
	end_paragraph(writer, STYLE_PLAIN, "\n");
	write_curve(writer, prediction);
	write_chain(writer, report);
	write_savings(writer, report);
	predict_report_add_conclusion(writer->wording.out, prediction);
	end_paragraph(writer, STYLE_STRONG, "");
}

void predict_report_write_text(const struct predict_report *report, const struct terminal *terminal)
{
	AUTO_BUFFER struct buffer text = {0};
	write_report(&(struct predict_writer){terminal, terminal->file, {report->forest, &text, escape_terminal}},
	             report);
}

void predict_report_write_markdown(const struct predict_report *report, FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	write_report(&(struct predict_writer){NULL, out, {report->forest, &text, escape_markdown_code}}, report);
	table_write_markdown_warnings(report->warnings, out);
}

/* A prediction in sentences, for the text, Markdown and the page. */
#include "report/predict_report.h"

#define RECORD_IT "`exectime record -- COMMAND`"

void predict_report_add_warnings(const struct forest *forest, const struct prediction *prediction,
                                 struct strings *warnings)
{
	if (prediction->gaps & GAP_NO_CPU_TIMES)
		strings_addf(warnings,
		             "an strace log shows neither CPU times nor files, so every job is taken to have a core, "
		             "and the ranges are wide; " RECORD_IT " gives a better answer");
	if (prediction->gaps & GAP_NO_CORE_WAITS)
		strings_addf(warnings,
		             "the log does not show how long each step waited for a core, so the ranges are wide; "
		             "record it again with " RECORD_IT);
	if (prediction->gaps & GAP_CROWDED)
		strings_addf(
		    warnings,
		    "the steps spent %.0f%% of their time waiting for a core, so the ranges are wide; for narrower "
		    "ones, run " RECORD_IT " on an idle machine with no more jobs than cores",
		    100 * prediction->core_wait_share);
	if (prediction->gaps & GAP_SERIAL)
		strings_addf(warnings,
		             "one job ran at a time, so only files show which job needs which, and the ranges for "
		             "more jobs are wide; for narrower ones, run " RECORD_IT " with several jobs");
	if (prediction->gaps & GAP_UNKNOWN_RUNNER)
		strings_addf(
		    warnings,
		    "%.*s ran jobs at once by rules that are not known, so they keep their recorded order and the "
		    "ranges are wide; to measure another number of jobs, run " RECORD_IT " with it",
		    SLICE_ARGS(forest_exec_label(forest, prediction->unknown_runner)));
}

static void add_machine(struct buffer *out, uint32_t jobs, int64_t millicores)
{
	if (jobs == JOBS_UNLIMITED)
		buffer_add_string(out, " with unlimited jobs");
	else if (jobs)
		buffer_addf(out, " with %u job%s", jobs, plural(jobs));
	if (millicores > 0)
		buffer_addf(out, " on %g core%s", (double)millicores / 1000, millicores == 1000 ? "" : "s");
}

void predict_report_add_range(struct buffer *out, struct estimate estimate)
{
	buffer_addf(out, "%s to %s", duration_format(estimate.low_ns).text, duration_format(estimate.high_ns).text);
}

void predict_report_add_answer(const struct wording *wording, const struct question *question,
                               const struct prediction *prediction)
{
	struct buffer *out = wording->out;
	buffer_addf(out, "About %s (", duration_format(prediction->answer.ns).text);
	predict_report_add_range(out, prediction->answer);
	buffer_add_char(out, ')');
	add_machine(out, question->jobs ? question->jobs : prediction->recorded_jobs,
	            question->millicores ? question->millicores : prediction->recorded_millicores);
	VECTOR_EACH(speedup, &question->speedups) {
		buffer_add_string(out, speedup == question->speedups.items ? ", with " : " and ");
		finding_text_add_name(wording, speedup->pattern);
		if (speedup->factor > 0)
			buffer_addf(out, " taking %g%% less time", 100 - 100 * (double)speedup->factor);
		else
			buffer_add_string(out, " removed");
	}
	int64_t saving_ns = prediction->replay_ns - prediction->answer.ns;
	if (llabs(saving_ns) <= prediction->replay_ns / 200)
		buffer_add_string(out, ". That changes nothing.");
	else
		buffer_addf(out, ". That %s %s (%.0f%%).", saving_ns > 0 ? "saves" : "adds",
		            duration_format(llabs(saving_ns)).text,
		            duration_percent(llabs(saving_ns), prediction->replay_ns));
}

void predict_report_add_basis(const struct wording *wording, const struct prediction *prediction,
                              bool has_more_jobs)
{
	struct buffer *out = wording->out;
	buffer_addf(out, "The recording took %s", duration_format(forest_elapsed_ns(wording->forest)).text);
	add_machine(out, prediction->recorded_jobs, prediction->recorded_millicores);
	buffer_addf(out, ", and its simulation takes %s. ", duration_format(prediction->replay_ns).text);
	if (prediction->runner == FOREST_NONE) {
		buffer_add_string(out, "No known job runner ran, so all its steps keep their order.");
		return;
	}
	buffer_addf(out, "That rests on %zu job%s, chiefly of ", prediction->job_count,
	            plural(prediction->job_count));
	finding_text_add_name(wording, forest_exec_label(wording->forest, prediction->runner));
	buffer_addf(out, ", with %zu %s shown by files and %zu by free job slots.",
	            prediction->file_dependency_count,
	            prediction->file_dependency_count == 1 ? "dependency" : "dependencies",
	            prediction->slot_dependency_count);
	if (has_more_jobs)
		buffer_add_string(
		    out, " More jobs than were recorded is a best case, since a dependency may not have shown.");
}

void predict_report_add_conclusion(struct buffer *out, const struct prediction *prediction)
{
	uint32_t enough = prediction->enough_jobs;
	if (prediction->gaps & GAP_UNKNOWN_RUNNER) {
		buffer_add_string(out, "This recording does not show how many cores the run could use.");
		return;
	}
	buffer_addf(out, "More than %u core%s gain%s under %d%%", enough, plural(enough), enough == 1 ? "s" : "",
	            ENOUGH_PERCENT);
	int64_t best_ns = prediction->curve[CURVE_POINTS - 1].elapsed.ns;
	buffer_addf(out, ", and no machine makes the run shorter than about %s.", duration_format(best_ns).text);
}

/* The JSON of `exectime predict`. */
#include "report/predict_report.h"

static json_t *jobs_json(uint32_t jobs)
{
	return jobs && jobs != JOBS_UNLIMITED ? json_integer(jobs) : json_null();
}

static void set_estimate(json_t *object, const char *key, struct estimate estimate)
{
	json_set(object, key, json_integer(estimate.ns));
	json_set(object, "low_ns", json_integer(estimate.low_ns));
	json_set(object, "high_ns", json_integer(estimate.high_ns));
}

json_t *predict_report_curve_json(const struct prediction *prediction)
{
	json_t *curve = json_array();
	for (const struct curve_point *point = prediction->curve; point < prediction->curve + CURVE_POINTS;
	     point++) {
		json_t *row = json_object();
		json_set(row, "jobs", jobs_json(point->jobs));
		set_estimate(row, "predicted_ns", point->elapsed);
		json_set(row, "best_case", json_boolean(prediction_is_best_case(prediction, point->jobs)));
		json_push(curve, row);
	}
	return curve;
}

static json_t *savings_json(const struct predict_report *report)
{
	json_t *savings = json_array();
	VECTOR_EACH(step, &report->prediction->savings) {
		json_t *row = json_object();
		json_set(row, "label", json_from_slice(forest_label(report->forest, step->label)));
		set_estimate(row, "saving_ns", step->saving);
		json_set(row, "own_ns", json_integer(step->own_ns));
		json_push(savings, row);
	}
	return savings;
}

static json_t *step_json(const struct forest *forest, const struct chain_step *step)
{
	const struct forest_exec *first = &forest->execs.items[step->exec];
	const struct forest_exec *costliest = &forest->execs.items[step->costliest];
	json_t *row = json_object();
	json_set(row, "id", json_integer(first->exec->id));
	json_set(row, "label", json_from_slice(forest_label(forest, first->label)));
	json_set(row, "duration_ns", json_integer(step->duration_ns));
	json_set(row, "costliest", json_from_slice(forest_label(forest, costliest->label)));
	json_set(row, "target", json_from_slice_or_null(exec_context(costliest->exec)->target));
	return row;
}

void predict_report_write_json(const struct predict_report *report, FILE *out)
{
	const struct prediction *prediction = report->prediction;
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "warnings", json_from_strings(report->warnings));
	json_set(head, "total_ns", json_integer(forest_elapsed_ns(report->forest)));
	set_estimate(head, "predicted_ns", prediction->answer);
	json_set(head, "best_case", json_boolean(prediction_is_best_case(prediction, report->question->jobs)));
	json_set(head, "replay_ns", json_integer(prediction->replay_ns));
	json_set(head, "recorded_jobs", jobs_json(prediction->recorded_jobs));
	json_set(head, "enough_cores",
	         jobs_json(prediction->gaps & GAP_UNKNOWN_RUNNER ? 0 : prediction->enough_jobs));
	json_set(head, "curve", predict_report_curve_json(prediction));
	json_set(head, "savings", savings_json(report));
	struct json_stream stream = json_stream_begin(out, head, "chain");
	VECTOR_EACH(step, &prediction->chain)
		json_stream_add(&stream, step_json(report->forest, step));
	json_stream_end(&stream);
}

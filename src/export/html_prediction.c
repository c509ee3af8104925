/* What `exectime predict` says of a run, and which job made each job's inputs, as JSON for the page. */
#include "html_data.h"
#include "report/predict_report.h"

/* A run has a prediction on its page if one job runner lasted this part of it. */
#define RUNNER_DIVISOR 10

static bool has_long_runner(const struct forest *forest)
{
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (exec_has_role(forest, i, ROLE_RUNS_JOBS) &&
		    span_length(forest_exec_span(forest, i)) > forest_elapsed_ns(forest) / RUNNER_DIVISOR)
			return true;
	return false;
}

static void write_chain(struct export_writer *writer, const struct forest *forest,
                        const struct prediction *prediction)
{
	struct page_list list = page_list_begin(writer, "chain");
	int64_t min_ns = prediction_min_step_ns(prediction, DEFAULT_STEP_COUNT);
	VECTOR_EACH(step, &prediction->chain) {
		if (step->duration_ns < min_ns)
			continue;
		json_t *label = json_from_slice(forest_label(forest, forest->execs.items[step->costliest].label));
		json_add(&page_list_next(&list)->out,
		         json_pack("{s: I, s: o, s: I}", "exec", (json_int_t)page_id_of(forest, step->costliest),
		                   "label", label, "ns", (json_int_t)step->duration_ns));
	}
	page_list_end(&list);
}

/* `inputs` has three numbers for each file that a job read: the job, the job that wrote it, and its path's
 * index. */
static void write_inputs(struct export_writer *writer, const struct timeline *timeline,
                         const struct prediction *prediction)
{
	struct map paths = {0};
	struct page_list list = page_list_begin(writer, "inputs");
	VECTOR_EACH(file, &prediction->files) {
		if (!lanes_show(&timeline->lanes, file->reader))
			continue;
		size_t count = map_count(&paths), *index = map_obtain(&paths, file->path, sizeof(*index));
		*index = map_count(&paths) > count ? count : *index;
		page_list_add_number(&list, page_id_of(timeline->forest, file->reader));
		page_list_add_number(&list, page_id_of(timeline->forest, file->writer));
		page_list_add_number(&list, (int64_t)*index);
	}
	page_list_end(&list);
	list = page_list_begin(writer, "paths");
	for (const void *path = map_first(&paths); path; path = map_next(path))
		export_add_string(page_list_next(&list), map_key(path));
	page_list_end(&list);
	map_deinit(&paths);
}

static void write_prediction(struct export_writer *writer, const struct timeline *timeline,
                             const struct prediction *prediction)
{
	AUTO_BUFFER struct buffer text = {0};
	predict_report_add_conclusion(&text, prediction);
	export_add(writer, "{\"conclusion\": ");
	export_add_string(writer, buffer_slice(&text));
	text.length = 0;
	predict_report_add_basis(&(struct wording){timeline->forest, &text, buffer_add}, prediction,
	                         prediction_is_best_case(prediction, JOBS_UNLIMITED));
	export_add_key(writer, "basis");
	export_add_string(writer, buffer_slice(&text));

	CLEANUP(strings_deinit) struct strings warnings = {0};
	predict_report_add_warnings(timeline->forest, prediction, &warnings);
	export_add_member(writer, "warnings", json_from_strings(&warnings));
	export_add_member(writer, "curve", predict_report_curve_json(prediction));
	write_chain(writer, timeline->forest, prediction);
	write_inputs(writer, timeline, prediction);
	export_add(writer, "}");
}

void page_write_prediction(struct export_writer *writer, const struct timeline *timeline)
{
	if (!timeline->is_analysed || !timeline->path || !has_long_runner(timeline->forest))
		return;
	CLEANUP(prediction_deinit) struct prediction prediction;
	struct error *refusal = prediction_init(&prediction, timeline->forest, timeline->summary,
	                                        &(struct question){.wants_overview = true, .wants_files = true});
	if (!refusal && prediction.runner != FOREST_NONE) {
		export_add_key(writer, "prediction");
		write_prediction(writer, timeline, &prediction);
	}
	error_destroy(refusal);
}

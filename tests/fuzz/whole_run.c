/* A recorded log, with all the recorder's own lines, through every analysis of a whole run. */
#include <assert.h>

#include "../support/memory_log.h"
#include "tree/blame.h"
#include "tree/findings.h"
#include "tree/prediction.h"
#include "tree/running.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_blame(const struct forest *forest, const struct summary *summary)
{
	CLEANUP(critical_path_deinit) struct critical_path path = {0};
	critical_path_init(&path, forest);
	struct findings findings = findings_collect(forest, &path, summary, NULL);
	for (size_t i = 0; i < findings.count; i++)
		assert(findings.items[i].max_gain_ns <= findings.items[i].ns);

	CLEANUP(blame_deinit) struct blame blame = {0};
	blame_init(&blame, forest, &path, NULL);
	blame_find_causes(&blame);
	int64_t rest_ns = blame.total_ns;
	VECTOR_EACH(cause, &blame.causes)
		rest_ns -= cause->ns;
	assert(rest_ns == 0);

	CLEANUP(running_deinit) struct running running = {0};
	running_init(&running, forest, summary);
}

static void check_prediction(const struct forest *forest, const struct summary *summary)
{
	CLEANUP(prediction_deinit) struct prediction prediction;
	struct error *error =
	    prediction_init(&prediction, forest, summary,
	                    &(struct question){.saving_count = 2, .wants_overview = true, .wants_files = true});
	for (size_t i = 0; i < CURVE_POINTS && !error; i++) {
		struct estimate elapsed = prediction.curve[i].elapsed;
		assert(elapsed.low_ns >= 0 && elapsed.low_ns <= elapsed.ns && elapsed.ns <= elapsed.high_ns);
	}
	error_destroy(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct summary summary = {0};
	struct error *error =
	    memory_log_read((struct slice){(const char *)data, size}, (struct parse_request){.block_size = 8192},
	                    forest_consumer(&forest), &summary);
	if (!error) {
		forest_finish(&forest);
		check_blame(&forest, &summary);
		check_prediction(&forest, &summary);
	}
	error_destroy(error);
	return 0;
}

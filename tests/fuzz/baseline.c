/* Reads one baseline, or two parted by a NUL, compares them, and checks that what is written loads again. */
#include "gate/baseline.h"

#include "gate/judge.h"
#include "report/baseline_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool load(struct slice text, struct run_set *set)
{
	struct error *error = baseline_parse("baseline", text, set);
	bool is_loaded = !error;
	error_destroy(error);
	return is_loaded;
}

static void check_round_trip(const struct run_set *set)
{
	AUTO_FREE char *text = NULL;
	size_t length;
	FILE *stream = open_memstream(&text, &length);
	baseline_write(set, stream);
	fclose(stream);
	CLEANUP(run_set_deinit) struct run_set again = {0};
	if (!load((struct slice){text, length}, &again) || map_count(&again.steps) != map_count(&set->steps))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice rest = {(const char *)data, size}, first;
	CLEANUP(run_set_deinit) struct run_set old = {0};
	CLEANUP(run_set_deinit) struct run_set new = {0};
	if (!slice_split(&rest, '\0', &first) || !load(first, &old) || !load(rest.length ? rest : first, &new))
		return 0;
	check_round_trip(&old);

	CLEANUP(budget_deinit) struct budget budget = {0};
	CLEANUP(verdict_deinit) struct verdict verdict = {0};
	error_destroy(judge_runs(&old, &new, &budget, &(struct judge_options){0}, &verdict));
	verdict_finish(&verdict, &old, &new);
	return 0;
}

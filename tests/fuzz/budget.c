/* Parses a budget, and holds one exec against whatever rules it has. */
#include "gate/budget.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void apply(struct budget *budget)
{
	struct process process = {0};
	AUTO_FREE struct exec *exec = exec_of_command(SLICE("/usr/bin/cc"), SLICE("cc\0-c\0a.c\0"), 0);
	exec->id = 1;
	exec->duration_ns = NS_PER_SECOND;
	exec->process = &process;
	exec->is_compact = false;
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct model_consumer consumer = forest_consumer(&forest);
	consumer.on_exec(&forest, exec);
	consumer.on_process(&forest, &process);
	forest_finish(&forest);

	CLEANUP(run_set_deinit) struct run_set set = {0};
	struct sampler *sampler = sampler_create(&set, &forest);
	struct budget_subject subject = {SLICE("cc a.c"), 2, exec};
	struct threshold thresholds[COMPARISON_RULES];
	budget_thresholds(budget, &subject, thresholds);
	if (!budget_ignores(budget, &subject))
		budget_add_exec(budget, sampler, exec);
	sampler_destroy(sampler);

	CLEANUP(verdict_deinit) struct verdict verdict = {0};
	CLEANUP(strings_deinit) struct strings warnings = {0};
	struct error *error = budget_end_run(budget, "run", NS_PER_SECOND);
	error_destroy(error ? error : budget_judge(budget, &set, &verdict, &warnings));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(budget_deinit) struct budget budget = {0};
	struct error *error = budget_parse(&budget, "budget", (struct slice){(const char *)data, size});
	if (!error)
		apply(&budget);
	error_destroy(error);
	return 0;
}

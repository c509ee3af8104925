#include "gains.h"

static void replay(struct gains *gains)
{
	if (gains->simulation)
		return;
	plan_init(&gains->plan, gains->graph, gains->log);
	gains->simulation = simulation_create(&gains->plan);
	gains->busy_ns = xcalloc(gains->graph->runners.count, sizeof(*gains->busy_ns));
	gains->replay_ns = simulation_run(
	    gains->simulation, &(struct scenario){ORDER_LIKELY, gains->log->millicores, .busy_ns = gains->busy_ns});
}

void gains_deinit(struct gains *gains)
{
	if (gains->simulation)
		simulation_destroy(gains->simulation);
	plan_deinit(&gains->plan);
	free(gains->busy_ns);
}

static int64_t gain_of(const struct gains *gains, const struct scenario *scenario)
{
	int64_t ns = gains->replay_ns == UNKNOWN ? UNKNOWN : simulation_run(gains->simulation, scenario);
	return ns == UNKNOWN ? 0 : MAX(gains->replay_ns - ns, 0);
}

int64_t gains_from_more_jobs(struct gains *gains, const bool *is_chosen, enum ordering ordering,
                             double *by_runner)
{
	replay(gains);
	int64_t gain_ns = gain_of(gains, &(struct scenario){ordering, gains->log->millicores, JOBS_UNLIMITED,
	                                                    is_chosen, .busy_ns = by_runner});
	for (size_t i = 0; i < gains->graph->runners.count; i++)
		by_runner[i] = MIN(gains->busy_ns[i] - by_runner[i], (double)gain_ns);
	return gain_ns;
}

/* A runner starts its ready jobs in the order of their recorded starts, so this one's is moved for a while. */
int64_t gains_from_earlier_start(struct gains *gains, uint32_t job)
{
	replay(gains);
	struct runner_job *moved = &gains->graph->jobs.items[job];
	int64_t start_ns = moved->span.start_ns;
	moved->span.start_ns = gains->graph->runners.items[moved->runner].span.start_ns - 1;
	int64_t gain_ns = gain_of(gains, &(struct scenario){ORDER_LIKELY, gains->log->millicores});
	moved->span.start_ns = start_ns;
	return gain_ns;
}

#include "job_graph.h"

#include "../indexes.h"
#include "tools/jobs.h"
#include "tools/tool_options.h"

/* A runner below this many others counts as an ordinary program, which bounds every walk up the jobs. */
#define MAX_DEPTH 64

static void add_command(struct job_graph *graph, uint32_t index, uint32_t process)
{
	struct runner_job *job = &graph->jobs.items[index];
	if (job->last_command != process)
		graph->next_command[job->last_command] = process;
	job->last_command = process;
	job->span.end_ns = MAX(job->span.end_ns, forest_process_span(graph->forest, process).end_ns);
	graph->job_of[process] = index;
}

static uint32_t add_job(struct job_graph *graph, uint32_t process)
{
	VECTOR_PUSH(&graph->jobs, {(uint32_t)graph->runners.count, process, process,
	                           forest_process_span(graph->forest, process), FOREST_NONE});
	return (uint32_t)graph->jobs.count - 1;
}

/* What a runner's children are sorted into jobs by. The values of both maps are a job's index plus one. */
struct job_sorter {
	struct map by_target, by_package;
	uint32_t expanding; /* the job that a $(shell) has begun and whose recipe is still to come */
};

static bool has_ended(const struct job_graph *graph, uint32_t job, uint32_t before_process)
{
	return job != FOREST_NONE &&
	       graph->jobs.items[job].span.end_ns <= forest_process_span(graph->forest, before_process).start_ns;
}

/* cargo compiles a package's build script, runs it, and only then compiles the package. No file shows that. */
static void follow_package(struct job_graph *graph, struct job_sorter *sorter, uint32_t job, uint32_t process)
{
	const struct forest *forest = graph->forest;
	uint32_t exec = forest->processes.items[process].first_exec;
	struct slice package =
	    exec == FOREST_NONE ? SLICE("") : exec_context(forest->execs.items[exec].exec)->package;
	if (!package.length ||
	    slice_equals(package, exec_context(forest->execs.items[forest_owner(forest, process)].exec)->package))
		return;
	uint32_t *previous = map_obtain(&sorter->by_package, package, sizeof(*previous));
	if (has_ended(graph, *previous - 1, process)) {
		VECTOR_PUSH(&graph->dependencies, {job, *previous - 1, NEEDS_JOB});
		graph->jobs.items[job].inputs_ready_ns = graph->jobs.items[*previous - 1].span.end_ns;
	}
	*previous = job + 1;
}

/*
 * make starts each command of a recipe when it sees that the one before has ended. If a whole job came in
 * between, a command on another line belongs to another double-colon rule for the same target.
 */
static bool continues_recipe(const struct job_graph *graph, uint32_t job, uint32_t process, uint32_t line)
{
	if (!has_ended(graph, job, process))
		return false;
	uint32_t latest = (uint32_t)graph->jobs.count - 1;
	const struct runner_job *jobs = graph->jobs.items;
	bool is_interrupted = latest != job && jobs[latest].exec != FOREST_NONE &&
	                      jobs[latest].span.start_ns >= jobs[job].span.end_ns &&
	                      has_ended(graph, latest, process);
	return !is_interrupted || jobs[job].line == line;
}

static void sort_child(struct job_graph *graph, struct job_sorter *sorter, uint32_t process, bool is_first)
{
	uint32_t exec = graph->forest->processes.items[process].first_exec;
	const struct script_frame *frame = exec == FOREST_NONE ? NULL : forest_innermost_frame(graph->forest, exec);
	bool is_expansion = frame && forest_is_shell_function(graph->forest, exec);
	bool is_recipe = frame && frame->language == SCRIPT_MAKE && !is_expansion;
	/* While make reads its files, it runs each $(shell) in turn, as a script would. */
	if (is_expansion && is_first)
		return;
	uint32_t *recipe = is_recipe ? map_obtain(&sorter->by_target, frame->function, sizeof(*recipe)) : NULL;
	uint32_t job =
	    recipe && continues_recipe(graph, *recipe - 1, process, frame->line) ? *recipe - 1 : sorter->expanding;
	if (!has_ended(graph, job, process)) {
		job = add_job(graph, process);
		follow_package(graph, sorter, job, process);
	}
	add_command(graph, job, process);
	/* make expands a recipe before it waits for a slot, so the job begins with the command after that. */
	struct span life = forest_process_span(graph->forest, process);
	if (is_expansion)
		graph->jobs.items[job].expansion_ns += span_length(life);
	else if (job == sorter->expanding)
		graph->jobs.items[job].span.start_ns = life.start_ns;
	if (!is_expansion && graph->jobs.items[job].exec == FOREST_NONE)
		graph->jobs.items[job].exec = exec;
	if (recipe) {
		*recipe = job + 1;
		graph->jobs.items[job].line = frame->line;
	}
	if (is_expansion || job == sorter->expanding)
		sorter->expanding = is_expansion ? job : FOREST_NONE;
}

/* In a serial build nothing shows that a make would pass its slots on, but that is the usual case. */
static bool shares_pool(const struct job_graph *graph, const struct job_runner *outer, uint32_t exec,
                        struct job_limit limit)
{
	if (!forest_tool(graph->forest, exec)->jobs.uses_jobserver ||
	    !forest_tool(graph->forest, outer->exec)->jobs.uses_jobserver)
		return false;
	return limit.source == JOB_SOURCE_JOBSERVER || limit.source == JOB_SOURCE_UNKNOWN ||
	       (limit.source != JOB_SOURCE_ARGUMENT && limit.jobs == graph->pools.items[outer->pool].limit);
}

/* `child` is the first of the processes that the exec forked. Returns the first that a later exec did. */
static uint32_t add_runner(struct job_graph *graph, uint32_t exec, uint32_t child, struct job_limit limit)
{
	const struct forest *forest = graph->forest;
	uint32_t process = forest->execs.items[exec].process, enclosing = graph->job_of[process];
	const struct job_runner *outer =
	    enclosing == FOREST_NONE ? NULL : &graph->runners.items[graph->jobs.items[enclosing].runner];
	struct job_runner runner = {exec,
	                            (uint32_t)graph->pools.count,
	                            enclosing,
	                            outer ? outer->depth + 1 : 0,
	                            (uint32_t)graph->jobs.count,
	                            .limit = limit};
	runner.has_independent_jobs = forest_tool(forest, exec)->label == LABEL_WRAPPER;
	if (runner.depth >= MAX_DEPTH)
		return child;

	struct job_sorter sorter = {.expanding = FOREST_NONE};
	for (; child != FOREST_NONE && forest_owner(forest, child) == exec;
	     child = forest->processes.items[child].next_sibling)
		if (child > process)
			sort_child(graph, &sorter, child, graph->jobs.count == runner.first_job);
	map_deinit(&sorter.by_target);
	map_deinit(&sorter.by_package);
	runner.job_count = (uint32_t)graph->jobs.count - runner.first_job;
	if (!runner.job_count)
		return child;

	runner.span = graph->jobs.items[runner.first_job].span;
	for (uint32_t job = runner.first_job; job < graph->jobs.count; job++)
		runner.span.end_ns = MAX(runner.span.end_ns, graph->jobs.items[job].span.end_ns);
	if (outer && shares_pool(graph, outer, exec, limit))
		runner.pool = outer->pool;
	else
		VECTOR_PUSH(&graph->pools, {MAX(limit.jobs, 1), (uint32_t)graph->runners.count,
		                            !limit.jobs || limit.source == JOB_SOURCE_UNKNOWN});
	graph->runner_of[exec] = (uint32_t)graph->runners.count;
	VECTOR_PUSH(&graph->runners, runner);
	return child;
}

static void add_runners_of(struct job_graph *graph, uint32_t process, int64_t millicores)
{
	const struct forest *forest = graph->forest;
	for (uint32_t child = forest->processes.items[process].first_child; child != FOREST_NONE;) {
		uint32_t exec = forest_owner(forest, child), next = child;
		struct job_limit limit;
		if (exec_has_role(forest, exec, ROLE_RUNS_JOBS) && forest->execs.items[exec].process == process &&
		    graph->runner_of[exec] == FOREST_NONE &&
		    job_limit_of(forest->execs.items[exec].exec, millicores, &limit))
			next = add_runner(graph, exec, child, limit);
		child = next != child ? next : forest->processes.items[child].next_sibling;
	}
}

/* CMake starts a runner for each of its configure checks, and the user cannot give those more jobs. */
static bool is_configure_check(const struct forest *forest, uint32_t process)
{
	uint32_t owner = forest_owner(forest, process), exec = forest->processes.items[process].first_exec;
	return owner != FOREST_NONE && exec != FOREST_NONE &&
	       tool_has_any_mark(exec_arguments(forest->execs.items[exec].exec),
	                         forest_tool(forest, owner)->check_marks);
}

void job_graph_init(struct job_graph *graph, const struct forest *forest, int64_t millicores)
{
	*graph = (struct job_graph){forest, .runner_of = indexes_create_unset(forest->execs.count),
	                            .job_of = indexes_create_unset(forest->processes.count),
	                            .next_command = indexes_create_unset(forest->processes.count)};
	AUTO_FREE bool *is_in_check = xcalloc(forest->processes.count, sizeof(*is_in_check));
	for (uint32_t process = 0; process < forest->processes.count; process++) {
		uint32_t parent = forest->processes.items[process].parent;
		if (graph->job_of[process] == FOREST_NONE && parent < process)
			graph->job_of[process] = graph->job_of[parent];
		is_in_check[process] = (parent < process && is_in_check[parent]) || is_configure_check(forest, process);
		if (!is_in_check[process])
			add_runners_of(graph, process, millicores);
	}
}

void job_graph_deinit(struct job_graph *graph)
{
	VECTOR_FREE(&graph->pools);
	VECTOR_FREE(&graph->runners);
	VECTOR_FREE(&graph->jobs);
	VECTOR_FREE(&graph->dependencies);
	free(graph->jobs_by_end);
	free(graph->runner_of);
	free(graph->job_of);
	free(graph->next_command);
}

#include "plan.h"

#include "../indexes.h"
#include "../wait_edges.h"

/* A link may be made before its task is. These mark an index as that of a process, not of a task. */
#define START_OF(process) ((process) | UINT32_C(1) << 31)
#define END_OF(process) ((process) | UINT32_C(1) << 30)
#define INDEX_MASK ((UINT32_C(1) << 30) - 1)

struct loose_link {
	uint32_t from, to;
	enum ordering ordering;
};

/* Events at the same time happen in this order. So what took no time is not waited for: that would be a cycle.
 */
enum cut_kind {
	CUT_CHILD_END, /* a child ended that the process was not waiting for just then */
	CUT_JOIN,
	CUT_JOIN_PEER,
	CUT_JOBS_DONE,
	CUT_EXEC,
	CUT_FORK,
	CUT_RUN_JOBS,
	CUT_OUTPUT,
};

struct cut {
	int64_t time_ns;
	enum cut_kind kind;
	uint32_t index; /* of an exec, a process, a runner or a job */
};

struct planner {
	struct plan *plan;
	VECTOR(struct loose_link) links;
	VECTOR(struct cut) cuts;
	struct indexes ended;             /* the children of CUT_CHILD_END since the last cut of another kind */
	uint32_t *first_task, *last_task; /* by process */
	uint32_t *job_end;                /* by job: a task */
	uint32_t *all_until; /* by job: a task that follows it and its runner's jobs that ended earlier */
	uint32_t *all_jobs;  /* by runner: the last of those */
	uint32_t *first_output, *next_output; /* by process, and by dependency: lists of NEEDS_OUTPUT */
	const struct child_edge *children;    /* by process */
	int64_t *peer_wait_ns;
};

static uint32_t add_task(struct planner *planner, enum task_kind kind, uint32_t process, uint32_t exec,
                         int64_t ns)
{
	VECTOR_PUSH(&planner->plan->tasks, {.idle_ns = ns, .exec = exec, .process = process, .kind = kind});
	return (uint32_t)planner->plan->tasks.count - 1;
}

static void add_link(struct planner *planner, uint32_t from, uint32_t to, enum ordering ordering)
{
	if (from != FOREST_NONE)
		VECTOR_PUSH(&planner->links, {from, to, ordering});
}

static void plan_job(struct planner *planner, uint32_t index)
{
	const struct job_graph *graph = planner->plan->graph;
	const struct forest *forest = graph->forest;
	const struct runner_job *job = &graph->jobs.items[index];
	uint32_t exec = graph->runners.items[job->runner].exec, process = forest->execs.items[exec].process;
	uint32_t task = planner->plan->job_starts[index] =
	    add_task(planner, TASK_JOB_START, process, exec, job->launch_ns);
	for (uint32_t command = job->first_command; command != FOREST_NONE;
	     command = graph->next_command[command]) {
		uint32_t next = graph->next_command[command];
		add_link(planner, task, START_OF(command), ORDER_FILES);
		int64_t next_ns = next == FOREST_NONE ? 0 : forest_process_span(forest, next).start_ns;
		int64_t gap_ns =
		    next_ns > job->span.start_ns ? next_ns - forest_process_span(forest, command).end_ns : 0;
		task = add_task(planner, next == FOREST_NONE ? TASK_JOB_END : TASK_OWN_TIME, process, exec, gap_ns);
		add_link(planner, END_OF(command), task, ORDER_FILES);
	}
	planner->job_end[index] = task;
	planner->plan->tasks.items[task].job = planner->plan->tasks.items[planner->plan->job_starts[index]].job =
	    index;
}

/* With a chain of empty tasks in the order of the jobs' ends, one link can stand for all the jobs before. */
static void link_in_observed_order(struct planner *planner)
{
	const struct job_graph *graph = planner->plan->graph;
	AUTO_FREE uint32_t *started = xcalloc(graph->runners.count, sizeof(*started));
	for (size_t i = 0; i < graph->jobs.count; i++) {
		uint32_t ended = graph->jobs_by_end[i], index = graph->jobs.items[ended].runner;
		const struct job_runner *runner = &graph->runners.items[index];
		for (; started[index] < runner->job_count; started[index]++) {
			uint32_t job = runner->first_job + started[index];
			if (job > ended && graph->jobs.items[job].span.start_ns >= graph->jobs.items[ended].span.end_ns)
				break;
			if (!runner->has_independent_jobs)
				add_link(planner, planner->all_jobs[index], planner->plan->job_starts[job], ORDER_OBSERVED);
		}
		uint32_t task =
		    add_task(planner, TASK_WAIT, graph->forest->execs.items[runner->exec].process, FOREST_NONE, 0);
		add_link(planner, planner->job_end[ended], task, ORDER_FILES);
		add_link(planner, planner->all_jobs[index], task, ORDER_FILES);
		planner->all_jobs[index] = planner->all_until[ended] = task;
	}
}

/* xargs may be waiting for its input. The jobs that began after its feeder ended may have needed all of that.
 */
static void link_feeder(struct planner *planner, uint32_t feeder)
{
	const struct job_graph *graph = planner->plan->graph;
	const struct forest *forest = graph->forest;
	uint32_t next = forest->processes.items[feeder].next_sibling;
	uint32_t exec = next == FOREST_NONE ? FOREST_NONE : forest->processes.items[next].first_exec;
	if (exec == FOREST_NONE || graph->runner_of[exec] == FOREST_NONE)
		return;
	const struct job_runner *runner = &graph->runners.items[graph->runner_of[exec]];
	int64_t end_ns = forest_process_span(forest, feeder).end_ns;
	if (!runner->has_independent_jobs || end_ns <= runner->span.start_ns)
		return;
	for (uint32_t job = runner->first_job; job < runner->first_job + runner->job_count; job++)
		if (graph->jobs.items[job].span.start_ns > end_ns)
			add_link(planner, END_OF(feeder), planner->plan->job_starts[job], ORDER_OBSERVED);
}

static void plan_jobs(struct planner *planner)
{
	const struct job_graph *graph = planner->plan->graph;
	for (uint32_t job = 0; job < graph->jobs.count; job++)
		plan_job(planner, job);
	link_in_observed_order(planner);
	for (uint32_t process = 0; process < graph->forest->processes.count; process++)
		link_feeder(planner, process);
	for (uint32_t i = 0; i < graph->dependencies.count; i++) {
		const struct job_dependency *dependency = &graph->dependencies.items[i];
		uint32_t start = planner->plan->job_starts[dependency->job];
		uint32_t writer = graph->jobs.items[dependency->needed].first_command;
		if (dependency->kind == NEEDS_JOB) {
			add_link(planner, planner->job_end[dependency->needed], start,
			         i < graph->file_dependency_count ? ORDER_FILES : ORDER_PROVEN);
		} else if (dependency->kind == NEEDS_EARLIER) {
			add_link(planner, planner->all_until[dependency->needed], start, ORDER_LIKELY);
		} else {
			planner->next_output[i] = planner->first_output[writer];
			planner->first_output[writer] = i;
		}
	}
}

static void list_exec_cuts(struct planner *planner, uint32_t exec, struct span life)
{
	const struct job_graph *graph = planner->plan->graph;
	const struct forest *forest = graph->forest;
	VECTOR_PUSH(&planner->cuts, {forest->execs.items[exec].start_ns, CUT_EXEC, exec});
	uint32_t runner = graph->runner_of[exec], peer = forest->attribution.waited_for[exec];
	if (runner != FOREST_NONE) {
		VECTOR_PUSH(&planner->cuts, {graph->runners.items[runner].span.start_ns, CUT_RUN_JOBS, runner});
		if (span_length(graph->runners.items[runner].span))
			VECTOR_PUSH(&planner->cuts, {graph->runners.items[runner].span.end_ns, CUT_JOBS_DONE, runner});
	}
	if (peer == FOREST_NONE)
		return;
	struct span other = forest_life_of(forest, peer);
	if (span_length(other) && other.end_ns > life.start_ns && other.end_ns < life.end_ns)
		VECTOR_PUSH(&planner->cuts, {other.end_ns, CUT_JOIN_PEER, forest->execs.items[peer].process});
}

static int compare_cuts(const void *left, const void *right)
{
	const struct cut *a = left, *b = right;
	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->index, b->index);
}

static void list_cuts(struct planner *planner, uint32_t process)
{
	const struct job_graph *graph = planner->plan->graph;
	const struct forest *forest = graph->forest;
	const struct forest_process *node = &forest->processes.items[process];
	planner->cuts.count = planner->ended.count = 0;
	for (uint32_t exec = node->first_exec; exec != FOREST_NONE; exec = forest->execs.items[exec].successor)
		list_exec_cuts(planner, exec, node->span);
	for (uint32_t child = node->first_child; child != FOREST_NONE;
	     child = forest->processes.items[child].next_sibling) {
		if (graph->job_of[child] != FOREST_NONE && graph->job_of[child] != graph->job_of[process])
			continue;
		struct span life = forest_process_span(forest, child);
		VECTOR_PUSH(&planner->cuts, {life.start_ns, CUT_FORK, child});
		if (span_length(life) && life.end_ns <= node->span.end_ns &&
		    forest->processes.items[child].fate.kind != END_UNKNOWN)
			VECTOR_PUSH(&planner->cuts,
			            {life.end_ns,
			             planner->children[child].waited < WAITED_PERHAPS ? CUT_CHILD_END : CUT_JOIN, child});
	}
	for (uint32_t i = planner->first_output[process]; i != FOREST_NONE; i = planner->next_output[i])
		VECTOR_PUSH(&planner->cuts,
		            {graph->dependencies.items[i].written_ns, CUT_OUTPUT, graph->dependencies.items[i].job});
	VECTOR_SORT(&planner->cuts, compare_cuts);
}

/* Links the task that ends at a cut to what starts there, and what ends there to the task after it. */
static void link_cut(struct planner *planner, const struct cut *cut, uint32_t before)
{
	uint32_t after = before + 1;
	add_link(planner, before, after, ORDER_FILES);
	if (cut->kind == CUT_FORK) {
		add_link(planner, before, START_OF(cut->index), ORDER_FILES);
	} else if (cut->kind == CUT_OUTPUT) {
		add_link(planner, before, planner->plan->job_starts[cut->index], ORDER_FILES);
	} else if (cut->kind == CUT_RUN_JOBS) {
		const struct job_runner *runner = &planner->plan->graph->runners.items[cut->index];
		for (uint32_t i = 0; i < runner->job_count; i++)
			add_link(planner, before, planner->plan->job_starts[runner->first_job + i], ORDER_FILES);
	} else if (cut->kind == CUT_JOBS_DONE) {
		add_link(planner, planner->all_jobs[cut->index], after, ORDER_FILES);
	} else if (cut->kind != CUT_EXEC) {
		add_link(planner, END_OF(cut->index), after, ORDER_FILES);
		/* A process that waits for one child probably goes on to wait for those that ended meanwhile. */
		VECTOR_EACH(child, &planner->ended)
			add_link(planner, END_OF(*child), after, ORDER_LIKELY);
	}
	planner->ended.count = 0;
}

static void plan_process(struct planner *planner, uint32_t process)
{
	const struct forest *forest = planner->plan->forest;
	struct span rest = forest_process_span(forest, process);
	uint32_t exec = forest_owner(forest, process);
	list_cuts(planner, process);
	planner->first_task[process] = (uint32_t)planner->plan->tasks.count;
	VECTOR_EACH(cut, &planner->cuts) {
		if (cut->kind == CUT_CHILD_END) {
			VECTOR_PUSH(&planner->ended, cut->index);
			continue;
		}
		int64_t ns = MIN(MAX(cut->time_ns, rest.start_ns), rest.end_ns) - rest.start_ns;
		rest.start_ns += ns;
		link_cut(planner, cut,
		         add_task(planner, cut->kind <= CUT_JOBS_DONE ? TASK_WAIT : TASK_OWN_TIME, process, exec, ns));
		if (cut->kind == CUT_JOIN_PEER && exec != FOREST_NONE)
			planner->peer_wait_ns[exec] += ns;
		if (cut->kind == CUT_EXEC)
			exec = cut->index;
	}
	planner->last_task[process] = add_task(planner, TASK_OWN_TIME, process, exec, span_length(rest));
}

/* Several roots keep the times at which they started. */
static void plan_roots(struct planner *planner)
{
	const struct forest *forest = planner->plan->forest;
	planner->plan->last_task = add_task(planner, TASK_WAIT, FOREST_NONE, FOREST_NONE, 0);
	for (uint32_t root = forest->first_root_process; root != FOREST_NONE;
	     root = forest->processes.items[root].next_sibling) {
		if (!span_length(forest_process_span(forest, root)))
			continue;
		int64_t delay_ns = forest_process_span(forest, root).start_ns - forest->start_ns;
		add_link(planner, add_task(planner, TASK_OWN_TIME, FOREST_NONE, FOREST_NONE, delay_ns), START_OF(root),
		         ORDER_FILES);
		add_link(planner, END_OF(root), planner->plan->last_task, ORDER_FILES);
	}
}

static uint32_t task_at(const struct planner *planner, uint32_t place)
{
	uint32_t index = place & INDEX_MASK;
	return place == index             ? index
	       : place == START_OF(index) ? planner->first_task[index]
	                                  : planner->last_task[index];
}

static void pack_links(const struct planner *planner)
{
	struct plan *plan = planner->plan;
	plan->first_link = xcalloc(plan->tasks.count + 1, sizeof(*plan->first_link));
	plan->links = xcalloc(planner->links.count, sizeof(*plan->links));
	VECTOR_EACH(link, &planner->links)
		plan->first_link[task_at(planner, link->from)]++;
	for (size_t i = 0; i < plan->tasks.count; i++)
		plan->first_link[i + 1] += plan->first_link[i];
	VECTOR_EACH(link, &planner->links)
		plan->links[--plan->first_link[task_at(planner, link->from)]] =
		    (struct task_link){task_at(planner, link->to), link->ordering};
}

void plan_init(struct plan *plan, struct job_graph *graph, const struct log_facts *log)
{
	const struct forest *forest = graph->forest;
	*plan = (struct plan){forest, graph};
	job_graph_follow_files(graph, log->epoch_ns);
	job_graph_follow_slots(graph);
	size_t processes = forest->processes.count, jobs = plan->graph->jobs.count;
	AUTO_FREE uint32_t *by_process = indexes_create_unset(3 * processes);
	AUTO_FREE uint32_t *by_job = indexes_create_unset(2 * jobs);
	plan->job_starts = indexes_create_unset(jobs);
	AUTO_FREE uint32_t *all_jobs = indexes_create_unset(plan->graph->runners.count);
	AUTO_FREE uint32_t *next_output = indexes_create_unset(plan->graph->dependencies.count);
	AUTO_FREE int64_t *peer_wait_ns = xcalloc(forest->execs.count, sizeof(*peer_wait_ns));
	CLEANUP(wait_edges_deinit) struct wait_edges edges;
	wait_edges_init(&edges, forest);
	struct planner planner = {
	    .plan = plan,
	    .first_task = by_process,
	    .last_task = by_process + processes,
	    .first_output = by_process + 2 * processes,
	    .job_end = by_job,
	    .all_until = by_job + jobs,
	    .all_jobs = all_jobs,
	    .next_output = next_output,
	    .children = edges.children,
	    .peer_wait_ns = peer_wait_ns,
	};

	plan_jobs(&planner);
	for (uint32_t process = 0; process < processes; process++)
		plan_process(&planner, process);
	plan_roots(&planner);
	pack_links(&planner);
	plan_divide_time(plan, peer_wait_ns);
	VECTOR_FREE(&planner.links);
	VECTOR_FREE(&planner.cuts);
	VECTOR_FREE(&planner.ended);
}

void plan_deinit(struct plan *plan)
{
	VECTOR_FREE(&plan->tasks);
	free(plan->first_link);
	free(plan->job_starts);
	free(plan->links);
	free(plan->threads);
}

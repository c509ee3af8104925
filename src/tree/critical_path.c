/*
 * The walk runs backwards from the root's end. In each process it looks for the last child that the process
 * waited for, charges the time since to the process, and goes on inside that child until it reaches its fork.
 * Time only moves by being charged, which is why the segments always add up. No process is entered twice.
 */
#include "tree/critical_path.h"

#include "indexes.h"
#include "shell_pipeline.h"

/* Python's subprocess, given a timeout, looks this often for the end of a child. */
#define LONGEST_POLL_NS (50 * NS_PER_MS)

/* A process that the walk is inside. */
struct visit {
	int64_t floor_ns; /* where the walk leaves it */
	uint32_t process;
	/* From `lists` on, the walk's stack holds its children by start, the same by end, and its execs. */
	uint32_t lists, child_count, exec_count;
	uint32_t starts;  /* from here on, the walk's `starts` are those of its children, then of its execs */
	uint32_t unseen;  /* how many children, by end, lie before the walk */
	uint32_t running; /* the earliest child that the walk has passed over without entering, or FOREST_NONE */
};

struct path_walk {
	const struct forest *forest;
	struct critical_path *path;
	int64_t now_ns; /* all later time is charged */
	VECTOR(struct visit) visits;
	struct indexes stack;
	VECTOR(uint64_t) starts;
	struct shell_pipeline_finder pipelines;
};

static struct span life_of(const struct path_walk *walk, uint32_t process)
{
	return forest_process_span(walk->forest, process);
}

static uint32_t owner_of(const struct forest *forest, uint32_t process)
{
	return forest_index_of(forest, process_owner(forest->processes.items[process].process));
}

static struct siblings children_by_start(const struct path_walk *walk, const struct visit *visit)
{
	return (struct siblings){walk->stack.items + visit->lists, visit->child_count};
}

static const uint32_t *children_by_end(const struct path_walk *walk, const struct visit *visit)
{
	return walk->stack.items + visit->lists + visit->child_count;
}

static const uint32_t *execs_of(const struct path_walk *walk, const struct visit *visit)
{
	return children_by_end(walk, visit) + visit->child_count;
}

/* How many of `count` start times, from `first` on, lie before `time`. */
static size_t count_before(const struct path_walk *walk, size_t first, size_t count, int64_t time)
{
	const uint64_t *starts = walk->starts.items + first;
	return time > 0 ? vector_count_up_to(starts, count, sizeof(*starts), 0, (uint64_t)time - 1) : 0;
}

static size_t forks_before(const struct path_walk *walk, const struct visit *visit, int64_t time)
{
	return count_before(walk, visit->starts, visit->child_count, time);
}

static size_t execs_before(const struct path_walk *walk, const struct visit *visit, int64_t time)
{
	return count_before(walk, visit->starts + visit->child_count, visit->exec_count, time);
}

/* Charges the time from `start` to now, if there is any. */
static void charge(struct path_walk *walk, int64_t start, uint32_t exec, uint32_t pipeline)
{
	if (start >= walk->now_ns)
		return;
	struct critical_path *path = walk->path;
	struct path_segment *later = path->segments.count ? &path->segments.items[path->segments.count - 1] : NULL;
	if (later && later->exec == exec && later->pipeline == pipeline)
		later->start_ns = start;
	else
		VECTOR_PUSH(&path->segments, {start, exec, pipeline});
	walk->now_ns = start;
}

/* To whichever execs the process ran meanwhile. Before its first, it belongs to the exec that forked it. */
static void charge_process(struct path_walk *walk, const struct visit *visit, int64_t start)
{
	start = MAX(start, visit->floor_ns);
	for (size_t i = execs_before(walk, visit, walk->now_ns); i > 0 && walk->now_ns > start; i--) {
		uint32_t exec = execs_of(walk, visit)[i - 1];
		charge(walk, MAX(start, forest_exec_span(walk->forest, exec).start_ns), exec, PATH_NO_PIPELINE);
	}
	charge(walk, start, owner_of(walk->forest, visit->process), PATH_NO_PIPELINE);
}

static void enter(struct path_walk *walk, uint32_t process, int64_t floor_ns)
{
	const struct forest *forest = walk->forest;
	struct visit visit = {MAX(floor_ns, life_of(walk, process).start_ns), process, (uint32_t)walk->stack.count,
	                      .starts = (uint32_t)walk->starts.count, .running = FOREST_NONE};
	for (uint32_t child = forest->processes.items[process].first_child; child != FOREST_NONE;
	     child = forest->processes.items[child].next_sibling, visit.child_count++)
		VECTOR_PUSH(&walk->stack, child);
	for (size_t i = 0; i < visit.child_count; i++)
		VECTOR_PUSH(&walk->stack, walk->stack.items[visit.lists + i]);
	indexes_sort(walk->stack.items + visit.lists + visit.child_count, visit.child_count, indexes_by_process_end,
	             forest);
	for (uint32_t exec = forest->processes.items[process].first_exec; exec != FOREST_NONE;
	     exec = forest->execs.items[exec].successor, visit.exec_count++)
		VECTOR_PUSH(&walk->stack, exec);
	for (size_t i = 0; i < visit.child_count; i++)
		VECTOR_PUSH(&walk->starts, (uint64_t)life_of(walk, children_by_start(walk, &visit).items[i]).start_ns);
	for (size_t i = 0; i < visit.exec_count; i++)
		VECTOR_PUSH(&walk->starts, (uint64_t)forest_exec_span(forest, execs_of(walk, &visit)[i]).start_ns);
	visit.unseen = visit.child_count;
	VECTOR_PUSH(&walk->visits, visit);
}

static bool is_job(const struct path_walk *walk, uint32_t child)
{
	uint32_t parent = walk->forest->processes.items[child].parent;
	uint32_t owner = owner_of(walk->forest, child);
	return wait_rules_runs_jobs(walk->forest, owner) && walk->forest->execs.items[owner].process == parent;
}

/* The parent's first fork, exec or exit from `time` on. */
static int64_t next_action(const struct path_walk *walk, const struct visit *visit, int64_t time)
{
	int64_t next = life_of(walk, visit->process).end_ns;
	size_t forks = forks_before(walk, visit, time), execs = execs_before(walk, visit, time);
	if (forks < visit->child_count)
		next = MIN(next, life_of(walk, children_by_start(walk, visit).items[forks]).start_ns);
	if (execs < visit->exec_count)
		next = MIN(next, forest_exec_span(walk->forest, execs_of(walk, visit)[execs]).start_ns);
	return next;
}

static bool was_waited_for(const struct path_walk *walk, const struct visit *visit, uint32_t child)
{
	struct span life = life_of(walk, child);
	int64_t parent_end = life_of(walk, visit->process).end_ns;
	if (life.end_ns > parent_end) /* as after Ctrl-C, where the order of the deaths is chance */
		return wait_rules_was_stopped(walk->forest, visit->process) &&
		       (wait_rules_was_stopped(walk->forest, child) || life.end_ns - parent_end <= PROMPTLY_NS);
	const struct process *process = walk->forest->processes.items[child].process;
	/* An event loop shows no blocking wait, and can be slow to wind up after a long child. */
	int64_t slack = MAX(PROMPTLY_NS, span_length(life) / 20), reap_delay = process->reap_delay_ms * NS_PER_MS;
	bool was_watched = reap_delay <= LONGEST_POLL_NS + slack;
	if ((process->awaited && was_watched) || is_job(walk, child))
		return true;
	return next_action(walk, visit, life.end_ns) - life.end_ns <= slack + (was_watched ? reap_delay : 0);
}

/*
 * From when the child at `by_end` held its parent up, or UNKNOWN if it did not. A shell also reaps a background
 * job that happens to end between two commands, so a child with later siblings needs more proof.
 */
static int64_t held_up_since(const struct path_walk *walk, const struct visit *visit, size_t by_end)
{
	uint32_t child = children_by_end(walk, visit)[by_end];
	struct span life = life_of(walk, child);
	size_t forks = forks_before(walk, visit, life.end_ns);
	uint32_t youngest = forks ? children_by_start(walk, visit).items[forks - 1] : child;
	if (youngest <= child || is_job(walk, child))
		return life.start_ns;
	if (wait_rules_was_stopped(walk->forest, child))
		return UNKNOWN;

	struct span later = life_of(walk, youngest);
	int64_t busy_until = later.start_ns;
	if (by_end > 0)
		busy_until = MAX(busy_until, life_of(walk, children_by_end(walk, visit)[by_end - 1]).end_ns);
	if (life.end_ns - busy_until > PROMPTLY_NS || later.start_ns - life.start_ns <= PROMPTLY_NS)
		return life.start_ns;
	return later.end_ns <= life.end_ns ? UNKNOWN : busy_until;
}

static int compare_indexes(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Now is the end of `child`. Charges what belongs to its pipeline, and gives the process to enter, if any. */
static uint32_t resolve_pipeline(struct path_walk *walk, const struct visit *visit, uint32_t child)
{
	struct siblings siblings = children_by_start(walk, visit);
	const uint32_t *at = bsearch(&child, siblings.items, siblings.count, sizeof(child), compare_indexes);
	struct shell_pipeline found =
	    shell_pipeline_find(&walk->pipelines, siblings, (size_t)(at - siblings.items));
	if (found.holder == child || (found.holder == FOREST_NONE && found.stages.count == 1))
		return child;

	int64_t since = found.holder == FOREST_NONE ? life_of(walk, found.stages.items[0]).start_ns
	                                            : life_of(walk, found.holder).end_ns;
	since = MAX(since, visit->floor_ns);
	uint32_t exec = wait_rules_last_exec(walk->forest, child), pipeline = PATH_NO_PIPELINE;
	if (found.stages.count > 1 && since < walk->now_ns) {
		pipeline = (uint32_t)walk->path->pipelines.count;
		VECTOR_PUSH(&walk->path->pipelines, {found.stages.items[0], (uint32_t)found.stages.count});
	}
	charge(walk, since, exec == FOREST_NONE ? owner_of(walk->forest, child) : exec, pipeline);
	return found.holder;
}

/*
 * Passes the children that end after now, and gives one of them to enter where no end of a child explains why
 * the process got to this point. That happens where the walk comes in before the process's end, and where make
 * was waiting for a slot in a shared pool of jobs.
 */
static uint32_t find_running(struct path_walk *walk, struct visit *visit)
{
	const uint32_t *by_end = children_by_end(walk, visit);
	bool is_arriving = visit->unseen == visit->child_count;
	uint32_t youngest = FOREST_NONE;
	for (; visit->unseen && life_of(walk, by_end[visit->unseen - 1]).end_ns > walk->now_ns; visit->unseen--) {
		uint32_t child = by_end[visit->unseen - 1];
		if (life_of(walk, child).start_ns >= walk->now_ns || !was_waited_for(walk, visit, child))
			continue;
		if (is_job(walk, child))
			visit->running = MIN(visit->running, child);
		else if (is_arriving && (youngest == FOREST_NONE || child > youngest))
			youngest = child;
	}
	if (youngest != FOREST_NONE)
		return youngest;
	bool is_explained =
	    visit->unseen && walk->now_ns - life_of(walk, by_end[visit->unseen - 1]).end_ns <= PROMPTLY_NS;
	if (is_explained || visit->running == FOREST_NONE || life_of(walk, visit->running).start_ns >= walk->now_ns)
		return FOREST_NONE;
	return visit->running;
}

/* Goes on in the innermost process until the walk enters a child, charges a pipeline or leaves. */
static void step(struct path_walk *walk)
{
	struct visit *visit = &walk->visits.items[walk->visits.count - 1];
	uint32_t child = walk->now_ns > visit->floor_ns ? find_running(walk, visit) : FOREST_NONE;
	if (child != FOREST_NONE) {
		enter(walk, child, visit->floor_ns);
		return;
	}
	while (visit->unseen && walk->now_ns > visit->floor_ns) {
		child = children_by_end(walk, visit)[--visit->unseen];
		struct span life = life_of(walk, child);
		if (life.end_ns <= visit->floor_ns)
			break;
		int64_t since =
		    was_waited_for(walk, visit, child) ? held_up_since(walk, visit, visit->unseen) : UNKNOWN;
		if (since == UNKNOWN)
			continue;
		charge_process(walk, visit, life.end_ns);
		if (since == life.start_ns && !is_job(walk, child))
			child = resolve_pipeline(walk, visit, child);
		if (child != FOREST_NONE)
			enter(walk, child, MAX(since == life.start_ns ? 0 : since, visit->floor_ns));
		return;
	}
	charge_process(walk, visit, visit->floor_ns);
	walk->stack.count = visit->lists;
	walk->starts.count = visit->starts;
	walk->visits.count--;
}

static void walk_roots(struct path_walk *walk)
{
	const struct forest *forest = walk->forest;
	struct indexes roots = {0};
	for (uint32_t root = forest->first_root_process; root != FOREST_NONE;
	     root = forest->processes.items[root].next_sibling)
		VECTOR_PUSH(&roots, root);
	indexes_sort(roots.items, roots.count, indexes_by_process_end, forest);

	VECTOR_RESERVE(&walk->stack, 1);
	VECTOR_RESERVE(&walk->starts, 1);
	for (size_t i = roots.count; i-- > 0;) {
		charge(walk, life_of(walk, roots.items[i]).end_ns, FOREST_NONE, PATH_BETWEEN_ROOTS);
		enter(walk, roots.items[i], 0);
		while (walk->visits.count)
			step(walk);
	}
	VECTOR_FREE(&roots);
}

static void mark_with_ancestors(struct critical_path *path, const struct forest *forest, uint32_t exec)
{
	for (; exec != FOREST_NONE && !path->passes[exec]; exec = forest->execs.items[exec].parent)
		path->passes[exec] = true;
}

static void total_by_exec(struct critical_path *path, const struct forest *forest)
{
	path->charged_ns = xcalloc(forest->execs.count, sizeof(*path->charged_ns));
	path->passes = xcalloc(forest->execs.count, sizeof(*path->passes));
	for (size_t i = 0; i < path->segments.count; i++) {
		const struct path_segment *segment = &path->segments.items[i];
		mark_with_ancestors(path, forest, segment->exec);
		if (segment->exec != FOREST_NONE && segment->pipeline == PATH_NO_PIPELINE)
			path->charged_ns[segment->exec] += span_length(critical_path_span(path, i));
	}
	VECTOR_EACH(pipeline, &path->pipelines) {
		uint32_t stage = pipeline->first_process;
		for (uint32_t i = 0; i < pipeline->stage_count;
		     i++, stage = forest->processes.items[stage].next_sibling)
			mark_with_ancestors(path, forest, wait_rules_last_exec(forest, stage));
	}
}

void critical_path_init(struct critical_path *path, const struct forest *forest)
{
	*path = (struct critical_path){.end_ns = forest->end_ns};
	struct path_walk walk = {forest, path, forest->end_ns, .pipelines = {forest}};
	walk_roots(&walk);
	VECTOR_FREE(&walk.visits);
	VECTOR_FREE(&walk.stack);
	VECTOR_FREE(&walk.starts);
	shell_pipeline_finder_deinit(&walk.pipelines);

	struct path_segment *segments = path->segments.items;
	for (size_t i = 0, count = path->segments.count; i < count / 2; i++) {
		struct path_segment swapped = segments[i];
		segments[i] = segments[count - 1 - i];
		segments[count - 1 - i] = swapped;
	}
	total_by_exec(path, forest);
}

void critical_path_deinit(struct critical_path *path)
{
	VECTOR_FREE(&path->segments);
	VECTOR_FREE(&path->pipelines);
	free(path->charged_ns);
	free(path->passes);
	*path = (struct critical_path){0};
}

bool critical_path_is_founded(const struct forest *forest, const struct summary *summary)
{
	if (summary->has_forks)
		return true;
	/* Appended runs of one process each have nothing to fork. */
	for (uint32_t i = 0; i < forest->processes.count; i++)
		if (forest->processes.items[i].parent != FOREST_NONE ||
		    (i > 0 && forest_process_span(forest, i).start_ns < forest_process_span(forest, i - 1).end_ns))
			return false;
	return true;
}

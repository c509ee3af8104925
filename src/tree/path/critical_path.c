/*
 * The walk runs backwards from the root's end. In each process it looks for the last thing that the process
 * waited for, charges the time since to the process, and goes on inside that other process: back to its fork if
 * its end was waited for, and else for as long as the wait lasted. Time only moves by being charged, which is
 * why the segments always add up.
 */
#include "tree/critical_path.h"

#include "../indexes.h"
#include "../wait_edges.h"
#include "path_doubts.h"

/* Each stretch may lead down the same deep chain again. Past this many visits for each, they are ignored. */
#define MAX_VISITS_EACH 64
/* A shorter stay in a fork is too short for the fork to have been seen blocked. */
#define MIN_NOTED_FORK_NS (3 * NS_PER_MS)

#define REVERSE(vector)                                                                                        \
	for (size_t low = 0, high = (vector)->count; low + 1 < high; low++, high--) {                              \
		__typeof__(*(vector)->items) swapped = (vector)->items[low];                                           \
		(vector)->items[low] = (vector)->items[high - 1];                                                      \
		(vector)->items[high - 1] = swapped;                                                                   \
	}

/* One stay of the walk in a process. Pipes can lead back into it. */
struct visit {
	int64_t floor_ns; /* where the walk leaves it */
	uint32_t process;
	bool is_arriving;
};

/* How far the walk has got in a process. */
struct walk_progress {
	uint32_t unseen;      /* how many children, by end, lie before the walk */
	uint32_t running;     /* the earliest job that the walk has passed over without entering, or FOREST_NONE */
	uint32_t inside;      /* the child in which the last visit ended, or FOREST_NONE */
	uint32_t visit_count; /* of those under way */
};

struct path_walk {
	const struct forest *forest;
	struct critical_path *path;
	int64_t now_ns; /* all later time is charged */
	struct wait_edges edges;
	struct doubt_tally doubts;
	VECTOR(struct visit) visits;
	struct walk_progress *progress; /* by process */
	/* By process, in a log with stretches: the one that the walk has followed out of it, or NULL. */
	const struct blocked_stretch **followed;
	int64_t visits_left;
};

static struct span life_of(const struct path_walk *walk, uint32_t process)
{
	return forest_process_span(walk->forest, process);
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

/* Charges the execs that the process ran meanwhile. The time before its first goes to the exec that forked it.
 */
static void charge_process(struct path_walk *walk, struct visit visit, int64_t start)
{
	const struct process_lists *lists = &walk->edges.lists;
	start = MAX(start, visit.floor_ns);
	for (size_t i = process_lists_execs_before(lists, visit.process, walk->now_ns);
	     i > 0 && walk->now_ns > start; i--) {
		uint32_t exec = process_lists_execs(lists, visit.process).items[i - 1];
		charge(walk, MAX(start, forest_exec_span(walk->forest, exec).start_ns), exec, PATH_NO_PIPELINE);
	}
	if (walk->now_ns - start >= MIN_NOTED_FORK_NS)
		VECTOR_PUSH(&walk->path->forks, {{start, walk->now_ns}, visit.process});
	charge(walk, start, forest_owner(walk->forest, visit.process), PATH_NO_PIPELINE);
}

/* Like charge_process(), and notes a doubt if the process may only have been waiting for its child `suspect`.
 */
static void charge_with_doubt(struct path_walk *walk, struct visit visit, int64_t start, uint32_t suspect)
{
	int64_t until_ns = walk->now_ns;
	charge_process(walk, visit, start);
	if (suspect != FOREST_NONE) {
		struct span life = life_of(walk, suspect);
		path_doubts_add(&walk->doubts, DOUBT_PARENT_WAITED, forest_owner(walk->forest, suspect),
		                path_doubts_exec_for(walk->forest, suspect),
		                (struct span){MAX(life.start_ns, walk->now_ns), MIN(life.end_ns, until_ns)});
	}
	path_doubts_add_descendant(&walk->doubts, visit.process, (struct span){walk->now_ns, until_ns});
}

static void enter(struct path_walk *walk, uint32_t process, int64_t floor_ns)
{
	VECTOR_PUSH(&walk->visits, {MAX(floor_ns, life_of(walk, process).start_ns), process, true});
	walk->progress[process].visit_count++;
	walk->visits_left--;
}

static void enter_child(struct path_walk *walk, struct visit visit, uint32_t child, int64_t since_ns)
{
	walk->progress[visit.process].inside = child;
	enter(walk, child, MAX(since_ns, visit.floor_ns));
}

static void note_wait(struct critical_path *path, const struct blocked_stretch *stretch, struct span span)
{
	VECTOR_PUSH(&path->waits, {span, stretch->waiter, stretch->peer, stretch->kind});
}

/* Now lies within the stretch. Two processes that seem to be blocked on each other end the search. */
static void follow_stretch(struct path_walk *walk, struct visit visit, const struct blocked_stretch *stretch)
{
	const struct blocked_stretch *of_peer = walk->followed[stretch->peer];
	if (of_peer && of_peer->from_ns < walk->now_ns) {
		charge_process(walk, visit, MAX(of_peer->from_ns, stretch->from_ns));
		return;
	}
	struct span span = {MAX(stretch->from_ns, visit.floor_ns), walk->now_ns};
	if (!stretch->is_guess)
		note_wait(walk->path, stretch, span);
	else
		path_doubts_add(&walk->doubts, DOUBT_PARENT_WORKED, path_doubts_exec_for(walk->forest, stretch->peer),
		                attribution_exec_at(walk->forest, visit.process, span.start_ns + span_length(span) / 2),
		                span);
	walk->followed[visit.process] = stretch;
	enter(walk, stretch->peer, MAX(stretch->reaches_end ? 0 : stretch->from_ns, visit.floor_ns));
}

/* Now is the end of `child`. Charges what belongs to its pipeline, and returns the process to enter, if any. */
static uint32_t follow_pipe(struct path_walk *walk, struct visit visit, uint32_t child,
                            const struct pipe_edge *pipe)
{
	const struct forest *forest = walk->forest;
	if (pipe->has_read_suspect) {
		enter_child(walk, visit, child, life_of(walk, pipe->suspect).end_ns);
		return FOREST_NONE;
	}
	if (pipe->suspect != FOREST_NONE) {
		path_doubts_add(&walk->doubts, DOUBT_INPUT, path_doubts_exec_for(forest, child),
		                path_doubts_exec_for(forest, pipe->suspect),
		                (struct span){MAX(life_of(walk, child).start_ns, visit.floor_ns),
		                              life_of(walk, pipe->suspect).end_ns});
		return child;
	}

	int64_t since = pipe->holder == FOREST_NONE ? life_of(walk, pipe->stages.first_process).start_ns
	                                            : life_of(walk, pipe->holder).end_ns;
	since = MAX(since, visit.floor_ns);
	uint32_t exec = forest_last_exec(forest, child), pipeline = PATH_NO_PIPELINE;
	if (pipe->stages.stage_count > 1 && since < walk->now_ns) {
		pipeline = (uint32_t)walk->path->pipelines.count;
		VECTOR_PUSH(&walk->path->pipelines, pipe->stages);
	}
	charge(walk, since, exec == FOREST_NONE ? forest_owner(forest, child) : exec, pipeline);
	return pipe->holder;
}

/* Now is the end of `child`, which has held up its parent. */
static void follow_child(struct path_walk *walk, struct visit visit, uint32_t child)
{
	const struct child_edge *edge = &walk->edges.children[child];
	int64_t floor_ns = edge->since_ns == life_of(walk, child).start_ns ? 0 : edge->since_ns;
	if (edge->waited == WAITED_PERHAPS)
		path_doubts_add(&walk->doubts, DOUBT_PARENT_WORKED, path_doubts_exec_for(walk->forest, child),
		                forest_owner(walk->forest, child),
		                (struct span){MAX(edge->since_ns, visit.floor_ns), walk->now_ns});
	if (edge->is_shutdown_a_guess)
		path_doubts_add(&walk->doubts, DOUBT_PARENT_WAITED, forest_owner(walk->forest, child),
		                path_doubts_exec_for(walk->forest, child),
		                (struct span){MAX(life_of(walk, child).start_ns, visit.floor_ns), edge->since_ns});
	if (edge->pipe != FOREST_NONE)
		child = follow_pipe(walk, visit, child, &walk->edges.pipes.items[edge->pipe]);
	if (child != FOREST_NONE)
		enter_child(walk, visit, child, floor_ns);
}

static bool may_enter(const struct path_walk *walk, uint32_t child)
{
	return child != FOREST_NONE && life_of(walk, child).start_ns < walk->now_ns &&
	       !walk->progress[child].visit_count;
}

/*
 * Skips the children that end after now. If no end of a child explains why the process got to this point,
 * returns one of them to enter. That happens where the walk comes in before the process's end, and where make
 * was waiting for a slot in a shared pool of jobs.
 */
static uint32_t find_running(struct path_walk *walk, struct visit visit)
{
	struct walk_progress *progress = &walk->progress[visit.process];
	const uint32_t *by_end = process_lists_children_by_end(&walk->edges.lists, visit.process);
	uint32_t youngest = FOREST_NONE;
	for (; progress->unseen && life_of(walk, by_end[progress->unseen - 1]).end_ns > walk->now_ns;
	     progress->unseen--) {
		uint32_t child = by_end[progress->unseen - 1];
		if (!may_enter(walk, child) || walk->edges.children[child].waited < WAITED_PERHAPS ||
		    walk->edges.children[child].is_shutdown)
			continue;
		if (walk->edges.children[child].is_job)
			progress->running = MIN(progress->running, child);
		else if (visit.is_arriving && (youngest == FOREST_NONE || child > youngest))
			youngest = child;
	}
	if (visit.is_arriving && may_enter(walk, progress->inside))
		return progress->inside;
	progress->inside = youngest;
	if (youngest != FOREST_NONE)
		return youngest;
	bool is_explained =
	    progress->unseen && walk->now_ns - life_of(walk, by_end[progress->unseen - 1]).end_ns <= PROMPTLY_NS;
	return !is_explained && may_enter(walk, progress->running) ? progress->running : FOREST_NONE;
}

/* Looks for the last child that held the process up and ended from `after_ns` on. If there is none, charges the
 * process back to that time. */
static bool follow_last_child(struct path_walk *walk, struct visit visit, int64_t after_ns)
{
	struct walk_progress *progress = &walk->progress[visit.process];
	const uint32_t *by_end = process_lists_children_by_end(&walk->edges.lists, visit.process);
	uint32_t suspect = FOREST_NONE;
	while (progress->unseen) {
		uint32_t child = by_end[progress->unseen - 1];
		struct span life = life_of(walk, child);
		if (life.end_ns <= visit.floor_ns || life.end_ns < after_ns)
			break;
		progress->unseen--;
		enum waited waited = walk->edges.children[child].waited;
		if (walk->edges.children[child].since_ns == UNKNOWN)
			continue;
		if (waited == WAITED_PERHAPS_NOT && suspect != FOREST_NONE &&
		    life.start_ns >= life_of(walk, suspect).start_ns)
			continue;
		charge_with_doubt(walk, visit, life.end_ns, suspect);
		if (waited != WAITED_PERHAPS_NOT) {
			follow_child(walk, visit, child);
			return true;
		}
		suspect = child;
	}
	charge_with_doubt(walk, visit, after_ns, suspect);
	return false;
}

/* Goes on in the innermost process until the walk enters another, charges some time or leaves. */
static void step(struct path_walk *walk)
{
	struct visit visit = walk->visits.items[walk->visits.count - 1];
	walk->visits.items[walk->visits.count - 1].is_arriving = false;
	if (walk->followed)
		walk->followed[visit.process] = NULL;
	if (walk->now_ns <= visit.floor_ns) {
		walk->progress[visit.process].visit_count--;
		walk->visits.count--;
		return;
	}

	const struct blocked_stretch *stretch =
	    walk->visits_left > 0 ? wait_index_last_stretch(&walk->edges.evidence, visit.process, walk->now_ns)
	                          : NULL;
	uint32_t child = find_running(walk, visit);
	if (child != FOREST_NONE && !(stretch && stretch->until_ns >= walk->now_ns))
		enter_child(walk, visit, child, 0);
	else if (!follow_last_child(walk, visit, stretch ? stretch->until_ns : visit.floor_ns) && stretch &&
	         walk->now_ns > visit.floor_ns)
		follow_stretch(walk, visit, stretch);
}

static void walk_roots(struct path_walk *walk)
{
	const struct forest *forest = walk->forest;
	struct indexes roots = {0};
	for (uint32_t root = forest->first_root_process; root != FOREST_NONE;
	     root = forest->processes.items[root].next_sibling)
		VECTOR_PUSH(&roots, root);
	indexes_sort(roots.items, roots.count, indexes_by_process_end, forest);

	for (size_t i = roots.count; i-- > 0;) {
		charge(walk, life_of(walk, roots.items[i]).end_ns, FOREST_NONE, PATH_BETWEEN_ROOTS);
		enter(walk, roots.items[i], 0);
		while (walk->visits.count)
			step(walk);
	}
	VECTOR_FREE(&roots);
}

static void total_by_exec(struct critical_path *path, const struct forest *forest)
{
	path->charged_ns = xcalloc(forest->execs.count, sizeof(*path->charged_ns));
	path->passes = xcalloc(forest->execs.count, sizeof(*path->passes));
	for (size_t i = 0; i < path->segments.count; i++) {
		const struct path_segment *segment = &path->segments.items[i];
		forest_mark_ancestry(forest, segment->exec, path->passes);
		if (segment->exec != FOREST_NONE && segment->pipeline == PATH_NO_PIPELINE)
			path->charged_ns[segment->exec] += span_length(critical_path_span(path, i));
	}
	VECTOR_EACH(pipeline, &path->pipelines) {
		uint32_t stage = pipeline->first_process;
		for (uint32_t i = 0; i < pipeline->stage_count;
		     i++, stage = forest->processes.items[stage].next_sibling)
			forest_mark_ancestry(forest, forest_last_exec(forest, stage), path->passes);
	}
}

static int compare_waits(const void *left, const void *right)
{
	const struct path_wait *a = left, *b = right;
	return a->span.start_ns != b->span.start_ns ? COMPARE(a->span.start_ns, b->span.start_ns)
	                                            : COMPARE(a->waiter, b->waiter);
}

void critical_path_init(struct critical_path *path, const struct forest *forest)
{
	*path = (struct critical_path){.end_ns = forest->end_ns};
	struct path_walk walk = {forest, path, forest->end_ns,
	                         .doubts = {forest, path, &walk.edges.evidence, forest->end_ns}};
	wait_edges_init(&walk.edges, forest);
	walk.visits_left =
	    (int64_t)(forest->processes.count + walk.edges.evidence.stretches.count) * MAX_VISITS_EACH;
	walk.progress = xcalloc(forest->processes.count, sizeof(*walk.progress));
	for (uint32_t i = 0; i < forest->processes.count; i++)
		walk.progress[i] = (struct walk_progress){(uint32_t)process_lists_children(&walk.edges.lists, i).count,
		                                          FOREST_NONE, FOREST_NONE};
	if (walk.edges.evidence.stretches.count)
		walk.followed = xcalloc(forest->processes.count, sizeof(const struct blocked_stretch *));
	walk_roots(&walk);
	path_doubts_finish(&walk.doubts);
	VECTOR_EACH(deadlock, &walk.edges.evidence.deadlocks)
		note_wait(path, deadlock, (struct span){deadlock->from_ns, deadlock->until_ns});
	VECTOR_SORT(&path->waits, compare_waits);
	free(walk.progress);
	free(walk.followed);
	VECTOR_FREE(&walk.visits);
	wait_edges_deinit(&walk.edges);

	REVERSE(&path->segments);
	REVERSE(&path->forks);
	total_by_exec(path, forest);
}

void critical_path_deinit(struct critical_path *path)
{
	VECTOR_FREE(&path->segments);
	VECTOR_FREE(&path->pipelines);
	VECTOR_FREE(&path->forks);
	VECTOR_FREE(&path->waits);
	VECTOR_FREE(&path->doubts);
	free(path->charged_ns);
	free(path->passes);
	*path = (struct critical_path){0};
}

bool critical_path_is_possible(const struct forest *forest, const struct summary *summary)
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

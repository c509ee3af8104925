#include "wait_rules.h"

/* Python's subprocess, given a timeout, looks this often for the end of a child. */
#define MAX_POLL_INTERVAL_NS (50 * NS_PER_MS)
/* An event loop shows no blocking wait, and can take this part of a long child's life to wind up. */
#define SHUTDOWN_DIVISOR 20
/* What a runtime such as Node or Python takes from its last statement to its death. */
#define SHUTDOWN_NS (30 * NS_PER_MS)
/* Long stages rarely coincide by chance, so their lifetime divided by these numbers is added to PROMPTLY_NS. */
#define START_TOLERANCE_DIVISOR 10
#define END_TOLERANCE_DIVISOR 25

bool wait_rules_was_stopped(const struct forest *forest, uint32_t process)
{
	return fate_is_stop(forest->processes.items[process].fate);
}

bool wait_rules_forked_together(const struct forest *forest, uint32_t earlier, uint32_t later)
{
	struct span first = forest_process_span(forest, earlier), second = forest_process_span(forest, later);
	return second.start_ns - first.start_ns <= PROMPTLY_NS + span_length(second) / START_TOLERANCE_DIVISOR &&
	       first.end_ns > second.start_ns;
}

bool wait_rules_ended_together(const struct forest *forest, uint32_t earlier, uint32_t last)
{
	struct span first = forest_process_span(forest, earlier), second = forest_process_span(forest, last);
	return first.end_ns <= second.end_ns &&
	       second.end_ns - first.end_ns <= PROMPTLY_NS + span_length(second) / END_TOLERANCE_DIVISOR;
}

bool wait_rules_is_job(const struct forest *forest, uint32_t child)
{
	uint32_t owner = forest_owner(forest, child);
	return exec_has_role(forest, owner, ROLE_RUNS_JOBS) &&
	       forest->execs.items[owner].process == forest->processes.items[child].parent;
}

int64_t wait_rules_slack_ns(struct span life)
{
	return MAX(PROMPTLY_NS, span_length(life) / SHUTDOWN_DIVISOR);
}

/* The worker of a pool is stopped right after the job that filled its life. */
static bool ended_like_pool_worker(const struct wait_edges *edges, uint32_t process)
{
	const struct forest *forest = edges->forest;
	size_t count = process_lists_children(&edges->lists, process).count;
	if (!count)
		return false;
	uint32_t last = process_lists_children_by_end(&edges->lists, process)[count - 1];
	struct span life = forest_process_span(forest, process), job = forest_process_span(forest, last);
	int64_t signalled_ns = wait_index_stop_request(&edges->evidence, process).time_ns;
	return forest->processes.items[last].fate.kind == END_EXIT &&
	       job.end_ns <= (signalled_ns ? signalled_ns : life.end_ns) &&
	       life.end_ns - job.end_ns <= wait_rules_slack_ns(life) && span_length(job) >= span_length(life) / 2;
}

static bool was_cut_short(const struct wait_edges *edges, uint32_t process)
{
	return wait_rules_was_stopped(edges->forest, process) && !ended_like_pool_worker(edges, process);
}

/* A child that was killed may have run into a timeout, or be a server that was no longer needed. */
static enum waited weigh_killing(const struct wait_edges *edges, uint32_t child)
{
	const struct forest *forest = edges->forest;
	bool is_plain =
	    !was_cut_short(edges, child) || wait_rules_was_stopped(forest, forest->processes.items[child].parent);
	return is_plain ? WAITED_YES : WAITED_PERHAPS;
}

/* Whether the parent used so much CPU time that it cannot have been idle for half of the child's life. */
static bool was_too_busy(const struct forest *forest, uint32_t child)
{
	uint32_t parent = forest->processes.items[child].parent;
	int64_t cpu_ns = forest->processes.items[parent].cpu_ns;
	return cpu_ns != UNKNOWN && cpu_ns >= span_length(forest_process_span(forest, parent)) -
	                                          span_length(forest_process_span(forest, child)) / 2;
}

static enum waited judge_by_timing(const struct wait_edges *edges, uint32_t child, struct end_evidence evidence)
{
	const struct forest *forest = edges->forest;
	const struct forest_process *node = &forest->processes.items[child];
	struct span life = forest_process_span(forest, child);
	int64_t slack = wait_rules_slack_ns(life);
	int64_t reap_delay = node->reap_delay_ms * NS_PER_MS;
	bool was_reaped_soon = reap_delay <= MAX_POLL_INTERVAL_NS + slack;
	bool is_unclear = evidence.has_verdict;
	if (is_unclear && was_cut_short(edges, child))
		return WAITED_PERHAPS_NOT;
	if (!is_unclear && (evidence.was_polled || (node->awaited && was_reaped_soon)))
		return weigh_killing(edges, child);

	int64_t acted_ns = process_lists_next_action(&edges->lists, node->parent, life.end_ns);
	if (acted_ns == forest_process_span(forest, node->parent).end_ns)
		slack += SHUTDOWN_NS;
	if (acted_ns - life.end_ns <= slack + (was_reaped_soon ? reap_delay : 0))
		return is_unclear && !node->awaited ? WAITED_PERHAPS : weigh_killing(edges, child);
	/* A parent that read the child's output and then computed looks just like one with a background job. */
	bool is_ruled_out =
	    !was_reaped_soon || was_cut_short(edges, child) || (!is_unclear && was_too_busy(forest, child));
	return is_ruled_out ? WAITED_NO : WAITED_PERHAPS_NOT;
}

/* Its parent waits for each child, whatever becomes of it. */
static bool is_always_awaited(const struct forest *forest, uint32_t child)
{
	return wait_rules_is_job(forest, child) ||
	       exec_has_role(forest, forest_owner(forest, child), ROLE_TIMES_OUT);
}

/* Whether the parent of `child` was waiting for it when it ended. */
static enum waited judge(const struct wait_edges *edges, uint32_t child)
{
	const struct forest *forest = edges->forest;
	uint32_t parent = forest->processes.items[child].parent;
	int64_t outlived_ns =
	    forest_process_span(forest, child).end_ns - forest_process_span(forest, parent).end_ns;
	/* A child that was left running is measured to the log's last line, which may be its parent's death. */
	bool was_left = outlived_ns == 0 && forest->processes.items[child].fate.kind == END_UNKNOWN &&
	                forest->processes.items[parent].fate.kind != END_UNKNOWN;
	/* After Ctrl-C, the order of the deaths is chance. */
	if (outlived_ns > 0 || was_left)
		return wait_rules_was_stopped(forest, parent) &&
		               (wait_rules_was_stopped(forest, child) || outlived_ns <= PROMPTLY_NS)
		           ? WAITED_YES
		           : WAITED_NO;
	if (is_always_awaited(forest, child))
		return WAITED_YES;

	struct end_evidence evidence = wait_index_end(&edges->evidence, child);
	if (!evidence.has_verdict || evidence.verdict == WAIT_UNCLEAR)
		return judge_by_timing(edges, child, evidence);
	return evidence.verdict == WAIT_BUSY || evidence.verdict == WAIT_ELSEWHERE ? WAITED_NO : WAITED_YES;
}

/*
 * From when a child that was waited for held its parent up, or UNKNOWN if it did not.
 *
 * A shell waits for any child, and so also reaps a background job that happens to end between two commands. A
 * child with later siblings therefore needs more proof, unless it is known to be the one that was meant.
 */
static int64_t held_up_since(const struct wait_edges *edges, uint32_t parent, size_t position)
{
	const struct forest *forest = edges->forest;
	const uint32_t *by_end = process_lists_children_by_end(&edges->lists, parent);
	uint32_t child = by_end[position];
	struct span life = forest_process_span(forest, child);
	size_t forks = process_lists_children_before(&edges->lists, parent, life.end_ns);
	uint32_t youngest = forks ? process_lists_children(&edges->lists, parent).items[forks - 1] : child;
	struct end_evidence evidence = wait_index_end(&edges->evidence, child);
	if (youngest <= child || wait_rules_is_job(forest, child) ||
	    (evidence.has_verdict && evidence.verdict == WAIT_PIPE))
		return life.start_ns;
	if (was_cut_short(edges, child))
		return UNKNOWN;

	struct span later = forest_process_span(forest, youngest);
	int64_t busy_until = later.start_ns;
	if (position > 0)
		busy_until = MAX(busy_until, forest_process_span(forest, by_end[position - 1]).end_ns);
	if (life.end_ns - busy_until > PROMPTLY_NS || wait_rules_forked_together(forest, child, youngest))
		return life.start_ns;
	return later.end_ns <= life.end_ns ? UNKNOWN : busy_until;
}

/*
 * A server that handles the signal to stop exits like any other child, and its parent waits for that. It was
 * still only in the background until then, unless the log shows otherwise.
 */
static void keep_only_shutdown(const struct wait_edges *edges, uint32_t child, struct child_edge *edge)
{
	const struct forest *forest = edges->forest;
	const struct forest_process *node = &forest->processes.items[child];
	struct stop_request request = wait_index_stop_request(&edges->evidence, child);
	if (!request.time_ns || request.time_ns >= node->span.end_ns || edge->waited < WAITED_PERHAPS ||
	    wait_index_stop_request(&edges->evidence, node->parent).time_ns || is_always_awaited(forest, child) ||
	    ended_like_pool_worker(edges, child))
		return;
	struct end_evidence evidence = wait_index_end(&edges->evidence, child);
	if (evidence.has_verdict ? evidence.verdict != WAIT_UNCLEAR : evidence.was_polled)
		return;
	size_t forks = process_lists_children_before(&edges->lists, node->parent, request.time_ns);
	bool has_moved_on = forks && process_lists_children(&edges->lists, node->parent).items[forks - 1] > child;
	bool has_exited = node->fate.kind == END_EXIT;
	bool took_time = node->span.end_ns - request.time_ns > PROMPTLY_NS;
	if (has_moved_on ? has_exited || took_time : has_exited && (request.is_from_parent || evidence.has_verdict))
		*edge = (struct child_edge){request.time_ns, FOREST_NONE, WAITED_YES, .is_shutdown = true,
		                            .is_shutdown_a_guess = !has_moved_on};
}

struct child_edge wait_rules_make_edge(const struct wait_edges *edges, uint32_t parent, size_t position)
{
	uint32_t child = process_lists_children_by_end(&edges->lists, parent)[position];
	enum waited waited = judge(edges, child);
	struct child_edge edge = {waited == WAITED_NO ? UNKNOWN : held_up_since(edges, parent, position),
	                          FOREST_NONE, (uint8_t)waited, .is_job = wait_rules_is_job(edges->forest, child)};
	keep_only_shutdown(edges, child, &edge);
	return edge;
}

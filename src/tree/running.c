/*
 * The critical path cannot say what a hung run is waiting for, because it is traced back from how processes
 * ended. So this follows the waits that were open at one moment, from the root down.
 */
#include "tree/running.h"

#include "tree/causes.h"

/* A wait that a signal ends is logged until the last look at the process, a little before the signal. */
#define LAST_LOOK_NS (50 * NS_PER_MS)
/* An open wait for another process is logged at least this often. */
#define MAX_UNLOGGED_NS NS_PER_SECOND
#define MAX_SUBSHELL_DEPTH 64

struct moment {
	const struct forest *forest;
	int64_t time_ns;
	bool has_causes;
	uint32_t *peers; /* by exec: the running exec that it is blocked on, or FOREST_NONE */
};

static bool is_running(const struct moment *moment, uint32_t exec)
{
	if (exec == FOREST_NONE)
		return false;
	struct span span = forest_exec_span(moment->forest, exec);
	bool has_no_end = moment->forest->execs.items[exec].exec->fate.kind == END_UNKNOWN;
	return span.start_ns <= moment->time_ns &&
	       (span.end_ns > moment->time_ns || (has_no_end && span.end_ns == moment->time_ns));
}

/* The process that the parent itself forked, on the way to this child. Processes are in order of start. */
static uint32_t fork_leading_to(const struct forest *forest, uint32_t child)
{
	const struct forest_exec *node = &forest->execs.items[child];
	uint32_t process = node->process, own_process = forest->execs.items[node->parent].process;
	for (int depth = 0; depth < MAX_SUBSHELL_DEPTH; depth++) {
		uint32_t above = forest->processes.items[process].parent;
		if (above == own_process || above == FOREST_NONE)
			break;
		process = above;
	}
	return process;
}

/* A job runner is held up by its oldest job. Any other program's older children are in the background. Age goes
 * by the fork, since a background command may reach its exec after the next one has. */
static uint32_t find_awaited_child(const struct moment *moment, uint32_t exec)
{
	const struct forest_exec *execs = moment->forest->execs.items;
	bool takes_oldest = exec_has_role(moment->forest, exec, ROLE_RUNS_JOBS);
	uint32_t found = FOREST_NONE;
	for (uint32_t child = execs[exec].first_child; child != FOREST_NONE; child = execs[child].next_sibling)
		if (is_running(moment, child) &&
		    (found == FOREST_NONE || (!takes_oldest && fork_leading_to(moment->forest, child) >=
		                                                   fork_leading_to(moment->forest, found))))
			found = child;
	return found;
}

static uint32_t exec_running_in(const struct moment *moment, uint32_t process)
{
	uint32_t exec = forest_final_program(moment->forest, process);
	return is_running(moment, exec) ? exec : FOREST_NONE;
}

static void find_peers(struct moment *moment)
{
	const struct forest *forest = moment->forest;
	moment->peers = xreallocarray(NULL, forest->execs.count, sizeof(*moment->peers));
	for (uint32_t exec = 0; exec < forest->execs.count; exec++) {
		uint32_t guess = forest->is_watched ? FOREST_NONE : forest->attribution.waited_for[exec];
		moment->peers[exec] = is_running(moment, guess) ? guess : FOREST_NONE;
	}
	VECTOR_EACH(wait, &forest->waits) {
		const struct wait_evidence *evidence = &wait->evidence;
		if (!wait_kind_is_stretch(evidence->kind) || evidence->kind == WAIT_STOP ||
		    evidence->from_ns > moment->time_ns || moment->time_ns - evidence->until_ns > MAX_UNLOGGED_NS)
			continue;
		uint32_t waiter = exec_running_in(moment, wait->waiter), peer = exec_running_in(moment, wait->peer);
		if (waiter != FOREST_NONE && peer != waiter)
			moment->peers[waiter] = peer;
	}
}

static const struct blocked_time *find_wait(const struct moment *moment, uint32_t exec)
{
	const struct blocked_time *latest = NULL;
	struct forest_blocked_list windows = forest_blocked_of(moment->forest, exec);
	VECTOR_EACH(window, &windows)
		if (window->time.from_ns <= moment->time_ns &&
		    moment->time_ns - window->time.until_ns <= LAST_LOOK_NS &&
		    (!latest || window->time.until_ns >= latest->until_ns))
			latest = &window->time;
	return latest;
}

static bool was_always_busy(const struct exec *exec)
{
	return exec->cpu_ns != UNKNOWN &&
	       duration_add(exec->cpu_ns, MAX(exec->core_wait_ns, 0)) > exec->duration_ns - exec->duration_ns / 10;
}

static struct running_exec describe(const struct moment *moment, uint32_t exec)
{
	struct running_exec found = {exec, moment->time_ns - forest_exec_span(moment->forest, exec).start_ns,
	                             CAUSE_UNKNOWN, .peer = moment->peers[exec]};
	const struct blocked_time *wait = find_wait(moment, exec);
	/* The recorder logs every wait of a process that it can see into, unless that may be for a child. */
	bool was_seen = moment->has_causes && !moment->forest->execs.items[exec].exec->let_go &&
	                found.age_ns > MAX_UNLOGGED_NS / 2 && find_awaited_child(moment, exec) == FOREST_NONE;
	if (wait) {
		found.cause = wait->cause;
		found.on = wait->on;
		found.is_blocked = true;
	} else if (was_seen || was_always_busy(moment->forest->execs.items[exec].exec)) {
		found.cause = CAUSE_CPU;
	}
	if (found.cause != CAUSE_PIPE && found.cause != CAUSE_LOCK && found.cause != CAUSE_UNKNOWN)
		found.peer = FOREST_NONE;
	return found;
}

static uint32_t find_awaited(const struct moment *moment)
{
	const struct forest *forest = moment->forest;
	uint32_t next = forest->first_root_exec, exec = FOREST_NONE;
	while (next != FOREST_NONE && !is_running(moment, next))
		next = forest->execs.items[next].next_sibling;
	/* In a deadlock the waits form a ring. */
	AUTO_FREE bool *is_visited = xcalloc(forest->execs.count, sizeof(*is_visited));
	while (next != FOREST_NONE && !is_visited[next]) {
		exec = next;
		is_visited[exec] = true;
		struct running_exec state = describe(moment, exec);
		bool has_own_wait = state.cause != CAUSE_UNKNOWN && !(state.cause == CAUSE_PIPE && !state.on.length);
		next = state.peer != FOREST_NONE || has_own_wait ? state.peer : find_awaited_child(moment, exec);
	}
	return exec;
}

void running_init(struct running *running, const struct forest *forest, const struct summary *summary)
{
	const struct log_facts *log = &summary->log;
	struct moment moment = {forest, log->cancelled_ns ? log->cancelled_ns : log->last_ns};
	*running = (struct running){.elapsed_ns = MAX(moment.time_ns - forest->start_ns, 0),
	                            .was_cancelled = log->cancelled_ns,
	                            .cancel_signal = log->cancel_signal};
	if (!running_applies(summary) || !forest->execs.count)
		return;
	moment.has_causes = forest->is_watched && causes_are_known(forest);
	find_peers(&moment);
	uint32_t awaited = find_awaited(&moment);
	if (awaited != FOREST_NONE)
		VECTOR_PUSH(&running->execs, describe(&moment, awaited));
	for (uint32_t exec = 0; exec < forest->execs.count; exec++)
		if (exec != awaited && is_running(&moment, exec) && find_awaited_child(&moment, exec) == FOREST_NONE)
			VECTOR_PUSH(&running->execs, describe(&moment, exec));
	free(moment.peers);
}

void running_deinit(struct running *running)
{
	VECTOR_FREE(&running->execs);
}

#include "tree/running.h"

#include "tree/causes.h"

/* A wait that a signal ends is logged until the last look at the process, a little before the signal. */
#define LAST_LOOK_NS (50 * NS_PER_MS)

static bool runs_at(const struct forest *forest, uint32_t exec, int64_t time_ns)
{
	if (exec == FOREST_NONE)
		return false;
	struct span span = forest_exec_span(forest, exec);
	bool has_no_end = forest->execs.items[exec].exec->fate.kind == END_UNKNOWN;
	return span.start_ns <= time_ns && (span.end_ns > time_ns || (has_no_end && span.end_ns == time_ns));
}

static bool has_running_child(const struct forest *forest, uint32_t exec, int64_t time_ns)
{
	const struct forest_exec *execs = forest->execs.items;
	for (uint32_t child = execs[exec].first_child; child != FOREST_NONE; child = execs[child].next_sibling)
		if (runs_at(forest, child, time_ns))
			return true;
	return false;
}

static uint32_t find_awaited(const struct forest *forest, const struct critical_path *path, int64_t time_ns)
{
	size_t count = path->segments.count;
	while (count && path->segments.items[count - 1].start_ns >= time_ns)
		count--;
	uint32_t exec = count ? path->segments.items[count - 1].exec : FOREST_NONE;
	return runs_at(forest, exec, time_ns) ? exec : FOREST_NONE;
}

static const struct blocked_time *find_wait(const struct forest *forest, uint32_t exec, int64_t time_ns)
{
	const struct blocked_time *latest = NULL;
	struct forest_blocked_list windows = forest_blocked_of(forest, exec);
	VECTOR_EACH(window, &windows)
		if (window->time.from_ns <= time_ns && time_ns - window->time.until_ns <= LAST_LOOK_NS &&
		    (!latest || window->time.until_ns >= latest->until_ns))
			latest = &window->time;
	return latest;
}

static void add_exec(struct running *running, const struct forest *forest, uint32_t exec, int64_t time_ns,
                     bool has_causes)
{
	struct running_exec found = {exec, time_ns - forest_exec_span(forest, exec).start_ns, CAUSE_UNKNOWN,
	                             .peer = FOREST_NONE};
	const struct blocked_time *wait = find_wait(forest, exec, time_ns);
	/* The recorder logs every wait of a process that it can see into, unless that may be for a child. */
	bool was_seen = has_causes && !forest->execs.items[exec].exec->let_go && found.age_ns > LAST_LOOK_NS &&
	                !has_running_child(forest, exec, time_ns);
	if (wait) {
		found.cause = wait->cause;
		found.on = wait->on;
	} else if (was_seen) {
		found.cause = CAUSE_CPU;
	}
	uint32_t peer = forest->attribution.waited_for[exec];
	if ((found.cause == CAUSE_PIPE || found.cause == CAUSE_LOCK) && runs_at(forest, peer, time_ns))
		found.peer = peer;
	VECTOR_PUSH(&running->execs, found);
}

void running_init(struct running *running, const struct forest *forest, const struct critical_path *path,
                  const struct summary *summary)
{
	const struct log_facts *log = &summary->log;
	int64_t time_ns = log->cancelled_ns ? log->cancelled_ns : log->last_ns;
	*running = (struct running){.elapsed_ns = MAX(time_ns - forest->start_ns, 0),
	                            .was_cancelled = log->cancelled_ns,
	                            .cancel_signal = log->cancel_signal};
	if (!running_applies(summary))
		return;
	bool has_causes = forest->is_watched && causes_are_known(forest);
	uint32_t awaited = find_awaited(forest, path, time_ns);
	if (awaited != FOREST_NONE)
		add_exec(running, forest, awaited, time_ns, has_causes);
	for (uint32_t exec = 0; exec < forest->execs.count; exec++)
		if (exec != awaited && runs_at(forest, exec, time_ns) && !has_running_child(forest, exec, time_ns))
			add_exec(running, forest, exec, time_ns, has_causes);
}

void running_deinit(struct running *running)
{
	VECTOR_FREE(&running->execs);
}

/* Findings of processes that were blocked on each other: locks, pipes that were left open, and deadlocks. */
#include "../wait_index.h"
#include "tally.h"
#include "tree/causes.h"

/* From closing its descriptors to its death, a process can take this long on a busy machine. */
#define MAX_EXIT_NS (200 * NS_PER_MS)

static void add_wait(struct finding_search *search, enum finding_kind kind, uint32_t exec, uint32_t other,
                     struct span span)
{
	if (exec == FOREST_NONE || other == FOREST_NONE || span_length(span) <= 0)
		return;
	struct tally *tally = tally_for(search, kind, NULL);
	tally_add_exec(tally, exec, span);
	tally_note_job(tally, tally_group(search, exec), other);
	tally->meets_path |= search->path->passes[other];
}

static void add_deadlock(struct finding_search *search, const struct path_wait *wait)
{
	const struct forest *forest = search->forest;
	uint32_t exec = attribution_exec_at(forest, wait->waiter, wait->span.end_ns);
	bool is_lock =
	    exec != FOREST_NONE && causes_blocked_ns(forest, exec, CAUSE_LOCK) > span_length(wait->span) / 2;
	enum finding_kind kind = is_lock ? FINDING_LOCK_DEADLOCK : FINDING_PIPE_DEADLOCK;
	add_wait(search, kind, exec, attribution_exec_at(forest, wait->peer, wait->span.end_ns), wait->span);
	tally_for(search, kind, NULL)->gain_ns = UNKNOWN;
}

/*
 * The reader wanted the output of a command that has ended. The pipe stayed open only because something that
 * the command left in the background had inherited it.
 */
static void add_held_pipe(struct finding_search *search, const struct path_wait *wait)
{
	const struct forest *forest = search->forest;
	const struct forest_process *holder = &forest->processes.items[wait->peer];
	/* A wait that both outlived was for something that the holder wrote. */
	int64_t first_end_ns = MIN(holder->span.end_ns, forest_process_span(forest, wait->waiter).end_ns);
	if (holder->parent == FOREST_NONE || first_end_ns - wait->span.end_ns > MAX_EXIT_NS)
		return;
	int64_t orphaned_ns = forest_process_span(forest, holder->parent).end_ns;
	uint32_t reader = attribution_exec_at(forest, wait->waiter, wait->span.end_ns);
	if (orphaned_ns < wait->span.end_ns &&
	    orphaned_ns >= forest_process_span(forest, wait->waiter).start_ns - PROMPTLY_NS)
		add_wait(search, FINDING_HELD_PIPE, forest_final_program(forest, wait->peer), reader,
		         span_from(orphaned_ns, wait->span));
}

void find_waits(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	VECTOR_EACH(wait, &search->path->waits) {
		if (wait->kind == WAIT_DEADLOCK)
			add_deadlock(search, wait);
		else if (wait->kind == WAIT_LOCK)
			add_wait(
			    search, FINDING_LOCK,
			    attribution_exec_at(forest, wait->waiter, wait->span.start_ns + span_length(wait->span) / 2),
			    attribution_exec_at(forest, wait->peer, wait->span.end_ns), wait->span);
		else if (wait->kind == WAIT_READ || wait->kind == WAIT_POLL)
			add_held_pipe(search, wait);
	}
}

#include "wait_index.h"

/* Fewer may be chance: libuv asks after every child of its own whenever one ends. */
#define MIN_POLLS 3
/* A loop that polls does so at least this often. */
#define MAX_POLL_GAP_NS (300 * NS_PER_MS)
/* The recorder's looks, and a killed process's clean-up, can take this long on a busy machine. */
#define KILL_SLACK_NS (200 * NS_PER_MS)

void wait_index_add_stretch(struct wait_index *index, const struct forest *forest,
                            struct blocked_stretch stretch)
{
	struct span own = forest_process_span(forest, stretch.waiter),
	            other = forest_process_span(forest, stretch.peer);
	stretch.from_ns = MAX(stretch.from_ns, MAX(own.start_ns, other.start_ns));
	stretch.until_ns = MIN(stretch.until_ns, MIN(own.end_ns, other.end_ns));
	stretch.reaches_end = stretch.kind != WAIT_STOP && other.end_ns - stretch.until_ns <= PROMPTLY_NS;
	if (stretch.waiter != stretch.peer && stretch.from_ns < stretch.until_ns)
		VECTOR_PUSH(&index->stretches, stretch);
}

static void note_asking(struct wait_index *index, const struct forest *forest, uint32_t child, int64_t asked_ns)
{
	struct end_evidence *end = &index->ends[child];
	int64_t left_ns = forest_process_span(forest, child).end_ns - asked_ns;
	if (left_ns < 0)
		return;
	end->asked_count += end->asked_count < MIN_POLLS;
	end->was_polled = end->asked_count == MIN_POLLS && left_ns <= MAX_POLL_GAP_NS;
}

static void note_signal(struct wait_index *index, const struct forest *forest, const struct forest_wait *wait)
{
	if (!index->stop_requests)
		index->stop_requests = xcalloc(forest->processes.count, sizeof(*index->stop_requests));
	struct stop_request *request = &index->stop_requests[wait->waiter];
	if (!request->time_ns)
		*request = (struct stop_request){wait->evidence.from_ns,
		                                 forest->processes.items[wait->waiter].parent == wait->peer};
}

static void add_evidence(struct wait_index *index, const struct forest *forest, const struct forest_wait *wait)
{
	const struct forest_process *peer = &forest->processes.items[wait->peer];
	enum wait_kind kind = wait->evidence.kind;
	struct blocked_stretch stretch = {wait->waiter, wait->peer, wait->evidence.from_ns, wait->evidence.until_ns,
	                                  (uint8_t)kind};
	if (wait_kind_is_stretch(kind)) {
		wait_index_add_stretch(index, forest, stretch);
	} else if (kind == WAIT_ADOPTED) {
		stretch.from_ns = peer->span.start_ns;
		stretch.until_ns = peer->span.end_ns;
		if (peer->reap_delay_ms * NS_PER_MS <= PROMPTLY_NS)
			wait_index_add_stretch(index, forest, stretch);
	} else if (kind == WAIT_SIGNALLED) {
		note_signal(index, forest, wait);
	} else if (peer->parent == wait->waiter && kind == WAIT_ASKED) {
		note_asking(index, forest, wait->peer, wait->evidence.from_ns);
	} else if (peer->parent == wait->waiter) {
		index->ends[wait->peer].has_verdict = true;
		index->ends[wait->peer].verdict = (uint8_t)kind;
	}
}

static int compare_stretches(const void *left, const void *right)
{
	const struct blocked_stretch *a = left, *b = right;
	if (a->waiter != b->waiter)
		return COMPARE(a->waiter, b->waiter);
	if (a->until_ns != b->until_ns)
		return COMPARE(a->until_ns, b->until_ns);
	return a->from_ns != b->from_ns ? COMPARE(a->from_ns, b->from_ns) : COMPARE(a->peer, b->peer);
}

/* The recorder writes a long wait in pieces, and may see that it is a deadlock only in a later one. */
static void join_pieces(struct blocked_stretches *stretches)
{
	size_t kept = 0;
	VECTOR_EACH(piece, stretches) {
		struct blocked_stretch joined = *piece;
		const struct blocked_stretch *last = kept ? &stretches->items[kept - 1] : NULL;
		if (last && last->waiter == piece->waiter && last->peer == piece->peer &&
		    last->until_ns == piece->from_ns && (last->kind == piece->kind || piece->kind == WAIT_DEADLOCK)) {
			joined.from_ns = last->from_ns;
			kept--;
		}
		stretches->items[kept++] = joined;
	}
	stretches->count = kept;
}

static bool failed_after(const struct forest *forest, uint32_t process, int64_t time_ns)
{
	const struct forest_process *node = &forest->processes.items[process];
	return node->fate.kind == END_UNKNOWN || (node->span.end_ns - time_ns <= KILL_SLACK_NS &&
	                                          (node->fate.kind != END_EXIT || node->fate.exit_code > 0));
}

/* A circle of waits that one of its members left by itself was only a slow wait. */
static void set_deadlocks_apart(struct wait_index *index, const struct forest *forest)
{
	size_t kept = 0;
	VECTOR_EACH(stretch, &index->stretches) {
		if (stretch->kind == WAIT_DEADLOCK && (failed_after(forest, stretch->waiter, stretch->until_ns) ||
		                                       failed_after(forest, stretch->peer, stretch->until_ns)))
			VECTOR_PUSH(&index->deadlocks, *stretch);
		else
			index->stretches.items[kept++] = *stretch;
	}
	index->stretches.count = kept;
}

void wait_index_sort(struct wait_index *index, const struct forest *forest)
{
	if (index->stretches.count && !index->ends)
		index->ends = xcalloc(forest->processes.count, sizeof(*index->ends));
	VECTOR_SORT(&index->stretches, compare_stretches);
	join_pieces(&index->stretches);
	set_deadlocks_apart(index, forest);
	for (uint32_t i = 0; i < index->stretches.count; i++)
		index->ends[index->stretches.items[i].waiter].stretch_end = i + 1;
}

void wait_index_init(struct wait_index *index, const struct forest *forest)
{
	*index = (struct wait_index){0};
	if (!forest->waits.count)
		return;
	index->ends = xcalloc(forest->processes.count, sizeof(*index->ends));
	VECTOR_EACH(wait, &forest->waits)
		add_evidence(index, forest, wait);
	wait_index_sort(index, forest);
}

void wait_index_deinit(struct wait_index *index)
{
	VECTOR_FREE(&index->stretches);
	VECTOR_FREE(&index->deadlocks);
	free(index->ends);
	free(index->stop_requests);
}

const struct blocked_stretch *wait_index_last_stretch(struct wait_index *index, uint32_t waiter,
                                                      int64_t time_ns)
{
	if (!index->ends)
		return NULL;
	for (uint32_t *end = &index->ends[waiter].stretch_end;
	     *end && index->stretches.items[*end - 1].waiter == waiter; --*end)
		if (index->stretches.items[*end - 1].from_ns < time_ns)
			return &index->stretches.items[*end - 1];
	return NULL;
}

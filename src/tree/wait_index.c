#include "wait_index.h"

#include "analysis/in_step.h"

/* Fewer may be chance: libuv asks after every child of its own whenever one ends. */
#define MIN_POLLS 3
/* A loop that polls does so at least this often. */
#define LONGEST_POLL_GAP_NS (300 * NS_PER_MS)

static void add_stretch(struct wait_index *index, const struct forest *forest, uint32_t waiter, uint32_t peer,
                        struct wait_evidence evidence)
{
	struct span own = forest_process_span(forest, waiter), other = forest_process_span(forest, peer);
	struct span span =
	    evidence.kind == WAIT_ADOPTED ? other : (struct span){evidence.from_ns, evidence.until_ns};
	span.start_ns = MAX(span.start_ns, MAX(own.start_ns, other.start_ns));
	span.end_ns = MIN(span.end_ns, MIN(own.end_ns, other.end_ns));
	if (waiter != peer && span.start_ns < span.end_ns)
		VECTOR_PUSH(&index->stretches,
		            {waiter, peer, span.start_ns, span.end_ns,
		             evidence.kind != WAIT_STOP && other.end_ns - span.end_ns <= PROMPTLY_NS});
}

static void note_asking(struct wait_index *index, const struct forest *forest, uint32_t child, int64_t asked_ns)
{
	struct end_evidence *end = &index->ends[child];
	int64_t left_ns = forest_process_span(forest, child).end_ns - asked_ns;
	if (left_ns < 0)
		return;
	end->asked_count += end->asked_count < MIN_POLLS;
	end->was_polled = end->asked_count == MIN_POLLS && left_ns <= LONGEST_POLL_GAP_NS;
}

static void add_evidence(struct wait_index *index, const struct forest *forest, uint32_t waiter, uint32_t peer,
                         struct wait_evidence evidence)
{
	bool is_child = forest->processes.items[peer].parent == waiter;
	if (wait_kind_is_stretch(evidence.kind)) {
		add_stretch(index, forest, waiter, peer, evidence);
	} else if (evidence.kind == WAIT_ADOPTED) {
		if (forest->processes.items[peer].reap_delay_ms * NS_PER_MS <= PROMPTLY_NS)
			add_stretch(index, forest, waiter, peer, evidence);
	} else if (is_child && evidence.kind == WAIT_ASKED) {
		note_asking(index, forest, peer, evidence.from_ns);
	} else if (is_child) {
		index->ends[peer].has_verdict = true;
		index->ends[peer].verdict = (uint8_t)evidence.kind;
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

void wait_index_init(struct wait_index *index, const struct forest *forest)
{
	*index = (struct wait_index){0};
	if (!forest->waits.count)
		return;
	index->ends = xcalloc(forest->processes.count, sizeof(*index->ends));
	VECTOR_EACH(wait, &forest->waits)
		add_evidence(index, forest, wait->waiter, wait->peer, wait->evidence);
	VECTOR_SORT(&index->stretches, compare_stretches);
	for (uint32_t i = 0; i < index->stretches.count; i++)
		index->ends[index->stretches.items[i].waiter].stretch_end = i + 1;
}

void wait_index_deinit(struct wait_index *index)
{
	VECTOR_FREE(&index->stretches);
	free(index->ends);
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

#include "path_doubts.h"

#include "../guess/wait_rules.h"

/* Doubts are reported once they add up to this fraction of the run. */
#define REPORTED_SHARE_DIVISOR 5
/* After the largest, a doubt is listed only if it alone has this fraction of the run. */
#define LISTED_DIVISOR 10
#define MAX_WRAPPERS 4

static uint32_t longest_child(const struct forest *forest, uint32_t process)
{
	uint32_t longest = forest->processes.items[process].first_child;
	for (uint32_t child = longest; child != FOREST_NONE; child = forest->processes.items[child].next_sibling)
		if (span_length(forest_process_span(forest, child)) > span_length(forest_process_span(forest, longest)))
			longest = child;
	return longest;
}

uint32_t path_doubts_exec_for(const struct forest *forest, uint32_t process)
{
	uint32_t exec = forest_last_exec(forest, process);
	for (int depth = 0; depth < MAX_WRAPPERS; depth++) {
		uint32_t child = longest_child(forest, process);
		if (child == FOREST_NONE ||
		    (exec != FOREST_NONE && span_length(forest_process_span(forest, child)) <
		                                span_length(forest_process_span(forest, process)) / 2))
			break;
		process = child;
		if (forest->processes.items[process].first_exec != FOREST_NONE)
			exec = forest_last_exec(forest, process);
	}
	return exec;
}

void path_doubts_add(struct doubt_tally *tally, enum path_doubt_kind kind, uint32_t charged, uint32_t other,
                     struct span span)
{
	const struct forest_exec *execs = tally->forest->execs.items;
	span.end_ns = MIN(span.end_ns, tally->counted_from_ns);
	if (charged == FOREST_NONE || other == FOREST_NONE || execs[charged].label == execs[other].label ||
	    span_length(span) <= 0)
		return;
	VECTOR_PUSH(&tally->path->doubts, {kind, charged, other, span_length(span)});
	tally->path->doubtful_ns += span_length(span);
	tally->counted_from_ns = span.start_ns;
}

/* The child of `process` that `descendant` is, or lies a few levels below; or FOREST_NONE. */
static uint32_t child_above(const struct forest *forest, uint32_t process, uint32_t descendant)
{
	uint32_t above = descendant;
	for (int depth = 0; depth <= MAX_WRAPPERS && above != FOREST_NONE; depth++) {
		if (forest->processes.items[above].parent == process)
			return above;
		above = forest->processes.items[above].parent;
	}
	return FOREST_NONE;
}

/* So few spans are this long that each can afford a pass over the processes. */
void path_doubts_add_descendant(struct doubt_tally *tally, uint32_t process, struct span span)
{
	const struct forest *forest = tally->forest;
	if (span_length(span) <= forest_elapsed_ns(forest) / LISTED_DIVISOR)
		return;
	for (uint32_t other = process + 1; other < forest->processes.count; other++) {
		struct span life = forest_process_span(forest, other);
		int64_t apart_ns = life.end_ns > span.end_ns ? life.end_ns - span.end_ns : span.end_ns - life.end_ns;
		struct span shared = {MAX(life.start_ns, span.start_ns), MIN(life.end_ns, span.end_ns)};
		if (apart_ns > wait_rules_slack_ns(life) || span_length(shared) < span_length(span) / 2 ||
		    forest->processes.items[other].fate.kind != END_EXIT)
			continue;
		uint32_t child = child_above(forest, process, other);
		if (child != FOREST_NONE && !wait_index_end(tally->evidence, child).has_verdict) {
			path_doubts_add(tally, DOUBT_PARENT_WAITED, forest_owner(forest, child),
			                path_doubts_exec_for(forest, other), shared);
			return;
		}
	}
}

static int compare_by_size(const void *left, const void *right)
{
	const struct path_doubt *a = left, *b = right;
	if (a->ns != b->ns)
		return COMPARE(b->ns, a->ns);
	return a->charged != b->charged ? COMPARE(a->charged, b->charged) : COMPARE(a->other, b->other);
}

static int compare_by_labels(const struct path_doubt *a, const struct path_doubt *b,
                             const struct forest *forest)
{
	const struct forest_exec *execs = forest->execs.items;
	if (execs[a->charged].label != execs[b->charged].label)
		return COMPARE(execs[a->charged].label, execs[b->charged].label);
	if (execs[a->other].label != execs[b->other].label)
		return COMPARE(execs[a->other].label, execs[b->other].label);
	return COMPARE(a->kind, b->kind);
}

static int compare_by_labels_and_size(const void *a, const void *b, void *forest)
{
	int order = compare_by_labels(a, b, forest);
	return order ? order : compare_by_size(a, b);
}

void path_doubts_finish(struct doubt_tally *tally)
{
	const struct forest *forest = tally->forest;
	struct critical_path *path = tally->path;
	int64_t total_ns = forest->end_ns - forest->start_ns;
	if (!path->doubts.count || path->doubtful_ns < total_ns / REPORTED_SHARE_DIVISOR) {
		VECTOR_FREE(&path->doubts);
		return;
	}

	struct path_doubt *doubts = path->doubts.items;
	qsort_r(doubts, path->doubts.count, sizeof(*doubts), compare_by_labels_and_size, (void *)forest);
	size_t kept = 1;
	for (size_t i = 1; i < path->doubts.count; i++) {
		if (compare_by_labels(&doubts[kept - 1], &doubts[i], forest))
			doubts[kept++] = doubts[i];
		else
			doubts[kept - 1].ns += doubts[i].ns;
	}
	path->doubts.count = kept;
	VECTOR_SORT(&path->doubts, compare_by_size);
	while (path->doubts.count > 1 && doubts[path->doubts.count - 1].ns < total_ns / LISTED_DIVISOR)
		path->doubts.count--;
}

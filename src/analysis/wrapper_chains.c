#include "analysis/wrapper_chains.h"

#include "base/idmap.h"

/* A wrapper's own time, its CPU time and all else that it ran each stay under its duration divided by this. */
#define OVERHEAD_DIVISOR 10
/* A recursive make puts about this many wrappers above each program that works. */
#define CANDIDATES_PER_ROW 8

struct chain_candidate {
	const struct exec *exec;
	struct chain_candidate *longest_child;
	int64_t other_children_ns;
	size_t wrapper_count;
	bool is_folded;
};

size_t wrapper_chains_candidates(size_t limit)
{
	return limit > SIZE_MAX / CANDIDATES_PER_ROW ? SIZE_MAX : limit * CANDIDATES_PER_ROW;
}

static bool ended_well(const struct exec *exec)
{
	return exec->fate.kind == END_EXIT && exec->fate.exit_code <= 0;
}

static bool only_waited(const struct chain_candidate *wrapper)
{
	if (!wrapper->longest_child)
		return false;
	const struct exec *exec = wrapper->exec, *child = wrapper->longest_child->exec;
	int64_t allowed_ns = exec->duration_ns / OVERHEAD_DIVISOR;
	/* A child that outlived it was not waited for, and a wrapper's own failure must stay visible. */
	return exec_end_ns(child) <= exec_end_ns(exec) && exec->duration_ns - child->duration_ns <= allowed_ns &&
	       wrapper->other_children_ns <= allowed_ns && exec->cpu_ns <= allowed_ns &&
	       (ended_well(exec) || !ended_well(child));
}

/* The list is slowest first, so a wrapper comes before its child, and a longer child before a shorter one. */
static void fold(struct chain_candidate *candidates, size_t count)
{
	struct idmap by_id = {0};
	for (struct chain_candidate *candidate = candidates; candidate < candidates + count; candidate++) {
		const struct exec *parent_exec = exec_parent(candidate->exec);
		struct chain_candidate *parent = parent_exec ? idmap_get(&by_id, parent_exec->id) : NULL;
		if (parent && parent->longest_child)
			parent->other_children_ns = duration_add(parent->other_children_ns, candidate->exec->duration_ns);
		else if (parent)
			parent->longest_child = candidate;
		idmap_put(&by_id, candidate->exec->id, candidate);
	}
	idmap_deinit(&by_id, NULL);

	for (struct chain_candidate *candidate = candidates; candidate < candidates + count; candidate++) {
		candidate->is_folded = only_waited(candidate);
		if (candidate->is_folded)
			candidate->longest_child->wrapper_count = candidate->wrapper_count + 1;
	}
}

struct chained_execs wrapper_chains_list(const struct slowest *slowest, size_t limit, bool folds)
{
	size_t count = slowest->execs.count;
	AUTO_FREE struct chain_candidate *candidates = xcalloc(count, sizeof(*candidates));
	for (size_t i = 0; i < count; i++)
		candidates[i].exec = slowest->execs.items[i];
	if (folds)
		fold(candidates, count);

	struct chained_execs rows = {0};
	for (size_t i = 0; i < count && rows.count < limit; i++)
		if (!candidates[i].is_folded)
			VECTOR_PUSH(&rows, {candidates[i].exec, candidates[i].wrapper_count});
	return rows;
}

/* Folds a program that only waited for one child, as sh and env do, into that child's row of the slowest. */
#pragma once
#include "analysis/slowest.h"

struct chained_exec {
	const struct exec *exec;
	size_t wrapper_count; /* this many of its nearest ancestors have no row of their own */
};

struct chained_execs VECTOR_OF(struct chained_exec);

/** How many of the slowest to keep, so that `limit` rows are left after folding. */
size_t wrapper_chains_candidates(size_t limit);
/** At most `limit` rows, in the order of a finished `slowest`, which must outlive them. The caller frees them.
 */
struct chained_execs wrapper_chains_list(const struct slowest *slowest, size_t limit, bool folds);

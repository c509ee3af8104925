/* Finds the folders in which two runs had their checkouts, so that paths in them compare equal. */
#pragma once
#include "base/map.h"
#include "base/vector.h"
#include "model/exec.h"

#define CHECKOUT_MARK "$ROOT"

struct checkout_pair {
	struct slice old, new; /* borrowed from the execs */
	size_t votes;
	bool is_sure; /* the evidence is a working folder, a script or a source file, not just any argument */
};

/** All zeroes is an empty one. */
struct checkouts {
	VECTOR(struct checkout_pair) pairs; /* after checkouts_finish(): the best supported first */
	struct map candidates;
	struct buffer key;
	bool has_sure_evidence;
};

void checkouts_deinit(struct checkouts *checkouts);
/** The two runs' first execs. */
void checkouts_add_roots(struct checkouts *checkouts, const struct exec *old, const struct exec *new);
/** An exec of one label from each run. */
void checkouts_add_step(struct checkouts *checkouts, const struct exec *old, const struct exec *new);
void checkouts_finish(struct checkouts *checkouts);

/** Appends a word of a command line, with CHECKOUT_MARK for a checkout and * for temporary names. */
void checkouts_add_normalised(const struct checkouts *checkouts, struct slice word, struct buffer *out);

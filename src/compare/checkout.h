/*
 * The two sides of `compare --git`, as temporary folders: a commit, and the tracked files of the working tree.
 * The user's repository is only read.
 */
#pragma once
#include <time.h>

#include "base/error.h"
#include "base/vector.h"
#include "record/lockstep.h"

struct checkout {
	char *originals[LOCKSTEP_SIDES]; /* no command runs in these */
	char *copies[LOCKSTEP_SIDES];
	char *top;       /* of the user's working tree */
	char *subfolder; /* the current one, below the top of the working tree; empty, or starts with a slash */
	struct timespec time;
};

/** Fills folders in `scratch`. checkout_deinit() is due whether or not this succeeds. */
MUST_CHECK struct error *checkout_init(struct checkout *checkout, const char *ref, const char *scratch,
                                       struct strings *warnings);
void checkout_deinit(struct checkout *checkout);
/** Makes a side's copy anew. Every file of both sides gets one date, so a build tool treats the two alike. */
MUST_CHECK struct error *checkout_refresh(const struct checkout *checkout, size_t side);

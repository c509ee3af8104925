/*
 * The two sides of `compare --git`, as temporary folders: a commit, and the tracked files of the working tree.
 * The user's repository is only read.
 */
#pragma once
#include <time.h>

#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "compare/sides.h"

struct checkout {
	const char *scratch;    /* borrowed */
	char *originals[SIDES]; /* no command runs in these */
	char *copies[SIDES];    /* the latest of each side, or NULL */
	unsigned copy_counts[SIDES];
	char *top;          /* of the user's working tree */
	char *subfolder;    /* the current folder, relative to `top`; empty, or starts with a slash */
	struct map ignored; /* the absolute paths in the working tree that git ignores, with no values */
	struct timespec time;
	struct acceptances acceptances;
};

/** Creates the originals in `scratch`. Call checkout_deinit() even if this fails. */
MUST_CHECK struct error *checkout_init(struct checkout *checkout, const char *ref, const char *scratch,
                                       struct strings *warnings);
void checkout_deinit(struct checkout *checkout);
/** Replaces a side's copy with a fresh one at a new path. All files get one date, so make treats both alike. */
MUST_CHECK struct error *checkout_refresh(struct checkout *checkout, enum side_index side);
/** Translates a path in any copy into the working tree; other paths stay. The caller frees the result. */
char *checkout_user_path(const struct checkout *checkout, const char *path);

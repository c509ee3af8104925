/*
 * Makes a side run its own code. A job's arguments and variables, such as PATH and PYTHONPATH, often name the
 * user's working tree, and then both sides would run the same files.
 */
#pragma once
#include "base/map.h"
#include "base/vector.h"

struct redirect {
	const char *foreign; /* the working tree with --git, and otherwise the other side's folder */
	const char *own;
	const struct map *python_folders; /* its keys go first in PYTHONPATH, each relative to `own` */
};

/** Replaces each path into `foreign` that also exists in `own`. The caller frees the result. */
char *redirect_text(const struct redirect *redirect, const char *text);
/** Adds a NAME=VALUE entry for each variable of this process that has to change. */
void redirect_environment(const struct redirect *redirect, struct strings *changes);

/*
 * Finds the programs in a folder that may have been built or installed from the project's source. If both sides
 * run the same build of one, a change to its source is not measured.
 */
#pragma once
#include "base/map.h"
#include "tripwire.h"

struct built_search {
	const char *folder;        /* the working tree with --git, and otherwise the other side's folder */
	const char *sources[2];    /* the two versions of the source; the first is that of `folder` */
	const char *scratch;       /* is not searched, though it may lie in `folder` */
	const struct map *ignored; /* the files and folders that git ignores, by absolute path */
};

/** Adds them to a tripwire that so far has the changed files. */
void built_programs_find(const struct built_search *search, struct tripwire *tripwire);

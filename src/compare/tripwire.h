/*
 * Detects a side that runs the other side's code by a route that redirect.h cannot see, such as an editable
 * install or a link. While the side runs alone, inotify watches the other version of each changed file.
 */
#pragma once
#include <stdbool.h>

#include "base/error.h"
#include "base/idmap.h"
#include "base/map.h"
#include "base/vector.h"

struct watched_file {
	char *name;           /* relative to the sides' folders; starts with a slash */
	const char *original; /* the name of the changed file that this is an installed copy of, or NULL */
	bool is_built;        /* see built_programs.h; otherwise it is a changed file */
	bool is_open;         /* it was opened in the current run */
	unsigned runs;        /* how many runs in a row have opened it */
};

/** All zeroes watches nothing. */
struct tripwire {
	const char *folder; /* borrowed */
	VECTOR(struct watched_file) files;
	struct idmap by_watch;
	int inotify;
};

/** Selects the files of `other` that differ in `own`, or with `includes_added` that are missing from it. */
void tripwire_init(struct tripwire *tripwire, const char *own, const char *other, bool includes_added);
void tripwire_add_built(struct tripwire *tripwire, const char *name, const char *original);
void tripwire_deinit(struct tripwire *tripwire);

/** Starts to watch those files in `folder`. */
MUST_CHECK struct error *tripwire_arm(struct tripwire *tripwire, const char *folder);
/** Stops watching. Adds the folder from which each opened Python module is imported to `python_folders`. */
void tripwire_disarm(struct tripwire *tripwire, struct map *python_folders);
/**
 * Returns a changed file, or a built one, that the side uses; or NULL. inotify does not say who opened a file,
 * and an editor may do so, so a file counts only if it was opened in both of the last two runs.
 */
const char *tripwire_find_used(const struct tripwire *tripwire, bool is_built);

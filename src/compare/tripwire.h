/*
 * Detects a side that runs the other side's code by a route that redirect.h cannot see, such as an editable
 * install or a link. While the side runs alone, inotify watches the other version of each changed file.
 */
#pragma once
#include <stdbool.h>

#include "base/error.h"
#include "base/idmap.h"
#include "base/vector.h"

struct watched_file {
	char *name;    /* relative to the sides' folders; starts with a slash */
	bool is_open;  /* it was opened in the current run */
	unsigned runs; /* how many runs in a row have opened it */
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
void tripwire_deinit(struct tripwire *tripwire);

/** Starts to watch those files in `folder`. */
MUST_CHECK struct error *tripwire_arm(struct tripwire *tripwire, const char *folder);
/**
 * Stops watching. inotify does not say who opened a file, and an editor may do so, so a file is returned only
 * if it was also opened in the run before; else NULL. For each Python module that was opened, the folder from
 * which it is imported is added to `python_folders`.
 */
const char *tripwire_disarm(struct tripwire *tripwire, struct strings *python_folders);

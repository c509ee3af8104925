/*
 * Exposes a cache that held a changed file's result before the comparison began. A cache is keyed by contents,
 * so it misses once a unique comment is added to the file, and the job then does the work that it was spared.
 * Only source files are edited, and only in a temporary copy: in a data file, any addition could change the
 * job.
 */
#pragma once
#include <stdbool.h>

#include "base/error.h"

bool cache_probe_can_mark(const char *path);
/** Appends the comment, if the file's language is known. The file keeps its date. */
MUST_CHECK struct error *cache_probe_mark(const char *path);

/* Whether runs can be compared: they must be recorded the same way, and must not be the same run. */
#pragma once
#include "steps/run_set.h"

/** Fails if two of the runs, in one set or across both, were recorded in different ways. `one` has a run. */
MUST_CHECK struct error *comparable_check(const struct run_set *one, const struct run_set *other);

/** Warns of each new run that is also an old one: a wildcard took in too much, or the log is a stale one. */
void comparable_warn_of_shared_runs(const struct run_set *old, const struct run_set *new,
                                    struct strings *warnings);

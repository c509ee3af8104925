/* Checks that the measured runs do the work that the first run did, so that a PASS is never for nothing. */
#pragma once
#include "compare/sides.h"
#include "steps/run_set.h"

/** Compares each side's warm-up with its first measured run. Fails if there can be no verdict. */
MUST_CHECK struct error *skipped_work_check(const struct run_set warm_up[SIDES],
                                            const struct run_set measured[SIDES], struct strings *warnings);

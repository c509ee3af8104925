/* Finds work that a comparison would not measure, so that a PASS never means "not measured". */
#pragma once
#include "compare/rounds.h"

/** Compares each side's warm-up with its first measured run. Fails if there can be no verdict. */
MUST_CHECK struct error *skipped_work_check(const struct sides *sides, const struct run_set warm_up[SIDES],
                                            const struct run_set measured[SIDES], struct strings *warnings);

/** Reads the old side's last log. Fails if nearly all its work was done by processes that are not in it. */
MUST_CHECK struct error *skipped_work_check_unseen(const struct rounds_request *request,
                                                   const struct sides *sides);

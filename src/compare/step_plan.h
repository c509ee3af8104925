/* Decides, from one run of each side alone, which execs the lockstep holds and which it pins. */
#pragma once
#include "compare/rounds.h"

/** Reads the logs that the last pair in turns left. */
MUST_CHECK struct error *step_plan_make(const struct rounds_request *request, const struct sides *sides,
                                        struct lockstep *lockstep);

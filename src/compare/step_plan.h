/* Decides, from one run of each side alone, which execs the lockstep holds and which it pins. */
#pragma once
#include "base/map.h"
#include "compare/sides.h"
#include "model/model.h"
#include "record/lockstep.h"

struct planned_exec {
	struct planned_step *step; /* NULL if the log has no exec with this id */
	uint32_t parent;           /* its id, or 0 */
	int64_t self_ns;
	int64_t descendants_ns; /* their self time */
};

/** All zeroes is an empty plan. */
struct step_plan {
	struct map steps;                         /* from a label to a struct planned_step */
	VECTOR(struct planned_exec) execs[SIDES]; /* by id */
	enum side_index side;                     /* whose log is being read */
	struct buffer label;
};

void step_plan_deinit(struct step_plan *plan);
/** Returns the consumer for the log of one side. Read one log at a time. */
struct model_consumer step_plan_consumer(struct step_plan *plan, enum side_index side);
/** Call it once, after both logs have been read. */
void step_plan_apply(struct step_plan *plan, struct lockstep *lockstep);

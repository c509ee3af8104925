#include "step_plan.h"

#include <math.h>

#include "base/cores.h"
#include "base/duration.h"
#include "label/label.h"

/* A step with less CPU time cannot fail by itself, and may be there only to count the cores. */
#define MIN_PINNED_CPU_NS (25 * NS_PER_MS)
/* A program runs jobs in parallel if on average this many of its descendants work at a time. */
#define MIN_PARALLEL_OVERLAP 1.2

struct planned_step {
	size_t counts[SIDES];
	/* These are sums over both sides. */
	int64_t cpu_ns, self_ns;
	int64_t children_ns, descendants_ns;
};

struct planned_exec {
	struct planned_step *step; /* NULL if the log has no exec with this id */
	uint32_t parent;           /* its id, or 0 */
	int64_t self_ns;
	int64_t descendants_ns; /* their self time */
};

struct step_plan {
	struct map steps;                  /* from a label to a struct planned_step */
	VECTOR(struct planned_exec) execs; /* of the log that is being read, by id */
	enum side_index side;
	struct buffer label;
};

static void step_plan_deinit(struct step_plan *plan)
{
	map_deinit(&plan->steps);
	VECTOR_FREE(&plan->execs);
	buffer_deinit(&plan->label);
}

static void add_exec(void *context, struct exec *exec)
{
	struct step_plan *plan = context;
	struct slice label = label_of_call(exec_path(exec), exec_arguments(exec), &plan->label);
	struct planned_step *step = map_obtain(&plan->steps, label, sizeof(*step));
	int64_t self_ns = exec_own_ns(exec);
	step->counts[plan->side]++;
	step->cpu_ns += MAX(exec->cpu_ns, 0);
	step->self_ns += self_ns;
	step->children_ns += exec->duration_ns - self_ns;

	while (plan->execs.count <= exec->id)
		VECTOR_PUSH(&plan->execs, {0});
	const struct exec *parent = exec_parent(exec);
	plan->execs.items[exec->id] = (struct planned_exec){step, parent ? parent->id : 0, self_ns};
}

/* A parent has a lower id than its children, so one pass backwards adds up each subtree. */
static void add_up_descendants(struct planned_exec *execs, size_t count)
{
	for (size_t id = count; id-- > 1;) {
		const struct planned_exec *exec = &execs[id];
		if (!exec->step || exec->parent >= id)
			continue;
		exec->step->descendants_ns += exec->descendants_ns;
		execs[exec->parent].descendants_ns += exec->self_ns + exec->descendants_ns;
	}
}

/* Job runners and nproc must see all the cores. A step with threads gets as many as it kept busy. */
static size_t cores_to_share(const struct planned_step *step, size_t available)
{
	if (step->cpu_ns < SIDES * MIN_PINNED_CPU_NS || slice_is(map_key(step), "nproc") ||
	    (double)step->descendants_ns > MIN_PARALLEL_OVERLAP * (double)step->children_ns)
		return 0;
	size_t cores = (size_t)fmax(round((double)step->cpu_ns / (double)MAX(step->self_ns, 1)), 1);
	return cores < available ? cores : 0;
}

struct error *step_plan_make(const struct rounds_request *request, const struct sides *sides,
                             struct lockstep *lockstep)
{
	CLEANUP(step_plan_deinit) struct step_plan plan = {0};
	for (; plan.side < SIDES; plan.side++) {
		plan.execs.count = 0;
		TRY(request->read_log(request->context, sides_log(sides, plan.side),
		                      (struct model_consumer){.on_exec = add_exec, .context = &plan}));
		add_up_descendants(plan.execs.items, plan.execs.count);
	}
	size_t available = cores_count();
	for (const struct planned_step *step = map_first(&plan.steps); step; step = map_next(step))
		lockstep_expect(lockstep, map_key(step), MIN(step->counts[SIDE_OLD], step->counts[SIDE_NEW]),
		                cores_to_share(step, available));
	return NULL;
}

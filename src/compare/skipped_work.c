#include "skipped_work.h"

#include "gate/paired.h"
#include "label/label.h"
#include "tools/command.h"

/* Noise does not bring a step's CPU time down to this share. */
#define MAX_SKIPPED_SHARE 0.4
/* Skipped work below this share of the run does not void the verdict. */
#define MIN_SHARE_OF_RUN 0.02
/* A build tool that is done this soon, with almost no CPU time, found everything up to date. */
#define MAX_IDLE_BUILD_NS (250 * NS_PER_MS)
/* Unseen work voids the verdict from this time on, if it is also this many times the work that was seen. */
#define MIN_UNSEEN_NS (250 * NS_PER_MS)
#define MIN_UNSEEN_FACTOR 4

/* Time that the warm-up spent and the next run did not. */
struct skipped_work {
	int64_t cpu_ns;
	struct slice label; /* of the step that lost the most */
	int64_t first_ns, later_ns;
};

static struct sample first_sample(const struct run_set *set, struct slice label)
{
	const struct step *step = map_find(&set->steps, label);
	struct sample sample = step ? step->samples.items[0] : (struct sample){0};
	sample.of[METRIC_CPU] = MAX(sample.of[METRIC_CPU], 0);
	return sample;
}

static int64_t cpu_of_first_run(const struct run_set *set)
{
	int64_t sum = 0;
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step))
		sum += MAX(step->samples.items[0].of[METRIC_CPU], 0);
	return sum;
}

static bool find_skipped_work(const struct run_set *warm_up, const struct run_set *measured,
                              struct skipped_work *skipped)
{
	*skipped = (struct skipped_work){.label = SLICE("")};
	for (const struct step *step = map_first(&warm_up->steps); step; step = map_next(step)) {
		struct sample first = first_sample(warm_up, map_key(step)),
		              later = first_sample(measured, map_key(step));
		int64_t first_ns = first.of[METRIC_CPU], later_ns = later.of[METRIC_CPU];
		/* Waits vary, as when a server is polled, so one counts only if it was much of the run and is gone. */
		if (!later.of[METRIC_COUNT] && first.of[METRIC_TIMER] > warm_up->runs.items[0].total_ns / 4)
			first_ns += first.of[METRIC_TIMER];
		int64_t missing = first.of[METRIC_COUNT] - later.of[METRIC_COUNT];
		bool has_shrunk =
		    first_ns - later_ns >= PAIRED_LARGE_NS && (double)later_ns <= MAX_SKIPPED_SHARE * (double)first_ns;
		if (first_ns <= later_ns || (missing <= 0 && !has_shrunk))
			continue;
		skipped->cpu_ns += first_ns - later_ns;
		if (first_ns - later_ns > skipped->first_ns - skipped->later_ns)
			*skipped = (struct skipped_work){skipped->cpu_ns, map_key(step), first_ns, later_ns};
	}
	/* A step whose label differs in every run has only moved. */
	for (const struct step *step = map_first(&measured->steps); step; step = map_next(step))
		if (!map_find(&warm_up->steps, map_key(step)))
			skipped->cpu_ns -= MAX(step->samples.items[0].of[METRIC_CPU], 0);
	return skipped->cpu_ns >= PAIRED_LARGE_NS &&
	       (double)skipped->cpu_ns >= MIN_SHARE_OF_RUN * (double)cpu_of_first_run(warm_up);
}

static char *describe(const struct skipped_work *skipped, enum side_index side)
{
	return xasprintf("the %s side did %s of work only in its first run (%.*s: %s, then %s)", side_name(side),
	                 duration_format(skipped->cpu_ns).text, SLICE_ARGS(skipped->label),
	                 duration_format(skipped->first_ns).text,
	                 skipped->later_ns ? duration_format(skipped->later_ns).text : "none");
}

static bool is_idle_build(const struct run_set *set)
{
	if (cpu_of_first_run(set) >= PAIRED_LARGE_NS || set->runs.items[0].total_ns > MAX_IDLE_BUILD_NS)
		return false;
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step))
		if (tool_has_role(tool_find(step_program(step)), ROLE_HAS_TARGETS))
			return true;
	return false;
}

/*
 * The old side runs first, so it pays for what both sides need, such as downloads or a compiled standard
 * library. What the new side does only once is specific to the change, and no pair would measure it. Nor
 * can both sides share the work on a changed file: if only the old side did it, the new result was already
 * cached.
 */
struct error *skipped_work_check(const struct sides *sides, const struct run_set warm_up[SIDES],
                                 const struct run_set measured[SIDES], struct strings *warnings)
{
	for (enum side_index side = SIDES; side-- > 0;) {
		struct skipped_work skipped;
		if (!find_skipped_work(&warm_up[side], &measured[side], &skipped))
			continue;
		AUTO_FREE char *what = describe(&skipped, side);
		if (side == SIDE_NEW || sides_names_changed_file(sides, skipped.label) ||
		    cpu_of_first_run(&measured[side]) < PAIRED_LARGE_NS)
			return error_format(
			    "%s, so there is no verdict; turn off the cache that keeps its result, undo the "
			    "work with --prepare 'make clean' or the like, or move set-up into --prepare",
			    what);
		strings_addf(warnings, "%s, and that work is not compared; turn off its cache if it should be", what);
	}
	if (is_idle_build(&measured[SIDE_OLD]) && is_idle_build(&measured[SIDE_NEW]))
		return error_format("the build has nothing to do on either side, so there is no verdict; undo its work "
		                    "with --prepare, as in --prepare 'make clean'");
	return NULL;
}

/* Time in which a run waited for work outside its log: that of a daemon, or of a program that was let go. */
struct unseen_work {
	int64_t unseen_ns, seen_ns;
	int64_t longest_ns;
	struct buffer *label; /* of the exec that waited longest */
};

static void add_exec(void *context, struct exec *exec)
{
	struct unseen_work *work = context;
	int64_t runnable_ns = MAX(exec->cpu_ns, 0) + MAX(exec->core_wait_ns, 0);
	work->seen_ns += runnable_ns;
	/* A program with a sanitizer does its own work. */
	bool hides_work =
	    (exec->let_go && exec->let_go != LET_GO_SANITIZER) || tool_has_role(tool_of(exec), ROLE_CLIENT);
	int64_t waited_ns = exec_own_ns(exec) - runnable_ns;
	if (!hides_work || waited_ns <= 0)
		return;
	work->unseen_ns += waited_ns;
	if (waited_ns > work->longest_ns) {
		work->longest_ns = waited_ns;
		label_of(exec, work->label);
	}
}

struct error *skipped_work_check_unseen(const struct rounds_request *request, const struct sides *sides)
{
	AUTO_BUFFER struct buffer label = {0};
	struct unseen_work work = {.label = &label};
	TRY(request->read_log(request->context, sides_log(sides, SIDE_OLD),
	                      (struct model_consumer){.on_exec = add_exec, .context = &work}));
	if (work.unseen_ns < MAX(MIN_UNSEEN_NS, MIN_UNSEEN_FACTOR * work.seen_ns))
		return NULL;
	return error_format(
	    "the job spends most of its time in '%.*s', which hands its work to processes that cannot "
	    "be traced, so there is no verdict; run compare where that work runs (inside the container, "
	    "as root, or without the daemon), or give --in-turns to compare elapsed times",
	    SLICE_ARGS(buffer_slice(&label)));
}

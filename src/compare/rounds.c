#include "compare/rounds.h"

#include "base/duration.h"

/* Later runs have lost their work if they have half the first one's execs, and this share of its CPU time. */
#define MIN_REPEATED_SHARE 0.5

/* What a run did in all. */
struct run_work {
	int64_t execs, cpu_ns, largest_cpu_ns;
};

struct rounds_work {
	const struct rounds_request *request;
	struct sides *sides;
	struct rounds *rounds;
	struct strings *warnings;
	size_t first_look, last_look;
	struct run_work warm_up[SIDES];
	size_t pairs_out_of_step;
};

void rounds_deinit(struct rounds *rounds)
{
	verdict_deinit(&rounds->verdict);
	paired_result_deinit(&rounds->paired);
	for (enum side_index side = 0; side < SIDES; side++) {
		run_set_deinit(&rounds->at_once[side]);
		run_set_deinit(&rounds->in_turns[side]);
	}
}

static PRINTF_LIKE(2) void tell(const struct rounds_work *work, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *message = xvasprintf(format, arguments);
	va_end(arguments);
	work->request->tell_progress(work->request->context, message);
}

/* The side that starts first alternates, in case that is an advantage. */
static struct error *run_pair(const struct rounds_work *work, bool in_turns, struct run_set sets[SIDES])
{
	const struct rounds_request *request = work->request;
	enum side_index first = sets[SIDE_NEW].runs.count % SIDES;
	TRY(in_turns ? sides_run_in_turns(work->sides, first) : sides_run_at_once(work->sides, first));
	for (enum side_index side = 0; side < SIDES; side++)
		TRY(request->read_log(request->context, side, sides_log(work->sides, side),
		                      &sets[side] == &work->rounds->in_turns[SIDE_NEW], &sets[side]));
	return NULL;
}

static struct run_work work_of_first_run(const struct run_set *set)
{
	struct run_work sum = {0};
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step)) {
		const struct sample *sample = &step->samples.items[0];
		sum.execs += sample->of[METRIC_COUNT];
		sum.cpu_ns += MAX(sample->of[METRIC_CPU], 0);
		sum.largest_cpu_ns = MAX(sum.largest_cpu_ns, sample->of[METRIC_CPU]);
	}
	return sum;
}

/* The two folders differ in their caches until the command has run in each. */
static struct error *warm_up(struct rounds_work *work)
{
	tell(work, "a first pair, to warm up");
	struct run_set sets[SIDES] = {0};
	struct error *error = run_pair(work, work->request->in_turns, sets);
	for (enum side_index side = 0; side < SIDES; side++) {
		if (!error)
			work->warm_up[side] = work_of_first_run(&sets[side]);
		run_set_deinit(&sets[side]);
	}
	return error;
}

/* A second `make` finds nothing to do, and nothing is as fast as nothing. */
static struct error *check_work_is_repeated(const struct rounds_work *work, const struct run_set sets[SIDES])
{
	for (enum side_index side = 0; side < SIDES; side++) {
		struct run_work first = work->warm_up[side], later = work_of_first_run(&sets[side]);
		if (first.cpu_ns < PAIRED_LARGE_NS || 2 * later.execs > first.execs ||
		    (double)later.cpu_ns > MIN_REPEATED_SHARE * (double)first.cpu_ns)
			continue;
		AUTO_FREE char *message = xasprintf(
		    "the %s side did most of its work only once (%lld execs and %s of CPU, then %lld and %s); "
		    "undo it with --prepare, as in --prepare 'make clean', and turn off any cache",
		    side_name(side), (long long)first.execs, duration_format(first.cpu_ns).text, (long long)later.execs,
		    duration_format(later.cpu_ns).text);
		if (!work->request->starts_afresh && later.largest_cpu_ns < PAIRED_LARGE_NS)
			return error_format("%s", message);
		strings_addf(work->warnings, "%s", message);
	}
	return NULL;
}

/* Replaces the verdict. The rules judge the runs in turns, with CPU times from `paired` unless that is NULL. */
static struct error *judge(const struct rounds_work *work, const struct run_set paired[SIDES])
{
	const struct rounds_request *request = work->request;
	struct rounds *rounds = work->rounds;
	struct judge_options options = request->judge;
	options.slower = options.slower == SLOWER_AUTO ? SLOWER_FAILS : options.slower;
	/* Load that comes and goes is not on one side only, once the sides have alternated a few times. */
	options.same_runner |= rounds->in_turns[SIDE_NEW].runs.count >= PAIRED_MIN_PAIRS;
	struct paired_runs runs = {NULL, NULL, work->first_look, work->last_look, &rounds->paired};
	if (paired) {
		runs.old = &paired[SIDE_OLD];
		runs.new = &paired[SIDE_NEW];
		options.paired = &runs;
	}
	verdict_deinit(&rounds->verdict);
	rounds->verdict = (struct verdict){0};
	return judge_runs(&rounds->in_turns[SIDE_OLD], &rounds->in_turns[SIDE_NEW], request->budget, &options,
	                  &rounds->verdict);
}

static struct error *measure_pair(struct rounds_work *work)
{
	const struct rounds_request *request = work->request;
	struct run_set *sets = request->in_turns ? work->rounds->in_turns : work->rounds->at_once;
	size_t number = sets[SIDE_NEW].runs.count + 1;
	const struct paired_change *open = paired_open_question(&work->rounds->paired);
	if (work->first_look == work->last_look)
		tell(work, "pair %zu of %zu", number, work->last_look);
	else if (number <= work->first_look || !open)
		tell(work, "pair %zu of at most %zu", number, work->last_look);
	else
		tell(work, "pair %zu of at most %zu, since %.*s is not clear yet (%s so far)", number, work->last_look,
		     SLICE_ARGS(open->label), paired_format_ratio(open->ratio).text);

	TRY(run_pair(work, request->in_turns, sets));
	work->pairs_out_of_step += !request->in_turns && sides_lost_step(work->sides);
	if (number == 1)
		TRY(check_work_is_repeated(work, sets));
	return judge(work, sets);
}

static struct error *judge_budget(const struct rounds_work *work)
{
	return budget_judge(work->request->budget, &work->rounds->in_turns[SIDE_NEW], &work->rounds->verdict,
	                    work->warnings);
}

/* Whether it fails, and by nothing but elapsed times. A burst of load can do that to one run. */
static bool fails_by_the_clock(const struct verdict *verdict)
{
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level == FINDING_FAILURE && finding->metric != METRIC_SELF &&
		    finding->metric != METRIC_WALL)
			return false;
	return verdict_fails(verdict);
}

static struct error *compare_at_once(struct rounds_work *work)
{
	struct rounds *rounds = work->rounds;
	tell(work, "a pair in turns, for the elapsed times");
	TRY(run_pair(work, true, rounds->in_turns));
	do {
		TRY(measure_pair(work));
		if (rounds->in_turns[SIDE_NEW].runs.count == 1 && fails_by_the_clock(&rounds->verdict)) {
			tell(work, "a second pair in turns, to rule out a burst of load");
			TRY(run_pair(work, true, rounds->in_turns));
			TRY(judge(work, rounds->at_once));
		}
	} while (rounds->paired.pairs < work->first_look ||
	         (rounds->paired.pairs < work->last_look && !verdict_fails(&rounds->verdict) &&
	          paired_open_question(&rounds->paired)));

	if (work->pairs_out_of_step)
		strings_addf(work->warnings,
		             "in %zu of %zu pairs the sides could not be kept in step, which adds noise; if they share "
		             "a lock, or wait much, give --in-turns",
		             work->pairs_out_of_step, rounds->paired.pairs);
	if (!rounds->paired.changes.count)
		strings_addf(
		    work->warnings,
		    "the steps that both sides share use under %s of CPU, too little to compare; if the command "
		    "has nothing left to do, give --prepare, and if it mostly waits, --in-turns",
		    duration_format(PAIRED_LARGE_NS).text);
	return judge_budget(work);
}

static struct error *compare_in_turns(struct rounds_work *work)
{
	while (work->rounds->paired.pairs < work->last_look)
		TRY(measure_pair(work));
	TRY(judge(work, NULL));
	return judge_budget(work);
}

static void name_lasting_files(const struct sides *sides, struct verdict *verdict)
{
	VECTOR_EACH(finding, &verdict->findings) {
		AUTO_FREE char *recorded = finding->line.file;
		finding->line.file = recorded ? sides_lasting_path(sides, recorded) : NULL;
	}
}

struct error *rounds_run(const struct rounds_request *request, struct sides *sides, struct rounds *rounds,
                         struct strings *warnings)
{
	/* The gate's rules make no allowance for repeated looks, so the number of pairs in turns is fixed. */
	size_t fixed = request->pairs || !request->in_turns ? request->pairs : ROUNDS_PAIRS_IN_TURNS;
	struct rounds_work work = {
	    request, sides, rounds, warnings, fixed ? fixed : PAIRED_MIN_PAIRS, fixed ? fixed : ROUNDS_MAX_PAIRS};
	TRY(warm_up(&work));
	TRY(request->in_turns ? compare_in_turns(&work) : compare_at_once(&work));
	name_lasting_files(sides, &rounds->verdict);
	verdict_finish(&rounds->verdict, &rounds->in_turns[SIDE_OLD], &rounds->in_turns[SIDE_NEW]);
	return NULL;
}

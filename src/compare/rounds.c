#include "compare/rounds.h"

#include <stdio.h>

#include "base/duration.h"
#include "label/label.h"
#include "skipped_work.h"
#include "step_plan.h"

#define MIN_PATIENCE_NS (500 * NS_PER_MS)

struct rounds_work {
	const struct rounds_request *request;
	struct sides *sides;
	struct rounds *rounds;
	struct strings *warnings;
	size_t first_look, last_look; /* the verdict may come after any pair in this range */
	struct lockstep *lockstep;
	size_t pairs_out_of_step;
	int64_t last_pair_ns; /* including its preparation; 0 before the first */
};

static void run_sets_deinit(struct run_set (*sets)[SIDES])
{
	for (enum side_index side = 0; side < SIDES; side++)
		run_set_deinit(&(*sets)[side]);
}

void rounds_deinit(struct rounds *rounds)
{
	verdict_deinit(&rounds->verdict);
	paired_result_deinit(&rounds->paired);
	run_sets_deinit(&rounds->at_once);
	run_sets_deinit(&rounds->in_turns);
}

/* These are tighter than those of `check`, since more pairs confirm a failure. */
struct error *rounds_add_default_thresholds(struct budget *budget)
{
	TRY(budget_parse_line(budget, "compare", SLICE("threshold slower 5% 10ms")));
	TRY(budget_parse_line(budget, "compare", SLICE("threshold wait 10% 100ms")));
	return budget_parse_line(budget, "compare", SLICE("threshold parallelism 15% 100ms"));
}

static struct duration_text format_time_left(const struct rounds_work *work, size_t pairs)
{
	int64_t seconds = (work->last_pair_ns * (int64_t)pairs + NS_PER_SECOND - 1) / NS_PER_SECOND;
	struct duration_text out;
	if (seconds < 120)
		snprintf(out.text, sizeof(out.text), "%ds", (int)seconds);
	else
		snprintf(out.text, sizeof(out.text), "%dmin", (int)((seconds + 30) / 60));
	return out;
}

/* Announces the next pair. `counted` is how many of the counted pairs will be done once it is. */
static PRINTF_LIKE(3) void announce(const struct rounds_work *work, size_t counted, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *what = xvasprintf(format, arguments);
	va_end(arguments);
	size_t min_pairs = 1 + MAX(work->first_look, counted) - counted, max_pairs = 1 + work->last_look - counted;
	AUTO_BUFFER struct buffer message = {0};
	buffer_add_string(&message, what);
	if (work->last_pair_ns)
		buffer_addf(&message, "; about %s left", format_time_left(work, min_pairs).text);
	if (work->last_pair_ns && max_pairs > min_pairs)
		buffer_addf(&message, ", %s at most", format_time_left(work, max_pairs).text);
	work->request->report_progress(work->request->context, buffer_string(&message));
}

static struct error *run_in_lockstep(struct rounds_work *work, enum side_index first)
{
	const struct run_set *alone = work->rounds->in_turns;
	int64_t longer_ns = MAX(alone[SIDE_OLD].runs.items[0].total_ns, alone[SIDE_NEW].runs.items[0].total_ns);
	lockstep_begin_round(work->lockstep, MAX(longer_ns, MIN_PATIENCE_NS));
	TRY(sides_run_at_once(work->sides, first, work->lockstep));
	work->pairs_out_of_step += lockstep_gave_up(work->lockstep);
	return NULL;
}

/* The side that starts first alternates, in case that is an advantage. */
static struct error *run_pair(struct rounds_work *work, struct run_set sets[SIDES])
{
	const struct rounds_request *request = work->request;
	enum side_index first = sets[SIDE_NEW].runs.count % SIDES;
	int64_t start_ns = duration_now();
	TRY(sets == work->rounds->at_once ? run_in_lockstep(work, first) : sides_run_in_turns(work->sides, first));
	for (enum side_index side = 0; side < SIDES; side++)
		TRY(request->add_log(request->context, side, sides_log(work->sides, side),
		                     &sets[side] == &work->rounds->in_turns[SIDE_NEW], &sets[side]));
	work->last_pair_ns = duration_now() - start_ns;
	return NULL;
}

/* The sides differ in their caches until the command has run in each, so the first pair is not measured. */
static struct error *run_first_pairs(struct rounds_work *work)
{
	CLEANUP(run_sets_deinit) struct run_set warm_up[SIDES] = {0};
	announce(work, 0, "a first pair, to warm up");
	TRY(run_pair(work, warm_up));
	if (work->request->in_turns)
		announce(work, 1, "pair 1 of %zu", work->last_look);
	else
		announce(work, 0, "a pair in turns, for the elapsed times");
	TRY(run_pair(work, work->rounds->in_turns));
	return skipped_work_check(work->sides, warm_up, work->rounds->in_turns, work->warnings);
}

static bool old_side_has(void *sides, const char *path)
{
	return sides_old_has(sides, path);
}

/* `paired` holds the runs whose CPU times are compared pair by pair, or is NULL. */
static struct error *judge(const struct rounds_work *work, const struct run_set paired[SIDES])
{
	const struct rounds_request *request = work->request;
	struct rounds *rounds = work->rounds;
	struct judge_options options = request->judge;
	options.old_side_has = old_side_has;
	options.context = work->sides;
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

static struct error *measure_pair(struct rounds_work *work, struct run_set sets[SIDES])
{
	size_t number = sets[SIDE_NEW].runs.count + 1;
	const struct paired_change *open = paired_open_question(&work->rounds->paired);
	if (work->first_look == work->last_look)
		announce(work, number, "pair %zu of %zu", number, work->last_look);
	else if (number <= work->first_look || !open)
		announce(work, number, "pair %zu of at most %zu", number, work->last_look);
	else
		announce(work, number, "pair %zu of at most %zu, since %.*s is not clear yet (%s so far)", number,
		         work->last_look, SLICE_ARGS(open->label), paired_format_ratio(open->ratio).text);
	return run_pair(work, sets);
}

/* A burst of load during one run can cause such a failure. */
static bool fails_only_by_elapsed_time(const struct verdict *verdict)
{
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level == FINDING_FAILURE && finding->metric != METRIC_SELF &&
		    finding->metric != METRIC_WALL && finding->metric != METRIC_TIMER)
			return false;
	return verdict_fails(verdict);
}

static bool needs_another_pair_in_turns(const struct rounds *rounds)
{
	size_t pairs = rounds->in_turns[SIDE_NEW].runs.count;
	/* The gate only warns about a longer polling loop until it knows how much that varies. */
	VECTOR_EACH(finding, &rounds->verdict.findings)
		if (finding->level == FINDING_WARNING && finding->metric == METRIC_TIMER &&
		    pairs < VERDICT_RUNS_FOR_NOISE)
			return true;
	return pairs == 1 && fails_only_by_elapsed_time(&rounds->verdict);
}

static bool needs_another_pair(const struct rounds_work *work)
{
	const struct rounds *rounds = work->rounds;
	size_t pairs = rounds->paired.pairs;
	return pairs < work->first_look || (pairs < work->last_look && !verdict_fails(&rounds->verdict) &&
	                                    paired_open_question(&rounds->paired));
}

static struct error *compare_at_once(struct rounds_work *work)
{
	struct rounds *rounds = work->rounds;
	TRY(skipped_work_check_unseen(work->request, work->sides));
	TRY(step_plan_make(work->request, work->sides, work->lockstep));
	do {
		TRY(measure_pair(work, rounds->at_once));
		TRY(judge(work, rounds->at_once));
		while (needs_another_pair_in_turns(rounds)) {
			announce(work, rounds->paired.pairs, "another pair in turns, to rule out a burst of load");
			TRY(run_pair(work, rounds->in_turns));
			TRY(judge(work, rounds->at_once));
		}
	} while (needs_another_pair(work));

	if (work->pairs_out_of_step)
		strings_addf(work->warnings,
		             "in %zu of %zu pairs the sides could not be kept in step, which adds noise; if they share "
		             "a lock, or mostly wait, give --in-turns",
		             work->pairs_out_of_step, rounds->paired.pairs);
	if (!rounds->paired.changes.count)
		strings_addf(work->warnings,
		             "the steps that both sides share use under %s of CPU, too little to compare, so only "
		             "waits, counts and new steps were judged",
		             duration_format(PAIRED_LARGE_NS).text);
	return NULL;
}

static struct error *compare_in_turns(struct rounds_work *work)
{
	struct run_set *sets = work->rounds->in_turns;
	while (sets[SIDE_NEW].runs.count < work->last_look)
		TRY(measure_pair(work, sets));
	/* The paired test fills the table of steps, but only the ordinary rules decide. */
	TRY(judge(work, sets));
	return judge(work, NULL);
}

static void use_working_tree_paths(const struct sides *sides, struct verdict *verdict)
{
	VECTOR_EACH(finding, &verdict->findings) {
		AUTO_FREE char *recorded = finding->line.file;
		finding->line.file = recorded ? sides_user_path(sides, recorded) : NULL;
	}
}

static struct error *run_all(struct rounds_work *work)
{
	struct rounds *rounds = work->rounds;
	const struct acceptances *acceptances = sides_acceptances(work->sides);
	VECTOR_EACH(acceptance, &acceptances->list)
		TRY(budget_accept(work->request->budget, acceptance->origin, slice_from_string(acceptance->pattern)));
	TRY(run_first_pairs(work));
	TRY(work->request->in_turns ? compare_in_turns(work) : compare_at_once(work));
	TRY(budget_judge(work->request->budget, &rounds->in_turns[SIDE_NEW], &rounds->verdict, work->warnings));
	/* A failure stands, whatever else went unmeasured. */
	if (!verdict_fails(&rounds->verdict))
		TRY(sides_check_programs(work->sides));
	if (acceptances->may_be_incomplete && verdict_fails(&rounds->verdict))
		strings_addf(work->warnings,
		             "this shallow clone may lack commits between the two sides, so an " ACCEPT_TRAILER
		             " line in one of them would be missed; run `git fetch --unshallow`");
	use_working_tree_paths(work->sides, &rounds->verdict);
	verdict_finish(&rounds->verdict, &rounds->in_turns[SIDE_OLD], &rounds->in_turns[SIDE_NEW]);
	return NULL;
}

struct error *rounds_run(const struct rounds_request *request, struct sides *sides, struct rounds *rounds,
                         struct strings *warnings)
{
	/* The ordinary rules make no allowance for repeated looks, so the number of pairs in turns is fixed. */
	size_t fixed = request->pairs || !request->in_turns ? request->pairs : ROUNDS_PAIRS_IN_TURNS;
	struct rounds_work work = {request,
	                           sides,
	                           rounds,
	                           warnings,
	                           fixed ? fixed : PAIRED_MIN_PAIRS,
	                           fixed ? fixed : ROUNDS_MAX_PAIRS,
	                           lockstep_create(label_of_call)};
	struct error *error = run_all(&work);
	lockstep_destroy(work.lockstep);
	return error;
}

/*
 * Each step goes into the group of what changed about it: a flag, its count, a wait, or just its time. A
 * group's share is its change on the critical path, but no more than its steps changed themselves. Job limits
 * have their own shares (diff_jobs.c). What is left is due to scheduling, and is named if the logs show a
 * reason.
 */
#include "steps/diff_causes.h"

#include <math.h>

#include "diff_parts.h"
#include "steps/statistics.h"

#define MAX_CAUSES 5
/* A listed cause has at least 1/N of the difference, and of the longer run. */
#define MIN_DIFFERENCE_DIVISOR 20
#define MIN_RUN_DIVISOR 50
/* Where nothing but the time changed, that must be by 1/N of the steps and of the longer run. */
#define ONLY_TIME_STEP_DIVISOR 7
#define ONLY_TIME_RUN_DIVISOR 30
/* A step with 1/N of the difference is named alone, rather than with the other steps of its program. */
#define OWN_CAUSE_DIVISOR 3

struct cause_group {
	struct diff_cause cause;
	double path_change, own_change; /* of the steps that no changed job limit affected */
	double share, word_weight;
	uint32_t number; /* among the listed causes, from 1; or 0 */
};

struct cause_search {
	struct diff *diff;
	struct changed_runners runners;
	struct map groups;             /* struct cause_group */
	struct map word_weights;       /* for each changed argument: a double, the own change of its steps */
	struct cause_group **group_of; /* by step; may be NULL */
	struct buffer key;
	double core_change; /* on the path, from waiting for a core */
};

const char *diff_cause_kind_name(enum diff_cause_kind kind)
{
	static const char *const names[] = {"jobs", "arguments", "program", "added",       "removed", "count",
	                                    "wait", "cpu",       "self",    "parallelism", "core"};
	return names[kind];
}

/* The part of `value` that lies between 0 and `limit`, which may be negative. */
static double clamp_to(double value, double limit)
{
	return fmax(fmin(value, fmax(limit, 0)), fmin(limit, 0));
}

static double difference_of(const struct diff *diff)
{
	return (double)(diff->new->total_ns - diff->old->total_ns);
}

static double *weight_of(struct cause_search *search, const char *word, const char *option)
{
	search->key.length = 0;
	buffer_addf(&search->key, "%s\n%s", option, word);
	return map_obtain(&search->word_weights, buffer_slice(&search->key), sizeof(double));
}

/*
 * Adds `weight` to each changed argument of a step, and returns the heaviest or NULL. One flag may change in
 * many steps, each of which has other changes too.
 */
static const double *weigh_words(struct cause_search *search, const struct diff_row *row, double weight)
{
	const double *heaviest = NULL;
	const struct argument_list *lists[] = {&row->arguments.added, &row->arguments.removed};
	for (size_t side = 0; side < COUNT_OF(lists); side++) {
		for (size_t i = 0; i < lists[side]->words.count; i++) {
			double *sum = weight_of(search, lists[side]->words.items[i], lists[side]->options.items[i]);
			*sum += weight;
			if (!heaviest || *sum > *heaviest ||
			    (*sum == *heaviest && slice_compare(map_key(sum), map_key(heaviest)) < 0))
				heaviest = sum;
		}
	}
	return heaviest;
}

static bool explains(double part, const struct diff_row *row)
{
	return row->own_change_ns && part / (double)row->own_change_ns >= 0.5;
}

static struct diff_cause measured(enum diff_cause_kind kind, int64_t old_value, int64_t new_value)
{
	return (struct diff_cause){kind, .old_value = old_value, .new_value = new_value};
}

static struct diff_cause classify(const struct diff *diff, const struct diff_row *row)
{
	int64_t old_count = row->old.of[METRIC_COUNT], new_count = row->new.of[METRIC_COUNT];
	if (row->change == DIFF_ADDED || row->change == DIFF_REMOVED)
		return measured(row->change == DIFF_ADDED ? DIFF_CAUSE_ADDED : DIFF_CAUSE_REMOVED, old_count,
		                new_count);
	if (!diff_row_knows(row, METRIC_SELF))
		return measured(DIFF_CAUSE_SELF, row->old.path_ns, row->new.path_ns);
	double each_ns = (double)(new_count > old_count ? &row->new : &row->old)->of[METRIC_SELF] /
	                 (double)MAX(MAX(old_count, new_count), 1);
	if (explains(each_ns * (double)(new_count - old_count), row))
		return measured(DIFF_CAUSE_COUNT, old_count, new_count);

	struct step_times old = diff_step_times(diff->old, row->old_step),
	                  new = diff_step_times(diff->new, row->new_step);
	for (enum cause wait = 0; wait < CAUSE_UNKNOWN; wait++) {
		if (cause_is_blocked(wait) && explains((double)(new.of[wait] - old.of[wait]), row))
			return (struct diff_cause){DIFF_CAUSE_WAIT, .old_value = old.of[wait], new.of[wait], .wait = wait};
	}
	if (!argument_diff_is_empty(&row->arguments))
		return measured(row->arguments.new_program ? DIFF_CAUSE_PROGRAM : DIFF_CAUSE_ARGUMENTS,
		                row->old.of[METRIC_SELF], row->new.of[METRIC_SELF]);
	if (diff_row_knows(row, METRIC_CPU) &&
	    !explains((double)(new.of[CAUSE_UNKNOWN] - old.of[CAUSE_UNKNOWN]), row))
		return measured(DIFF_CAUSE_CPU, row->old.of[METRIC_CPU], row->new.of[METRIC_CPU]);
	return measured(DIFF_CAUSE_SELF, row->old.of[METRIC_SELF], row->new.of[METRIC_SELF]);
}

static struct cause_group *obtain_group(struct cause_search *search, const struct diff_row *row,
                                        const struct diff_cause *cause)
{
	const double *word = cause->kind == DIFF_CAUSE_ARGUMENTS ? weigh_words(search, row, 0) : NULL;
	/* Which of several new source files lands on the path is chance. */
	bool is_ordinary_file = row->change != DIFF_KEPT && diff_row_step(row)->names_source &&
	                        fabs((double)row->own_change_ns) < fabs(difference_of(search->diff)) / 2;
	bool stands_alone = !is_ordinary_file && diff_row_trend(search->diff, row) &&
	                    fabs(clamp_to((double)diff_row_change_ns(row), (double)row->own_change_ns)) >=
	                        fabs(difference_of(search->diff)) / OWN_CAUSE_DIVISOR;
	search->key.length = 0;
	buffer_addf(&search->key, "%d %d ", cause->kind, cause->wait);
	buffer_add(&search->key, word                                ? map_key(word)
	                         : cause->kind == DIFF_CAUSE_PROGRAM ? slice_from_string(row->arguments.new_program)
	                         : stands_alone                      ? row->label
	                                                             : diff_row_program(row));
	struct cause_group *group = map_obtain(&search->groups, buffer_slice(&search->key), sizeof(*group));
	if (!group->cause.step) {
		group->cause = (struct diff_cause){cause->kind, .step = row, .wait = cause->wait};
		group->word_weight = word ? *word : 0;
	}
	return group;
}

static void add_step(struct cause_search *search, size_t index)
{
	const struct diff_row *row = &search->diff->steps.items[index];
	struct diff_cause own = classify(search->diff, row);
	struct cause_group *group = search->group_of[index] = obtain_group(search, row, &own);
	struct diff_cause *cause = &group->cause;
	cause->has_several_programs |= !slice_equals(diff_row_program(row), diff_row_program(cause->step));
	if (llabs(row->own_change_ns) > llabs(cause->step->own_change_ns))
		cause->step = row;
	cause->step_count++;
	cause->old_value = duration_add(cause->old_value, own.old_value);
	cause->new_value = duration_add(cause->new_value, own.new_value);
	double change = (double)row->own_change_ns;

	uint32_t runner = search->runners.above ? search->runners.above[index] : 0;
	double old_cost = runner ? search->runners.list.items[runner - 1].old_cost : 0;
	if (old_cost > 0) {
		group->share += change * old_cost;
		return;
	}
	group->path_change += (double)diff_row_change_ns(row);
	group->own_change += change;
	if (row->kind == STEP_EXECS)
		search->core_change +=
		    clamp_to((double)diff_row_change_ns(row) - change,
		             (double)(diff_step_times(search->diff->new, row->new_step).of[CAUSE_CORE] -
		                      diff_step_times(search->diff->old, row->old_step).of[CAUSE_CORE]));
}

/* Gives each group its share, and returns how much of the steps' change on the path is left. */
static double assign_shares(struct cause_search *search)
{
	double left = 0;
	for (struct cause_group *group = map_first(&search->groups); group; group = map_next(group)) {
		double share = clamp_to(group->path_change, group->own_change);
		group->share += share;
		group->own_change -= share;
		left += group->path_change - share;
	}
	return left;
}

/* Work that was added off the path still takes slots from the steps on it, which then start later. */
static void charge_work_off_the_path(struct cause_search *search, double left)
{
	double off_path = 0;
	for (const struct cause_group *group = map_first(&search->groups); group; group = map_next(group))
		off_path += group->own_change * left > 0 ? group->own_change : 0;
	double charged = clamp_to(left, off_path / fmax(search->diff->old->parallelism, 1));
	for (struct cause_group *group = map_first(&search->groups); group; group = map_next(group))
		group->share += group->own_change * left > 0 ? charged * group->own_change / off_path : 0;
}

static bool is_worth_listing(const struct diff *diff, double share)
{
	return diff_is_significant(diff, statistics_round(share), 0) &&
	       fabs(share) >= fmax(fabs(difference_of(diff)) / MIN_DIFFERENCE_DIVISOR,
	                           (double)diff_longer_run_ns(diff) / MIN_RUN_DIVISOR);
}

static void add_scheduling_cause(struct cause_search *search, double left)
{
	struct diff *diff = search->diff;
	bool follows_parallelism =
	    diff_parallelism_changed(diff) && (diff->old->parallelism - diff->new->parallelism) * left > 0;
	if (!follows_parallelism) {
		double core = clamp_to(left, search->core_change);
		if (is_worth_listing(diff, core))
			VECTOR_PUSH(&diff->causes, {DIFF_CAUSE_CORE, statistics_round(core)});
		charge_work_off_the_path(search, left - core);
	} else if (is_worth_listing(diff, left)) {
		VECTOR_PUSH(&diff->causes, {DIFF_CAUSE_PARALLELISM, statistics_round(left)});
	}
}

struct word_filter {
	struct cause_search *search;
	double min_weight;
};

static bool is_common_word(const void *context, const char *word, const char *option)
{
	const struct word_filter *filter = context;
	return *weight_of(filter->search, word, option) >= filter->min_weight;
}

static bool may_be_noise(const struct diff *diff, const struct diff_cause *cause)
{
	if (cause->kind == DIFF_CAUSE_ADDED || cause->kind == DIFF_CAUSE_REMOVED || cause->kind == DIFF_CAUSE_COUNT)
		return false;
	int64_t change = llabs(cause->new_value - cause->old_value);
	bool is_only_time = cause->kind == DIFF_CAUSE_CPU || cause->kind == DIFF_CAUSE_SELF;
	return !diff_is_significant(diff, change, cause->old_value) ||
	       (is_only_time && (change < cause->old_value / ONLY_TIME_STEP_DIVISOR ||
	                         change < diff_longer_run_ns(diff) / ONLY_TIME_RUN_DIVISOR));
}

static void add_group_cause(struct cause_search *search, struct cause_group *group)
{
	struct diff *diff = search->diff;
	struct diff_cause cause = group->cause;
	if (!is_worth_listing(diff, group->share) || may_be_noise(diff, &cause))
		return;
	cause.ns = statistics_round(group->share);
	if (cause.kind == DIFF_CAUSE_ARGUMENTS)
		cause.arguments = argument_diff_select(&cause.step->arguments, is_common_word,
		                                       &(struct word_filter){search, group->word_weight * 0.9});
	if (cause.kind == DIFF_CAUSE_WAIT)
		cause.waited_on = cause.ns > 0 ? diff_step_waited_on(diff->new, cause.step->new_step, cause.wait)
		                               : diff_step_waited_on(diff->old, cause.step->old_step, cause.wait);
	VECTOR_PUSH(&diff->causes, cause);
}

static int compare_largest_first(const void *a, const void *b)
{
	const struct diff_cause *one = a, *other = b;
	int order = COMPARE(llabs(other->ns), llabs(one->ns));
	order = order ? order : COMPARE(one->kind, other->kind);
	return order ? order : COMPARE((uintptr_t)one->step, (uintptr_t)other->step);
}

/* Keeps the largest causes, and links the steps to them. */
static void list_causes(struct cause_search *search)
{
	struct diff *diff = search->diff;
	VECTOR_SORT(&diff->causes, compare_largest_first);
	while (diff->causes.count > MAX_CAUSES)
		argument_diff_deinit(&diff->causes.items[--diff->causes.count].arguments);
	for (uint32_t i = 0; i < diff->causes.count; i++) {
		const struct diff_cause *cause = &diff->causes.items[i];
		if (cause->kind == DIFF_CAUSE_JOBS)
			diff->steps.items[cause->step - diff->steps.items].cause = i + 1;
		else if (cause->step)
			search->group_of[cause->step - diff->steps.items]->number = i + 1;
	}
	for (size_t i = 0; i < diff->steps.count; i++)
		if (search->group_of[i] && !diff->steps.items[i].cause)
			diff->steps.items[i].cause = search->group_of[i]->number;
}

void diff_find_causes(struct diff *diff)
{
	struct cause_search search = {diff, diff_find_changed_runners(diff),
	                              .group_of = xcalloc(diff->steps.count, sizeof(struct cause_group *))};
	VECTOR_EACH(row, &diff->steps)
		weigh_words(&search, row, fabs((double)row->own_change_ns));
	for (size_t i = 0; i < diff->steps.count; i++)
		if (diff->steps.items[i].kind != STEP_OTHER && !diff->steps.items[i].is_cut_off)
			add_step(&search, i);
	add_scheduling_cause(&search, assign_shares(&search));
	for (struct cause_group *group = map_first(&search.groups); group; group = map_next(group))
		add_group_cause(&search, group);
	/* A changed limit is listed even if it had no effect, since the reader would suspect it. */
	VECTOR_EACH(runner, &search.runners.list) {
		if (runner->cause.step_count)
			VECTOR_PUSH(&diff->causes, runner->cause);
		else
			argument_diff_deinit(&runner->cause.arguments);
	}
	list_causes(&search);
	VECTOR_FREE(&search.runners.list);
	free(search.runners.above);
	free(search.group_of);
	map_deinit(&search.groups);
	map_deinit(&search.word_weights);
	buffer_deinit(&search.key);
}

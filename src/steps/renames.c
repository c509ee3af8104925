/*
 * The evidence is tried from the strongest down: the same file in another folder, then a similar name. A step
 * that stronger evidence has claimed is not offered to weaker, even if its pair is then left unjoined. So a
 * step that got much slower cannot take the place of another.
 */
#include "renames.h"

#include <math.h>

#include "base/duration.h"
#include "tools/tool.h"

/* Two times are similar within this factor, or this near. */
#define SIMILAR_TIME_FACTOR 3
#define SIMILAR_TIME_SLACK_NS (50.0 * NS_PER_MS)
/* Two names are similar if their common start and end make up this much of them. */
#define SIMILAR_NAME_SHARE 0.5
/* The noise that is allowed for where a step with an unrelated name took the place of another. */
#define MAX_REPLACEMENT_FACTOR 1.5
/* How many neighbours, in order of name, are considered for each step. */
#define CANDIDATES 128

/* A step that only one side has. */
struct unmatched {
	uint64_t self_ns;
	struct match *match;
	struct slice name; /* of its script or source, without folders and ending; or else of its program */
	bool is_gone, is_claimed;
	struct unmatched *best_match;
};

struct unmatched_list VECTOR_OF(struct unmatched);

static struct slice file_of(const struct match *match)
{
	return slice_basename(slice_drop(match->label, match->program_length + 1));
}

static struct slice name_of(const struct match *match, enum match_purpose purpose)
{
	/* To a reader, `sleep 1` and `sleep 30` are one step that got longer. */
	if (purpose == MATCH_TO_EXPLAIN && tool_find(match_program(match))->label == LABEL_DELAY)
		return match_program(match);
	struct slice file = file_of(match);
	const char *dot = slice_find_last(file, ".");
	return !file.length ? match_program(match) : dot && dot > file.data ? slice_between(file.data, dot) : file;
}

static bool have_one_program(const struct unmatched *a, const struct unmatched *b)
{
	return slice_equals(match_program(a->match), match_program(b->match));
}

static bool is_near(double a, double b)
{
	return fabs(a - b) <= SIMILAR_TIME_SLACK_NS || fmax(a, b) <= SIMILAR_TIME_FACTOR * fmin(a, b);
}

static bool have_similar_times(const struct unmatched *gone, const struct unmatched *added)
{
	struct series old_cpu = cost_series(&gone->match->old, METRIC_CPU),
	              new_cpu = cost_series(&added->match->new, METRIC_CPU);
	return is_near((double)gone->self_ns, (double)added->self_ns) ||
	       (old_cpu.count && new_cpu.count && old_cpu.typical > 2 * SIMILAR_TIME_SLACK_NS &&
	        is_near(old_cpu.typical, new_cpu.typical));
}

/* How many bytes two names share at their starts and their ends. */
static size_t common_ends(struct slice a, struct slice b)
{
	size_t shorter = MIN(a.length, b.length), start = 0, end = 0;
	while (start < shorter && a.data[start] == b.data[start])
		start++;
	while (start + end < shorter && a.data[a.length - 1 - end] == b.data[b.length - 1 - end])
		end++;
	return start + end;
}

static double similarity(const struct unmatched *a, const struct unmatched *b)
{
	return 2 * (double)common_ends(a->name, b->name) / (double)MAX(a->name.length + b->name.length, 1);
}

/* The gate would judge a renamed step far more mildly than a new one, so its time must be similar. */
static bool deserves_joining(const struct unmatched *gone, const struct unmatched *added,
                             enum match_purpose purpose)
{
	if (purpose == MATCH_TO_JUDGE)
		return added->self_ns < gone->self_ns || have_similar_times(gone, added);
	/* A diff states a rename to the reader, and test_lexer.py is similar to test_parser.py. */
	return common_ends(gone->name, added->name) == MIN(gone->name.length, added->name.length);
}

static void claim_pair(struct unmatched *gone, struct unmatched *added, enum match_purpose purpose)
{
	gone->is_claimed = added->is_claimed = true;
	if (!deserves_joining(gone, added, purpose))
		return;
	added->match->old_step = gone->match->old_step;
	added->match->old = gone->match->old;
	gone->match->old_step = NULL;
}

static void sort_unclaimed(struct unmatched_list *list, int (*compare)(const void *, const void *))
{
	size_t kept = 0;
	VECTOR_EACH(step, list)
		if (!step->is_claimed)
			list->items[kept++] = *step;
	list->count = kept;
	VECTOR_SORT(list, compare);
}

static int compare_names(const void *a, const void *b)
{
	const struct unmatched *one = a, *other = b;
	int order = slice_compare(one->name, other->name);
	return order ? order : slice_compare(one->match->label, other->match->label);
}

/* When a folder moves, many steps change their labels at once, and each keeps its program and its file. */
static void join_moved_files(struct unmatched_list *list, enum match_purpose purpose)
{
	CLEANUP(map_deinit) struct map waiting = {0}; /* to a list of the vanished steps, linked by `best_match` */
	AUTO_BUFFER struct buffer key = {0};
	for (int takes_gone = 1; takes_gone >= 0; takes_gone--) {
		for (size_t i = 0; i < list->count; i++) {
			struct unmatched *step = &list->items[takes_gone ? list->count - 1 - i : i];
			if (step->is_gone != takes_gone)
				continue;
			key.length = 0;
			buffer_addf(&key, "%.*s %.*s", SLICE_ARGS(match_program(step->match)),
			            SLICE_ARGS(file_of(step->match)));
			struct unmatched **first = map_obtain(&waiting, buffer_slice(&key), sizeof(step));
			if (step->is_gone) {
				step->best_match = *first;
				*first = step;
			} else if (*first) {
				claim_pair(*first, step, purpose);
				*first = (*first)->best_match;
			}
		}
	}
}

/* Of two names that are equally similar, that of the same program wins. Another program needs a similar time
 * too. */
static double name_evidence(const struct unmatched *gone, const struct unmatched *added)
{
	double share = similarity(gone, added);
	if (share < SIMILAR_NAME_SHARE)
		return 0;
	return have_one_program(gone, added) ? share + 0.01 : have_similar_times(gone, added) ? share : 0;
}

/* Joins two steps if each has the most similar name that the other can find. */
static void join_similar_names(struct unmatched_list *list, enum match_purpose purpose)
{
	for (size_t i = 0; i < list->count; i++) {
		struct unmatched *step = &list->items[i];
		double best = 0;
		step->best_match = NULL;
		for (size_t at = i - MIN(i, CANDIDATES / 2); at < MIN(list->count, i + CANDIDATES / 2); at++) {
			struct unmatched *other = &list->items[at];
			if (other->is_gone == step->is_gone)
				continue;
			double evidence = step->is_gone ? name_evidence(step, other) : name_evidence(other, step);
			if (evidence > best) {
				best = evidence;
				step->best_match = other;
			}
		}
	}
	VECTOR_EACH(step, list)
		if (step->is_gone && step->best_match && step->best_match->best_match == step)
			claim_pair(step, step->best_match, purpose);
}

static int compare_programs(const void *a, const void *b)
{
	const struct unmatched *one = a, *other = b;
	int order = slice_compare(match_program(one->match), match_program(other->match));
	return order ? order : COMPARE(other->is_gone, one->is_gone);
}

/*
 * If a program lost exactly one step and gained one that takes no longer, the job is no slower. Whether or not
 * the two are related, the gate has no reason to fail.
 */
static void join_replacements(struct unmatched_list *list)
{
	for (size_t first = 0, end = 0; first < list->count; first = end) {
		while (end < list->count && have_one_program(&list->items[first], &list->items[end]))
			end++;
		struct unmatched *gone = &list->items[first], *added = &list->items[end - 1];
		if (end - first == 2 && gone->is_gone && !added->is_gone &&
		    (double)added->self_ns <= MAX_REPLACEMENT_FACTOR * (double)gone->self_ns + SIMILAR_TIME_SLACK_NS)
			claim_pair(gone, added, MATCH_TO_JUDGE);
	}
}

void renames_join(struct matches *matches, enum match_purpose purpose)
{
	struct unmatched_list list = {0};
	VECTOR_EACH(match, matches) {
		double self_ns =
		    cost_series(&match->old, METRIC_SELF).typical + cost_series(&match->new, METRIC_SELF).typical;
		if (!match->old_step || !match->new_step)
			VECTOR_PUSH(
			    &list, {(uint64_t)statistics_round(self_ns), match, name_of(match, purpose), !match->new_step});
	}
	sort_unclaimed(&list, compare_names);
	join_moved_files(&list, purpose);
	sort_unclaimed(&list, compare_names);
	join_similar_names(&list, purpose);
	if (purpose == MATCH_TO_JUDGE) {
		sort_unclaimed(&list, compare_programs);
		join_replacements(&list);
	}
	VECTOR_FREE(&list);

	size_t kept = 0;
	VECTOR_EACH(match, matches)
		if (match->old_step || match->new_step)
			matches->items[kept++] = *match;
	matches->count = kept;
}

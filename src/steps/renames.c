/*
 * The evidence is tried from the strongest down: the same file, a similar name, the same place in the order of
 * one program's steps, and last a similar time. A step that stronger evidence has spoken for is not offered to
 * weaker, even where its pair is then left unjoined. So a step that got much slower cannot take another's
 * former self.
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
/* How many neighbours, in order of name or of time, are considered for each step. */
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

static const struct step *step_of(const struct unmatched *step)
{
	return step->is_gone ? step->match->old_step : step->match->new_step;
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

/* The gate would judge a renamed step far more mildly than a new one. A diff must not pass a guess for a fact.
 */
static bool deserves_joining(const struct unmatched *gone, const struct unmatched *added,
                             enum match_purpose purpose)
{
	if (purpose == MATCH_TO_JUDGE)
		return added->self_ns < gone->self_ns || have_similar_times(gone, added);
	bool is_similar = similarity(gone, added) >= SIMILAR_NAME_SHARE;
	bool only_gained_or_lost =
	    common_ends(gone->name, added->name) == MIN(gone->name.length, added->name.length);
	return (is_similar && only_gained_or_lost) ||
	       ((is_similar || have_one_program(gone, added)) && have_similar_times(gone, added));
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

/* By program, then the vanished before the new, then in the order in which they ran. */
static int compare_turns(const void *a, const void *b)
{
	const struct unmatched *one = a, *other = b;
	int order = slice_compare(match_program(one->match), match_program(other->match));
	order = order ? order : COMPARE(other->is_gone, one->is_gone);
	order = order ? order : COMPARE(step_of(one)->start_ns, step_of(other)->start_ns);
	return order ? order : compare_names(a, b);
}

/*
 * A program that lost as many steps as it gained had them renamed, in their order.
 * The order of a build's source files is chance, and an older baseline tells none.
 */
static void join_in_order(struct unmatched_list *list, enum match_purpose purpose)
{
	for (size_t first = 0, end = 0; first < list->count; first = end) {
		size_t gone = 0;
		bool has_order = true;
		for (; end < list->count && have_one_program(&list->items[first], &list->items[end]); end++) {
			const struct step *step = step_of(&list->items[end]);
			gone += list->items[end].is_gone;
			has_order &= step->start_ns != UNKNOWN && !step->names_source;
		}
		for (size_t i = first; 2 * gone == end - first && (has_order || gone == 1) && i < first + gone; i++)
			claim_pair(&list->items[i], &list->items[i + gone], purpose);
	}
}

static bool share_a_place(const struct step *old, const struct step *new)
{
	for (const struct step_place *place = NULL; (place = step_next_place(old, place));)
		if (step_find_place(new, place->under))
			return true;
	return false;
}

static int time_evidence(const struct unmatched *gone, const struct unmatched *added)
{
	if (!have_similar_times(gone, added))
		return 0;
	return 2 * have_one_program(gone, added) + share_a_place(step_of(gone), step_of(added));
}

static int compare_gone_then_shortest_first(const void *a, const void *b)
{
	const struct unmatched *one = a, *other = b;
	int order = COMPARE(other->is_gone, one->is_gone);
	order = order ? order : COMPARE(one->self_ns, other->self_ns);
	return order ? order : compare_names(a, b);
}

/* Each new step, longest first, takes the vanished one of its program or its ancestry that is nearest in time.
 */
static void join_like_times(struct unmatched_list *list, enum match_purpose purpose)
{
	struct unmatched_list gone = {list->items};
	while (gone.count < list->count && list->items[gone.count].is_gone)
		gone.count++;
	for (size_t next = list->count, first_added = gone.count; next > first_added && gone.count; next--) {
		struct unmatched *added = &list->items[next - 1], *best = NULL;
		size_t middle = VECTOR_COUNT_UP_TO(&gone, self_ns, added->self_ns);
		int best_evidence = 0;
		for (size_t i = 0; i < CANDIDATES; i++) {
			size_t at = i % 2 ? middle - i / 2 - 1 : middle + i / 2;
			int evidence = at < gone.count ? time_evidence(&gone.items[at], added) : 0;
			if (evidence > best_evidence) {
				best_evidence = evidence;
				best = &gone.items[at];
			}
		}
		if (best) {
			claim_pair(best, added, purpose);
			memmove(best, best + 1, (size_t)(gone.items + --gone.count - best) * sizeof(*best));
		}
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
	sort_unclaimed(&list, compare_turns);
	join_in_order(&list, purpose);
	sort_unclaimed(&list, compare_gone_then_shortest_first);
	join_like_times(&list, purpose);
	VECTOR_FREE(&list);

	size_t kept = 0;
	VECTOR_EACH(match, matches)
		if (match->old_step || match->new_step)
			matches->items[kept++] = *match;
	matches->count = kept;
}

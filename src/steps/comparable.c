#include "steps/comparable.h"

#define WITHOUT_START "without its command's start (by an attach, or the log has lost its head)"

/* What `a` was recorded with and `b` was not, or NULL. */
static const char *find_difference(const struct recording *a, const struct recording *b)
{
	if (a->from_recorder != b->from_recorder)
		return a->from_recorder ? "by exectime record" : NULL;
	if (a->start == RUN_START_MISSED && b->start == RUN_START_SEEN)
		return WITHOUT_START;
	if (a->has_other_calls && !b->has_other_calls)
		return "with calls beyond -e trace=%process";
	if (a->has_stacks && !b->has_stacks)
		return "with stacks (-k)";
	if (a->cuts_arguments && b->longest_argument > a->longest_argument)
		return "with arguments cut short (-s)";
	return NULL;
}

static struct error *refuse(const struct recording *a, const char *difference, const struct recording *b)
{
	return error_format(
	    "'%s' was recorded %s and '%s' was not, so they cannot be compared; record every run the same way",
	    a->name, difference, b->name);
}

static struct error *check_one_way(const struct run_set *one, const struct run_set *other)
{
	VECTOR_EACH(a, &one->runs) {
		VECTOR_EACH(b, &other->runs) {
			const char *difference = find_difference(a, b);
			if (difference)
				return refuse(a, difference, b);
		}
	}
	return NULL;
}

/* An older baseline does not say whether it saw the start. It did if `new` has the children of its root, but no
 * root. */
static bool has_lost_the_root(const struct run_set *old, const struct run_set *new)
{
	for (const struct step *step = map_first(&new->steps); step; step = map_next(step)) {
		const struct step *was = map_find(&old->steps, map_key(step));
		if (!was || !step_find_place(step, "") || step_find_place(was, ""))
			continue;
		for (const struct step_place *place = NULL; (place = step_next_place(was, place));)
			if (map_find(&old->steps, slice_from_string(place->under)) &&
			    !map_find(&new->steps, slice_from_string(place->under)))
				return true;
	}
	return false;
}

struct error *comparable_check(const struct run_set *one, const struct run_set *other)
{
	VECTOR_EACH(run, &other->runs)
		if (run->start == RUN_START_MISSED && one->runs.items[0].start == RUN_START_UNKNOWN &&
		    has_lost_the_root(one, other))
			return refuse(run, WITHOUT_START, &one->runs.items[0]);
	TRY(check_one_way(one, other));
	TRY(check_one_way(other, one));
	TRY(check_one_way(one, one));
	return check_one_way(other, other);
}

void comparable_warn_of_shared_runs(const struct run_set *old, const struct run_set *new,
                                    struct strings *warnings)
{
	VECTOR_EACH(run, &new->runs) {
		bool is_shared = false;
		VECTOR_EACH(other, &old->runs)
			is_shared |= run->started_at == other->started_at && run->total_ns == other->total_ns;
		if (is_shared)
			strings_addf(warnings,
			             "%s: this run is in the baseline too, which hides a regression; record a new one, or "
			             "narrow --baseline",
			             run->name);
	}
}

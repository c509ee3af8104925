/*
 * The paired test of CPU time, for runs in which run N of the old side met the same noise as run N of the new.
 * docs/compare.md describes it.
 */
#pragma once
#include "gate/budget.h"

/** Where the number of pairs is left open, the first look comes after this many. */
#define PAIRED_MIN_PAIRS 3
/** A step with less CPU time on both sides is judged only together with others. */
#define PAIRED_LARGE_NS (50 * NS_PER_MS)

enum paired_answer {
	PAIRED_OPEN,    /* within the threshold so far, but twice the threshold is not ruled out */
	PAIRED_SUSPECT, /* over the threshold, but it may be noise */
	PAIRED_STEADY,
	PAIRED_SLOWER,
	PAIRED_FASTER,
};

/** A large step, the steps of one program, or the whole run. Its text is borrowed. */
struct paired_change {
	struct slice label;
	const struct step *old_step, *new_step; /* NULL for a group */
	size_t label_count;
	int64_t old_cpu_ns, new_cpu_ns; /* typical of a run */
	double ratio, low, high;        /* the interval is 0 to infinity with one pair */
	enum paired_answer answer;
	bool is_explained; /* it cannot fail: other steps explain it, it is accepted, or the rule is off */
};

/** All zeroes is an empty one. */
struct paired_result {
	VECTOR(struct paired_change) changes; /* the slower first, then by CPU time */
	size_t pairs;
	struct map names; /* of the groups */
};

/**
 * The caller may judge after each pair from `first_look` to `last_look`, and stop when it likes: the intervals
 * allow for that.
 */
struct paired_runs {
	const struct run_set *old, *new; /* only their CPU times are used */
	size_t first_look, last_look;
	struct paired_result *result; /* is replaced, and then borrows from all the run sets */
};

void paired_result_deinit(struct paired_result *result);

bool paired_is_unclear(const struct paired_change *change);
/** The step that most needs more pairs, or NULL if none does. */
const struct paired_change *paired_open_question(const struct paired_result *result);

struct paired_text {
	char text[48];
};

/** "+8.2%" */
struct paired_text paired_format_ratio(double ratio);
/** "+3.1% to +13.5%" or "+80% or more"; empty if the interval is too wide to say anything. */
struct paired_text paired_format_interval(const struct paired_change *change);

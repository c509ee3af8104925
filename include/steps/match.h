/* Matches each step of the new runs with its step in the old runs, even if it was renamed. */
#pragma once
#include "steps/run_set.h"
#include "steps/statistics.h"

/** What one label, or a group of them, cost on one side. */
struct cost {
	const struct sample *samples; /* one a run; NULL if it is in none */
	uint32_t run_count;
	uint16_t other_run_count; /* capped: it only chooses a rank */
	bool is_always_there;
	bool counts_servers; /* its self time includes what was left running */
};

struct cost cost_from(const struct sample *samples, size_t run_count, size_t other_run_count);
/** The count over every run, or another metric over those that have the step. Not stored: steps can be many. */
struct series cost_series(const struct cost *cost, enum metric metric);

/** One step on both sides. It borrows from the two run sets. */
struct match {
	struct slice label; /* the new one, if there is one */
	size_t program_length;
	const struct step *old_step, *new_step; /* either may be NULL; their labels differ after a rename */
	struct cost old, new;
};

struct matches VECTOR_OF(struct match);

/** Chooses the steps that take part. */
struct step_filter {
	bool (*leaves_out)(void *context, const struct step *step);
	void *context;
};

enum match_purpose {
	MATCH_TO_JUDGE,   /* accepts a rename that avoids a false alarm, but none that would hide a much slower step
	                   */
	MATCH_TO_EXPLAIN, /* accepts a rename only between similar names, however much the time changed */
};

/** Without either step, the match has no label. */
struct match match_of(const struct step *old_step, const struct step *new_step, size_t old_runs,
                      size_t new_runs);
/** Returns a match for each label, or for a label and its former name. The caller frees the vector. */
struct matches match_steps(const struct run_set *old, const struct run_set *new, struct step_filter filter,
                           enum match_purpose purpose);

/** The script line where the step's count grew most, or for any other metric its time; or NULL. */
const struct script_line *match_line(const struct match *match, enum metric metric);

static inline struct slice match_program(const struct match *match)
{
	return slice_take(match->label, match->program_length);
}

static inline bool match_is_renamed(const struct match *match)
{
	return match->old_step && !slice_equals(map_key(match->old_step), match->label);
}

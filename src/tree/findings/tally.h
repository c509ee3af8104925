/* Adds up a finding from the execs that it is about, and picks its examples. */
#pragma once
#include "../indexes.h"
#include "finders.h"

/** The time in which at least one of some spans runs. Add them in order of start. */
struct coverage {
	int64_t ns, until_ns;
};

struct tally {
	struct finding_search *search;
	struct blame_finding finding;
	struct coverage coverage;
	int64_t gain_ns; /* the most that the remedy can save, or UNKNOWN; 0 stands for all of the finding's time */
	bool meets_path;
	struct tally_entry *by_key;
};

/**
 * The tally for a kind of finding. Where the remedy depends on the tool, each tool has its own; otherwise pass
 * NULL. When the finder returns, each tally becomes a finding, whose time is that in which any of its spans
 * ran. It is dropped if the critical path runs through none of its execs.
 */
NEVER_NULL struct tally *tally_for(struct finding_search *search, enum finding_kind kind,
                                   const struct tool *tool);
/** Turns the open tallies into findings. */
void tally_add_findings(struct finding_search *search);

/** A key that the execs with one label and one site share: the index of the first one that was asked about. */
uint32_t tally_group(struct finding_search *search, uint32_t exec);
/** Counts an exec. Execs with the same key, which is less than the number of execs, make one example. */
void tally_count(struct tally *tally, size_t key, uint32_t exec);
/** The same for an exec that is only the example, while the sentence counts its `parts`, such as its jobs. */
void tally_count_parts(struct tally *tally, size_t key, uint32_t exec, const struct indexes *parts);
/** Adds time to the finding and to a key that has been counted. Spans must come in order of start. */
void tally_add_span(struct tally *tally, size_t key, struct span span);
/** Sets the `job` of the example for a key that has been counted. */
void tally_note_job(struct tally *tally, size_t key, uint32_t job);
/** Counts an exec under its tally_group(), unless that has been done, and adds the span. */
void tally_add_exec(struct tally *tally, uint32_t exec, struct span span);
/** Adds each exec's time on the critical path to the tally that `choose` returns for it, unless that is NULL.
 */
void tally_path(struct finding_search *search,
                struct tally *(*choose)(struct finding_search *search, uint32_t exec));

/** Keeps the example if it is among the costliest. */
void tally_offer_example(struct blame_finding *finding, struct finding_example example);

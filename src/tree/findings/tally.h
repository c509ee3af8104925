/* Adds up a finding from the execs that it is about, and picks its examples. */
#pragma once
#include "finders.h"

/** The time in which at least one of some spans runs. Add them in order of start. */
struct coverage {
	int64_t ns, until_ns;
};

void coverage_add(struct coverage *coverage, struct span span);

struct tally {
	const struct finding_search *search;
	struct blame_finding finding;
	struct coverage coverage;
	bool meets_path;
	struct tally_entry *by_key;
	size_t key_count;
};

/** Execs with the same key make one example. tally_end() is due. */
struct tally tally_begin(const struct finding_search *search, enum finding_kind kind, size_t key_count);
/** Counts an exec. */
void tally_count(struct tally *tally, size_t key, uint32_t exec);
/** Adds time to the finding and to a key that has been counted. Spans must come in order of start. */
void tally_add_span(struct tally *tally, size_t key, struct span span);
/**
 * The finding, whose time is that in which any span ran. That is also the most that doing without them can
 * gain. It is empty if the critical path runs through none of the execs.
 */
struct blame_finding tally_end(struct tally *tally);

/** Keeps the example if it is among the costliest. */
void tally_offer_example(struct blame_finding *finding, struct finding_example example);

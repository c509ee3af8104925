/* The critical path, summed by label. The rows' path_ns always add up to total_ns. */
#pragma once
#include "analysis/filter.h"
#include "base/map.h"
#include "tree/critical_path.h"

enum blame_kind {
	BLAME_LABEL,
	BLAME_PIPELINE, /* `label` names the stages, whose own rows hold their self and CPU times */
	BLAME_PROGRAM,  /* small rows of one program; `label` is the program */
	BLAME_OTHER,    /* time that belongs to no listed exec; `label` says why, in parentheses */
};

struct blame_row {
	struct slice label; /* raw bytes, borrowed from the forest or the blame; show it with blame_row_name() */
	int64_t path_ns;
	int64_t self_ns, cpu_ns; /* of all its execs, on the path or not; UNKNOWN unless each one's is known */
	uint32_t count;          /* execs, or runs of a pipeline */
	uint16_t program_length;
	uint8_t kind; /* enum blame_kind */
};

struct blame {
	VECTOR(struct blame_row) rows; /* largest path_ns first */
	int64_t total_ns;
	struct map pipeline_names;
};

/** A row for every label, also with no time on the path. What `filter`, unless NULL, rejects shares one row. */
void blame_init(struct blame *blame, const struct forest *forest, const struct critical_path *path,
                struct filter *filter);
/** Safe on all zeroes. */
void blame_deinit(struct blame *blame);

/** Groups small rows by program, and sums those past `limit` or off the path in one more row, the last. */
void blame_condense(struct blame *blame, size_t limit);
/** Replaces the contents of `out` with what to call the row, and returns them. */
struct slice blame_row_name(const struct blame_row *row, struct buffer *out);
/** What JSON calls the kind of the row. */
const char *blame_row_kind(const struct blame_row *row);

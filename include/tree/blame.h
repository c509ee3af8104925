/* The critical path, summed by label or by another grouping. The rows' path_ns always add up to total_ns. */
#pragma once
#include "analysis/filter.h"
#include "tree/causes.h"
#include "tree/grouping.h"

/** A label with less than 1/N of the run shares a row with the others of its program. */
#define BLAME_OWN_ROW_DIVISOR 20

struct blame_row {
	int64_t path_ns;
	int64_t self_ns, cpu_ns; /* of all its execs, on the path or not; UNKNOWN unless each one's is known */
	uint32_t count;          /* execs, with an env script and its interpreter as one; or runs of a pipeline */
	uint32_t group;          /* in the blame's grouping; for a program's row, one of its labels */
	uint32_t exec;           /* its costliest, or the one that heads its phase; may be FOREST_NONE */
	uint16_t program_length; /* of a label */
	uint8_t kind;            /* enum blame_kind; BLAME_PROGRAM for the small rows of one program */
	bool is_mostly_tracer;   /* most of path_ns is in execs whose time is mostly the tracer's */
};

/** The group, of a second grouping, that holds most of a row's time. */
struct blame_part {
	struct slice name;
	int64_t path_ns; /* 0 if there is none */
};

struct blame {
	VECTOR(struct blame_row) rows; /* largest path_ns first */
	int64_t total_ns;
	struct cause_times causes; /* of the whole run, after blame_find_causes(); largest first */
	struct grouping grouping;
	struct blame_part *parts; /* by row, after blame_find_parts(); else NULL */

	const struct critical_path *path;
	bool *is_selected; /* by exec */
	struct grouping part_grouping;
	uint32_t rejected_group, rest_group; /* of the rows for what is not selected, and for everything else */
	uint32_t
	    *merged_into; /* by group, after blame_condense(): the group whose row took it in, or FOREST_NONE */
	struct row_causes *row_causes; /* by row, after blame_find_causes() */
	VECTOR(struct row_blocked) row_blocked;
};

/**
 * A row for every group, also with no time on the path. What `filter`, unless NULL, rejects shares one row.
 * It takes over `grouping`. The forest and the path must outlive the blame.
 */
void blame_init_grouped(struct blame *blame, struct grouping *grouping, const struct critical_path *path,
                        struct filter *filter);
/** Groups by label. */
void blame_init(struct blame *blame, const struct forest *forest, const struct critical_path *path,
                struct filter *filter);
/** Safe on all zeroes. */
void blame_deinit(struct blame *blame);

/** Groups small labels by program, and sums the rows past `limit` or off the path in one more row, the last. */
void blame_condense(struct blame *blame, size_t limit);
/**
 * Call it after blame_condense(). Finds where the execs of each label were started, or which program took most
 * of each phase, folder or site.
 */
void blame_find_parts(struct blame *blame);

/** Call it after blame_condense(). */
void blame_find_causes(struct blame *blame);
/** Replaces the contents of `out` with the causes of a row, largest first. They add up to its path_ns. */
void blame_row_causes(const struct blame *blame, size_t row, struct cause_times *out);

/** Raw bytes, which last as long as the blame. */
struct slice blame_row_label(const struct blame *blame, const struct blame_row *row);
/** Replaces the contents of `out` with what to call the row, and returns them. */
struct slice blame_row_name(const struct blame *blame, const struct blame_row *row, struct buffer *out);
/** What JSON calls the kind of the row. */
const char *blame_row_kind(const struct blame_row *row);

/* The lines of scripts and Makefiles that started a step's execs, and which of them to blame for a rise. */
#pragma once
#include "base/map.h"
#include "model/exec.h"

struct script_line {
	char *file;     /* absolute; NULL in a stored baseline, which holds no checkout's path */
	char *function; /* may be empty */
	uint32_t number;
	int64_t count, weight; /* over all the runs; the weight is a time or a size */
};

/** For the caller to deinit. NULL, or a line without a file, gives all zeroes. */
struct script_line script_line_copy(const struct script_line *line);
void script_line_deinit(struct script_line *line);
/** Of a line that has a file. */
struct script_frame script_line_frame(const struct script_line *line);

/** All zeroes is an empty one. */
struct script_lines {
	struct map by_name; /* from "NAME:LINE", without folders, to a struct script_line */
};

void script_lines_deinit(struct script_lines *lines);
/** Counts an exec for its line, as attribution_line() gives it. NULL does nothing. */
void script_lines_add(struct script_lines *lines, const struct script_frame *site, int64_t weight);

struct script_lines_over_runs {
	const struct script_lines *lines; /* may be NULL */
	size_t run_count;
	int64_t count, weight; /* of all the execs, also those with no known line */
};

/** The new line whose count or weight rose most, allowing for lines that only moved; NULL if none is known.
 */
const struct script_line *script_lines_most_grown(struct script_lines_over_runs old,
                                                  struct script_lines_over_runs new, bool by_count);
/** The line with the largest weight, or NULL. */
const struct script_line *script_lines_heaviest(const struct script_lines *lines);

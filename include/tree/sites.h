/* A line profile: how many execs each site started, and the time of all that they went on to run. */
#pragma once
#include "analysis/filter.h"
#include "base/map.h"
#include "tree/forest.h"

struct site {
	struct exec_site where; /* without a function if its execs differ in that, as under a pattern rule */
	struct buffer text;     /* of a script's line, if the file is here and unchanged */
	uint64_t count;
	int64_t total_ns, max_ns;
	bool has_unfinished;
	const struct exec *slowest;
	struct launch launch; /* that of the slowest */

	/* Used while the rows are made. */
	bool has_several_versions; /* the file changed during the run */
	size_t open_depth;         /* of its innermost counted exec above the one being visited, from 1; or 0 */
};

struct sites {
	uint64_t selected_count;    /* of execs */
	struct map by_key;          /* struct site */
	VECTOR(struct site *) rows; /* largest total first */
	struct slice home;          /* for exec_site_add_path() */
	bool has_script_lines, has_native_stacks;
	bool has_foreign_rows; /* some exec with a parent lies under no line of the user's */
};

/**
 * Counts the execs that `filter` accepts. With `launches`, unless NULL, it resolves native stacks. The forest
 * and `launches` must outlive the result.
 */
void sites_init(struct sites *sites, const struct forest *forest, struct filter *filter,
                struct resolved_launches *launches, struct strings *warnings);
/** Safe on all zeroes. */
void sites_deinit(struct sites *sites);
/** Fails if the log has no site, and adds a hint if `exectime record` would give better ones. */
MUST_CHECK struct error *sites_check(const struct sites *sites, const struct log_facts *facts,
                                     struct strings *warnings);

/*
 * A line profile: how many execs each site started, and the time of all that they went on to run.
 * Add the execs, then call sites_resolve(). All zeroes is an empty one.
 */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "launch/exec_site.h"

struct site {
	struct exec_site where; /* without a function if its execs differ in that, as under a pattern rule */
	struct buffer text;     /* of a script's line, if the file is here and unchanged */
	uint64_t count;
	int64_t total_ns, max_ns;
	bool has_unfinished;
	const struct exec *slowest;
	struct launch launch; /* that of the slowest */

	/* Used while the rows are made. */
	bool has_several_versions;       /* the file changed during the run */
	const struct site_node *running; /* its innermost counted exec above the one being visited */
};

struct sites {
	VECTOR(struct exec *) execs;
	struct map by_key;          /* struct site */
	VECTOR(struct site *) rows; /* largest total first */
	struct slice home;          /* for exec_site_add_path() */
	bool has_script_lines, has_native_stacks;
	bool has_foreign_rows; /* some exec with a parent lies under no line of the user's */
};

void sites_deinit(struct sites *sites);
void sites_add(struct sites *sites, struct exec *exec);
/** Resolves their stacks, with whatever else was added to `launches`, which may be NULL, and makes the rows. */
void sites_resolve(struct sites *sites, struct resolved_launches *launches, struct strings *warnings);
/** Fails if the log tells no site, and adds a hint if `exectime record` would tell better ones. */
MUST_CHECK struct error *sites_check(const struct sites *sites, const struct log_facts *facts,
                                     struct strings *warnings);

/*
 * Counts and times by the call that started the execs. Sites can be told apart only once addresses are
 * resolved, so execs are first grouped by stack: add them all, then call sites_resolve(). All zeroes is an
 * empty one.
 */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "launch/resolved_launches.h"

struct site {
	uint64_t count;
	int64_t total_ns, max_ns;
	bool has_unfinished;
	struct exec *slowest;
	struct launch launch; /* that of the slowest, but with the time of the earliest */
	const struct resolved_stack *resolved;
	struct call call; /* after sites_finish(); its frame is NULL where no call is known */
};

struct sites {
	struct map groups;               /* struct site */
	VECTOR(struct exec *) unsettled; /* those whose best stack may still come */
	struct buffer key;
	VECTOR(struct site *) rows; /* after sites_finish(): largest total first */
};

void sites_deinit(struct sites *sites);
void sites_add(struct sites *sites, struct exec *exec);
/** Resolves every group's stack, with whatever else was added to `launches`, and makes the rows. */
void sites_resolve(struct sites *sites, struct resolved_launches *launches, struct strings *warnings);
void sites_close(struct sites *sites);
void sites_finish(struct sites *sites);

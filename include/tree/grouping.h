/* Puts every exec, and every segment of the critical path, in one named group: a label, a phase and so on. */
#pragma once
#include "base/map.h"
#include "launch/exec_site.h"
#include "tree/critical_path.h"

enum grouping_key {
	GROUP_BY_LABEL,  /* but the execs of a shim share a group */
	GROUP_BY_PHASE,  /* docs/blame.md has the rule */
	GROUP_BY_FOLDER, /* the working folder at the exec */
	GROUP_BY_SITE,   /* the script line that started it, or else its nearest ancestor */
	GROUP_BY_SOURCE, /* the folder of the source file that it, or an ancestor, compiles */
	GROUP_BY_TARGET,
	GROUP_BY_PROGRAM,
};

enum blame_kind {
	BLAME_LABEL,
	BLAME_PIPELINE, /* its name lists the stages, whose own groups hold their self and CPU times */
	BLAME_PROGRAM,
	BLAME_OTHER, /* time that belongs to no group of the kind asked for; its name says why, in parentheses */
	BLAME_SHIM,
	BLAME_PHASE,
	BLAME_FOLDER,
	BLAME_SITE,
	BLAME_SOURCE,
	BLAME_TARGET,
};

struct group {
	struct slice name; /* raw bytes, which last as long as the grouping and the forest */
	enum blame_kind kind;
};

/** Groups are numbered from 0 to grouping_count(). Some may be empty. */
struct grouping {
	const struct forest *forest;
	enum grouping_key key;
	uint32_t *group_of;  /* by exec */
	uint32_t *phase_of;  /* by exec, for phases only: the exec that heads its phase, or FOREST_NONE */
	bool is_informative; /* false if the log has nothing of the kind asked for */

	uint32_t label_count; /* the first groups are the forest's labels, which need no room here */
	VECTOR(struct group) named;
	struct map numbers; /* of the named groups */
};

/** Only phases need `path`. With `launches`, unless NULL, the lines of compiled programs are sites too. */
void grouping_init(struct grouping *grouping, const struct forest *forest, const struct critical_path *path,
                   enum grouping_key key, struct resolved_launches *launches);

/** Safe on all zeroes. */
void grouping_deinit(struct grouping *grouping);

static inline size_t grouping_count(const struct grouping *grouping)
{
	return grouping->label_count + grouping->named.count;
}

struct group grouping_get(const struct grouping *grouping, uint32_t group);

/**
 * The group that a segment is charged to, which may be a new one. A pipeline goes with its last stage to end,
 * but by label and by phase it is a group of its own unless all its stages share one.
 */
uint32_t grouping_of_segment(struct grouping *grouping, const struct critical_path *path, size_t segment);
/** Adds a group that no exec and no segment is in, for a row that sums what is left. `name` must last. */
uint32_t grouping_add_leftovers(struct grouping *grouping, struct slice name);

/* Self time summed by ancestry: execs with the same label under the same chain of labels share a frame. */
#pragma once
#include "analysis/filter.h"
#include "base/map.h"
#include "tree/forest.h"

/** An exec below this many levels hangs directly under a FLAME_ELIDED frame, so that output stays linear. */
#define FLAME_MAX_DEPTH 64
/** The label of the frame that stands for the levels left out. */
#define FLAME_ELIDED FOREST_NONE

struct flame_frame {
	int64_t self_ns;
	uint32_t parent; /* an earlier frame, or FOREST_NONE */
	uint32_t label;
	uint32_t depth;   /* 1 for a root */
	const void *site; /* the script line that started it, as an entry of `sites`; or NULL */
};

struct flame {
	VECTOR(struct flame_frame) frames;
	struct map sites; /* each map_key() is "FILE:LINE" in raw bytes */
	/** Execs whose self time is not known. One with no child counts in full, any other as nothing. */
	size_t estimated_count;
};

/** Only the time of execs that `filter` accepts. Others are still frames above them. With `has_sites`, execs
 * that different lines of a script started have different frames. */
void flame_init(struct flame *flame, const struct forest *forest, struct filter *filter, bool has_sites);
/** Safe on all zeroes. */
void flame_deinit(struct flame *flame);

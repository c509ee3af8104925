/* The steps of forest_finish() that have files of their own. */
#pragma once
#include "indexes.h"

/** Fills in `labels`, `label_text` and each exec's `label`. */
void forest_labels_assign(struct forest *forest);
/** Leaves the lists of children, siblings and successors stale. */
void forest_narrow(struct forest *forest, uint32_t exec);
/**
 * Gives the waits, files and windows of blocked time the new indexes of their processes and execs, and drops
 * those that have none.
 */
void forest_renumber_evidence(struct forest *forest, struct indexes processes, struct indexes execs);

/** The new index for an old one, which may be out of range; or FOREST_NONE. */
static inline uint32_t renumbered(struct indexes new_indexes, uint32_t old)
{
	return old < new_indexes.count ? new_indexes.items[old] : FOREST_NONE;
}

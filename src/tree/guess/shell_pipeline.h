/*
 * Recognises a pipeline where the log does not show pipes, and looks for the stage that held it up. The stages
 * are siblings that were forked together and ended together. The last to end is rarely the slow one: it was
 * waiting for its input.
 */
#pragma once
#include "wait_rules.h"

/** Set `forest`, and zero the rest. */
struct shell_pipeline_finder {
	const struct forest *forest;
	struct stage_family *families; /* by process; made when first needed */
};

/** The pipeline in which the sibling at `position` was the last to end. */
struct pipe_edge shell_pipeline_find(struct shell_pipeline_finder *finder, struct siblings siblings,
                                     size_t position);
void shell_pipeline_finder_deinit(struct shell_pipeline_finder *finder);

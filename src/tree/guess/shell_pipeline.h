/*
 * Recognises a pipeline where the log does not show pipes, and looks for the stage that held it up. The stages
 * are siblings that were forked together and ended together. The last to end is rarely the slow one: it was
 * waiting for its input.
 */
#pragma once
#include "wait_rules.h"

/** Adds the pipe edges, once every child has its edge. */
void shell_pipelines_guess(struct wait_edges *edges);

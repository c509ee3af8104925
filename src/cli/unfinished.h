/*
 * Reads an unfinished run a second time, for the commands that stream and so cannot know what was still
 * running.
 */
#pragma once
#include "reading.h"
#include "tree/running.h"

struct unfinished_run {
	struct reading reading;
	struct running running;
};

/**
 * `summary` is from the first reading, or NULL if the log is known to be unfinished and recorded. `running`
 * stays empty if the run finished, cannot be read again, or is a large strace log. Always call
 * unfinished_deinit().
 */
void unfinished_read(struct unfinished_run *run, const struct arguments *operands,
                     const struct general_options *general, const struct summary *summary);
void unfinished_deinit(struct unfinished_run *run);

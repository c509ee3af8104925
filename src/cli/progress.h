/* A progress bar on standard error. It appears only on a terminal, and only once reading has taken a moment. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct progress {
	int64_t due_ns;
	bool is_wanted, is_drawn;
};

struct progress progress_begin(void);
/** `context` is the progress. `total` is 0 if it is not known, and then `done` counts bytes. */
void progress_update(void *context, uint64_t done, uint64_t total);
/** Wipes the bar. */
void progress_end(struct progress *progress);

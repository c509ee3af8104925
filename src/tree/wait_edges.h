/*
 * Who waited for whom: the edges that the critical path follows. Those that the log does not show are guessed
 * from timing, in guess/, before the walk begins.
 */
#pragma once
#include "process_lists.h"
#include "tree/critical_path.h"
#include "wait_index.h"

/** The two in the middle are guesses, which become doubts if the path rests on them. */
enum waited {
	WAITED_NO,
	WAITED_PERHAPS_NOT,
	WAITED_PERHAPS,
	WAITED_YES,
};

/** From a parent to the end of one child. */
struct child_edge {
	int64_t since_ns;         /* from when the child held its parent up, or UNKNOWN if it did not */
	uint32_t pipe;            /* an index among the pipe edges, or FOREST_NONE */
	uint8_t waited;           /* enum waited */
	bool is_shutdown;         /* `since_ns` is when it was told to stop */
	bool is_shutdown_a_guess; /* it may have been waited for all along */
	bool is_job;              /* the parent is a job runner */
};

/** From the last stage of a pipeline to end, to the stage that held it up. These are always guesses. */
struct pipe_edge {
	/* Those that share the blame: only the last to end, unless nothing distinguishes them. */
	struct path_pipeline stages;
	uint32_t holder;  /* the process to blame instead until it ended, or FOREST_NONE */
	uint32_t suspect; /* an earlier sibling whose output the last to end may have waited for, or FOREST_NONE */
	bool has_read_suspect; /* its children show that it did */
};

struct wait_edges {
	const struct forest *forest;
	struct process_lists lists;
	struct wait_index evidence;
	struct child_edge *children; /* by the child's process */
	VECTOR(struct pipe_edge) pipes;
};

void wait_edges_init(struct wait_edges *edges, const struct forest *forest);
void wait_edges_deinit(struct wait_edges *edges);

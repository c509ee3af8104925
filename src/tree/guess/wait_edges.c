/* Makes the edges of a run: the recorded ones first, and then the guesses. */
#include "../wait_edges.h"

#include "named_pipes.h"
#include "shell_pipeline.h"

/* The recorder may have had no look at the pipes of a process with a shorter life. */
#define MIN_WATCHED_NS (40 * NS_PER_MS)

static void add_pipe_edges(struct wait_edges *edges, struct shell_pipeline_finder *finder, uint32_t parent)
{
	struct siblings children = process_lists_children(&edges->lists, parent);
	for (size_t i = 0; children.count > 1 && i < children.count; i++) {
		uint32_t child = children.items[i];
		struct child_edge *edge = &edges->children[child];
		struct span life = forest_process_span(edges->forest, child);
		if (edge->waited < WAITED_PERHAPS || edge->since_ns != life.start_ns || edge->is_job ||
		    (edges->forest->is_watched && span_length(life) >= MIN_WATCHED_NS))
			continue;
		struct pipe_edge pipe = shell_pipeline_find(finder, children, i);
		if (pipe.holder == child ||
		    (pipe.holder == FOREST_NONE && pipe.stages.stage_count == 1 && pipe.suspect == FOREST_NONE))
			continue;
		edge->pipe = (uint32_t)edges->pipes.count;
		VECTOR_PUSH(&edges->pipes, pipe);
	}
}

void wait_edges_init(struct wait_edges *edges, const struct forest *forest)
{
	*edges =
	    (struct wait_edges){forest, .children = xcalloc(forest->processes.count, sizeof(*edges->children))};
	process_lists_init(&edges->lists, forest);
	wait_index_init(&edges->evidence, forest);
	named_pipes_guess(&edges->evidence, forest);
	CLEANUP(shell_pipeline_finder_deinit) struct shell_pipeline_finder finder = {forest};
	for (uint32_t parent = 0; parent < forest->processes.count; parent++) {
		const uint32_t *by_end = process_lists_children_by_end(&edges->lists, parent);
		for (size_t i = 0; i < process_lists_children(&edges->lists, parent).count; i++)
			edges->children[by_end[i]] = wait_rules_make_edge(edges, parent, i);
		add_pipe_edges(edges, &finder, parent);
	}
}

void wait_edges_deinit(struct wait_edges *edges)
{
	process_lists_deinit(&edges->lists);
	wait_index_deinit(&edges->evidence);
	free(edges->children);
	VECTOR_FREE(&edges->pipes);
}

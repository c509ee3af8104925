/* Makes the edges of a run: the recorded ones first, and then the guesses. */
#include "../wait_edges.h"

#include "named_pipes.h"
#include "shell_pipeline.h"

void wait_edges_init(struct wait_edges *edges, const struct forest *forest)
{
	*edges =
	    (struct wait_edges){forest, .children = xcalloc(forest->processes.count, sizeof(*edges->children))};
	process_lists_init(&edges->lists, forest);
	wait_index_init(&edges->evidence, forest);
	named_pipes_guess(&edges->evidence, forest);
	for (uint32_t parent = 0; parent < forest->processes.count; parent++) {
		const uint32_t *by_end = process_lists_children_by_end(&edges->lists, parent);
		for (size_t i = 0; i < process_lists_children(&edges->lists, parent).count; i++)
			edges->children[by_end[i]] = wait_rules_make_edge(edges, parent, i);
	}
	shell_pipelines_guess(edges);
}

void wait_edges_deinit(struct wait_edges *edges)
{
	process_lists_deinit(&edges->lists);
	wait_index_deinit(&edges->evidence);
	free(edges->children);
	VECTOR_FREE(&edges->pipes);
}

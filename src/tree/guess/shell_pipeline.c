#include "shell_pipeline.h"

/* More processes than this at once are a pool of workers. */
#define MAX_STAGES 16
/* SIGCHLD counts in ticks of 10 ms, and one tick can be an accident. */
#define MIN_SIGNIFICANT_CPU_NS (20 * NS_PER_MS)
#define MIN_EXECS_OF_A_DRIVER 4
/* The recorder may have had no look at the pipes of a process with a shorter life. */
#define MIN_WATCHED_NS (40 * NS_PER_MS)

/* A process and all its descendants. */
struct stage_family {
	uint32_t cpu_ms; /* as far as it is known */
	uint32_t exec_count;
};

struct shell_pipeline_finder {
	const struct forest *forest;
	struct stage_family *families; /* by process; made when first needed */
};

static void add_to_family(struct stage_family *family, int64_t cpu_ms, uint32_t exec_count)
{
	family->cpu_ms = (uint32_t)MIN(family->cpu_ms + cpu_ms, UINT32_MAX);
	family->exec_count += exec_count;
}

static const struct stage_family *family_of(struct shell_pipeline_finder *finder, uint32_t process)
{
	const struct forest *forest = finder->forest;
	if (finder->families)
		return &finder->families[process];

	struct stage_family *families = finder->families = xcalloc(forest->processes.count, sizeof(*families));
	for (size_t i = forest->processes.count; i-- > 0;) {
		const struct forest_process *node = &forest->processes.items[i];
		add_to_family(&families[i], MAX(node->cpu_ns, 0) / NS_PER_MS, node->first_exec != FOREST_NONE);
		if (node->parent != FOREST_NONE)
			add_to_family(&families[node->parent], families[i].cpu_ms, families[i].exec_count);
	}
	return &families[process];
}

static int64_t family_cpu_ns(struct shell_pipeline_finder *finder, uint32_t process)
{
	return family_of(finder, process)->cpu_ms * NS_PER_MS;
}

static bool cpu_is_known(const struct forest *forest, uint32_t process)
{
	return forest->processes.items[process].cpu_ns != UNKNOWN;
}

static bool kept_a_core_busy(struct shell_pipeline_finder *finder, uint32_t process)
{
	int64_t cpu = family_cpu_ns(finder, process);
	return cpu >= MIN_SIGNIFICANT_CPU_NS &&
	       cpu >= span_length(forest_process_span(finder->forest, process)) / 3 * 2;
}

static bool ended_with(const struct forest *forest, uint32_t process, uint32_t last)
{
	const struct forest_process *node = &forest->processes.items[process];
	/* The subshell of `echo text | command` would come and go from the name by chance. */
	if (node->first_exec == FOREST_NONE && span_length(node->span) <= PROMPTLY_NS)
		return false;
	return wait_rules_ended_together(forest, process, last) && !wait_rules_was_stopped(forest, process);
}

static uint32_t label_of_stage(const struct forest *forest, uint32_t process)
{
	uint32_t exec = forest_last_exec(forest, process);
	return exec == FOREST_NONE ? FOREST_NONE : forest->execs.items[exec].label;
}

static struct siblings find_stages(const struct forest *forest, struct siblings siblings, size_t position)
{
	const uint32_t *all = siblings.items;
	struct siblings alone = {all + position, 1};
	uint32_t last = all[position];
	size_t first = position, end = position + 1;
	while (first > 0 && end - first <= MAX_STAGES &&
	       wait_rules_forked_together(forest, all[first - 1], all[first]) &&
	       ended_with(forest, all[first - 1], last))
		first--;
	while (end < siblings.count && end - first <= MAX_STAGES &&
	       wait_rules_forked_together(forest, all[end - 1], all[end]) && ended_with(forest, all[end], last))
		end++;
	if (end - first > MAX_STAGES || wait_rules_was_stopped(forest, last))
		return alone;

	/* Copies of one command are workers too. */
	for (size_t i = first + 1; i < end; i++)
		if (label_of_stage(forest, all[i]) != label_of_stage(forest, all[first]))
			return (struct siblings){all + first, end - first};
	return alone;
}

static uint32_t find_busiest(struct shell_pipeline_finder *finder, struct siblings stages)
{
	uint32_t busiest = stages.items[0];
	int64_t highest = 0, second = 0;
	bool all_known = true;
	for (size_t i = 0; i < stages.count; i++) {
		int64_t cpu = family_cpu_ns(finder, stages.items[i]);
		all_known &= cpu_is_known(finder->forest, stages.items[i]);
		second = MAX(second, MIN(cpu, highest));
		if (cpu > highest) {
			highest = cpu;
			busiest = stages.items[i];
		}
	}
	/* On a crowded machine no stage gets a whole core, but one may still stand out. */
	bool stands_out = all_known && highest >= MIN_SIGNIFICANT_CPU_NS && highest >= 2 * second &&
	                  highest >= span_length(forest_process_span(finder->forest, busiest)) / 4;
	return stands_out || kept_a_core_busy(finder, busiest) ? busiest : FOREST_NONE;
}

/* In `make | tee log` the answer lies below make, whatever the CPU times say. */
static uint32_t find_driver(struct shell_pipeline_finder *finder, struct siblings stages)
{
	uint32_t driver = FOREST_NONE;
	for (size_t i = 0; i < stages.count; i++) {
		if (family_of(finder, stages.items[i])->exec_count < MIN_EXECS_OF_A_DRIVER)
			continue;
		if (driver != FOREST_NONE)
			return FOREST_NONE;
		driver = stages.items[i];
	}
	return driver;
}

static bool is_filter(const struct forest *forest, uint32_t process)
{
	return exec_has_role(forest, forest_last_exec(forest, process), ROLE_FILTER);
}

/* The first stage, if it is the only one that is more than a filter. */
static uint32_t find_source(struct shell_pipeline_finder *finder, struct siblings stages)
{
	for (size_t i = 1; i < stages.count; i++)
		if (!is_filter(finder->forest, stages.items[i]) ||
		    family_cpu_ns(finder, stages.items[i]) >
		        span_length(forest_process_span(finder->forest, stages.items[i])) / 4)
			return FOREST_NONE;
	return is_filter(finder->forest, stages.items[0]) ? FOREST_NONE : stages.items[0];
}

/* Whether `reader` only got to work when `feeder` had ended, as sort does, rather than running beside it. */
static bool waited_for_input(struct shell_pipeline_finder *finder, uint32_t reader, uint32_t feeder)
{
	const struct forest *forest = finder->forest;
	struct span fed = forest_process_span(forest, feeder), read = forest_process_span(forest, reader);
	if (fed.end_ns <= read.start_ns || fed.end_ns > read.end_ns ||
	    forest->processes.items[reader].first_child != FOREST_NONE || !kept_a_core_busy(finder, feeder))
		return false;
	if (!cpu_is_known(forest, reader))
		return is_filter(forest, reader);
	int64_t cpu = family_cpu_ns(finder, reader), tail = read.end_ns - fed.end_ns;
	return cpu >= tail / 2 && cpu - tail <= span_length(fed) / 4;
}

static uint32_t find_feeder(struct shell_pipeline_finder *finder, struct siblings siblings, size_t reader)
{
	const uint32_t *all = siblings.items;
	for (size_t i = reader;
	     i > 0 && reader - i < MAX_STAGES && wait_rules_forked_together(finder->forest, all[i - 1], all[i]);
	     i--)
		if (waited_for_input(finder, all[reader], all[i - 1]))
			return all[i - 1];
	return FOREST_NONE;
}

/* `a | b` looks like `a & b` if b goes on for long after a has ended. */
static uint32_t find_suspect(struct shell_pipeline_finder *finder, struct siblings siblings, size_t position)
{
	const struct forest *forest = finder->forest;
	uint32_t reader = siblings.items[position];
	if (position == 0 || !wait_rules_forked_together(forest, siblings.items[position - 1], reader))
		return FOREST_NONE;
	uint32_t feeder = siblings.items[position - 1], owner = forest_owner(forest, reader);
	struct span fed = forest_process_span(forest, feeder), read = forest_process_span(forest, reader);
	bool is_script =
	    owner != FOREST_NONE && (slice_ends_with(exec_path(forest->execs.items[owner].exec), ".sh") ||
	                             exec_has_role(forest, owner, ROLE_SHELL));
	bool ignores_input = forest->processes.items[reader].first_child == FOREST_NONE &&
	                     exec_has_role(forest, forest_last_exec(forest, reader), ROLE_SLEEP);
	if (!(is_script || is_filter(forest, reader)) || fed.end_ns > read.end_ns ||
	    wait_rules_was_stopped(forest, feeder) || ignores_input)
		return FOREST_NONE;
	int64_t max_idle_ns = span_length(read) - family_cpu_ns(finder, reader);
	return max_idle_ns >= span_length(fed) / 2 ? feeder : FOREST_NONE;
}

/* As in `a | (cat; b)`: the first thing that the reader ran was idle, and ended with the feeder. */
static bool began_by_reading(struct shell_pipeline_finder *finder, uint32_t reader, uint32_t feeder)
{
	const struct forest *forest = finder->forest;
	uint32_t first = forest->processes.items[reader].first_child;
	if (first == FOREST_NONE || !is_filter(forest, first) || kept_a_core_busy(finder, first))
		return false;
	return wait_rules_ended_together(forest, feeder, first) || wait_rules_ended_together(forest, first, feeder);
}

/* The pipeline in which the sibling at `position` was the last to end. */
static struct pipe_edge find_pipeline(struct shell_pipeline_finder *finder, struct siblings siblings,
                                      size_t position)
{
	struct siblings stages = find_stages(finder->forest, siblings, position);
	struct pipe_edge found = {{siblings.items[position], 1}, FOREST_NONE, FOREST_NONE};
	if (stages.count > 1)
		found.holder = find_busiest(finder, stages);
	if (stages.count > 1 && found.holder == FOREST_NONE)
		found.holder = find_driver(finder, stages);
	if (stages.count > 1 && found.holder == FOREST_NONE)
		found.holder = find_source(finder, stages);
	if (found.holder != FOREST_NONE)
		return found;

	found.stages = (struct path_pipeline){stages.items[0], (uint32_t)stages.count};
	found.holder = find_feeder(finder, siblings, (size_t)(stages.items - siblings.items));
	if (found.holder == FOREST_NONE && stages.count == 1)
		found.suspect = find_suspect(finder, siblings, position);
	found.has_read_suspect =
	    found.suspect != FOREST_NONE && began_by_reading(finder, siblings.items[position], found.suspect);
	return found;
}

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
		struct pipe_edge pipe = find_pipeline(finder, children, i);
		if (pipe.holder == child ||
		    (pipe.holder == FOREST_NONE && pipe.stages.stage_count == 1 && pipe.suspect == FOREST_NONE))
			continue;
		edge->pipe = (uint32_t)edges->pipes.count;
		VECTOR_PUSH(&edges->pipes, pipe);
	}
}

void shell_pipelines_guess(struct wait_edges *edges)
{
	struct shell_pipeline_finder finder = {edges->forest};
	for (uint32_t parent = 0; parent < edges->forest->processes.count; parent++)
		add_pipe_edges(edges, &finder, parent);
	free(finder.families);
}

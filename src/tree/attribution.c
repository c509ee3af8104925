#include "tree/attribution.h"

#include "guess/wait_rules.h"
#include "indexes.h"
#include "tree/shims.h"

/* Shorter processes start and end together by chance. */
#define MIN_STAGE_NS (100 * NS_PER_MS)
/* Bounds each search through ancestors, children or waits, which keeps the cost linear on any log. */
#define MAX_HOPS 64

static uint32_t *find_above(const struct forest *forest)
{
	uint32_t *above = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		/* In a damaged log a child may start before its parent. */
		if (above[i] == FOREST_NONE && node->parent < i)
			above[i] = node->parent;
		if (node->successor != FOREST_NONE)
			above[node->successor] = i;
	}
	return above;
}

void attribution_resolve_stacks(const struct forest *forest, struct resolved_launches *launches,
                                struct strings *warnings)
{
	if (!launches)
		return;
	VECTOR_EACH(node, &forest->execs)
		exec_site_request(launches, node->exec);
	resolved_launches_resolve(launches, warnings);
}

uint32_t *attribution_find_sites(const struct forest *forest, struct resolved_launches *launches)
{
	const struct attribution *attribution = &forest->attribution;
	uint32_t *site = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct exec *exec = forest->execs.items[i].exec;
		uint32_t above = attribution->above[i];
		/* The line that started a narrowed forest's root would take all the root's own time. */
		if (above == FOREST_NONE && forest->is_narrowed)
			continue;
		/* The log of an older recorder does not mark the scripts of a version manager as installed. */
		uint32_t shim = above == FOREST_NONE ? FOREST_NONE : attribution->shim[above];
		if (shim != FOREST_NONE && site[shim] != FOREST_NONE && shims_manager(forest, shim).length)
			site[i] = site[shim];
		else if (launches ? exec_site_of(launches, exec).is_own : exec_script_site(exec) != NULL)
			site[i] = i;
		else if (above != FOREST_NONE)
			site[i] = site[above];
	}
	return site;
}

const struct script_frame *attribution_line(const struct forest *forest, uint32_t exec)
{
	uint32_t site = forest->attribution.site[exec];
	return site == FOREST_NONE ? NULL : exec_script_site(forest->execs.items[site].exec);
}

/* A process that was killed is a server if a sibling that was forked after it had already ended. */
static bool *find_servers(const struct forest *forest)
{
	bool *is_server = xcalloc(forest->execs.count, sizeof(*is_server));
	/* By parent: the earliest end among the children that this backward loop has passed, or 0. */
	AUTO_FREE int64_t *earliest_end_ns = xcalloc(forest->execs.count, sizeof(*earliest_end_ns));
	for (uint32_t process = (uint32_t)forest->processes.count; process-- > 0;) {
		uint32_t last = forest_last_exec(forest, process), parent = forest_owner(forest, process);
		if (last == FOREST_NONE)
			continue;
		struct fate fate = forest->execs.items[last].exec->fate;
		is_server[last] = fate.kind == END_UNKNOWN;
		if (parent == FOREST_NONE || fate.kind == END_UNKNOWN)
			continue;
		int64_t end_ns = forest_process_span(forest, process).end_ns;
		if (earliest_end_ns[parent] && earliest_end_ns[parent] <= end_ns)
			is_server[last] = fate_is_stop(fate);
		else
			earliest_end_ns[parent] = end_ns;
	}
	return is_server;
}

static int64_t overlap_ns(struct span a, struct span b)
{
	return MAX(MIN(a.end_ns, b.end_ns) - MAX(a.start_ns, b.start_ns), 0);
}

uint32_t attribution_exec_at(const struct forest *forest, uint32_t process, int64_t time_ns)
{
	uint32_t running = forest_owner(forest, process), next = forest->processes.items[process].first_exec;
	for (int hops = 0; hops < MAX_HOPS && next != FOREST_NONE && forest->execs.items[next].start_ns <= time_ns;
	     hops++, next = forest->execs.items[next].successor)
		running = next;
	return running;
}

/* A script that holds a pipe is seldom slow itself. This goes down to the child that ran for most of `span`. */
static uint32_t find_worker(const struct forest *forest, uint32_t process, struct span span)
{
	uint32_t child = forest->processes.items[process].first_child;
	for (int hops = 0; hops < MAX_HOPS && child != FOREST_NONE; hops++) {
		if (overlap_ns(forest_process_span(forest, child), span) > span_length(span) / 2) {
			process = child;
			child = forest->processes.items[child].first_child;
		} else {
			child = forest->processes.items[child].next_sibling;
		}
	}
	return attribution_exec_at(forest, process, span.start_ns + span_length(span) / 2);
}

static bool is_at_or_below(const struct forest *forest, uint32_t exec, uint32_t ancestor)
{
	for (int hops = 0; hops < MAX_HOPS && exec != FOREST_NONE && exec > ancestor; hops++)
		exec = forest->execs.items[exec].parent;
	return exec == ancestor;
}

/* Sets `blocked_ns`, and `waited_for` to the peer of each exec's longest wait. */
static void add_recorded_waits(struct attribution *attribution, const struct forest *forest)
{
	AUTO_FREE int64_t *longest_ns = xcalloc(forest->execs.count, sizeof(*longest_ns));
	VECTOR_EACH(wait, &forest->waits) {
		struct span span = span_from(0, (struct span){wait->evidence.from_ns, wait->evidence.until_ns});
		if (!wait_kind_is_stretch(wait->evidence.kind))
			continue;
		uint32_t waiter = attribution_exec_at(forest, wait->waiter, span.start_ns + span_length(span) / 2);
		uint32_t worker = find_worker(forest, wait->peer, span);
		if (waiter == FOREST_NONE || worker == FOREST_NONE || is_at_or_below(forest, worker, waiter))
			continue;
		int64_t ns = overlap_ns(span, forest_exec_span(forest, waiter));
		int64_t self_ns = MAX(forest->execs.items[waiter].exec->self_ns, 0);
		attribution->blocked_ns[waiter] = MIN(duration_add(attribution->blocked_ns[waiter], ns), self_ns);
		if (ns > longest_ns[waiter]) {
			longest_ns[waiter] = ns;
			attribution->waited_for[waiter] = worker;
		}
	}
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (attribution->blocked_ns[i] <= MAX(forest->execs.items[i].exec->self_ns, 0) / 2)
			attribution->waited_for[i] = FOREST_NONE;
}

/* Siblings that started and ended together are taken for a pipeline, unless a job runner started them. */
static void guess_pipelines(struct attribution *attribution, const struct forest *forest, uint32_t parent)
{
	uint32_t *waited_for = attribution->waited_for, first = FOREST_NONE;
	for (uint32_t i = forest->execs.items[parent].first_child; i != FOREST_NONE;
	     i = forest->execs.items[i].next_sibling) {
		const struct forest_exec *node = &forest->execs.items[i];
		if (node->successor != FOREST_NONE || node->exec->duration_ns < MIN_STAGE_NS ||
		    waited_for[i] != FOREST_NONE || wait_rules_is_job(forest, node->process))
			continue;
		uint32_t other = first == FOREST_NONE ? FOREST_NONE : forest->execs.items[first].process;
		bool is_together = other != FOREST_NONE && wait_rules_forked_together(forest, other, node->process);
		if (is_together && wait_rules_ended_together(forest, other, node->process)) {
			waited_for[i] = first;
			continue;
		}
		if (is_together && wait_rules_ended_together(forest, node->process, other))
			waited_for[first] = i;
		first = i;
	}
}

/* In `a | b | c`, a may have waited for b, which waited for c. Execs that wait for each other get no answer. */
static void shorten_chains(uint32_t *waited_for, size_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		uint32_t end = waited_for[i];
		for (int hops = 0; hops < MAX_HOPS && end != FOREST_NONE && waited_for[end] != FOREST_NONE; hops++)
			end = waited_for[end];
		waited_for[i] = end != FOREST_NONE && waited_for[end] == FOREST_NONE ? end : FOREST_NONE;
	}
}

void attribution_init(struct attribution *attribution, const struct forest *forest)
{
	size_t count = forest->execs.count;
	attribution->is_server = find_servers(forest);
	attribution->above = find_above(forest);
	attribution->shim = shims_find(forest);
	attribution->site = attribution_find_sites(forest, NULL);
	attribution->waited_for = indexes_create_unset(count);
	attribution->blocked_ns = xcalloc(count, sizeof(*attribution->blocked_ns));
	if (forest->waits.count)
		add_recorded_waits(attribution, forest);
	for (uint32_t i = 0; i < count; i++)
		guess_pipelines(attribution, forest, i);
	shorten_chains(attribution->waited_for, count);
}

void attribution_deinit(struct attribution *attribution)
{
	free(attribution->above);
	free(attribution->shim);
	free(attribution->site);
	free(attribution->waited_for);
	free(attribution->blocked_ns);
	free(attribution->is_server);
	*attribution = (struct attribution){0};
}

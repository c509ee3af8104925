/* Finds idle time: sleeps, polling, and waits for a daemon, the disk, a lock or a name server. */
#include "../wait_index.h"
#include "tally.h"
#include "tools/command.h"
#include "tools/tool_options.h"
#include "tree/causes.h"

/* How many sleep commands from one line, or timers in one program, make a polling loop. */
#define MIN_POLLING_SLEEPS 4
#define MIN_POLLING_TIMERS 10
/* A name server that answers takes less than this. */
#define MIN_SLOW_LOOKUP_NS (200 * NS_PER_MS)

static size_t *count_of_sleeps(struct map *counts, const struct forest *forest, uint32_t sleep)
{
	const struct script_frame *frame = forest_innermost_frame(forest, sleep);
	const struct forest_exec *node = &forest->execs.items[sleep];
	uint32_t key[] = {node->parent, node->label, frame ? frame->line : 0};
	return map_obtain(counts, SLICE_OF_BYTES(key), sizeof(size_t));
}

/* A job runner's sleeps are separate jobs, and not a loop. */
static bool can_poll(const struct forest *forest, uint32_t exec)
{
	return exec_has_role(forest, exec, ROLE_SLEEP) &&
	       !exec_has_role(forest, forest->execs.items[exec].parent, ROLE_RUNS_JOBS);
}

static void mark_polling(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	CLEANUP(map_deinit) struct map counts = {0};
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (can_poll(forest, i))
			++*count_of_sleeps(&counts, forest, i);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (!can_poll(forest, i) || *count_of_sleeps(&counts, forest, i) < MIN_POLLING_SLEEPS)
			continue;
		search->is_polling[i] = true;
		uint32_t check = forest->execs.items[i].next_sibling;
		if (check != FOREST_NONE && !exec_has_role(forest, check, ROLE_SLEEP))
			search->is_polling[check] = true;
	}
}

/* The sleep ends when the awaited event comes, which the log does not show. So polling has no bound on its
 * gain. */
static struct tally *polling_tally(struct finding_search *search, enum finding_kind kind)
{
	struct tally *tally = tally_for(search, kind, NULL);
	tally->gain_ns = UNKNOWN;
	return tally;
}

static struct tally *choose_sleep(struct finding_search *search, uint32_t exec)
{
	if (!exec_has_role(search->forest, exec, ROLE_SLEEP))
		return NULL;
	if (search->is_polling[exec])
		return polling_tally(search, FINDING_POLLING);
	return search->is_users[exec] && !search->is_explained[exec] ? tally_for(search, FINDING_SLEEP, NULL)
	                                                             : NULL;
}

void find_sleeps(struct finding_search *search)
{
	mark_polling(search);
	tally_path(search, choose_sleep);
}

struct blocked_search {
	struct finding_search *search;
	const uint32_t *timer_counts; /* by exec */
	int64_t until_ns;             /* the end of the parts of the path that have been visited */
};

static struct tally *choose_blocked(const struct blocked_search *work, uint32_t exec, struct cause_time time)
{
	struct finding_search *search = work->search;
	const struct forest *forest = search->forest;
	const struct tool *tool = forest_tool(forest, exec);
	if (time.cause == CAUSE_NETWORK && slice_ends_with(time.on, ":53") && time.ns >= MIN_SLOW_LOOKUP_NS)
		return tally_for(search, FINDING_NAME_LOOKUP, NULL);
	if (time.cause == CAUSE_TIMER && work->timer_counts[exec] >= MIN_POLLING_TIMERS)
		return polling_tally(search, FINDING_TIMER_POLLING);
	if (time.cause == CAUSE_LOCK && !(search->kinds[exec] & (1U << FINDING_LOCK | 1U << FINDING_LOCK_DEADLOCK)))
		return tally_for(search, FINDING_OUTSIDE_LOCK, NULL);
	if (time.cause == CAUSE_DISK && tool->no_sync && time.on.length &&
	    !slice_find(time.on, tool->always_synced) &&
	    !tool_find_option(tool, tool_command_of(forest->execs.items[exec].exec).arguments, tool->no_sync, NULL))
		return tally_for(search, FINDING_SYNC, tool);
	return NULL;
}

static void add_blocked(void *context, size_t segment, struct cause_time time)
{
	struct blocked_search *work = context;
	const struct path_segment *on_path = &work->search->path->segments.items[segment];
	int64_t start_ns = MAX(work->until_ns, on_path->start_ns);
	work->until_ns = start_ns + time.ns;
	struct tally *tally = on_path->exec == FOREST_NONE ? NULL : choose_blocked(work, on_path->exec, time);
	if (tally)
		tally_add_exec(tally, on_path->exec, (struct span){start_ns, work->until_ns});
}

void find_blocked(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	if (!forest->blocked.count)
		return;
	AUTO_FREE uint32_t *timer_counts = xcalloc(forest->execs.count, sizeof(*timer_counts));
	VECTOR_EACH(blocked, &forest->blocked)
		if (blocked->time.cause == CAUSE_TIMER)
			timer_counts[blocked->exec] += blocked->time.count;
	causes_visit_path(forest, search->path, add_blocked, &(struct blocked_search){search, timer_counts});
}

static bool is_idle_client(const struct forest *forest, uint32_t index)
{
	const struct forest_exec *node = &forest->execs.items[index];
	/* Gradle's script becomes java, and Bazel's a binary that is named after its version. */
	uint32_t first = forest->processes.items[node->process].first_exec;
	if (node->successor != FOREST_NONE ||
	    (!exec_has_role(forest, index, ROLE_CLIENT) && !exec_has_role(forest, first, ROLE_CLIENT)))
		return false;
	const struct tool *client = forest_tool(forest, first);
	if (tool_find_option(client, tool_command_of(forest->execs.items[first].exec).arguments, client->no_daemon,
	                     NULL))
		return false;
	return node->exec->cpu_ns == UNKNOWN || node->exec->cpu_ns < node->exec->self_ns / 2;
}

static struct tally *choose_daemon(struct finding_search *search, uint32_t exec)
{
	const struct forest *forest = search->forest;
	if (!is_idle_client(forest, exec))
		return NULL;
	uint32_t first = forest->processes.items[forest->execs.items[exec].process].first_exec;
	struct tally *tally = tally_for(
	    search, FINDING_DAEMON, forest_tool(forest, exec_has_role(forest, exec, ROLE_CLIENT) ? exec : first));
	tally->gain_ns = UNKNOWN;
	return tally;
}

void find_daemon_clients(struct finding_search *search)
{
	tally_path(search, choose_daemon);
}

void find_survivors(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_SURVIVOR, .max_gain_ns = UNKNOWN};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (forest_life_of(forest, i).end_ns <= forest->end_ns)
			continue;
		int64_t beyond = forest_exec_span(forest, i).end_ns - forest->end_ns;
		if (beyond <= PROMPTLY_NS)
			continue;
		finding.count++;
		finding.ns = MAX(finding.ns, beyond);
		findings_mark(search, &finding, i);
		tally_offer_example(&finding, (struct finding_example){beyond, i, 1});
	}
	findings_add(search, finding);
}

/* Runs every finder, and sorts the findings that are large enough to report. */
#include "tree/findings.h"

#include "ownership.h"
#include "tally.h"

/* A finding is reported only if it takes at least this part of the run. */
#define MIN_SHARE_DIVISOR 100

_Static_assert(FINDING_KIND_COUNT <= 32, "each kind needs a bit in a uint32_t");

/* The first three mark the execs that they explain, find_sleeps() marks the polling loops, and find_waits() the
 * locks whose holder is known. */
static finder *const finders[] = {
    find_shell_init,  find_launchers,      find_configure,  find_build_overheads,
    find_serial_jobs, find_late_start,     find_sleeps,     find_waits,
    find_blocked,     find_repeats,        find_tiny_execs, find_before_exec,
    find_probes,      find_daemon_clients, find_survivors,  find_overload,
};

void findings_add(struct finding_search *search, struct blame_finding finding)
{
	if (finding.max_gain_ns != UNKNOWN)
		finding.max_gain_ns = MIN(finding.max_gain_ns, finding.ns);
	int64_t ns = finding.max_gain_ns == UNKNOWN ? finding.ns : finding.max_gain_ns;
	if (ns > 0 && ns >= forest_elapsed_ns(search->forest) / MIN_SHARE_DIVISOR &&
	    search->findings.count < MAX_FINDINGS)
		search->findings.items[search->findings.count++] = finding;
}

void findings_mark(struct finding_search *search, const struct blame_finding *finding, uint32_t exec)
{
	if (search->marks)
		VECTOR_PUSH(search->marks, {finding->tool, exec, finding->kind});
}

void finders_explain_descendants(struct finding_search *search)
{
	const uint32_t *above = search->forest->attribution.above;
	for (uint32_t i = 0; i < search->forest->execs.count; i++)
		search->is_explained[i] |= above[i] != FOREST_NONE && search->is_explained[above[i]] &&
		                           search->forest->attribution.shim[above[i]] == FOREST_NONE;
}

bool finders_forked_before_exec(const struct forest *forest, uint32_t process)
{
	const struct forest_process *node = &forest->processes.items[process];
	return node->first_child != FOREST_NONE && forest_process_span(forest, node->first_child).start_ns <
	                                               forest_exec_span(forest, node->first_exec).start_ns;
}

static int compare_findings(const void *left, const void *right)
{
	const struct blame_finding *a = left, *b = right;
	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->kind, b->kind);
}

static uint32_t find_costliest_exec(const struct forest *forest, const struct critical_path *path)
{
	uint32_t costliest = FOREST_NONE;
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (path->charged_ns[i] > (costliest == FOREST_NONE ? 0 : path->charged_ns[costliest]))
			costliest = i;
	return costliest;
}

struct findings findings_collect(const struct forest *forest, const struct critical_path *path,
                                 const struct summary *summary, struct finding_marks *marks)
{
	size_t count = forest->execs.count;
	AUTO_FREE uint32_t *kinds = xcalloc(count, sizeof(*kinds));
	AUTO_FREE bool *is_users = ownership_find(forest);
	AUTO_FREE bool *is_explained = xcalloc(count, sizeof(*is_explained));
	AUTO_FREE bool *is_polling = xcalloc(count, sizeof(*is_polling));
	AUTO_FREE uint32_t *label_counts = xcalloc(forest->labels.count, sizeof(*label_counts));
	for (size_t i = 0; i < count; i++)
		label_counts[forest->execs.items[i].label]++;
	struct finding_search search = {
	    forest,
	    path,
	    summary,
	    {.load = machine_load_of(forest, summary), .costliest_exec = find_costliest_exec(forest, path)},
	    .gains = {&search.jobs, &summary->log},
	    .label_counts = label_counts,
	    .marks = marks,
	    .kinds = kinds,
	    .is_users = is_users,
	    .is_explained = is_explained,
	    .is_polling = is_polling,
	};
	int64_t millicores = search.findings.load.millicores;
	if (millicores == UNKNOWN || millicores > 1000)
		job_graph_init(&search.jobs, forest, millicores);
	for (size_t i = 0; i < COUNT_OF(finders); i++) {
		finders[i](&search);
		tally_add_findings(&search);
	}
	map_deinit(&search.groups);
	gains_deinit(&search.gains);
	job_graph_deinit(&search.jobs);

	struct findings *findings = &search.findings;
	qsort(findings->items, findings->count, sizeof(*findings->items), compare_findings);
	return *findings;
}

/* Runs every finder, and keeps and orders what is worth telling. */
#include "tree/findings.h"

#include "finders.h"
#include "tree/shims.h"

/* A finding under this part of the run is not worth a line. */
#define MIN_DIVISOR 100

_Static_assert(FINDING_KIND_COUNT <= 16, "each kind needs a bit in a uint16_t");

/* find_configure() marks what the two after it pass over, and find_serial() needs the causes before it. */
static finder *const finders[] = {
    find_no_jobs,  find_late_start,  find_configure, find_tiny_execs,     find_repeats, find_sleeps,
    find_wrappers, find_before_exec, find_probes,    find_daemon_clients, find_serial,  find_survivors,
};

/* The last two kinds describe the run more than they name a cause. */
static int64_t weight_of(const struct blame_finding *finding)
{
	return finding->kind < FINDING_SERIAL ? finding->ns : 0;
}

static int compare_findings(const void *left, const void *right)
{
	const struct blame_finding *a = left, *b = right;
	return weight_of(a) != weight_of(b) ? COMPARE(weight_of(b), weight_of(a)) : COMPARE(a->kind, b->kind);
}

static bool is_worth_telling(const struct blame_finding *finding, const struct findings *earlier,
                             int64_t elapsed_ns)
{
	/* Where one cause takes nearly the whole run, that it ran alone is no news. */
	for (size_t i = 0; finding->kind == FINDING_SERIAL && i < earlier->count; i++)
		if (earlier->items[i].ns > elapsed_ns - elapsed_ns / 10)
			return false;
	int64_t ns = finding->max_gain_ns == UNKNOWN ? finding->ns : MIN(finding->ns, finding->max_gain_ns);
	return ns > 0 && ns >= elapsed_ns / MIN_DIVISOR;
}

static uint32_t find_costliest_exec(const struct forest *forest, const struct critical_path *path)
{
	uint32_t costliest = FOREST_NONE;
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (path->charged_ns[i] > (costliest == FOREST_NONE ? 0 : path->charged_ns[costliest]))
			costliest = i;
	return costliest;
}

struct findings findings_collect_marking(const struct forest *forest, const struct critical_path *path,
                                         const struct summary *summary, uint16_t *kinds_by_exec)
{
	AUTO_FREE uint16_t *kinds = xcalloc(forest->execs.count, sizeof(*kinds));
	const uint32_t *shim_of = forest->attribution.shim;
	AUTO_FREE bool *is_explained = xcalloc(forest->execs.count, sizeof(*is_explained));
	AUTO_FREE uint32_t *label_counts = xcalloc(forest->labels.count, sizeof(*label_counts));
	for (size_t i = 0; i < forest->execs.count; i++) {
		is_explained[i] = shim_of[i] != FOREST_NONE;
		label_counts[forest->execs.items[i].label]++;
	}
	struct finding_search search = {forest,       path,    summary, machine_load_of(forest, summary),
	                                label_counts, shim_of, kinds,   is_explained};
	struct findings findings = {.load = search.load, .costliest_exec = find_costliest_exec(forest, path)};
	unsigned kept = 0;
	for (size_t i = 0; i < COUNT_OF(finders); i++) {
		struct blame_finding finding = finders[i](&search);
		if (is_worth_telling(&finding, &findings, forest_elapsed_ns(forest))) {
			findings.items[findings.count++] = finding;
			kept |= 1U << finding.kind;
		}
	}
	qsort(findings.items, findings.count, sizeof(*findings.items), compare_findings);
	for (size_t i = 0; kinds_by_exec && i < forest->execs.count; i++)
		kinds_by_exec[i] = (uint16_t)(kinds[i] & kept);
	return findings;
}

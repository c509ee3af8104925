#include "tree/findings.h"

#include "indexes.h"
#include "tree/parallelism.h"
#include "wait_rules.h"

/* The time in which at least one of some spans runs. Add them in order of start. */
struct coverage {
	int64_t ns, until_ns;
};

static void coverage_add(struct coverage *coverage, struct span span)
{
	if (span.end_ns <= coverage->until_ns)
		return;
	coverage->ns += span.end_ns - MAX(span.start_ns, coverage->until_ns);
	coverage->until_ns = span.end_ns;
}

static void offer_example(struct blame_finding *finding, struct finding_example example)
{
	size_t at = finding->example_count;
	for (; at > 0 && finding->examples[at - 1].ns < example.ns; at--)
		if (at < FINDING_EXAMPLES)
			finding->examples[at] = finding->examples[at - 1];
	if (at == FINDING_EXAMPLES)
		return;
	finding->examples[at] = example;
	finding->example_count = MIN(finding->example_count + 1, FINDING_EXAMPLES);
}

/* Sums time by label, and offers the sums as examples. */
struct tally {
	const struct forest *forest;
	struct blame_finding finding;
	struct finding_example *by_label;
};

static struct tally tally_begin(const struct forest *forest, enum finding_kind kind)
{
	return (struct tally){forest, {kind}, xcalloc(forest->labels.count, sizeof(struct finding_example))};
}

static struct finding_example *tally_of(struct tally *tally, uint32_t exec)
{
	return &tally->by_label[tally->forest->execs.items[exec].label];
}

static void tally_count(struct tally *tally, uint32_t exec)
{
	if (tally_of(tally, exec)->count++ == 0)
		tally_of(tally, exec)->exec = exec;
}

static struct blame_finding tally_end(struct tally *tally)
{
	for (size_t i = 0; i < tally->forest->labels.count; i++)
		if (tally->by_label[i].ns)
			offer_example(&tally->finding, tally->by_label[i]);
	free(tally->by_label);
	return tally->finding;
}

static void add_if_alone(void *context, const struct parallelism_step *step)
{
	struct tally *tally = context;
	if (step->active != 1 || !step->segment || step->segment->pipeline == PATH_BETWEEN_ROOTS)
		return;
	tally->finding.ns += span_length(step->span);
	if (step->segment->exec != FOREST_NONE && step->segment->pipeline == PATH_NO_PIPELINE)
		tally_of(tally, step->segment->exec)->ns += span_length(step->span);
}

static struct blame_finding find_serial(const struct forest *forest, const struct critical_path *path)
{
	struct tally tally = tally_begin(forest, FINDING_SERIAL);
	for (uint32_t i = 0; i < forest->execs.count; i++)
		tally_count(&tally, i);
	parallelism_sweep(forest, path, add_if_alone, &tally);
	struct blame_finding finding = tally_end(&tally);
	/* Every run starts and ends with one process. */
	if (finding.ns < (forest->end_ns - forest->start_ns) / 20)
		finding.ns = 0;
	return finding;
}

static bool is_sleep(const struct forest *forest, uint32_t exec)
{
	static const char *const sleeps[] = {"sleep", "usleep", NULL};
	return wait_rules_program_is_among(forest, exec, sleeps);
}

static struct blame_finding find_sleeps(const struct forest *forest, const struct critical_path *path)
{
	struct tally tally = tally_begin(forest, FINDING_SLEEP);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (!path->charged_ns[i] || !is_sleep(forest, i))
			continue;
		tally_count(&tally, i);
		tally_of(&tally, i)->ns += path->charged_ns[i];
		tally.finding.ns += path->charged_ns[i];
		tally.finding.count++;
	}
	return tally_end(&tally);
}

static int compare_commands(const struct forest *forest, uint32_t left, uint32_t right)
{
	const struct forest_exec *a = &forest->execs.items[left], *b = &forest->execs.items[right];
	if (a->label != b->label)
		return COMPARE(a->label, b->label);
	int order = slice_compare(exec_arguments(a->exec), exec_arguments(b->exec));
	return order ? order : slice_compare(exec_path(a->exec), exec_path(b->exec));
}

static int by_command(const void *left, const void *right, void *forest)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int order = compare_commands(forest, a, b);
	return order ? order : COMPARE(a, b);
}

/* Commands that strace cut may differ where it did; a script and its interpreter are one command. */
static bool can_repeat(const struct forest *forest, uint32_t index)
{
	const struct exec *exec = forest->execs.items[index].exec;
	return exec->path_length && !exec_is_truncated(exec) && !exec->env_script && !is_sleep(forest, index);
}

static struct blame_finding find_repeats(const struct forest *forest)
{
	struct blame_finding finding = {FINDING_REPEAT};
	size_t count = forest->execs.count;
	AUTO_FREE uint32_t *order = indexes_create_sorted(count, by_command, forest);
	AUTO_FREE bool *is_repeat = xcalloc(count, sizeof(*is_repeat));
	for (size_t first = 0, end; first < count; first = end) {
		struct coverage coverage = {0};
		uint32_t runs = 0;
		for (end = first; end < count && compare_commands(forest, order[first], order[end]) == 0; end++) {
			is_repeat[order[end]] = can_repeat(forest, order[end]) && runs++ > 0;
			if (is_repeat[order[end]])
				coverage_add(&coverage, forest_exec_span(forest, order[end]));
		}
		if (runs > 1)
			offer_example(&finding, (struct finding_example){coverage.ns, order[first], runs - 1});
	}

	struct coverage coverage = {0};
	for (uint32_t i = 0; i < count; i++) {
		if (is_repeat[i])
			coverage_add(&coverage, forest_exec_span(forest, i));
		finding.count += is_repeat[i];
	}
	finding.ns = coverage.ns;
	return finding;
}

static struct blame_finding find_probes(const struct forest *forest, const struct summary *summary)
{
	struct blame_finding finding = {FINDING_PROBE, .count = summary->failed_exec_count};
	VECTOR_EACH(node, &forest->execs)
		if (node->exec->probe_count)
			finding.ns = duration_add(finding.ns, MAX(node->exec->probing_ns, 0));
	return finding;
}

static struct blame_finding find_wrappers(const struct forest *forest)
{
	struct blame_finding finding = {FINDING_WRAPPER};
	struct coverage coverage = {0};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		if (node->successor == FOREST_NONE || forest->processes.items[node->process].first_exec != i)
			continue;
		struct span span = {forest_exec_span(forest, i).start_ns,
		                    forest_exec_span(forest, wait_rules_last_exec(forest, node->process)).start_ns};
		coverage_add(&coverage, span);
		finding.count++;
		offer_example(&finding, (struct finding_example){span_length(span), i, 1});
	}
	finding.ns = coverage.ns;
	finding.example_count = MIN(finding.example_count, 1); /* the others are mostly inside the longest */
	return finding;
}

static struct blame_finding find_survivors(const struct forest *forest)
{
	struct blame_finding finding = {FINDING_SURVIVOR};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		int64_t beyond = forest_exec_span(forest, i).end_ns - forest->end_ns;
		if (beyond <= PROMPTLY_NS)
			continue;
		finding.count++;
		finding.ns = MAX(finding.ns, beyond);
		offer_example(&finding, (struct finding_example){beyond, i, 1});
	}
	return finding;
}

static int compare_findings(const void *left, const void *right)
{
	const struct blame_finding *a = left, *b = right;
	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->kind, b->kind);
}

static void keep(struct findings *findings, struct blame_finding finding)
{
	if (finding.ns > 0)
		findings->items[findings->count++] = finding;
}

struct findings findings_collect(const struct forest *forest, const struct critical_path *path,
                                 const struct summary *summary)
{
	struct findings findings = {.costliest_exec = FOREST_NONE};
	keep(&findings, find_serial(forest, path));
	keep(&findings, find_sleeps(forest, path));
	keep(&findings, find_repeats(forest));
	keep(&findings, find_probes(forest, summary));
	keep(&findings, find_wrappers(forest));
	qsort(findings.items, findings.count, sizeof(*findings.items), compare_findings);
	keep(&findings, find_survivors(forest));

	int64_t most = 0;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (path->charged_ns[i] > most) {
			most = path->charged_ns[i];
			findings.costliest_exec = i;
		}
	}
	return findings;
}

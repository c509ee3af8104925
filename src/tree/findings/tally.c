#include "tally.h"

struct tally_entry {
	struct coverage coverage;
	uint32_t exec, count;
};

void coverage_add(struct coverage *coverage, struct span span)
{
	if (span.end_ns <= MAX(span.start_ns, coverage->until_ns))
		return;
	coverage->ns += span.end_ns - MAX(span.start_ns, coverage->until_ns);
	coverage->until_ns = span.end_ns;
}

struct tally tally_begin(const struct finding_search *search, enum finding_kind kind, size_t key_count)
{
	return (struct tally){search, {kind}, .key_count = key_count};
}

/* A `#!/usr/bin/env` script and its interpreter are one run. */
static bool has_counted_script_of(const struct tally *tally, uint32_t exec)
{
	const struct forest *forest = tally->search->forest;
	uint32_t script = forest_index_of(forest, exec_env_script(forest->execs.items[exec].exec));
	return script != FOREST_NONE && tally->search->kinds[script] >> tally->finding.kind & 1;
}

void tally_count(struct tally *tally, size_t key, uint32_t exec)
{
	if (!tally->by_key)
		tally->by_key = xcalloc(tally->key_count, sizeof(*tally->by_key));
	struct tally_entry *entry = &tally->by_key[key];
	if (!entry->count)
		entry->exec = exec;
	if (!entry->count || !has_counted_script_of(tally, exec)) {
		entry->count++;
		tally->finding.count++;
	}
	tally->meets_path |= tally->search->path->passes[exec];
	tally->search->kinds[exec] |= 1U << tally->finding.kind;
}

void tally_add_span(struct tally *tally, size_t key, struct span span)
{
	span.end_ns = MIN(span.end_ns, tally->search->forest->end_ns);
	coverage_add(&tally->coverage, span);
	coverage_add(&tally->by_key[key].coverage, span);
}

struct blame_finding tally_end(struct tally *tally)
{
	for (size_t i = 0; tally->by_key && i < tally->key_count; i++) {
		const struct tally_entry *entry = &tally->by_key[i];
		if (entry->coverage.ns)
			tally_offer_example(&tally->finding,
			                    (struct finding_example){entry->coverage.ns, entry->exec, entry->count});
	}
	free(tally->by_key);
	tally->finding.ns = tally->finding.max_gain_ns = tally->meets_path ? tally->coverage.ns : 0;
	return tally->finding;
}

void tally_offer_example(struct blame_finding *finding, struct finding_example example)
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

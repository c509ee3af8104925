#include "tally.h"

#include "base/hash.h"

struct tally_entry {
	struct coverage coverage;
	uint32_t exec, count, job;
};

static void coverage_add(struct coverage *coverage, struct span span)
{
	if (span.end_ns <= MAX(span.start_ns, coverage->until_ns))
		return;
	coverage->ns += span.end_ns - MAX(span.start_ns, coverage->until_ns);
	coverage->until_ns = span.end_ns;
}

struct tally *tally_for(struct finding_search *search, enum finding_kind kind, const struct tool *tool)
{
	VECTOR_EACH(open, &search->tallies)
		if ((*open)->finding.kind == kind && (*open)->finding.tool == tool)
			return *open;
	struct tally *tally = xmalloc(sizeof(*tally));
	*tally = (struct tally){search, {kind, .tool = tool}};
	VECTOR_PUSH(&search->tallies, tally);
	return tally;
}

uint32_t tally_group(struct finding_search *search, uint32_t exec)
{
	const struct forest *forest = search->forest;
	const struct forest_exec *node = &forest->execs.items[exec];
	const struct script_frame *site = attribution_line(forest, exec);
	/* Without a site, the parent's label stands for the place. */
	uint64_t key[] = {node->label, site ? hash_add(0, site->file) : 0,
	                  site                          ? site->line
	                  : node->parent == FOREST_NONE ? 0
	                                                : forest->execs.items[node->parent].label};
	uint32_t *first = map_obtain(&search->groups, SLICE_OF_BYTES(key), sizeof(*first));
	if (!*first)
		*first = exec + 1;
	return *first - 1;
}

static bool has_exec(const struct tally *tally, uint32_t exec)
{
	return tally->search->kinds[exec] >> tally->finding.kind & 1;
}

/* Returns whether the exec added to its example's count. */
static bool add_to_example(struct tally *tally, size_t key, uint32_t exec)
{
	if (!tally->by_key)
		tally->by_key = xcalloc(tally->search->forest->execs.count, sizeof(*tally->by_key));
	struct tally_entry *entry = &tally->by_key[key];
	if (!entry->count)
		entry->exec = exec;
	uint32_t script = forest_env_script(tally->search->forest, exec);
	bool is_new = !entry->count || script == FOREST_NONE || !has_exec(tally, script);
	entry->count += is_new;
	tally->meets_path |= tally->search->path->passes[exec];
	tally->search->kinds[exec] |= 1U << tally->finding.kind;
	return is_new;
}

static void add_to_count(struct tally *tally, uint32_t exec)
{
	tally->finding.count++;
	findings_mark(tally->search, &tally->finding, exec);
}

void tally_count(struct tally *tally, size_t key, uint32_t exec)
{
	if (add_to_example(tally, key, exec))
		add_to_count(tally, exec);
}

void tally_count_parts(struct tally *tally, size_t key, uint32_t exec, const struct indexes *parts)
{
	add_to_example(tally, key, exec);
	VECTOR_EACH(part, parts)
		add_to_count(tally, *part);
}

void tally_add_span(struct tally *tally, size_t key, struct span span)
{
	span.end_ns = MIN(span.end_ns, tally->search->forest->end_ns);
	coverage_add(&tally->coverage, span);
	coverage_add(&tally->by_key[key].coverage, span);
}

void tally_note_job(struct tally *tally, size_t key, uint32_t job)
{
	tally->by_key[key].job = job;
}

void tally_add_exec(struct tally *tally, uint32_t exec, struct span span)
{
	uint32_t key = tally_group(tally->search, exec);
	if (!tally->by_key || !tally->by_key[key].count || !has_exec(tally, exec))
		tally_count(tally, key, exec);
	tally_add_span(tally, key, span);
}

void tally_path(struct finding_search *search,
                struct tally *(*choose)(struct finding_search *search, uint32_t exec))
{
	for (size_t i = 0; i < search->path->segments.count; i++) {
		const struct path_segment *segment = &search->path->segments.items[i];
		bool is_one_exec = segment->exec != FOREST_NONE && segment->pipeline == PATH_NO_PIPELINE;
		struct tally *tally = is_one_exec ? choose(search, segment->exec) : NULL;
		if (tally)
			tally_add_exec(tally, segment->exec, critical_path_span(search->path, i));
	}
}

static void add_finding(struct tally *tally)
{
	struct finding_search *search = tally->search;
	for (size_t i = 0; i < search->forest->execs.count; i++) {
		const struct tally_entry *entry = &tally->by_key[i];
		if (entry->coverage.ns)
			tally_offer_example(&tally->finding,
			                    (struct finding_example){entry->coverage.ns, entry->exec, entry->count,
			                                             entry->job, search->is_users[entry->exec]});
	}
	tally->finding.ns = tally->coverage.ns;
	tally->finding.max_gain_ns = tally->gain_ns ? tally->gain_ns : tally->coverage.ns;
	findings_add(search, tally->finding);
}

void tally_add_findings(struct finding_search *search)
{
	VECTOR_EACH(tally, &search->tallies) {
		if ((*tally)->meets_path)
			add_finding(*tally);
		free((*tally)->by_key);
		free(*tally);
	}
	VECTOR_FREE(&search->tallies);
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

/* One depth-first walk gives each exec its row, and knows whether an exec above has counted its time already.
 */
#include "tree/sites.h"

#include <assert.h>

#include "launch/line_text.h"

/* An exec on the way from a root to the one being visited. */
struct site_visit {
	uint32_t exec, next_child;
	bool has_left_for_successor;
	struct site *row;
	size_t outer_depth;       /* what `row->open_depth` was before this visit */
	int64_t counted_until_ns; /* in its row, by this exec and those above it */
};

struct site_walk {
	struct sites *sites;
	const struct forest *forest;
	struct resolved_launches *launches;
	const uint32_t *site_of;
	const bool *is_selected, *leads_to_selected;
	VECTOR(struct site_visit) visits;
	struct buffer key;
};

void sites_deinit(struct sites *sites)
{
	for (struct site *site = map_first(&sites->by_key); site; site = map_next(site))
		buffer_deinit(&site->text);
	map_deinit(&sites->by_key);
	VECTOR_FREE(&sites->rows);
}

/* A source line is one site wherever it was inlined, and so is a function that has no lines. */
static struct slice key_of(const struct exec_site *where, const struct launch *launch, struct buffer *key)
{
	key->length = 0;
	if (!where->script) {
		buffer_add_char(key, launch->evidence < LAUNCH_AT_WAIT ? 0 : (char)launch->evidence);
		buffer_add(key, slice_basename(launch->path));
	}
	buffer_add_char(key, '\0');
	buffer_add(key, SLICE_OF_BYTES(where->location.line));
	if (where->script || where->location.line) {
		buffer_add(key, where->location.file);
	} else if (where->location.function.length) {
		buffer_add(key, where->location.function);
	} else if (where->call.frame) {
		buffer_add(key, SLICE_OF_BYTES(where->call.frame->address));
		buffer_add(key, where->call.frame->object);
	}
	return buffer_slice(key);
}

static struct site *obtain_row(struct sites *sites, const struct exec_site *where, const struct exec *exec,
                               struct buffer *key)
{
	struct launch launch = launch_origin_of(exec);
	size_t count = map_count(&sites->by_key);
	struct site *row = map_obtain(&sites->by_key, key_of(where, &launch, key), sizeof(*row));
	if (map_count(&sites->by_key) > count) {
		*row = (struct site){*where, .launch = launch};
	} else if (where->script && row->where.script) {
		row->has_several_versions |= where->script->file_digest != row->where.script->file_digest;
		if (!slice_equals(where->location.function, row->where.location.function))
			row->where.location.function = (struct slice){0};
	}
	return row;
}

static void count_launch(const struct forest *forest, struct site_visit *visit, const struct site_visit *outer,
                         bool is_inherited)
{
	const struct exec *exec = forest->execs.items[visit->exec].exec;
	const struct forest_process *process = &forest->processes.items[forest->execs.items[visit->exec].process];
	struct site *row = visit->row;
	bool is_replaced = exec->fate.kind == END_EXEC;
	int64_t end_ns = is_replaced ? MAX(process->span.end_ns, exec_end_ns(exec)) : exec_end_ns(exec);
	/* In recursion, an exec further up has brought this time to the row already. */
	int64_t from_ns = outer ? MAX(exec->start_ns, outer->counted_until_ns) : exec->start_ns;
	visit->counted_until_ns = MAX(end_ns, from_ns);
	row->total_ns = duration_add(row->total_ns, visit->counted_until_ns - from_ns);
	row->has_unfinished |= (is_replaced ? process->fate : exec->fate).kind == END_UNKNOWN;

	int64_t span_ns = end_ns - exec->start_ns;
	if (!row->count++ || span_ns > row->max_ns ||
	    (span_ns == row->max_ns && exec_compare_start(exec, row->slowest) < 0)) {
		row->max_ns = span_ns;
		row->slowest = exec;
		if (!is_inherited)
			row->launch = launch_origin_of(exec);
	}
}

static void enter(struct site_walk *walk, uint32_t index)
{
	if (!walk->leads_to_selected[index])
		return;
	const struct forest_exec *execs = walk->forest->execs.items, *node = &execs[index];
	bool is_inherited = walk->site_of[index] != index && walk->site_of[index] != FOREST_NONE;
	struct site *row;
	if (is_inherited) {
		assert(walk->visits.count > 0);
		row = walk->visits.items[walk->visits.count - 1].row;
	} else {
		struct exec_site where = exec_site_of(walk->launches, node->exec);
		row = obtain_row(walk->sites, &where, node->exec, &walk->key);
	}
	walk->sites->has_script_lines |= row->where.script != NULL;
	walk->sites->has_foreign_rows |= !row->where.is_own && node->parent != FOREST_NONE;

	VECTOR_PUSH(&walk->visits, {index, node->first_child, .row = row, .outer_depth = row->open_depth});
	const struct site_visit *outer = row->open_depth ? &walk->visits.items[row->open_depth - 1] : NULL;
	bool is_included = outer && (is_inherited || execs[outer->exec].process == node->process);
	if (walk->is_selected[index] && !is_included) {
		count_launch(walk->forest, &walk->visits.items[walk->visits.count - 1], outer, is_inherited);
		row->open_depth = walk->visits.count;
	}
}

static void walk_from(struct site_walk *walk, uint32_t root)
{
	const struct forest *forest = walk->forest;
	enter(walk, root);
	while (walk->visits.count) {
		struct site_visit *visit = &walk->visits.items[walk->visits.count - 1];
		uint32_t next = visit->next_child;
		if (next != FOREST_NONE) {
			visit->next_child = forest->execs.items[next].next_sibling;
		} else if (!visit->has_left_for_successor) {
			visit->has_left_for_successor = true;
			next = forest->execs.items[visit->exec].successor;
		} else {
			visit->row->open_depth = visit->outer_depth;
			walk->visits.count--;
		}
		if (next != FOREST_NONE && forest->attribution.above[next] == visit->exec)
			enter(walk, next);
	}
}

static int compare_files(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;
	return slice_compare(a->where.location.file, b->where.location.file);
}

/* Sorted by file, the rows need each one read only once, and only one in memory. */
static void add_texts(struct sites *sites)
{
	VECTOR_SORT(&sites->rows, compare_files);
	CLEANUP(line_text_deinit) struct line_text reader = {0};
	VECTOR_EACH(row, &sites->rows)
		if ((*row)->where.script && !(*row)->has_several_versions)
			line_text_add(&reader, (*row)->where.script, &(*row)->text);
}

static int compare_totals(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;
	return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
	                                  : exec_compare_start(a->slowest, b->slowest);
}

void sites_init(struct sites *sites, const struct forest *forest, struct filter *filter,
                struct resolved_launches *launches, struct strings *warnings)
{
	*sites = (struct sites){.has_native_stacks = launches};
	size_t count = forest->execs.count;
	const uint32_t *above = forest->attribution.above;
	AUTO_FREE bool *is_selected = xcalloc(count, sizeof(*is_selected));
	AUTO_FREE bool *leads_to_selected = xcalloc(count, sizeof(*leads_to_selected));
	for (size_t i = count; i-- > 0;) {
		is_selected[i] = filter_accepts(filter, forest->execs.items[i].exec);
		sites->selected_count += is_selected[i];
		leads_to_selected[i] |= is_selected[i];
		if (above[i] != FOREST_NONE)
			leads_to_selected[above[i]] |= leads_to_selected[i];
	}
	attribution_resolve_stacks(forest, launches, warnings);
	AUTO_FREE uint32_t *site_of = attribution_find_sites(forest, launches);
	struct site_walk walk = {sites, forest, launches, site_of, is_selected, leads_to_selected};
	for (uint32_t i = 0; i < count; i++)
		if (above[i] == FOREST_NONE)
			walk_from(&walk, i);
	VECTOR_FREE(&walk.visits);
	buffer_deinit(&walk.key);
	sites->home = forest_home(forest);

	for (struct site *site = map_first(&sites->by_key); site; site = map_next(site))
		if (site->count)
			VECTOR_PUSH(&sites->rows, site);
	add_texts(sites);
	VECTOR_SORT(&sites->rows, compare_totals);
}

struct error *sites_check(const struct sites *sites, const struct log_facts *facts, struct strings *warnings)
{
	if (sites->selected_count && !facts->has_stacks && !sites->has_script_lines)
		return exec_site_explain_absence(facts);
	if (!facts->from_recorder && sites->has_foreign_rows)
		strings_addf(warnings,
		             "some sites are inside a shell, make or another installed program; `exectime record` "
		             "gives the lines of shell scripts, Makefiles and Python programs");
	return NULL;
}

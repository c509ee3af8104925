/*
 * The added execs and their ancestors form a tree, in which a later exec of a process hangs below the one
 * before it. One walk down that tree gives each exec its row, and knows whether that row's time is already
 * running.
 */
#include "launch/sites.h"

#include "base/idmap.h"
#include "launch/line_text.h"

#define ADD_TO_KEY(key, value) buffer_add(key, (struct slice){(const char *)&(value), sizeof(value)})

struct site_node {
	const struct exec *exec;
	struct site_node *parent, *first_child, *next_sibling;
	struct site *row;
	const struct site_node *enclosing; /* what `row->running` was before this */
	int64_t counted_until_ns;          /* in its row, by it and those that enclose it */
	bool is_added;                     /* rather than only an ancestor of one that is */
};

struct site_nodes VECTOR_OF(struct site_node);

void sites_deinit(struct sites *sites)
{
	for (struct site *site = map_first(&sites->by_key); site; site = map_next(site))
		buffer_deinit(&site->text);
	map_deinit(&sites->by_key);
	VECTOR_EACH(exec, &sites->execs)
		exec_release(*exec);
	VECTOR_FREE(&sites->execs);
	VECTOR_FREE(&sites->rows);
}

void sites_add(struct sites *sites, struct exec *exec)
{
	VECTOR_PUSH(&sites->execs, exec_retain(exec));
}

static int compare_nodes(const void *a, const void *b)
{
	return exec_compare_start(((const struct site_node *)a)->exec, ((const struct site_node *)b)->exec);
}

/* In order of start. */
static struct site_nodes list_nodes(const struct sites *sites)
{
	struct site_nodes nodes = {0};
	struct idmap listed = {0};
	VECTOR_EACH(exec, &sites->execs) {
		idmap_put(&listed, (*exec)->id, *exec);
		VECTOR_PUSH(&nodes, {*exec, .is_added = true});
	}
	for (size_t i = 0; i < nodes.count; i++) {
		struct exec *parent = exec_parent(nodes.items[i].exec);
		if (parent && !idmap_put(&listed, parent->id, parent))
			VECTOR_PUSH(&nodes, {parent});
	}
	idmap_deinit(&listed, NULL);
	VECTOR_SORT(&nodes, compare_nodes);
	return nodes;
}

static void link_nodes(struct site_nodes *nodes)
{
	struct idmap by_id = {0}, latest_of_process = {0};
	VECTOR_EACH(node, nodes)
		idmap_put(&by_id, node->exec->id, node);
	VECTOR_EACH(node, nodes) {
		const struct exec *parent = exec_parent(node->exec);
		node->parent = idmap_put(&latest_of_process, node->exec->process->serial, node);
		if (!node->parent && parent)
			node->parent = idmap_get(&by_id, parent->id);
		if (node->parent) {
			node->next_sibling = node->parent->first_child;
			node->parent->first_child = node;
		}
	}
	idmap_deinit(&by_id, NULL);
	idmap_deinit(&latest_of_process, NULL);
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
	ADD_TO_KEY(key, where->location.line);
	if (where->location.line) {
		buffer_add(key, where->location.file);
	} else if (where->location.function.length) {
		buffer_add(key, where->location.function);
	} else if (where->call.frame) {
		ADD_TO_KEY(key, where->call.frame->address);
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

static void count_launch(struct site_node *node, bool is_inherited)
{
	const struct exec *exec = node->exec;
	struct site *row = node->row;
	bool is_replaced = exec->fate.kind == END_EXEC;
	int64_t end_ns = is_replaced ? MAX(exec->process->end_ns, exec_end_ns(exec)) : exec_end_ns(exec);
	/* In recursion, an exec further up has brought this time to the row already. */
	int64_t from_ns = row->running ? MAX(exec->start_ns, row->running->counted_until_ns) : exec->start_ns;
	node->counted_until_ns = MAX(end_ns, from_ns);
	row->total_ns = duration_add(row->total_ns, node->counted_until_ns - from_ns);
	row->has_unfinished |= (is_replaced ? exec->process->fate : exec->fate).kind == END_UNKNOWN;

	int64_t span_ns = end_ns - exec->start_ns;
	if (!row->count++ || span_ns > row->max_ns ||
	    (span_ns == row->max_ns && exec_compare_start(exec, row->slowest) < 0)) {
		row->max_ns = span_ns;
		row->slowest = exec;
		if (!is_inherited)
			row->launch = launch_origin_of(exec);
	}
	node->enclosing = row->running;
	row->running = node;
}

static void enter(struct sites *sites, struct resolved_launches *launches, struct site_node *node,
                  struct buffer *key)
{
	const struct exec *exec = node->exec;
	struct exec_site where = exec_site_of(launches, exec);
	sites->has_script_lines |= where.script != NULL;
	/* What has no line of the user's is part of what the nearest such line above it went on to run. */
	bool is_inherited = !where.is_own && node->parent && node->parent->row->where.is_own;
	node->row = is_inherited ? node->parent->row : obtain_row(sites, &where, exec, key);
	sites->has_foreign_rows |= !node->row->where.is_own && exec_parent(exec);

	const struct site_node *running = node->row->running;
	bool is_included = running && (is_inherited || running->exec->process == exec->process);
	if (node->is_added && !is_included)
		count_launch(node, is_inherited);
}

static void walk(struct sites *sites, struct resolved_launches *launches, struct site_node *node)
{
	AUTO_BUFFER struct buffer key = {0};
	while (node) {
		enter(sites, launches, node, &key);
		struct site_node *next = node->first_child;
		for (; node && !next; node = node->parent) {
			if (node->row->running == node)
				node->row->running = node->enclosing;
			next = node->next_sibling;
		}
		node = next;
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

void sites_resolve(struct sites *sites, struct resolved_launches *launches, struct strings *warnings)
{
	struct site_nodes nodes = list_nodes(sites);
	link_nodes(&nodes);
	sites->has_native_stacks = launches;
	VECTOR_EACH(node, &nodes)
		exec_site_request(launches, node->exec);
	if (launches)
		resolved_launches_resolve(launches, warnings);
	VECTOR_EACH(node, &nodes)
		if (!node->parent)
			walk(sites, launches, node);
	if (nodes.count)
		sites->home = exec_site_home(nodes.items[0].exec);
	VECTOR_FREE(&nodes);

	for (struct site *site = map_first(&sites->by_key); site; site = map_next(site))
		if (site->count)
			VECTOR_PUSH(&sites->rows, site);
	add_texts(sites);
	VECTOR_SORT(&sites->rows, compare_totals);
}

struct error *sites_check(const struct sites *sites, const struct log_facts *facts, struct strings *warnings)
{
	if (sites->execs.count && !facts->has_stacks && !sites->has_script_lines)
		return exec_site_explain_absence(facts);
	if (!facts->from_recorder && sites->has_foreign_rows)
		strings_addf(warnings,
		             "some sites are inside a shell, make or another installed program; `exectime record` "
		             "gives the lines of shell scripts, Makefiles and Python programs");
	return NULL;
}

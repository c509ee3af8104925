#include "analysis/totals.h"

#include "base/hash.h"
#include "base/median.h"
#include "label/label.h"
#include "tools/command.h"

void totals_deinit(struct totals *totals)
{
	for (struct total *total = map_first(&totals->by_name); total; total = map_next(total)) {
		VECTOR_FREE(&total->durations);
		VECTOR_FREE(&total->env_durations);
	}
	map_deinit(&totals->by_name);
	buffer_deinit(&totals->name);
	VECTOR_FREE(&totals->rows);
}

static struct total *obtain_total(struct totals *totals, const struct exec *exec)
{
	if (totals->by_label)
		return map_obtain(&totals->by_name, label_of(exec, &totals->name), sizeof(struct total));
	uint64_t path_hash = hash_add(0, tool_path_of(exec));
	struct recent_program *recent = &totals->recent[path_hash % COUNT_OF(totals->recent)];
	if (!recent->total || recent->path_hash != path_hash)
		*recent = (struct recent_program){
		    path_hash, map_obtain(&totals->by_name, label_program(exec, &totals->name), sizeof(struct total))};
	return recent->total;
}

void totals_add(struct totals *totals, const struct exec *exec, const struct exec *env_script)
{
	struct total *total = obtain_total(totals, exec);
	int64_t run_ns = duration_add(exec->duration_ns, env_script ? env_script->duration_ns : 0);
	total->count += !env_script;
	total->tracer_ns = duration_add_known(total->tracer_ns, exec_tracer_ns(exec));
	total->wall_ns = duration_add(total->wall_ns, exec->duration_ns);
	total->max_ns = MAX(total->max_ns, run_ns);
	total->self_ns = duration_add_known(total->self_ns, exec->self_ns);
	total->cpu_ns = duration_add_known(total->cpu_ns, exec->cpu_ns);
	total->has_unfinished |= exec->fate.kind == END_UNKNOWN;
	if (totals->wants_medians)
		VECTOR_PUSH(&total->durations, run_ns);
	if (totals->wants_medians && env_script)
		VECTOR_PUSH(&total->env_durations, env_script->duration_ns);
}

static int64_t median_of(struct total *total)
{
	struct durations *all = &total->durations, *extra = &total->env_durations;
	median_sort(all->items, all->count);
	median_sort(extra->items, extra->count);
	size_t kept = 0;
	for (size_t i = 0, dropped = 0; i < all->count; i++) {
		if (dropped < extra->count && all->items[i] == extra->items[dropped])
			dropped++;
		else
			all->items[kept++] = all->items[i];
	}
	return kept ? median_averaging(all->items, kept) : UNKNOWN;
}

static int compare_by_wall(const void *left, const void *right)
{
	const struct total *a = *(const struct total *const *)left, *b = *(const struct total *const *)right;
	return a->wall_ns != b->wall_ns ? COMPARE(b->wall_ns, a->wall_ns) : slice_compare(a->name, b->name);
}

static int compare_by_self(const void *left, const void *right)
{
	const struct total *a = *(const struct total *const *)left, *b = *(const struct total *const *)right;
	int order = COMPARE(b->self_ns == UNKNOWN ? b->wall_ns : total_estimated_ns(b),
	                    a->self_ns == UNKNOWN ? a->wall_ns : total_estimated_ns(a));
	return order ? order : compare_by_wall(left, right);
}

void totals_finish(struct totals *totals, bool by_wall)
{
	for (struct total *total = map_first(&totals->by_name); total; total = map_next(total)) {
		total->name = map_key(total);
		total->median_ns = median_of(total);
		VECTOR_PUSH(&totals->rows, total);
	}
	VECTOR_SORT(&totals->rows, by_wall ? compare_by_wall : compare_by_self);
}

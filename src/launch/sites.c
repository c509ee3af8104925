#include "launch/sites.h"

#define ADD_TO_KEY(key, value) buffer_add(key, (struct slice){(const char *)&(value), sizeof(value)})

void sites_deinit(struct sites *sites)
{
	for (struct site *group = map_first(&sites->groups); group; group = map_next(group))
		exec_release(group->slowest);
	VECTOR_EACH(exec, &sites->unsettled)
		exec_release(*exec);
	map_deinit(&sites->groups);
	VECTOR_FREE(&sites->unsettled);
	VECTOR_FREE(&sites->rows);
	buffer_deinit(&sites->key);
}

static void merge(struct site *into, const struct site *other)
{
	int64_t earliest_ns =
	    into->count ? MIN(into->launch.time_ns, other->launch.time_ns) : other->launch.time_ns;
	if (!into->count || other->max_ns > into->max_ns ||
	    (other->max_ns == into->max_ns && exec_compare_start(other->slowest, into->slowest) < 0)) {
		exec_release(into->slowest);
		into->slowest = exec_retain(other->slowest);
		into->max_ns = other->max_ns;
		into->launch = other->launch;
	}
	into->launch.time_ns = earliest_ns;
	into->count += other->count;
	into->total_ns = duration_add(into->total_ns, other->total_ns);
	into->has_unfinished |= other->has_unfinished;
}

static void add_to_group(struct sites *sites, struct exec *exec, struct launch launch)
{
	int32_t pid = launch.stack && stack_depends_on_process(launch.stack) ? launch.pid : 0;
	sites->key.length = 0;
	ADD_TO_KEY(&sites->key, launch.stack);
	ADD_TO_KEY(&sites->key, launch.evidence);
	ADD_TO_KEY(&sites->key, pid);
	buffer_add(&sites->key, launch.path);
	merge(
	    map_obtain(&sites->groups, buffer_slice(&sites->key), sizeof(struct site)),
	    &(struct site){1, exec->duration_ns, exec->duration_ns, exec->fate.kind == END_UNKNOWN, exec, launch});
}

void sites_add(struct sites *sites, struct exec *exec)
{
	struct launch launch = launch_origin_of(exec);
	/* The process of a replaced exec lives on, and the stack of the wait for it is still to come. */
	if (exec->fate.kind == END_EXEC && launch.evidence == LAUNCH_CUT_SHORT)
		VECTOR_PUSH(&sites->unsettled, exec_retain(exec));
	else
		add_to_group(sites, exec, launch);
}

void sites_close(struct sites *sites)
{
	VECTOR_EACH(exec, &sites->unsettled) {
		add_to_group(sites, *exec, launch_origin_of(*exec));
		exec_release(*exec);
	}
	sites->unsettled.count = 0;
}

/*
 * A source line is one site wherever it was inlined.
 * Scripts share an interpreter, so the program counts too.
 */
static struct slice key_of_site(const struct site *site, struct buffer *key)
{
	const struct source_location *location = site->call.location;
	key->length = 0;
	buffer_add_char(key, site->launch.evidence < LAUNCH_AT_WAIT ? 0 : (char)site->launch.evidence);
	buffer_add(key, slice_basename(site->launch.path));
	buffer_add_char(key, '\0');
	if (location && location->line) {
		ADD_TO_KEY(key, location->line);
		buffer_add(key, location->file);
	} else if (site->call.frame) {
		ADD_TO_KEY(key, site->call.frame->address);
		buffer_add(key, site->call.frame->object);
	}
	return buffer_slice(key);
}

static int compare_rows(const void *left, const void *right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;
	return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
	                                  : exec_compare_start(a->slowest, b->slowest);
}

void sites_finish(struct sites *sites)
{
	struct map rows = {0}; /* the first group of each site, which takes in the others */
	struct calls calls = {0};
	for (struct site *group = map_first(&sites->groups); group; group = map_next(group)) {
		calls.count = 0;
		if (group->resolved)
			launch_list_telling_calls(group->resolved, 1, &calls);
		group->call = calls.count ? calls.items[0] : (struct call){0};
		struct site **row = map_obtain(&rows, key_of_site(group, &sites->key), sizeof(*row));
		if (*row) {
			merge(*row, group);
		} else {
			*row = group;
			VECTOR_PUSH(&sites->rows, group);
		}
	}
	VECTOR_SORT(&sites->rows, compare_rows);
	VECTOR_FREE(&calls);
	map_deinit(&rows);
}

void sites_resolve(struct sites *sites, struct resolved_launches *launches, struct strings *warnings)
{
	sites_close(sites);
	for (struct site *group = map_first(&sites->groups); group; group = map_next(group))
		group->resolved = resolved_launches_add_one(launches, &group->launch);
	resolved_launches_resolve(launches, warnings);
	sites_finish(sites);
}

#include "tree/shims.h"

#include "indexes.h"
#include "tools/paths.h"

/* pyenv takes six. The limit keeps the cost linear where a process replaces itself for ever. */
#define MAX_HOPS 16
/* A script that takes longer before it runs its namesake does work of its own, which deserves its own rows. */
#define MAX_UNKNOWN_SHIM_NS (2 * NS_PER_SECOND)

static struct slice path_of(const struct forest *forest, uint32_t exec)
{
	return exec_path(forest->execs.items[exec].exec);
}

static bool is_same_file(const struct exec *exec, struct slice other)
{
	struct slice path = exec_path(exec), folder = exec_context(exec)->cwd;
	if (slice_equals(path, other) || slice_starts_with(path, "/"))
		return slice_equals(path, other);
	path = slice_drop(path, slice_starts_with(path, "./") ? 2 : 0);
	return slice_ends_with(other, path.data) &&
	       (!folder.length || other.length == folder.length + 1 + path.length);
}

uint32_t shims_real_program(const struct forest *forest, uint32_t exec)
{
	const struct forest_exec *execs = forest->execs.items;
	uint32_t later = execs[exec].successor;
	if (later == FOREST_NONE || exec_env_script(execs[exec].exec))
		return FOREST_NONE;
	struct slice path = path_of(forest, exec), name = slice_basename(path);
	for (int hops = 0; later != FOREST_NONE && hops < MAX_HOPS; hops++, later = execs[later].successor) {
		struct slice real = path_of(forest, later);
		if (!name.length || exec_env_script(execs[later].exec) || !slice_equals(slice_basename(real), name))
			continue;
		/* A program that runs itself again is no shim, though it may spell its path differently. */
		if (is_same_file(execs[exec].exec, real))
			return FOREST_NONE;
		int64_t delay_ns = forest_exec_span(forest, later).start_ns - forest_exec_span(forest, exec).start_ns;
		return path_shim_manager(path, real).length || delay_ns <= MAX_UNKNOWN_SHIM_NS ? later : FOREST_NONE;
	}
	return FOREST_NONE;
}

uint32_t *shims_find(const struct forest *forest)
{
	const struct forest_exec *execs = forest->execs.items;
	uint32_t *shim_of = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (shim_of[i] == FOREST_NONE && execs[i].parent != FOREST_NONE)
			shim_of[i] = shim_of[execs[i].parent];
		uint32_t real = shim_of[i] == FOREST_NONE ? shims_real_program(forest, i) : FOREST_NONE;
		for (uint32_t hop = i; real != FOREST_NONE && hop != real; hop = execs[hop].successor)
			shim_of[hop] = i;
	}
	return shim_of;
}

uint32_t shims_skip_wrappers(const struct forest *forest, uint32_t exec)
{
	const struct forest_exec *execs = forest->execs.items;
	while (execs[exec].successor != FOREST_NONE) {
		uint32_t real = shims_real_program(forest, exec);
		if (real == FOREST_NONE && execs[exec].first_child != FOREST_NONE)
			break;
		exec = real == FOREST_NONE ? execs[exec].successor : real;
	}
	return exec;
}

struct slice shims_manager(const struct forest *forest, uint32_t shim)
{
	return path_shim_manager(path_of(forest, shim), path_of(forest, shims_real_program(forest, shim)));
}

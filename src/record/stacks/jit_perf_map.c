/* Names from /tmp/perf-PID.map. The map is read as its process ends, before another can reuse the pid. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../log_lines.h"
#include "../proc.h"
#include "base/duration.h"
#include "base/idmap.h"
#include "jit.h"
#include "symbol/perf_map.h"

/* Some file systems keep whole seconds. */
#define FILE_TIME_SLACK_NS NS_PER_SECOND

struct perf_map_sighting {
	uint64_t return_address;
	size_t map_size; /* when the address was seen; later lines may describe other code there */
};

struct perf_map_runtime {
	int folder; /* the process's own /tmp, or -1 */
	int map;    /* -1 until it exists; held open in case it is removed */
	char *name;
	int64_t started_ns;
	VECTOR(struct perf_map_sighting) sightings;
};

struct perf_map_state {
	struct idmap runtimes; /* by number */
	struct buffer names;
};

static struct perf_map_runtime *runtime_create(const struct jit_process *process)
{
	AUTO_BUFFER struct buffer status = {0};
	proc_read(process->origin.pid, "status", &status);
	int64_t inner_pid = proc_status_number(buffer_slice(&status), "NStgid");

	struct perf_map_runtime *runtime = xmalloc(sizeof(*runtime));
	*runtime = (struct perf_map_runtime){
	    .folder = open(proc_path(process->memory->tid, "root/tmp").text, O_PATH | O_DIRECTORY | O_CLOEXEC),
	    .map = -1,
	    .name = xasprintf("perf-%d.map", inner_pid != UNKNOWN ? (int)inner_pid : (int)process->origin.pid),
	    .started_ns = process->origin.epoch_ns,
	};
	return runtime;
}

static void runtime_destroy(void *untyped)
{
	struct perf_map_runtime *runtime = untyped;
	close_pointee(&runtime->folder);
	close_pointee(&runtime->map);
	free(runtime->name);
	VECTOR_FREE(&runtime->sightings);
	free(runtime);
}

static void deinit(void *untyped)
{
	struct perf_map_state *state = untyped;
	idmap_deinit(&state->runtimes, runtime_destroy);
	buffer_deinit(&state->names);
}

/*
 * Returns the map's size, or 0. Maps outlive their processes, so one that is older than this process is stale.
 */
static size_t find_map(struct perf_map_runtime *runtime)
{
	if (runtime->map < 0)
		runtime->map = openat(runtime->folder, runtime->name, O_PATH | O_CLOEXEC);
	struct stat status;
	if (runtime->map >= 0 && fstat(runtime->map, &status) == 0 &&
	    status.st_mtim.tv_sec >= (runtime->started_ns - FILE_TIME_SLACK_NS) / NS_PER_SECOND)
		return (size_t)status.st_size;
	close_pointee(&runtime->map);
	runtime->map = -1;
	return 0;
}

static bool claim(void *untyped, const struct jit_process *process, uint64_t return_address)
{
	struct perf_map_state *state = untyped;
	struct perf_map_runtime *runtime = idmap_get(&state->runtimes, process->number);
	if (!runtime)
		idmap_put(&state->runtimes, process->number, runtime = runtime_create(process));
	VECTOR_PUSH(&runtime->sightings, {return_address, find_map(runtime)});
	return true;
}

static void name_sightings(const struct perf_map_runtime *runtime, uint32_t number, struct buffer *names)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", runtime->map);
	struct perf_map *map = perf_map_open(path);
	if (!map)
		return;
	VECTOR_EACH(sighting, &runtime->sightings) {
		struct source_location location;
		/* The JVM writes its map only when it exits. */
		if (perf_map_find(map, sighting->return_address - 1, sighting->map_size, &location) ||
		    perf_map_find(map, sighting->return_address - 1, SIZE_MAX, &location))
			log_lines_add_generated_name(names, number, sighting->return_address, &location);
	}
	perf_map_destroy(map);
}

static void leave(void *untyped, uint32_t number)
{
	struct perf_map_state *state = untyped;
	struct perf_map_runtime *runtime = idmap_remove(&state->runtimes, number);
	if (!runtime)
		return;
	if (find_map(runtime))
		name_sightings(runtime, number, &state->names);
	runtime_destroy(runtime);
}

static void add_names(void *untyped, struct buffer *lines, struct strings *warnings)
{
	(void)warnings;
	const struct perf_map_state *state = untyped;
	buffer_add(lines, buffer_slice(&state->names));
}

const struct jit_backend jit_perf_map_backend = {
    .state_size = sizeof(struct perf_map_state),
    .deinit = deinit,
    .claim = claim,
    .leave = leave,
    .add_names = add_names,
};

/* Names from the GDB JIT interface. Objects that stacks run through are copied, and resolved at the end. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "../log_lines.h"
#include "addr2line/pool.h"
#include "base/idmap.h"
#include "jit_registry.h"

struct jit_site {
	uint32_t number;
	uint64_t return_address;
};

struct jit_sites VECTOR_OF(struct jit_site);

struct gdb_state {
	struct idmap registries; /* by number */
	struct map searched_files;
	struct map images; /* from the bytes of an object to its struct jit_sites */
};

static void destroy_registry(void *registry)
{
	if (registry)
		jit_registry_deinit(registry);
	free(registry);
}

static void deinit(void *untyped)
{
	struct gdb_state *state = untyped;
	idmap_deinit(&state->registries, destroy_registry);
	map_deinit(&state->searched_files);
	for (struct jit_sites *sites = map_first(&state->images); sites; sites = map_next(sites))
		VECTOR_FREE(sites);
	map_deinit(&state->images);
}

static const struct jit_object *find_object(struct gdb_state *state, const struct jit_process *process,
                                            uint64_t address)
{
	struct jit_registry *registry = idmap_get(&state->registries, process->number);
	if (!registry)
		idmap_put(&state->registries, process->number, registry = xcalloc(1, sizeof(*registry)));
	return jit_registry_find(registry, &state->searched_files, process, address);
}

static struct unwind_section find_section(void *state, const struct jit_process *process, uint64_t address)
{
	const struct jit_object *object = find_object(state, process, address);
	struct elf_span entries = object ? object->layout.eh_frame : (struct elf_span){0};
	return (struct unwind_section){entries.address, entries.size, false};
}

static bool claim(void *untyped, const struct jit_process *process, uint64_t return_address)
{
	struct gdb_state *state = untyped;
	const struct jit_object *object = find_object(state, process, return_address - 1);
	AUTO_BUFFER struct buffer image = {0};
	if (!object || !jit_object_read(object, process->memory->tid, &image))
		return false;
	struct jit_sites *sites = map_obtain(&state->images, buffer_slice(&image), sizeof(*sites));
	VECTOR_PUSH(sites, {process->number, return_address});
	return true;
}

static void leave(void *untyped, uint32_t number)
{
	struct gdb_state *state = untyped;
	destroy_registry(idmap_remove(&state->registries, number));
}

/* Adds the file's path to `paths` once it exists, so that the caller can remove it. */
static bool save_image(struct slice image, const char *folder, struct strings *paths)
{
	AUTO_FREE char *path = xasprintf("%s/exectime-jit-XXXXXX", folder);
	int descriptor = mkostemp(path, O_CLOEXEC);
	if (descriptor < 0)
		return false;
	strings_addf(paths, "%s", path);
	FILE *file = fdopen(descriptor, "w");
	if (!file)
		alloc_failed();
	bool is_whole = fwrite(image.data, 1, image.length, file) == image.length;
	return fclose(file) == 0 && is_whole;
}

static void name_sites(struct pool *pool, const char *path, const struct jit_sites *sites, struct buffer *lines)
{
	VECTOR_EACH(site, sites) {
		struct source_locations answer = pool_resolve(pool, path, site->return_address - 1);
		for (size_t i = 0; i < answer.count; i++)
			log_lines_add_generated_name(lines, site->number, site->return_address, &answer.items[i]);
	}
}

static void add_names(void *untyped, struct buffer *lines, struct strings *warnings)
{
	const struct gdb_state *state = untyped;
	if (!map_count(&state->images))
		return;
	const char *folder = getenv("TMPDIR");
	folder = folder && *folder ? folder : P_tmpdir;

	CLEANUP(strings_deinit) struct strings paths = {0};
	struct pool *pool = pool_create((struct pool_options){0});
	for (const struct jit_sites *sites = map_first(&state->images); sites; sites = map_next(sites)) {
		if (!save_image(map_key(sites), folder, &paths)) {
			strings_addf(warnings, "generated code is left unnamed: cannot write to '%s': %s; set TMPDIR",
			             folder, strerror(errno));
			break;
		}
		name_sites(pool, paths.items[paths.count - 1], sites, lines);
	}
	pool_take_warnings(pool, warnings);
	pool_destroy(pool);
	VECTOR_EACH(path, &paths)
		unlink(*path);
}

const struct jit_backend jit_gdb_backend = {
    .state_size = sizeof(struct gdb_state),
    .deinit = deinit,
    .find_section = find_section,
    .claim = claim,
    .leave = leave,
    .add_names = add_names,
};

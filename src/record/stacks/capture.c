#include "capture.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "../log_lines.h"
#include "base/idmap.h"
#include "base/map.h"
#include "jit.h"
#include "regions.h"
#include "unwind.h"

/*
 * The first back end to claim an address names it. A perf map may appear only at exit, so that one claims all.
 */
static const struct jit_backend *const backends[] = {&jit_gdb_backend, &jit_perf_map_backend};

struct capture {
	size_t frame_limit;
	struct unwind_library *library;
	void *backend_states[COUNT_OF(backends)];
	uint32_t space_count;
	struct map build_ids; /* by path: the struct build_id that the log last gave it */
	struct addresses addresses;
	struct buffer frames;
	struct memory memory;
	char *first_32_bit_program,
	    *first_without_tables; /* the first program of each kind that gave no stack, or NULL */
};

struct capture_space {
	struct capture *capture;
	struct regions regions;
	struct unwind_cache *cache;
	struct jit_process process;
	struct idmap claimed; /* the addresses of generated code that a back end has been given */
};

struct error *capture_create(size_t frame_limit, struct capture **out)
{
	struct unwind_library *library;
	TRY(unwind_library_load(&library));
	struct capture *capture = *out = xcalloc(1, sizeof(*capture));
	capture->frame_limit = frame_limit;
	capture->library = library;
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		capture->backend_states[i] = xcalloc(1, backends[i]->state_size);
	return NULL;
}

void capture_destroy(struct capture *capture)
{
	if (!capture)
		return;
	for (size_t i = 0; i < COUNT_OF(backends); i++) {
		backends[i]->deinit(capture->backend_states[i]);
		free(capture->backend_states[i]);
	}
	unwind_library_unload(capture->library);
	map_deinit(&capture->build_ids);
	VECTOR_FREE(&capture->addresses);
	buffer_deinit(&capture->frames);
	memory_deinit(&capture->memory);
	free(capture->first_32_bit_program);
	free(capture->first_without_tables);
	free(capture);
}

struct capture_space *capture_open_space(struct capture *capture, struct program_origin origin)
{
	struct capture_space *space = xcalloc(1, sizeof(*space));
	space->capture = capture;
	space->cache = unwind_cache_create(capture->library);
	space->process = (struct jit_process){.number = ++capture->space_count,
	                                      .origin = origin,
	                                      .regions = &space->regions,
	                                      .memory = &capture->memory};
	return space;
}

void capture_close_space(struct capture *capture, struct capture_space *space)
{
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		backends[i]->leave(capture->backend_states[i], space->process.number);
	unwind_cache_destroy(space->cache);
	regions_deinit(&space->regions);
	idmap_deinit(&space->claimed, NULL);
	free(space);
}

static bool is_code(void *context, uint64_t address)
{
	struct capture_space *space = context;
	return regions_find(&space->regions, &space->capture->memory, address);
}

static struct unwind_section find_section(void *context, uint64_t address)
{
	struct capture_space *space = context;
	struct capture *capture = space->capture;
	const struct region *region = regions_find(&space->regions, &capture->memory, address);
	if (region && region->is_elf)
		return region->unwind;

	struct unwind_section section = {0};
	for (size_t i = 0; region && !section.address && i < COUNT_OF(backends); i++)
		if (backends[i]->find_section)
			section = backends[i]->find_section(capture->backend_states[i], &space->process, address);
	return section;
}

static void log_build_id(struct capture *capture, const struct region *region, struct buffer *before)
{
	if (!region->build_id.length)
		return;
	struct slice path = region_file_path(region);
	struct build_id *announced = map_obtain(&capture->build_ids, path, sizeof(*announced));
	if (slice_equals(build_id_text(announced), build_id_text(&region->build_id)))
		return;
	*announced = region->build_id;
	log_lines_add_object(before, build_id_text(announced), path);
}

static void claim_generated(struct capture *capture, struct capture_space *space, uint64_t address)
{
	if (idmap_put(&space->claimed, (int64_t)address, space))
		return;
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		if (backends[i]->claim(capture->backend_states[i], &space->process, address))
			return;
}

/* Returns whether the frame is in generated code. */
static bool add_frame(struct capture *capture, struct capture_space *space, uint64_t address,
                      struct buffer *before)
{
	const struct region *region = regions_find(&space->regions, &capture->memory, address - 1);
	if (region && region->is_elf) {
		log_build_id(capture, region, before);
		log_lines_add_frame(&capture->frames, region->path, address - region->start + region->offset);
		return false;
	}
	claim_generated(capture, space, address);
	log_lines_add_generated_frame(&capture->frames, space->process.number, address);
	return true;
}

static bool is_32_bit(const char *path)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	char identity[EI_NIDENT];
	return descriptor >= 0 && read(descriptor, identity, sizeof(identity)) == sizeof(identity) &&
	       identity[EI_CLASS] == ELFCLASS32;
}

static void note_failure(struct capture *capture, pid_t tid, enum unwind_outcome outcome)
{
	char **first =
	    outcome == UNWIND_NO_TABLES ? &capture->first_without_tables : &capture->first_32_bit_program;
	if (*first)
		return;
	struct proc_path link = proc_path(tid, "exe");
	AUTO_BUFFER struct buffer path = {0};
	if (proc_read_link(link, &path) && (outcome == UNWIND_NO_TABLES || is_32_bit(link.text)))
		*first = slice_dup(buffer_slice(&path));
}

struct slice capture_stack(struct capture *capture, struct capture_space *space, pid_t tid,
                           struct buffer *before)
{
	memory_reset(&capture->memory, tid);
	if (regions_refresh(&space->regions, tid))
		unwind_cache_flush(space->cache);
	space->process.stop_count++;
	enum unwind_outcome outcome =
	    unwind_walk(space->cache, &(struct unwind_target){&capture->memory, space, is_code, find_section},
	                capture->frame_limit + 1, &capture->addresses);
	if (outcome != UNWIND_DONE)
		note_failure(capture, tid, outcome);

	capture->frames.length = 0;
	bool has_generated = false;
	for (size_t i = 0; i < MIN(capture->addresses.count, capture->frame_limit); i++)
		has_generated |= add_frame(capture, space, capture->addresses.items[i], before);
	if (capture->addresses.count > capture->frame_limit)
		log_lines_add_frames_cut(&capture->frames);
	/* Generated code can be replaced without any change to the mappings. */
	if (has_generated)
		unwind_cache_flush(space->cache);
	return buffer_slice(&capture->frames);
}

void capture_add_names(struct capture *capture, struct buffer *lines, struct strings *warnings)
{
	for (size_t i = 0; i < COUNT_OF(backends); i++)
		backends[i]->add_names(capture->backend_states[i], lines, warnings);
	if (capture->first_32_bit_program)
		strings_addf(warnings, "-k takes no stacks of 32-bit programs such as %s; use `strace -k` for those",
		             capture->first_32_bit_program);
	if (capture->first_without_tables)
		strings_addf(warnings,
		             "the stacks of %s end at the fork, since its C library has no unwind tables, as musl "
		             "has none; link it with glibc to see its lines",
		             capture->first_without_tables);
}

#include "jit_registry.h"

#include <sys/stat.h>

#define DESCRIPTOR_NAME "__jit_debug_descriptor"
#define MAX_IMAGE_BYTES (UINT64_C(256) << 20)

/* These two are laid out as the interface has them in a 64-bit process. */
struct descriptor {
	uint32_t version, action;
	uint64_t changed_entry, first_entry;
};

struct list_entry {
	uint64_t next, previous, image_address, image_size;
};

/* In the file's own addresses, or 0. */
static uint64_t descriptor_in_file(struct map *searched_files, const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return 0;
	const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_ctim.tv_sec,
	                             (uint64_t)status.st_ctim.tv_nsec};
	size_t known = map_count(searched_files);
	uint64_t *descriptor = map_obtain(searched_files, SLICE_OF_BYTES(identity), sizeof(*descriptor));
	if (map_count(searched_files) > known) {
		AUTO_ELF_TABLES struct elf_tables *tables = elf_tables_open(path);
		*descriptor = elf_tables_variable(tables, DESCRIPTOR_NAME);
	}
	return *descriptor;
}

static void find_descriptors(struct jit_registry *registry, struct map *searched_files,
                             const struct jit_process *process)
{
	registry->descriptors.count = 0;
	VECTOR_EACH(code, &process->regions->code) {
		const struct region *region = regions_find(process->regions, process->memory, code->start);
		if (!region || !region->is_placed)
			continue;
		AUTO_FREE char *path = region_reachable_path(region, process->memory->tid);
		uint64_t descriptor = descriptor_in_file(searched_files, path);
		if (descriptor)
			VECTOR_PUSH(&registry->descriptors, region->bias + descriptor);
	}
}

bool jit_object_read(const struct jit_object *object, pid_t tid, struct buffer *image)
{
	image->length = 0;
	if (object->size > MAX_IMAGE_BYTES ||
	    !memory_read_uncached(tid, object->address, buffer_reserve(image, object->size), object->size))
		return false;
	image->length = object->size;
	return true;
}

/* Other threads may be changing the list, so it is not trusted to end. */
static void read_list(struct jit_registry *registry, const struct jit_process *process, uint64_t address)
{
	struct descriptor descriptor;
	if (!memory_read(process->memory, address, &descriptor, sizeof(descriptor)) || descriptor.version != 1)
		return;
	AUTO_BUFFER struct buffer image = {0};
	struct list_entry entry;
	for (uint64_t at = descriptor.first_entry; at && memory_read(process->memory, at, &entry, sizeof(entry));
	     at = entry.next) {
		const uint64_t key[] = {at, entry.image_address, entry.image_size};
		struct jit_object *object = map_obtain(&registry->objects, SLICE_OF_BYTES(key), sizeof(*object));
		if (object->listed_at == process->stop_count)
			return;
		if (!object->listed_at) {
			*object = (struct jit_object){.address = entry.image_address, .size = entry.image_size};
			if (jit_object_read(object, process->memory->tid, &image)) {
				AUTO_ELF_TABLES struct elf_tables *tables = elf_tables_open_image(&image);
				object->layout = elf_tables_layout(tables);
			}
		}
		object->listed_at = process->stop_count;
	}
}

static void drop_unlisted(struct jit_registry *registry)
{
	for (struct jit_object *object = map_first(&registry->objects), *next; object; object = next) {
		next = map_next(object);
		if (object->listed_at != registry->listed_at) {
			VECTOR_FREE(&object->layout.code);
			map_remove(&registry->objects, object);
		}
	}
}

const struct jit_object *jit_registry_find(struct jit_registry *registry, struct map *searched_files,
                                           const struct jit_process *process, uint64_t address)
{
	if (registry->searched_generation != process->regions->generation) {
		registry->searched_generation = process->regions->generation;
		find_descriptors(registry, searched_files, process);
	}
	if (registry->listed_at != process->stop_count) {
		registry->listed_at = process->stop_count;
		VECTOR_EACH(descriptor, &registry->descriptors)
			read_list(registry, process, *descriptor);
		drop_unlisted(registry);
	}

	for (const struct jit_object *object = map_first(&registry->objects); object; object = map_next(object))
		VECTOR_EACH(code, &object->layout.code)
			if (address - code->address < code->size)
				return object;
	return NULL;
}

void jit_registry_deinit(struct jit_registry *registry)
{
	for (struct jit_object *object = map_first(&registry->objects); object; object = map_next(object))
		VECTOR_FREE(&object->layout.code);
	map_deinit(&registry->objects);
	VECTOR_FREE(&registry->descriptors);
}

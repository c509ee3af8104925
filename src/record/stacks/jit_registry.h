/* The GDB JIT interface: a list of ELF objects in the runtime's memory, found through a well-known variable. */
#pragma once
#include "../elf_lookup.h"
#include "base/map.h"
#include "jit.h"

struct jit_object {
	uint64_t address, size; /* of the ELF image */
	uint64_t listed_at;     /* the last stop at which it was in the list */
	struct elf_layout layout;
};

/** The registered objects of one address space. All zeroes is an empty registry. */
struct jit_registry {
	VECTOR(uint64_t) descriptors; /* each library that embeds a JIT may have its own */
	uint32_t searched_generation;
	uint64_t listed_at;
	struct map objects;
};

/**
 * Returns the registered object whose code contains `address`, or NULL. It is valid until the process runs
 * again. `searched_files` starts empty, and caches the searches of symbol tables across processes.
 */
const struct jit_object *jit_registry_find(struct jit_registry *registry, struct map *searched_files,
                                           const struct jit_process *process, uint64_t address);
void jit_registry_deinit(struct jit_registry *registry);

/** Replaces the buffer's contents with the object's ELF image. */
bool jit_object_read(const struct jit_object *object, pid_t tid, struct buffer *image);

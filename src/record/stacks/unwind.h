/* Walks the stack of a stopped thread. rules.mk picks one file from unwind/. */
#pragma once
#include "../memory.h"
#include "base/error.h"
#include "base/vector.h"

/** Call frame information in the traced process's memory. All zeroes is none. */
struct unwind_section {
	uint64_t address, size;
	bool is_header; /* .eh_frame_hdr, with its sorted table; otherwise a bare .eh_frame */
};

struct unwind_target {
	struct memory *memory;
	void *context;
	bool (*is_code)(void *context, uint64_t address);
	struct unwind_section (*find_section)(void *context, uint64_t address);
};

struct addresses VECTOR_OF(uint64_t);

struct unwind_library;
/** Cached unwind information for one address space. */
struct unwind_cache;

/** The error says why there can be no stacks. */
MUST_CHECK struct error *unwind_library_load(struct unwind_library **out);
void unwind_library_unload(struct unwind_library *library);

struct unwind_cache *unwind_cache_create(const struct unwind_library *library);
void unwind_cache_destroy(struct unwind_cache *cache);
/** Call this when code may have moved. */
void unwind_cache_flush(struct unwind_cache *cache);

enum unwind_outcome {
	UNWIND_DONE,
	UNWIND_NO_REGISTERS, /* the thread is gone, or runs code of another word size */
	UNWIND_NO_TABLES,    /* the code around the system call has no unwind entries, so its callers are unknown */
};

/** Replaces `out` with the instruction pointer and then the return addresses, at most `limit` in all. */
enum unwind_outcome unwind_walk(struct unwind_cache *cache, const struct unwind_target *target, size_t limit,
                                struct addresses *out);

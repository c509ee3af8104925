/*
 * Stands in for the unwinder in a build without an architecture file or without libunwind.
 * Loading always fails, so the rest is never called.
 */
#include "../unwind.h"

struct error *unwind_library_load(struct unwind_library **out)
{
	(void)out;
#ifdef RECORD_HAS_ARCH
	return error_format("-k needs libunwind, and this exectime was built without it; install libunwind-dev and "
	                    "build again, or record without -k");
#else
	return error_format("-k is not supported on this processor; record without it, or use `strace -k`");
#endif
}

void unwind_library_unload(struct unwind_library *library)
{
	(void)library;
}

struct unwind_cache *unwind_cache_create(const struct unwind_library *library)
{
	(void)library;
	return NULL;
}

void unwind_cache_destroy(struct unwind_cache *cache)
{
	(void)cache;
}

void unwind_cache_flush(struct unwind_cache *cache)
{
	(void)cache;
}

enum unwind_outcome unwind_walk(struct unwind_cache *cache, const struct unwind_target *target, size_t limit,
                                struct addresses *out)
{
	(void)cache, (void)target, (void)limit;
	out->count = 0;
	return UNWIND_NO_REGISTERS;
}

#include "library.h"

#include <dlfcn.h>

#define QUOTE(word) #word
/* libunwind's names are macros for symbols that carry the architecture. */
#define EXPAND_AND_QUOTE(word) QUOTE(word)
#define LOAD(unwinder, member, name) ((unwinder)->member = dlsym((unwinder)->handle, EXPAND_AND_QUOTE(name)))

struct error *unwinder_create(struct unwind_library **out)
{
	struct unwind_library *unwinder = xcalloc(1, sizeof(*unwinder));
	unwinder->handle = dlopen("libunwind-" EXPAND_AND_QUOTE(UNW_TARGET) ".so.8", RTLD_NOW | RTLD_LOCAL);
	if (unwinder->handle && LOAD(unwinder, create_space, unw_create_addr_space) &&
	    LOAD(unwinder, destroy_space, unw_destroy_addr_space) &&
	    LOAD(unwinder, set_caching, unw_set_caching_policy) && LOAD(unwinder, flush_cache, unw_flush_cache) &&
	    LOAD(unwinder, start, unw_init_remote) && LOAD(unwinder, step, unw_step) &&
	    LOAD(unwinder, get_register, unw_get_reg) &&
	    LOAD(unwinder, search_table, UNW_OBJ(dwarf_search_unwind_table))) {
		*out = unwinder;
		return NULL;
	}
	struct error *error =
	    error_format("-k needs libunwind: %s; install libunwind8, or record without -k", dlerror());
	unwinder_destroy(unwinder);
	return error;
}

void unwinder_destroy(struct unwind_library *unwinder)
{
	if (unwinder->handle)
		dlclose(unwinder->handle);
	free(unwinder);
}

#include "library.h"

#include <dlfcn.h>

#define QUOTE(word) #word
/* libunwind's names are macros for symbols that carry the architecture. */
#define EXPAND_AND_QUOTE(word) QUOTE(word)
#define LOAD(library, member, name) ((library)->member = dlsym((library)->handle, EXPAND_AND_QUOTE(name)))

struct error *unwind_library_load(struct unwind_library **out)
{
	struct unwind_library *library = xcalloc(1, sizeof(*library));
	library->handle = dlopen("libunwind-" EXPAND_AND_QUOTE(UNW_TARGET) ".so.8", RTLD_NOW | RTLD_LOCAL);
	if (library->handle && LOAD(library, create_space, unw_create_addr_space) &&
	    LOAD(library, destroy_space, unw_destroy_addr_space) &&
	    LOAD(library, set_caching, unw_set_caching_policy) && LOAD(library, flush_cache, unw_flush_cache) &&
	    LOAD(library, start, unw_init_remote) && LOAD(library, step, unw_step) &&
	    LOAD(library, get_register, unw_get_reg) &&
	    LOAD(library, search_table, UNW_OBJ(dwarf_search_unwind_table))) {
		*out = library;
		return NULL;
	}
	struct error *error =
	    error_format("-k needs libunwind: %s; install libunwind8, or record without -k", dlerror());
	unwind_library_unload(library);
	return error;
}

void unwind_library_unload(struct unwind_library *library)
{
	if (library->handle)
		dlclose(library->handle);
	free(library);
}

#include "library.h"

#include <dlfcn.h>

#define QUOTE(word) #word
/* libunwind's names are macros for symbols that carry the architecture. */
#define EXPAND_AND_QUOTE(word) QUOTE(word)
#define LOAD(library, member, name) ((library)->member = dlsym((library)->handle, EXPAND_AND_QUOTE(name)))

static int note_read(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes, void *argument)
{
	(void)space, (void)writes;
	*value = 0;
	*(unw_word_t *)argument = address;
	return -UNW_EINVAL;
}

/*
 * Detects the layout: passes a table that is valid in both, with different row addresses, and sees which is
 * read.
 */
static size_t find_rows_index(const struct unwind_library *library)
{
	enum {
		NEAR = 1,
		FAR = 4096
	};
	struct padded_accessors accessors = {{.access_mem = note_read}};
	unw_addr_space_t space = library->create_space(&accessors.known, 0);
	if (!space)
		alloc_failed();
	struct remote_table table = {
	    .end_ip = UINT64_MAX, .format = UNW_INFO_FORMAT_REMOTE_TABLE, .words = {0, 0, 1, NEAR, FAR}};
	unw_proc_info_t unused = {0};
	unw_word_t read_at = 0;
	library->search_table(space, 1, &table, &unused, 0, &read_at);
	library->destroy_space(space);
	return read_at >= FAR;
}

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
		library->rows_index = find_rows_index(library);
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

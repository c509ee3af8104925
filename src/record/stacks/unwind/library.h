/* libunwind, loaded when -k asks for it, so that a machine that only reads logs need not have it. */
#pragma once
#include <libunwind.h>

#include "../unwind.h"

/* The library that is loaded need not be the one whose header was compiled: all releases share one soname. */

/** A newer library copies more callbacks than this header knows, and must find them null. */
struct padded_accessors {
	unw_accessors_t known;
	void *room[16];
};

/** unw_dyn_info_t for a table in another process. Releases 1.6 to 1.8 have one more word before the rows. */
struct remote_table {
	void *next, *previous;
	unw_word_t start_ip, end_ip, global_pointer;
	int32_t format, padding;
	unw_word_t words[8]; /* from `rows_index` on: a name, the rows' base, their length and their address */
};

struct unwind_library {
	void *handle;
	size_t rows_index;
	__typeof__(unw_create_addr_space) *create_space;
	__typeof__(unw_destroy_addr_space) *destroy_space;
	__typeof__(unw_set_caching_policy) *set_caching;
	__typeof__(unw_flush_cache) *flush_cache;
	__typeof__(unw_init_remote) *start;
	__typeof__(unw_step) *step;
	__typeof__(unw_get_reg) *get_register;
	/*
	 * No header declares this, but every release exports it for tools that find the unwind tables themselves.
	 */
	int (*search_table)(unw_addr_space_t space, unw_word_t address, struct remote_table *table,
	                    unw_proc_info_t *out, int wants_rules, void *argument);
};

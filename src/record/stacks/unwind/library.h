/* libunwind, loaded when -k asks for it, so that a machine that only reads logs need not have it. */
#pragma once
#include <libunwind.h>

#include "../unwind.h"

struct unwind_library {
	void *handle;
	__typeof__(unw_create_addr_space) *create_space;
	__typeof__(unw_destroy_addr_space) *destroy_space;
	__typeof__(unw_set_caching_policy) *set_caching;
	__typeof__(unw_flush_cache) *flush_cache;
	__typeof__(unw_init_remote) *start;
	__typeof__(unw_step) *step;
	__typeof__(unw_get_reg) *get_register;
	/* In no header, but exported by every release, for tools that find the unwind tables themselves. */
	int (*search_table)(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table, unw_proc_info_t *out,
	                    int wants_rules, void *argument);
};

/* Finds the unwind entry (FDE) for an address in the traced process's memory, and has libunwind decode it. */
#pragma once
#include "base/idmap.h"
#include "library.h"

/** An address that is never mapped. Reading it returns a one-row table that points at a chosen entry. */
#define TABLES_ROW_ADDRESS (UINT64_MAX - 15)

struct unwind_tables {
	const struct unwind_library *library;
	unw_addr_space_t space;
	struct memory *memory; /* of the walk in progress */
	void *argument;        /* for the accessors */
	struct idmap indexes;  /* by the address of a bare .eh_frame */
};

/** Returns libunwind's status. */
int unwind_tables_search(struct unwind_tables *tables, struct unwind_section section, uint64_t address,
                         unw_proc_info_t *out, int wants_rules);
unw_word_t unwind_tables_row(void);
void unwind_tables_forget(struct unwind_tables *tables);

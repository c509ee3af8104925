/* One back end for each interface through which runtimes describe their generated code. */
#pragma once
#include "capture.h"
#include "regions.h"

/** An address space whose thread `memory->tid` is stopped in a fork. */
struct jit_process {
	uint32_t number;     /* the N of "[jit-N]" */
	uint64_t stop_count; /* rises with each stack: the process has run in between */
	struct program_origin origin;
	struct regions *regions;
	struct memory *memory;
};

/** `state` starts as zeroes, and serves one recording. */
struct jit_backend {
	size_t state_size;
	void (*deinit)(void *state);
	/** The unwind entries for an address. NULL if this source never has any: frame pointers are followed. */
	struct unwind_section (*find_section)(void *state, const struct jit_process *process, uint64_t address);
	/** Saves what is needed to name a return address later. Returns false to leave it to the next back end. */
	bool (*claim)(void *state, const struct jit_process *process, uint64_t return_address);
	/** The address space is gone, or no longer traced. */
	void (*leave)(void *state, uint32_t number);
	/** After the last leave(): appends a name line for each claimed address that has a name. */
	void (*add_names)(void *state, struct buffer *lines, struct strings *warnings);
};

extern const struct jit_backend jit_gdb_backend;
extern const struct jit_backend jit_perf_map_backend;

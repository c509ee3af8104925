/* Reads the memory of a traced task. */
#pragma once
#include "proc.h"

/** No machine has smaller pages, so a block is readable whole or not at all. */
#define MEMORY_BLOCK_SIZE 4096
#define MEMORY_BLOCK_COUNT 32

/** A cache for the many small reads during one stop. A zeroed cache is empty. */
struct memory {
	pid_t tid;
	bool has_forked; /* set this after memory_reset() if the task is stopped at a fork that is not a vfork */
	struct proc_file file;
	uint64_t addresses[MEMORY_BLOCK_COUNT];
	bool is_readable[MEMORY_BLOCK_COUNT];
	size_t read_count; /* of blocks, which take the slots in turn */
	char (*blocks)[MEMORY_BLOCK_SIZE];
};

void memory_deinit(struct memory *memory);

/** Clears the cache. Call it whenever the task has run. */
void memory_reset(struct memory *memory, pid_t tid);
bool memory_read(struct memory *memory, uint64_t address, void *out, size_t size);
/** Appends a string, without its NUL. */
bool memory_add_string(struct memory *memory, uint64_t address, struct buffer *out);

bool memory_read_uncached(pid_t tid, uint64_t address, void *out, size_t size);

/* The executable mappings of one address space, and the ELF objects behind them as they are in memory. */
#pragma once
#include "unwind.h"

struct build_id {
	size_t length;
	char hexadecimal[128];
};

struct region {
	uint64_t start, end, offset;
	struct slice file_identity; /* device and inode */
	struct slice path;          /* as /proc shows it; may be empty, or end in " (deleted)" */

	/* The rest is filled in when the region is first asked for. */
	bool is_inspected;
	bool is_elf;    /* otherwise it holds generated code */
	bool is_placed; /* it lies where its object's headers say, so that `bias` and `unwind` are known */
	uint64_t bias;  /* a run-time address minus the object's own */
	struct build_id build_id;
	struct unwind_section unwind;
};

/** All zeroes is an empty one. */
struct regions {
	VECTOR(struct region) code;
	uint32_t generation;      /* rises whenever `code` changes */
	struct buffer maps;       /* as last read */
	struct buffer code_lines; /* what `code` points into */
};

/** Reads the mappings again. Returns whether the executable ones have changed. */
bool regions_refresh(struct regions *regions, pid_t tid);
void regions_deinit(struct regions *regions);

/** Returns the inspected region that contains an address, or NULL. It is valid until the next refresh. */
const struct region *regions_find(struct regions *regions, struct memory *memory, uint64_t address);

/** Without " (deleted)". */
struct slice region_file_path(const struct region *region);
/** Returns a path that opens the file from here, even if the task has another root. The caller frees it. */
char *region_reachable_path(const struct region *region, pid_t tid);

/** Reads one line of /proc/PID/maps. The slices point into it. */
bool region_parse(struct slice line, struct region *region, bool *is_executable);

static inline struct slice build_id_text(const struct build_id *id)
{
	return (struct slice){id->hexadecimal, id->length};
}

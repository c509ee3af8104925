/* The files that a log's frames name, and whether each is still the one that ran. */
#pragma once
#include "base/buffer.h"
#include "base/idmap.h"
#include "base/map.h"
#include "debug_file.h"
#include "dwarf_info.h"
#include "line_table.h"
#include "symbol_table.h"

struct object {
	char *path;            /* on this machine */
	struct elf_file *file; /* NULL if it cannot be used at all */
	char *refusal;         /* why `file` is NULL */
	struct debug_file debug;
	struct elf_file *shared_debug; /* what dwz moved out of the debug information, if it is found */
	struct dwarf_info *dwarf;      /* see object_dwarf() */
	struct symbol_table symbols;   /* see object_symbols() */
	struct line_table line_table;  /* see object_line_table() */
	struct idmap places;           /* the resolver's: struct place, by address and whether it is exact */
	bool has_symbols, has_line_table, has_dwarf;
	bool is_identified; /* it matches the build id that the recorder logged */
	bool is_needed;     /* the log itself does not name all its frames */
	bool is_from_dwz;   /* so libdw reads its debug information, and not addr2line */
	bool has_resolved_names, has_resolved_lines, has_ambiguous_lines;

	/* Evidence from the log. */
	size_t match_count, mismatch_count; /* addresses that do and do not follow a call */
	bool has_moved_symbol;
	int64_t first_seen_ns; /* Unix time, or INT64_MAX */
};

/** Set `options` and `server`, and zero the rest. */
struct objects {
	const struct resolver_options *options;
	struct debug_server *server; /* NULL unless debug files may be fetched */
	struct map by_identity;
	struct object *latest;
	struct buffer key; /* of the last lookup: the build id, a mark for a deleted file, and the path */
};

/** NULL for a frame that is in no file, such as one in the vDSO or in generated code. */
struct object *objects_find(struct objects *objects, const struct frame *frame);
void objects_deinit(struct objects *objects);
void objects_add_warnings(const struct objects *objects, struct strings *warnings);

const struct symbol_table *object_symbols(struct object *object);
struct line_table *object_line_table(struct object *object);
/** For an object that `is_from_dwz`; NULL if a part of its debug information is missing. */
struct dwarf_info *object_dwarf(struct object *object);
bool object_has_lines(const struct object *object);
/** Its separate debug file if it has one, or else itself. */
struct elf_file *object_file_with_lines(const struct object *object);
/** When the object was last known to be the one that ran; INT64_MAX if its times say nothing. */
int64_t object_known_good_ns(const struct objects *objects, const struct object *object);
/** Returns why the evidence so far makes the object unusable, or NULL. */
const char *object_rejection_reason(const struct objects *objects, const struct object *object);

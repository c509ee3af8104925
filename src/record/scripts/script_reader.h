/* What a reader of one interpreter provides and is given. A new one is a file, and a line in interpreters.c. */
#pragma once
#include "../elf_lookup.h"
#include "base/vector.h"
#include "peek.h"
#include "script_files.h"
#include "site_choices.h"

/** The most frames that are logged for an exec. */
#define SCRIPT_MAX_FRAMES 64
#define SCRIPT_MAX_NAME_BYTES 4096
#define SCRIPT_MAX_VERSION_BYTES 32

enum script_recognition {
	SCRIPT_OTHER_PROGRAM,
	SCRIPT_RECOGNISED,
	SCRIPT_IN_LIBRARY, /* the interpreter is in one of the program's shared libraries */
};

/** An interpreter that is stopped at a fork. */
struct script_fork {
	pid_t tid;
	bool is_vfork;
	struct peek *peek;
	struct peek_registers registers; /* if the reader `needs_registers` */
	uint64_t bias;                   /* added to the addresses in the interpreter's file */
	void *layout;                    /* the reader's own, one for each interpreter file */

	struct script_files *files;
	struct slice root;                    /* of the process, as script_files_read_link() takes it */
	struct slice folder;                  /* the working one */
	const struct script_folders *folders; /* which includes that */
	struct strings *seen_scripts;         /* for the reader to keep paths in, until the process execs */
	struct timespec started_at;           /* the exec, by the wall clock */

	/* What the reader noted when this process was forked, and what it notes for the new one. */
	struct slice from_parent;
	struct buffer *for_child;

	struct site_choices *choices; /* the result */
};

struct script_reader {
	const char *name;
	size_t layout_size;
	bool needs_registers;
	/** Once for each file. `layout` starts as zeroes. */
	enum script_recognition (*recognise)(struct elf_tables *file, void *layout);
	/**
	 * At each fork until it succeeds. If the file can never be read, it says why, to follow "because". It says
	 * nothing if only this process cannot be.
	 */
	bool (*check)(const struct script_fork *fork, struct buffer *why);
	void (*read)(const struct script_fork *fork);
	/** NULL if the choices need no evidence. */
	site_evidence_test *fits;
};

extern const struct script_reader bash_reader, dash_reader, make_reader, python_reader;

/** Looks up a NULL-ended list of symbols. False unless the file defines them all. */
static inline bool script_find_symbols(struct elf_tables *file, const char *const *names, uint64_t *addresses)
{
	for (; *names; names++)
		if (!(*addresses++ = elf_tables_address(file, *names)))
			return false;
	return true;
}

static inline void script_say_unknown_version(struct buffer *why, struct slice version, const char *first,
                                              const char *last)
{
	buffer_addf(why, "it is version %.*s and only %s to %s can be read", SLICE_ARGS(version), first, last);
}

static inline struct script_frame script_frame_in(enum script_language language, const struct script_file *file,
                                                  uint32_t line, struct slice function)
{
	return (struct script_frame){language, line, slice_from_string(file->path), function, file->digest, false};
}

/** The file has been parsed. */
static inline struct script_frame script_frame_at(const struct script_file *file,
                                                  const struct shell_command *command)
{
	return script_frame_in(SCRIPT_SHELL, file, command->first_line,
	                       shell_script_function_of(&file->shell, command));
}

static inline struct script_matches script_fork_find(const struct script_fork *fork, struct slice name,
                                                     bool is_first_script)
{
	return script_files_find(fork->files, fork->tid, fork->folders, name, is_first_script);
}

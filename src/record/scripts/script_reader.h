/* The interface of an interpreter's reader. To add a reader, write one file and list it in interpreters.c. */
#pragma once
#include "../elf_lookup.h"
#include "../shell/shell_helpers.h"
#include "base/vector.h"
#include "peek.h"
#include "script_files.h"
#include "site_candidates.h"

/** The maximum number of frames that are logged for an exec. */
#define SCRIPT_MAX_FRAMES 64
#define SCRIPT_MAX_NAME_BYTES 4096
#define SCRIPT_MAX_VERSION_BYTES 32
#define SCRIPT_MAX_SYMBOLS 12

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
	const uint64_t *symbols;         /* the addresses in that file of the reader's `symbols` */
	void *layout;                    /* private to the reader; one for each interpreter binary */

	struct script_files *files;
	struct slice root;                    /* the process's root folder, for script_path_under() */
	struct slice folder;                  /* the current working folder */
	const struct script_folders *folders; /* all the working folders seen so far */
	struct strings *seen_scripts;         /* paths that the reader keeps until the process execs */
	struct map *by_script;                /* likewise for the reader's own values, by a script's path */
	int64_t started_ns;                   /* the wall-clock time of the interpreter's exec */

	/* The state that the reader saved when this process was forked, and the state to save for the child. */
	struct slice from_parent;
	struct buffer *for_child;

	struct site_candidates *candidates; /* the result */
};

struct script_reader {
	const char *name;
	size_t layout_size;
	bool needs_registers;
	/** The variables that the reader needs. A binary that defines them all is recognised. */
	const char *symbols[SCRIPT_MAX_SYMBOLS];
	/** Set this in place of `symbols` to recognise a binary in another way. `layout` starts as zeroes. */
	enum script_recognition (*recognise)(struct elf_tables *file, void *layout);
	/**
	 * Called at each fork until it succeeds; NULL if there is nothing to check. If the binary can never be
	 * read, it appends the reason to `why`, as a clause that follows "because". It appends nothing if only
	 * this process is unreadable.
	 */
	bool (*check)(const struct script_fork *fork, struct buffer *why);
	void (*read)(const struct script_fork *fork);
	/** Tests a candidate against the exec's arguments. NULL means that every candidate matches. */
	site_evidence_test *matches;
};

extern const struct script_reader bash_reader, dash_reader, make_reader, python_reader, zsh_reader;

/** `symbol` is an index into the reader's `symbols`. */
static inline uint64_t script_address_of(const struct script_fork *fork, size_t symbol)
{
	return fork->bias + fork->symbols[symbol];
}

static inline uint64_t script_pointer_in(const struct script_fork *fork, size_t symbol)
{
	return peek_u64(fork->peek, script_address_of(fork, symbol));
}

static inline void script_report_unknown_version(struct buffer *why, struct slice version, const char *first,
                                                 const char *last)
{
	buffer_addf(why, "it is version %.*s and only %s to %s can be read", SLICE_ARGS(version), first, last);
}

/** The frame of a command that runs a program. The file must have been parsed with script_file_as_shell(). */
static inline struct script_frame script_frame_at(struct script_file *file, const struct shell_command *command)
{
	struct script_frame frame = script_frame_in(SCRIPT_SHELL, file, command->first_line,
	                                            shell_script_function_of(&file->shell, command));
	frame.flags |= shell_helpers_runs_arguments(command) ? SCRIPT_HELPER : 0;
	return frame;
}

/** The frame of a command that calls a function. */
static inline struct script_frame script_frame_of_call(struct script_file *file,
                                                       const struct shell_command *command)
{
	struct script_frame frame = script_frame_at(file, command);
	frame.flags |= command->passes_arguments ? SCRIPT_HELPER : 0;
	return frame;
}

static inline struct script_matches script_fork_find(const struct script_fork *fork, struct slice name,
                                                     bool is_first_script)
{
	return script_files_find(fork->files, fork->tid, fork->folders, name, is_first_script);
}

/*
 * Finds the user's target for a job of a build tool, and the place that defines it.
 *
 * The recorder asks while the job starts, because the build folder may be gone when the log is read. All files
 * are untrusted. A file or a line is given only if it is certain.
 */
#pragma once
#include "base/buffer.h"
#include "event/script.h"

#define MAKE_JOB_MAX_TARGETS 6

/** Reads the files of a build. A text is empty if the file is unreadable, and lasts until the answer is given.
 */
struct build_files {
	struct slice (*read)(void *context, struct slice absolute_path);
	void *context;
};

/** All zeroes means that nothing is known. */
struct target_definition {
	enum script_language language;
	struct buffer name;
	struct buffer file; /* absolute, but it may contain ".." and links; empty if it is not known */
	uint32_t line;      /* 0 if it is not known */
	bool is_implicit;   /* the tool made this rule itself, for the file as a whole */
};

static inline void target_definition_deinit(struct target_definition *definition)
{
	buffer_deinit(&definition->name);
	buffer_deinit(&definition->file);
}

/** A command that make runs from a generated makefile. */
struct make_job {
	struct slice folder;     /* make's working folder */
	struct slice path, text; /* of the makefile */
	struct slice command;    /* the line of the recipe as it stands in the file; empty if it is not known */
	struct slice targets[MAKE_JOB_MAX_TARGETS]; /* the job's own, the one that needs it, and so on */
	size_t target_count;
};

/** Knows the makefiles of CMake, automake and Autoconf. */
void targets_find_for_make(struct build_files files, const struct make_job *job, struct target_definition *out);

/** The commands of one build.ninja, with what it includes. */
struct ninja_build;

NEVER_NULL struct ninja_build *ninja_build_read(struct build_files files, struct slice folder,
                                                struct slice name);
/** Accepts NULL. */
void ninja_build_destroy(struct ninja_build *build);
/** `command` is what ninja passed to `sh -c`. */
void targets_find_for_ninja(struct build_files files, const struct ninja_build *build, struct slice command,
                            struct target_definition *out);
/** The name of the pool that limits the command, or an empty slice. */
struct slice ninja_build_pool_of(const struct ninja_build *build, struct slice command);

/** Finds the script in the package.json of `folder`, if `command`, which was passed to `sh -c`, runs it. */
void targets_find_for_npm(struct build_files files, struct slice folder, struct slice script,
                          struct slice command, struct target_definition *out);

/** Returns the target of a compile or link of CMake or Meson by its command alone, or an empty slice. */
struct slice targets_guess_from_command(struct slice command);

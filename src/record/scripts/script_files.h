/* Finds and caches the files that interpreters name, as the traced process sees them. */
#pragma once
#include <sys/stat.h>
#include <sys/types.h>

#include "../shell/shell_script.h"
#include "base/buffer.h"
#include "base/map.h"
#include "event/script.h"

#define SCRIPT_MAX_FOLDERS 8

struct script_line_start {
	uint64_t offset;
};

/** A regular file. It is valid until script_files_trim(). */
struct script_file {
	char *path; /* absolute, without links */
	char *text;
	size_t length;
	int64_t changed_ns;
	uint8_t flags; /* SCRIPT_LIBRARY, SCRIPT_INSTALLED or SCRIPT_GENERATED */

	/* These are computed on first use. */
	uint64_t digest;
	VECTOR(struct script_line_start) line_starts;
	struct shell_script shell;
	bool is_parsed;
};

/** All zeroes is an empty one. */
struct script_files {
	struct map by_version; /* the same file is a new entry once it has changed */
	size_t bytes;
	struct buffer scratch;
};

/** The folders to which a file name may be relative. A shell can change folder after it has read a file. */
struct script_folders {
	char *paths[SCRIPT_MAX_FOLDERS]; /* the folder at the exec, then the most recent ones */
	size_t count;
};

struct script_matches {
	struct script_file *files[SCRIPT_MAX_FOLDERS];
	size_t count;
};

void script_files_deinit(struct script_files *files);
/** Forgets all files if they take too much memory. */
void script_files_trim(struct script_files *files);

/** The file at an absolute path under the root of the process; NULL unless it is regular and not huge. */
struct script_file *script_files_get(struct script_files *files, pid_t pid, struct slice path);
/** The same with a higher limit on its size, for a generated build file. */
struct script_file *script_files_get_large(struct script_files *files, pid_t pid, struct slice path);
/**
 * Returns the distinct files that a name may refer to. With `is_first_script`, the name was an argument of the
 * exec, so a file in the first folder is the only match.
 */
struct script_matches script_files_find(struct script_files *files, pid_t pid,
                                        const struct script_folders *folders, struct slice name,
                                        bool is_first_script);

/** A frame at a line of the file, which may be 0. */
struct script_frame script_frame_in(enum script_language language, struct script_file *file, uint32_t line,
                                    struct slice function);
/** The line, counted from 1, that holds the byte at `offset`. */
uint32_t script_file_line_at(struct script_file *file, size_t offset);
const struct shell_script *script_file_as_shell(struct script_file *file);
/** The text from the start of a line, counted from 1, to the end of the file. Empty if there is no such line.
 */
struct slice script_file_from_line(struct script_file *file, uint32_t line);

/** Returns the path as a process with that root folder sees it. */
struct slice script_path_under(struct slice root, struct slice path);

void script_folders_add(struct script_folders *folders, struct slice path);
void script_folders_deinit(struct script_folders *folders);

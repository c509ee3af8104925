/* Collects the words of commands and dependency files that may name a file, as absolute paths. */
#pragma once
#include "base/buffer.h"
#include "base/map.h"

/** All zeroes is an empty one. */
struct file_names {
	struct map paths; /* only its keys matter */
	struct buffer scratch;
};

void file_names_deinit(struct file_names *names);

/** `folder` is absolute, and each argument is followed by a NUL. */
void file_names_add_command(struct file_names *names, struct slice folder, struct slice program,
                            struct slice arguments);
/** Adds every target and prerequisite in the text of a dependency file. */
void file_names_add_rules(struct file_names *names, struct slice folder, struct slice text);

/** Replaces `out` with `name` as an absolute path. */
void file_names_resolve(struct buffer *out, struct slice folder, struct slice name);

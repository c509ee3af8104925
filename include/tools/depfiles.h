/* Finds the dependency file, in make's syntax, in which a compiler lists the files that it read. */
#pragma once
#include "base/buffer.h"
#include "tools/tool.h"

/**
 * Replaces `path` with the file that the arguments ask the tool to write, as they spell it. It is left empty if
 * they ask for none. Each argument is followed by a NUL, and argv[0] is not among them.
 */
void depfile_find(const struct tool *tool, struct slice arguments, struct buffer *path);

/* Finds the separate debug file of an object, by build id and then by debug link, where gdb would look. */
#pragma once
#include "debug_server.h"
#include "symbol/elf.h"
#include "symbol/resolver.h"

struct debug_file {
	struct elf_file *file; /* NULL if no file matches this exact build */
	char *path;
};

/** `logged_path` is the object's path in the log. The caller owns the result. */
struct debug_file debug_file_find(const struct elf_file *object, const char *logged_path,
                                  const struct resolver_options *options, struct debug_server *server);
/**
 * Finds the file into which dwz moved part of the DWARF of `file`, which is at `path`. The caller owns the
 * result, which may be NULL.
 */
struct elf_file *debug_file_find_shared(const struct elf_file *file, const char *path,
                                        const struct resolver_options *options, struct debug_server *server);

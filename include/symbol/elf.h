/* What symbolizing needs from an ELF file itself: its identity, segments, symbols and code. */
#pragma once
#include <stdint.h>

#include "base/error.h"
#include "base/slice.h"

struct elf_file;

/** Refuses anything but a regular ELF file, and never blocks on a FIFO. The error is only the reason. */
MUST_CHECK struct error *elf_file_open(const char *path, struct elf_file **out);
/** NULL is allowed. */
void elf_file_close(struct elf_file *file);

/** In lower-case hexadecimal, or empty. It lasts as long as the file is open. */
struct slice elf_file_build_id(const struct elf_file *file);

/* Decodes the tables in which CPython maps a position in bytecode to a line. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** `offset` is in bytes. Returns 0 if that instruction has no line. */
uint32_t python_lines_find(int minor_version, struct slice table, uint32_t first_line, uint64_t offset);

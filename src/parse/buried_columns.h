/* Finds strace's line after program output that had no newline, as happens on standard error. */
#pragma once
#include "columns.h"
#include "patterns.h"

/** Like columns_parse(), for columns that do not start the line. */
bool buried_columns_parse(const struct layout *layout, struct patterns *patterns, struct slice line,
                          struct columns *columns);

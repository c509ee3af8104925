/* Finds out whether a file is one of the scripts and sources of a recorded run. */
#pragma once
#include "options.h"

/**
 * Whether the existing file `path` is a program or script of one of the runs, the subject of an exec such as a
 * compiler's source, or an argument of the recorded command. Logs that cannot be read twice are skipped.
 */
bool run_files_include(const struct arguments *logs, const char *path);

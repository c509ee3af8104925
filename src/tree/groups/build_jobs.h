/* What a job of a build is for: the folder of the source that it compiles, or the user's target. */
#pragma once
#include "tree/forest.h"

/**
 * If the exec is given a source file to compile, replaces `out` with that file's folder and returns true. The
 * folder is relative to `home` if it lies in or beside it.
 */
bool build_jobs_source_folder(const struct forest *forest, uint32_t index, struct slice home,
                              struct buffer *out);

/**
 * Returns the target if the exec is a whole job of a build system, with everything below it for that target.
 * Otherwise it returns an empty slice. It also knows the compiles of CMake and Meson in an strace log.
 */
struct slice build_jobs_own_target(const struct forest *forest, uint32_t index);

/* Tests whether a path leads into a folder. Folders are absolute, and hold no symbolic link. */
#pragma once
#include <stdbool.h>

/** Returns what follows `folder` in `path`, which is empty or starts with a slash; or NULL if it is elsewhere.
 */
const char *path_below(const char *path, const char *folder);
/**
 * Like path_below(), but follows symbolic links until the path enters the folder. Links inside the folder are
 * not followed, since they may differ between the sides. A path that continues into `nested`, a folder that may
 * lie in `folder`, has not entered it. The caller frees the result.
 */
char *path_resolve_below(const char *path, const char *folder, const char *nested);

/* Finds long words that look random, as generated tokens and keys do. */
#pragma once
#include "base/slice.h"

/**
 * Returns the first such word in `text` at or after `from`, or an empty slice. Commit ids, digests, UUIDs,
 * mangled names, temporary names and store paths are not reported. `is_cut` means that the text was truncated.
 */
struct slice random_word_find(struct slice text, const char *from, bool is_cut);

/* Finds likely secrets in a command line, at any depth of quoting. docs/secrets.md lists the rules. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/**
 * For each byte of `arguments`, whether it is part of a secret; NULL if none is. The caller frees it.
 * Each argument is followed by a NUL, which is never part of one. Bit N of `cut_arguments` says that argument N
 * is only a prefix, and bit 63 says so of all the later ones too.
 */
bool *secrets_find_in_arguments(struct slice arguments, uint64_t cut_arguments);
/** Likewise for a script, or any words that are joined by spaces. */
bool *secrets_find_in_text(struct slice text, bool is_cut);
/** Whether the argument after this option, such as --token, may be a secret in any program. */
bool secrets_may_follow(struct slice option);

/*
 * Finds the secrets that a command line announces, with an option such as --token or in another known form.
 * The answer depends on the command alone and not on --no-redact, so labels and digests can be built on it.
 */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/**
 * For each byte of `arguments`, whether it is part of a secret; NULL if none is. The caller frees it.
 * Each argument is followed by a NUL, which is never part of one. Bit N of `cut_arguments` says that argument N
 * is only a prefix, and bit 63 says so of all the later ones too.
 */
bool *secrets_find_in_arguments(struct slice arguments, uint64_t cut_arguments);
/** Whether the argument after this option, such as --token, may be a secret in any program. */
bool secrets_may_follow(struct slice option);

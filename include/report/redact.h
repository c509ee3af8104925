/* Masks likely secrets in arguments, for outputs that are made to be shared. */
#pragma once
#include "base/buffer.h"

/**
 * Appends `arguments`, each of which is followed by a NUL as in exec_arguments(), with secrets masked.
 * The number of arguments stays the same.
 */
void redact_arguments(struct buffer *out, struct slice arguments);

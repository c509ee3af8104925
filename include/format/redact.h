/* Masks likely secrets in arguments, for outputs that are made to be shared. docs/secrets.md lists the rules.
 */
#pragma once
#include "base/buffer.h"

/** What stands in place of a secret, whatever its length. */
#define REDACT_MASK "***"

/**
 * Appends `arguments`, each of which is followed by a NUL as in exec_arguments(), with secrets masked. The
 * number of arguments stays the same. `cut_arguments` is the exec's: what is left of a cut value may not look
 * secret.
 */
void redact_arguments(struct buffer *out, struct slice arguments, uint64_t cut_arguments);
/** Likewise for words that are already joined by spaces, such as a label or a message that quotes a command. */
void redact_text(struct buffer *out, struct slice text);

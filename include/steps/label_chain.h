/*
 * An ancestry is a list of labels, outermost first, held in one string so that it can be the key of a map. Its
 * labels are UTF-8, so none can contain the byte that separates them.
 */
#pragma once
#include "base/buffer.h"

/** Takes the first label off a list of them, unless the list is empty. */
bool label_chain_take(struct slice *rest, const char *separator, struct slice *part);
/** Appends a label, which it makes valid UTF-8, to the ancestry in `ancestry`. */
void ancestry_add_label(struct buffer *ancestry, struct slice label);
/** Takes the outermost label off an ancestry, unless that is empty. */
bool ancestry_take_label(struct slice *rest, struct slice *label);

/** "ci.sh > make", as reports and stored baselines have it. The caller frees it. */
NEVER_NULL char *ancestry_to_text(struct slice ancestry);
/** Replaces the contents of `out`, and returns them. */
struct slice ancestry_from_text(struct slice text, struct buffer *out);

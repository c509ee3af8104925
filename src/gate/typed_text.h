/* Files that have been through an editor or a shell's redirection, on any system. */
#pragma once
#include "base/buffer.h"

/** The text as UTF-8 without a byte order mark. UTF-16 that has a mark is converted into `storage`. */
struct slice typed_text_decode(struct slice bytes, struct buffer *storage);

/* The encoding in which text is measured and shown. */
#pragma once
#include <stdbool.h>

/** Whether the user's locale is one of UTF-8, whatever text_locale_use_utf8() has done. */
bool text_locale_is_utf8(void);
/** From now on text is measured and shown as UTF-8, as in a document it must be. Call it before any thread
 * starts. */
void text_locale_use_utf8(void);

/* The encoding in which text is measured and shown. */
#pragma once
#include <stdbool.h>

/** Whether the user's locale uses UTF-8, regardless of text_locale_use_utf8(). */
bool text_locale_is_utf8(void);
/** From now on text is measured and shown as UTF-8, as documents require. Call it before any thread starts. */
void text_locale_use_utf8(void);

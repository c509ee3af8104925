/* The encoding in which text is measured and shown. */
#pragma once
#include <stdbool.h>

/** Whether the user's locale is one of UTF-8, whatever text_locale_use_utf8() has done. */
bool text_locale_is_utf8(void);
/** From now on this thread measures and shows text as UTF-8, as a document must whatever the user's locale is.
 */
void text_locale_use_utf8(void);

#include "base/text_locale.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

bool text_locale_is_utf8(void)
{
	locale_t current = uselocale(LC_GLOBAL_LOCALE);
	bool is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	uselocale(current);
	return is_utf8;
}

void text_locale_use_utf8(void)
{
	static locale_t utf8; /* in use until the program ends */
	if (!utf8 && !text_locale_is_utf8())
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	if (utf8)
		uselocale(utf8);
}

#include "base/text_locale.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>

static bool overrides_user;

bool text_locale_is_utf8(void)
{
	return !overrides_user && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

void text_locale_use_utf8(void)
{
	if (text_locale_is_utf8())
		return;
	overrides_user = true;
	setlocale(LC_CTYPE, "C.UTF-8");
}

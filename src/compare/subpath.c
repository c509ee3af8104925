#include "subpath.h"

#include "base/alloc.h"
#include "base/slice.h"

const char *path_below(const char *path, const char *folder)
{
	size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length : NULL;
}

char *path_resolve_below(const char *path, const char *folder, const char *nested)
{
	bool is_nested = path_below(nested, folder);
	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		AUTO_FREE char *prefix = slice_dup(slice_between(path, end));
		AUTO_FREE char *real = realpath(prefix, NULL);
		const char *below = real ? path_below(real, folder) : NULL;
		if (!below)
			continue;
		AUTO_FREE char *whole = xasprintf("%s%s", real, end);
		if (!is_nested || !path_below(whole, nested))
			return xasprintf("%s%s", below, end);
	}
	return NULL;
}

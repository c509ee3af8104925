#include "redirect.h"

#include <unistd.h>

#include "base/buffer.h"
#include "subpath.h"

#define PATH_DELIMITERS ":;,= \t\n\"'`()<>|&"
/* A folder in one of these need not exist yet, since the job may build it. */
#define SEARCH_PATHS "PATH LD_LIBRARY_PATH PYTHONPATH PERL5LIB NODE_PATH CLASSPATH"
#define KEPT_VARIABLES "HOME PWD OLDPWD TMPDIR _"

static void add_path(const struct redirect *redirect, struct slice path, bool is_search_path,
                     struct buffer *out)
{
	AUTO_FREE char *given = slice_dup(path);
	/* Two slashes begin the host of a URL. */
	AUTO_FREE char *below =
	    slice_starts_with(path, "//") ? NULL : path_resolve_below(given, redirect->foreign, redirect->own);
	AUTO_FREE char *own = below ? xasprintf("%s%s", redirect->own, below) : NULL;
	if (own && access(own, F_OK) == 0)
		buffer_add_string(out, own);
	else if (own && is_search_path)
		buffer_addf(out, "%s:%s", own, given);
	else
		buffer_add(out, path);
}

static void add_text(const struct redirect *redirect, struct slice text, bool is_search_path,
                     struct buffer *out)
{
	while (text.length) {
		/* A path may follow an option, as in -I/usr/include. */
		struct slice before = slice_until(text, *text.data == '-' ? PATH_DELIMITERS "/" : PATH_DELIMITERS);
		if (*text.data != '/') {
			before = slice_take(text, MAX(before.length, 1));
			buffer_add(out, before);
			text = slice_drop(text, before.length);
			continue;
		}
		/* The folder's own name may hold a delimiter, such as a space. */
		size_t known = slice_starts_with(text, redirect->foreign) ? strlen(redirect->foreign) : 0;
		struct slice path =
		    slice_take(text, known + slice_until(slice_drop(text, known), PATH_DELIMITERS).length);
		add_path(redirect, path, is_search_path, out);
		text = slice_drop(text, path.length);
	}
}

char *redirect_text(const struct redirect *redirect, const char *text)
{
	AUTO_BUFFER struct buffer out = {0};
	add_text(redirect, slice_from_string(text), false, &out);
	return slice_dup(buffer_slice(&out));
}

static void add_python_path(const struct redirect *redirect, struct strings *changes)
{
	AUTO_BUFFER struct buffer value = {0};
	for (const void *folder = map_first(redirect->python_folders); folder; folder = map_next(folder))
		buffer_addf(&value, "%s%s:", redirect->own, map_key(folder).data);
	const char *given = getenv("PYTHONPATH");
	if (given && *given)
		add_text(redirect, slice_from_string(given), true, &value);
	else
		value.length--;
	strings_addf(changes, "PYTHONPATH=%s", buffer_string(&value));
}

void redirect_environment(const struct redirect *redirect, struct strings *changes)
{
	for (char **entry = environ; *entry; entry++) {
		struct slice value = slice_from_string(*entry), name;
		if (!slice_split(&value, '=', &name) || slice_is_in_list(name, KEPT_VARIABLES))
			continue;
		AUTO_BUFFER struct buffer changed = {0};
		add_text(redirect, value, slice_is_in_list(name, SEARCH_PATHS), &changed);
		if (!slice_equals(buffer_slice(&changed), value))
			strings_addf(changes, "%.*s=%s", SLICE_ARGS(name), buffer_string(&changed));
	}
	if (map_count(redirect->python_folders))
		add_python_path(redirect, changes);
}

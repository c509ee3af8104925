#include "file_names.h"

#include <limits.h>

/* Enough for the largest link commands. It bounds the time for which a job's exit is delayed. */
#define MAX_PATHS 50000
#define MAX_LIBRARY_FOLDERS 32
/* These end a file name in a shell's command line, or in an option such as -Wl,--version-script=FILE. */
#define SEPARATORS " \t\n;&|<>()=,'\"@"

void file_names_deinit(struct file_names *names)
{
	map_deinit(&names->paths);
	buffer_deinit(&names->scratch);
}

void file_names_resolve(struct buffer *out, struct slice folder, struct slice name)
{
	out->length = 0;
	if (!slice_starts_with(name, "/")) {
		buffer_add(out, folder);
		buffer_add_char(out, '/');
	}
	buffer_add(out, slice_drop(name, slice_starts_with(name, "./") ? 2 : 0));
}

static void add_name(struct file_names *names, struct slice folder, struct slice name)
{
	if (!name.length || name.length >= PATH_MAX || name.data[0] == '-' || map_count(&names->paths) >= MAX_PATHS)
		return;
	file_names_resolve(&names->scratch, folder, name);
	map_obtain(&names->paths, buffer_slice(&names->scratch), 1);
}

static void add_argument(struct file_names *names, struct slice folder, struct slice argument)
{
	add_name(names, folder, argument);
	for (struct slice rest = argument; rest.length;) {
		struct slice word = slice_until(rest, SEPARATORS);
		if (word.length < argument.length)
			add_name(names, folder, word);
		rest = slice_drop(rest, word.length + 1);
	}
}

/* A linker finds `-lNAME` in the folders that `-L` names. */
static void add_libraries(struct file_names *names, struct slice folder, struct slice arguments)
{
	struct slice folders[MAX_LIBRARY_FOLDERS], word;
	size_t count = 0;
	for (struct slice rest = arguments; count < MAX_LIBRARY_FOLDERS && slice_split(&rest, '\0', &word);)
		if (slice_starts_with(word, "-L") && (word.length > 2 || slice_split(&rest, '\0', &word)))
			folders[count++] = slice_drop(word, slice_starts_with(word, "-L") ? 2 : 0);

	AUTO_BUFFER struct buffer library = {0};
	for (struct slice rest = arguments; count && slice_split(&rest, '\0', &word);) {
		for (size_t i = 0; i < 2 * count && slice_starts_with(word, "-l"); i++) {
			library.length = 0;
			buffer_addf(&library, "%.*s/lib%.*s.%s", SLICE_ARGS(folders[i / 2]),
			            SLICE_ARGS(slice_drop(word, 2)), i % 2 ? "a" : "so");
			add_name(names, folder, buffer_slice(&library));
		}
	}
}

void file_names_add_command(struct file_names *names, struct slice folder, struct slice program,
                            struct slice arguments)
{
	add_name(names, folder, program);
	for (struct slice rest = arguments, argument; slice_split(&rest, '\0', &argument);)
		add_argument(names, folder, argument);
	add_libraries(names, folder, arguments);
}

void file_names_add_rules(struct file_names *names, struct slice folder, struct slice text)
{
	AUTO_BUFFER struct buffer name = {0};
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] == '\\' && i + 1 < text.length && is_one_of(text.data[i + 1], " #")) {
			buffer_add_char(&name, text.data[++i]);
		} else if (is_one_of(text.data[i], " \t\r\n:\\")) {
			add_name(names, folder, buffer_slice(&name));
			name.length = 0;
		} else {
			buffer_add_char(&name, text.data[i]);
		}
	}
	add_name(names, folder, buffer_slice(&name));
}

/* Recognises a target by the folder of objects that a command names, for logs that have no recorded targets. */
#include "build_text.h"

struct slice targets_guess_from_command(struct slice command)
{
	struct cursor cur = cursor_from_slice(command);
	if (build_text_next(&cur, SLICE("CMakeFiles/"))) {
		struct slice folder = slice_until(cursor_rest(&cur), "/ ");
		return slice_take(folder, slice_ends_with(folder, ".dir") ? folder.length - strlen(".dir") : 0);
	}
	/* Meson names the folder after the file that the target makes. */
	const char *end = build_text_next(&cur, SLICE(".p/")), *start = end;
	while (start && start > command.data && start[-1] && !is_one_of(start[-1], "/ '"))
		start--;
	return end ? slice_between(start, end) : SLICE("");
}

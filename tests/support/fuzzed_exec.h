/* An exec from a fuzzer's bytes. */
#pragma once
#include "model/exec.h"

/** The first line is the path, and each later one an argument. The caller frees the result. */
static inline struct exec *exec_of_lines(struct slice lines, uint64_t cut_arguments)
{
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < lines.length; i++)
		buffer_add_char(&text, lines.data[i] == '\n' ? '\0' : lines.data[i]);
	buffer_add_char(&text, '\0');
	struct slice arguments = buffer_slice(&text), path = {0};
	slice_split(&arguments, '\0', &path);
	return exec_of_command(path, arguments, cut_arguments);
}

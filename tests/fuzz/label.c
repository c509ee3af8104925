/* Labels an exec whose path and arguments are the lines of the input. The first byte says which were cut. */
#include "label/label.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	AUTO_FREE struct exec *exec = xcalloc(1, sizeof(*exec) + size);
	exec->cut_arguments = data[0] ^ '0';
	for (size_t i = 1; i < size; i++) {
		exec->text[i - 1] = data[i] == '\n' ? '\0' : (char)data[i];
		exec->argument_count += exec->text[i - 1] == '\0';
	}
	exec->path_length = (uint32_t)strlen(exec->text);
	exec->arguments_length = (uint32_t)size - exec->path_length - 1;

	AUTO_BUFFER struct buffer label = {0};
	AUTO_BUFFER struct buffer program = {0};
	label_program(exec, &program);
	if (program.length == 0 || !slice_starts_with(label_of(exec, &label), buffer_string(&program)) ||
	    label_subject_index(exec) >= MAX(exec->argument_count, 1))
		abort();
	return 0;
}

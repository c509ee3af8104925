/* Labels an exec whose path and arguments are the lines of the input. The first byte says which were cut. */
#include "label/label.h"
#include "../support/fuzzed_exec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size == 0)
		return 0;
	AUTO_FREE struct exec *exec =
	    exec_of_lines((struct slice){(const char *)data + 1, size - 1}, data[0] ^ '0');

	AUTO_BUFFER struct buffer label = {0};
	AUTO_BUFFER struct buffer program = {0};
	label_program(exec, &program);
	if (program.length == 0 || !slice_starts_with(label_of(exec, &label), buffer_string(&program)) ||
	    label_subject_index(exec) >= MAX(exec->argument_count, 1))
		abort();
	return 0;
}

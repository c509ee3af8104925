/* Masking keeps the number of arguments, and never reads outside them. */
#include <stdint.h>

#include "format/redact.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t count_arguments(struct slice arguments)
{
	size_t count = 0;
	for (struct slice argument; slice_split(&arguments, '\0', &argument);)
		count++;
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice input = {(const char *)data, size};
	AUTO_BUFFER struct buffer out = {0};
	redact_arguments(&out, input, size);
	if (count_arguments(buffer_slice(&out)) != count_arguments(input))
		abort();
	redact_text(&out, input);
	return 0;
}

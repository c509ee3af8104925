/* Masking keeps the number of arguments, and never reads outside them. */
#include <stdint.h>

#include "secret/redact.h"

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
	redact_learn_variable(SLICE("API_TOKEN=made-up value"));
	AUTO_BUFFER struct buffer out = {0};
	uint64_t fingerprint;
	buffer_add(&out, input);
	out.length = redact_argv(out.data, out.length, size, &fingerprint);
	if (count_arguments(buffer_slice(&out)) != count_arguments(input))
		abort();
	for (enum redact_kind kind = REDACT_FOLDER; kind <= REDACT_TRACE; kind++)
		redact_add(&out, input, kind);
	return 0;
}

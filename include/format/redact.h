/* Masked copies, for the reports that still mask their own text. */
#pragma once
#include "secret/redact.h"

static inline void redact_text(struct buffer *out, struct slice text)
{
	redact_add(out, text, REDACT_SCRIPT);
}

static inline void redact_arguments(struct buffer *out, struct slice arguments, uint64_t cut_arguments)
{
	uint64_t fingerprint;
	char *copy = memcpy(buffer_reserve(out, arguments.length), arguments.data, arguments.length);
	out->length += redact_argv(copy, arguments.length, cut_arguments, &fingerprint);
}

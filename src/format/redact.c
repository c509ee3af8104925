#include "format/redact.h"

#include "secret/secrets.h"

/* Frees `is_secret`, which may be NULL. */
static void add_masked(struct buffer *out, struct slice text, bool *is_secret)
{
	if (!is_secret) {
		buffer_add(out, text);
		return;
	}
	for (size_t i = 0; i < text.length; i++) {
		if (!is_secret[i])
			buffer_add_char(out, text.data[i]);
		else if (i == 0 || !is_secret[i - 1])
			buffer_add_string(out, REDACT_MASK);
	}
	free(is_secret);
}

void redact_arguments(struct buffer *out, struct slice arguments, uint64_t cut_arguments)
{
	add_masked(out, arguments, secrets_find_in_arguments(arguments, cut_arguments));
}

void redact_text(struct buffer *out, struct slice text)
{
	/* Reports put this after an argument that strace cut. */
	struct slice shown = slice_take(text, text.length - (slice_ends_with(text, "...") ? strlen("...") : 0));
	add_masked(out, shown, secrets_find_in_text(shown, shown.length < text.length));
	buffer_add(out, slice_drop(text, shown.length));
}

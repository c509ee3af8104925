#include "steps/label_chain.h"

#include "base/utf8.h"

#define SEPARATOR "\xff"
#define TEXT_SEPARATOR " > "

bool label_chain_take(struct slice *rest, const char *separator, struct slice *part)
{
	if (!rest->length)
		return false;
	const char *end = slice_find(*rest, separator);
	*part = end ? slice_between(rest->data, end) : *rest;
	*rest = slice_drop(*rest, part->length + strlen(separator));
	return true;
}

void ancestry_add_label(struct buffer *ancestry, struct slice label)
{
	buffer_add_string(ancestry, ancestry->length ? SEPARATOR : "");
	utf8_repair(ancestry, label);
}

bool ancestry_take_label(struct slice *rest, struct slice *label)
{
	return label_chain_take(rest, SEPARATOR, label);
}

char *ancestry_to_text(struct slice ancestry)
{
	AUTO_BUFFER struct buffer text = {0};
	for (struct slice label; ancestry_take_label(&ancestry, &label);) {
		buffer_add_string(&text, text.length ? TEXT_SEPARATOR : "");
		buffer_add(&text, label);
	}
	return slice_dup(buffer_slice(&text));
}

struct slice ancestry_from_text(struct slice text, struct buffer *out)
{
	out->length = 0;
	for (struct slice label; label_chain_take(&text, TEXT_SEPARATOR, &label);)
		ancestry_add_label(out, label);
	return buffer_slice(out);
}

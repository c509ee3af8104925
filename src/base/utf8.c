#include "base/utf8.h"

uint32_t utf8_take(struct slice *text)
{
	const unsigned char *bytes = (const unsigned char *)text->data;
	unsigned lead = bytes[0];
	if (lead < 0xc2 || lead > 0xf4) {
		*text = slice_drop(*text, 1);
		return lead < 0x80 ? lead : UTF8_INVALID;
	}

	/* The second byte's range rules out overlong forms, surrogates and anything past U+10FFFF. */
	unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	size_t wanted = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2, taken = 1;
	uint32_t code = lead & (0x7fU >> wanted);
	while (taken < MIN(wanted, text->length) && bytes[taken] >= low && bytes[taken] <= high) {
		code = code << 6 | (bytes[taken++] & 0x3fU);
		low = 0x80;
		high = 0xbf;
	}
	*text = slice_drop(*text, taken);
	return taken == wanted ? code : UTF8_INVALID;
}

void utf8_repair(struct buffer *out, struct slice text)
{
	const char *valid_from = text.data;
	while ((text = slice_drop(text, utf8_printable_ascii_length(text))).length) {
		const char *at = text.data;
		if (utf8_take(&text) != UTF8_INVALID)
			continue;
		buffer_add(out, slice_between(valid_from, at));
		buffer_add_string(out, "\xef\xbf\xbd");
		valid_from = text.data;
	}
	buffer_add(out, slice_between(valid_from, text.data));
}

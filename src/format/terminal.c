#include "format/terminal.h"

#include <langinfo.h>
#include <wchar.h>

#include "base/utf8.h"
#include "format/escape.h"

bool terminal_is_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const char *terminal_ellipsis(void)
{
	return terminal_is_utf8() ? "\xe2\x80\xa6" : "...";
}

static size_t take_character_width(struct slice *text)
{
	uint32_t code = utf8_take(text);
	int width = code < 0x80 || code == UTF8_INVALID ? 1 : wcwidth((wchar_t)code);
	return width < 0 ? 1 : (size_t)width;
}

size_t terminal_text_width(struct slice text)
{
	size_t width = utf8_printable_ascii_length(text);
	for (text = slice_drop(text, width); text.length;)
		width += take_character_width(&text);
	return width;
}

struct slice terminal_text_head(struct slice text, size_t width)
{
	size_t used = utf8_printable_ascii_length(slice_take(text, width));
	struct slice rest = slice_drop(text, used);
	while (rest.length) {
		const char *at = rest.data;
		used += take_character_width(&rest);
		if (used > width)
			return slice_between(text.data, at);
	}
	return text;
}

struct slice terminal_text_tail(struct slice text, size_t width)
{
	for (size_t left = terminal_text_width(text); left > width;)
		left -= take_character_width(&text);
	return text;
}

void terminal_add_fitted(struct buffer *out, struct slice text, size_t width, enum text_cut cut)
{
	AUTO_BUFFER struct buffer safe = {0};
	escape_terminal(&safe, text);
	text = buffer_slice(&safe);
	struct slice ellipsis = slice_from_string(terminal_ellipsis());
	size_t marker = terminal_text_width(ellipsis);
	if (terminal_text_width(text) <= width || width <= marker) {
		buffer_add(out, terminal_text_head(text, width));
		return;
	}
	size_t room = width - marker, head = cut == CUT_START ? 0 : cut == CUT_END ? room : room / 2;
	if (cut != CUT_START)
		buffer_add(out, terminal_text_head(text, head));
	buffer_add(out, ellipsis);
	if (cut != CUT_END)
		buffer_add(out, terminal_text_tail(text, room - head));
}

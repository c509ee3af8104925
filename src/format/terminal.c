#include "format/terminal.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/cursor.h"
#include "base/utf8.h"
#include "format/escape.h"

#define DEFAULT_WIDTH 120
#define MIN_WIDTH 20

static struct slice environment(const char *name)
{
	const char *value = getenv(name);
	return slice_from_string(value ? value : "");
}

static size_t width_of(int descriptor)
{
	struct cursor columns = cursor_from_slice(environment("COLUMNS"));
	int64_t asked;
	if (cursor_decimal(&columns, &asked) && cursor_at_end(&columns) && asked > 0)
		return (size_t)MIN(asked, INT32_MAX);
	struct winsize window;
	return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : DEFAULT_WIDTH;
}

struct terminal terminal_for(FILE *file, enum color_choice choice)
{
	bool suits_color =
	    isatty(fileno(file)) && !environment("NO_COLOR").length && !slice_is(environment("TERM"), "dumb");
	size_t width = width_of(fileno(file));
	return (struct terminal){file, MAX(width, MIN_WIDTH),
	                         choice == COLOR_ALWAYS || (choice == COLOR_AUTO && suits_color)};
}

bool terminal_is_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const char *terminal_ellipsis(void)
{
	return terminal_is_utf8() ? "\xe2\x80\xa6" : "...";
}

void terminal_write(const struct terminal *terminal, enum style style, struct slice text)
{
	static const char *const codes[] = {
	    [STYLE_STRONG] = "\033[1m", [STYLE_FAINT] = "\033[2m",    [STYLE_ACCENT] = "\033[36m",
	    [STYLE_GOOD] = "\033[32m",  [STYLE_CAUTION] = "\033[33m", [STYLE_BAD] = "\033[31m",
	};
	if (!text.length)
		return;
	bool styled = terminal->color && style != STYLE_PLAIN;
	if (styled)
		fputs(codes[style], terminal->file);
	fwrite(text.data, 1, text.length, terminal->file);
	if (styled)
		fputs("\033[0m", terminal->file);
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

void terminal_add_fitted(struct buffer *out, struct slice text, size_t width)
{
	struct slice ellipsis = slice_from_string(terminal_ellipsis());
	size_t marker = terminal_text_width(ellipsis);
	if (terminal_text_width(text) <= width || width <= marker) {
		buffer_add(out, terminal_text_head(text, width));
		return;
	}
	size_t room = width - marker;
	buffer_add(out, terminal_text_head(text, room / 2));
	buffer_add(out, ellipsis);
	buffer_add(out, terminal_text_tail(text, room - room / 2));
}

void terminal_printf(const struct terminal *terminal, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *raw = xvasprintf(format, arguments);
	va_end(arguments);

	bool ends_line = slice_ends_with(slice_from_string(format), "\n");
	AUTO_BUFFER struct buffer safe = {0};
	escape_terminal(&safe, (struct slice){raw, strlen(raw) - ends_line});
	terminal_write(terminal, style, buffer_slice(&safe));
	if (ends_line)
		fputc('\n', terminal->file);
}

void terminal_write_wrapped(const struct terminal *terminal, enum style style, int indent, struct buffer *text)
{
	size_t width = MAX(terminal->width, (size_t)indent + 20) - (size_t)indent;
	for (struct slice rest = buffer_slice(text); rest.length;) {
		struct slice line = terminal_text_head(rest, width);
		const char *space =
		    line.length < rest.length ? slice_find_last(slice_take(rest, line.length + 1), " ") : NULL;
		if (space && space > rest.data)
			line = slice_between(rest.data, space);
		terminal_write(terminal, style, line);
		rest = slice_trim(slice_drop(rest, line.length));
		fprintf(terminal->file, "\n%*s", rest.length ? indent : 0, "");
	}
	text->length = 0;
}

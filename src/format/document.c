#include "format/document.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cursor.h"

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

struct document document_for(FILE *file, enum format format, enum color_choice choice)
{
	if (format != FORMAT_TEXT)
		return (struct document){file, format, DEFAULT_WIDTH};
	bool suits_color =
	    isatty(fileno(file)) && !environment("NO_COLOR").length && !slice_is(environment("TERM"), "dumb");
	size_t width = width_of(fileno(file));
	return (struct document){file, format, MAX(width, MIN_WIDTH),
	                         choice == COLOR_ALWAYS || (choice == COLOR_AUTO && suits_color)};
}

void document_write(const struct document *document, enum style style, struct slice text)
{
	static const char *const codes[] = {
	    [STYLE_STRONG] = "\033[1m", [STYLE_FAINT] = "\033[2m",    [STYLE_ACCENT] = "\033[36m",
	    [STYLE_GOOD] = "\033[32m",  [STYLE_CAUTION] = "\033[33m", [STYLE_BAD] = "\033[31m",
	};
	if (!text.length)
		return;
	bool styled = document->color && style != STYLE_PLAIN;
	if (styled)
		fputs(codes[style], document->file);
	fwrite(text.data, 1, text.length, document->file);
	if (styled)
		fputs("\033[0m", document->file);
}

void document_printf(const struct document *document, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *raw = xvasprintf(format, arguments);
	va_end(arguments);

	bool ends_line = slice_ends_with(slice_from_string(format), "\n");
	AUTO_BUFFER struct buffer safe = {0};
	escape_terminal(&safe, (struct slice){raw, strlen(raw) - ends_line});
	document_write(document, style, buffer_slice(&safe));
	if (ends_line)
		fputc('\n', document->file);
}

void document_write_lines(const struct document *document, enum style style, int indent, struct buffer *text)
{
	size_t width = MAX(document->width, (size_t)indent + MIN_WIDTH) - (size_t)indent;
	for (struct slice rest = buffer_slice(text); rest.length;) {
		struct slice line = document->format == FORMAT_TEXT ? terminal_text_head(rest, width) : rest;
		const char *space =
		    line.length < rest.length ? slice_find_last(slice_take(rest, line.length + 1), " ") : NULL;
		if (space && space > rest.data)
			line = slice_between(rest.data, space);
		document_write(document, style, line);
		rest = slice_trim(slice_drop(rest, line.length));
		fprintf(document->file, "\n%*s", rest.length ? indent : 0, "");
	}
	text->length = 0;
}

void document_write_paragraph(const struct document *document, enum style style, int indent,
                              struct buffer *text)
{
	bool needs_empty_line = document->format == FORMAT_MARKDOWN && text->length;
	document_write_lines(document, style, indent, text);
	if (needs_empty_line)
		fputc('\n', document->file);
}

void document_begin_item(const struct document *document, enum style style, bool is_nested, int width,
                         const char *time)
{
	if (document->format == FORMAT_TEXT)
		document_printf(document, style, "%*s  ", width, time);
	else
		fprintf(document->file, is_nested ? "  - %s%s" : "- **%s**%s", time, *time ? " " : "");
}

void document_write_warnings(const struct document *document, const struct strings *warnings)
{
	for (size_t i = 0; document->format == FORMAT_MARKDOWN && i < warnings->count; i++) {
		AUTO_BUFFER struct buffer escaped = {0};
		escape_markdown(&escaped, slice_from_string(warnings->items[i]));
		fprintf(document->file, "\n> Warning: %s\n", buffer_string(&escaped));
	}
}

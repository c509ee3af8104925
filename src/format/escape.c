#include "format/escape.h"

#include <wchar.h>

#include "base/utf8.h"
#include "format/terminal.h"

/* Besides C0 and C1: characters that break a line, or reorder or hide the text around them. */
static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c ||
	       (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2060 && code <= 0x2069) || code == 0xfeff || code == 0xfffe || code == 0xffff ||
	       code == UTF8_INVALID;
}

static void add_escaped_bytes(struct buffer *out, struct slice bytes)
{
	for (size_t i = 0; i < bytes.length; i++) {
		unsigned char byte = (unsigned char)bytes.data[i];
		if (byte == '\n' || byte == '\t' || byte == '\r')
			buffer_add_string(out, byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : "\\r");
		else
			buffer_addf(out, "\\x%02x", byte);
	}
}

static void escape_unprintable(struct buffer *out, struct slice text, bool for_locale)
{
	const char *plain_from = text.data;
	while ((text = slice_drop(text, utf8_printable_ascii_length(text))).length) {
		const char *at = text.data;
		uint32_t code = utf8_take(&text);
		if (!is_control(code) &&
		    (code < 0x80 || !for_locale || (terminal_is_utf8() && wcwidth((wchar_t)code) >= 0)))
			continue;
		buffer_add(out, slice_between(plain_from, at));
		add_escaped_bytes(out, slice_between(at, text.data));
		plain_from = text.data;
	}
	buffer_add(out, slice_between(plain_from, text.data));
}

void escape_terminal(struct buffer *out, struct slice text)
{
	/* GitHub's runner takes "##[name]" anywhere in a line of a job's log for a command. */
	for (const char *found; (found = slice_find(text, "##["));) {
		escape_unprintable(out, slice_between(text.data, found), true);
		buffer_add_string(out, "##\\x5b");
		text = slice_between(found + strlen("##["), slice_end(text));
	}
	escape_unprintable(out, text, true);
}

void escape_controls(struct buffer *out, struct slice text)
{
	escape_unprintable(out, text, false);
}

/* Appends printable text, with each byte of `special` replaced by its entry in `replacements`. */
static void add_replacing(struct buffer *out, struct slice text, const char *special,
                          const char *const *replacements)
{
	for (size_t i = 0; i < text.length; i++) {
		const char *found = strchr(special, text.data[i]);
		if (found)
			buffer_add_string(out, replacements[found - special]);
		else
			buffer_add_char(out, text.data[i]);
	}
}

void escape_csv(struct buffer *out, struct slice text)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	const char *field = buffer_string(&printable);
	char first = field[strspn(field, " ")];
	/* Some spreadsheets split at semicolons too, and would find a formula after one. */
	bool quoted = strpbrk(field, ",\";");
	if (quoted)
		buffer_add_char(out, '"');
	if (first && strchr("=+-@", first))
		buffer_add_char(out, '\'');
	add_replacing(out, buffer_slice(&printable), "\"", (const char *const[]){"\"\""});
	if (quoted)
		buffer_add_char(out, '"');
}

static void add_code_span(struct buffer *out, struct slice text, bool is_in_cell)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	if (!printable.length)
		return;
	/* Renderers disagree on whether "\\|" ends a table cell, and there is no way to write it in a code span. */
	if (is_in_cell && slice_find(buffer_slice(&printable), "\\|")) {
		escape_markdown(out, text);
		return;
	}

	size_t fence = 1, run = 0;
	for (size_t i = 0; i < printable.length; i++) {
		run = printable.data[i] == '`' ? run + 1 : 0;
		fence = MAX(fence, run + 1);
	}
	const char *padding = fence > 1 ? " " : "";
	memset(buffer_reserve(out, fence), '`', fence);
	out->length += fence;
	buffer_add_string(out, padding);
	add_replacing(out, buffer_slice(&printable), is_in_cell ? "|" : "", (const char *const[]){"\\|"});
	buffer_add_string(out, padding);
	memset(buffer_reserve(out, fence), '`', fence);
	out->length += fence;
}

void escape_markdown_code(struct buffer *out, struct slice text)
{
	add_code_span(out, text, false);
}

void escape_markdown_cell(struct buffer *out, struct slice text)
{
	add_code_span(out, text, true);
}

void escape_markdown(struct buffer *out, struct slice text)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	/* GitHub and GitLab find mentions and bare links after unescaping, so those are broken with an invisible
	 * joiner. */
	static const char *const replacements[] = {"&#92;", "\\`",   "\\*",    "\\_", "\\[", "\\]", "&lt;",
	                                           "&gt;",  "&amp;", "&#124;", "\\~", "\\$", "\\#", "@&#8288;"};
	struct slice rest = buffer_slice(&printable);
	for (const char *link; rest.length;
	     rest = slice_between(link ? link + 1 : slice_end(rest), slice_end(rest))) {
		link = slice_find(rest, "://");
		add_replacing(out, link ? slice_between(rest.data, link) : rest, "\\`*_[]<>&|~$#@", replacements);
		if (link)
			buffer_add_string(out, ":&#8288;");
	}
}

void escape_xml(struct buffer *out, struct slice text)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	add_replacing(out, buffer_slice(&printable), "&<>\"'",
	              (const char *const[]){"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"});
}

#include "base/slice.h"

#include "base/alloc.h"
#include "base/cursor.h"

/* memmem builds a table first, which costs more than a plain search of this many bytes. */
#define SHORT_TEXT 128

bool slice_is_any_case(struct slice slice, const char *text)
{
	if (!slice.length)
		return !*text;
	/* The first byte settles nearly every comparison, without a call. */
	return (slice.data[0] | 0x20) == (text[0] | 0x20) && slice.length == strlen(text) &&
	       strncasecmp(slice.data, text, slice.length) == 0;
}

/* Needles are short and mostly differ at once, so this is quicker than strlen() and memcmp(). */
static bool continues_with(const char *at, const char *end, const char *text)
{
	while (*text && at < end && *at == *text)
		at++, text++;
	return !*text;
}

const char *slice_find(struct slice slice, const char *needle)
{
	if (slice.length > SHORT_TEXT || !*needle)
		return slice.length ? memmem(slice.data, slice.length, needle, strlen(needle)) : NULL;
	for (const char *at; slice.length && (at = memchr(slice.data, *needle, slice.length));) {
		slice = slice_between(at + 1, slice_end(slice));
		if (continues_with(at + 1, slice_end(slice), needle + 1))
			return at;
	}
	return NULL;
}

const char *slice_find_last(struct slice slice, const char *needle)
{
	for (size_t limit = slice.length; limit > 0;) {
		const char *candidate = memrchr(slice.data, needle[0], limit);
		if (!candidate || continues_with(candidate, slice_end(slice), needle))
			return candidate;
		limit = (size_t)(candidate - slice.data);
	}
	return NULL;
}

int slice_compare(struct slice a, struct slice b)
{
	size_t shared = MIN(a.length, b.length);
	int order = shared ? memcmp(a.data, b.data, shared) : 0;
	return order ? order : COMPARE(a.length, b.length);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct slice slice_trim(struct slice slice)
{
	while (slice.length && is_blank(slice.data[0]))
		slice = slice_drop(slice, 1);
	while (slice.length && is_blank(slice.data[slice.length - 1]))
		slice.length--;
	return slice;
}

struct slice slice_basename(struct slice path)
{
	const char *slash = path.length ? memrchr(path.data, '/', path.length) : NULL;
	return slash ? slice_between(slash + 1, slice_end(path)) : path;
}

bool slice_drop_line_number(struct slice *text, uint32_t *line)
{
	const char *colon = slice_find_last(*text, ":");
	if (!colon)
		return false;
	struct cursor cur = {colon + 1, slice_end(*text)};
	int64_t value = 0;
	if (!(cursor_skip_char(&cur, '?') || cursor_decimal(&cur, &value)) || !cursor_at_end(&cur))
		return false;
	*line = value <= UINT32_MAX ? (uint32_t)value : 0;
	*text = slice_between(text->data, colon);
	return true;
}

bool slice_split(struct slice *rest, char separator, struct slice *part)
{
	if (!rest->length)
		return false;
	const char *found = memchr(rest->data, separator, rest->length);
	*part = found ? slice_between(rest->data, found) : *rest;
	*rest = slice_drop(*rest, part->length + 1);
	return true;
}

char *slice_dup(struct slice slice)
{
	char *copy = xmalloc(slice.length + 1);
	if (slice.length)
		memcpy(copy, slice.data, slice.length);
	copy[slice.length] = '\0';
	return copy;
}

static bool starts_with_word(const char *list, struct slice word)
{
	size_t length = 0;
	while (length < word.length && list[length] > ' ' && list[length] == word.data[length])
		length++;
	return length == word.length && list[length] <= ' ';
}

bool slice_is_in_list(struct slice word, const char *list)
{
	if (!list || word.length == 0)
		return false;
	/* The search is for the last byte, since in a list of options every word starts with a dash. */
	size_t last = word.length - 1;
	for (const char *at = list; (at = strchr(at, word.data[last])) && *at; at++) {
		const char *start = (size_t)(at - list) >= last ? at - last : NULL;
		if (start && (start == list || start[-1] == ' ') && starts_with_word(start, word))
			return true;
	}
	return false;
}

#include "build_text.h"

#include <jansson.h>

#define MAX_FUNCTION_NAME 64
#define MAX_LOOK_BACK 256

struct slice build_text_read(struct build_files files, struct slice folder, struct slice name,
                             struct buffer *path)
{
	path->length = 0;
	buffer_add_path(path, folder, name);
	return files.read(files.context, buffer_slice(path));
}

struct slice build_text_folder(struct slice path)
{
	const char *slash = slice_find_last(path, "/");
	return slash ? slice_between(path.data, slash) : SLICE("");
}

uint32_t build_text_line_of(struct slice text, const char *at)
{
	uint32_t line = 1;
	for (struct cursor cur = {text.data, at}; cursor_skip_past(&cur, '\n');)
		line++;
	return line;
}

const char *build_text_next(struct cursor *cur, struct slice wanted)
{
	const char *found = wanted.length && !cursor_at_end(cur)
	                        ? memmem(cur->at, cursor_rest(cur).length, wanted.data, wanted.length)
	                        : NULL;
	if (found)
		cur->at = found + wanted.length;
	return found;
}

static void drop_trailing(struct slice *text, const char *bytes)
{
	while (text->length && is_one_of(slice_end(*text)[-1], bytes))
		text->length--;
}

/* Returns the function whose first argument starts where `before` ends, unless the call is in a comment. */
static struct slice function_called(struct slice before)
{
	drop_trailing(&before, "'\"");
	drop_trailing(&before, " \t\r\n");
	if (!slice_ends_with(before, "("))
		return SLICE("");
	drop_trailing(&before, "( \t");
	const char *start = slice_end(before);
	while (start > before.data && (is_alphanumeric(start[-1]) || start[-1] == '_'))
		start--;
	const char *newline = slice_find_last(before, "\n");
	bool is_comment = slice_find(slice_between(newline ? newline : before.data, start), "#");
	return is_comment ? SLICE("") : slice_between(start, slice_end(before));
}

uint32_t build_text_only_call(struct slice text, struct slice name, bool (*accepts)(struct slice function))
{
	const char *call = NULL;
	struct cursor cur = cursor_from_slice(text);
	for (const char *at; (at = build_text_next(&cur, name));) {
		if (!is_one_of(cursor_peek(&cur), " \t\r\n)'\""))
			continue;
		struct slice function = function_called(slice_between(at - MIN(at - text.data, MAX_LOOK_BACK), at));
		/* CMake's commands may be written in either case. */
		char lower[MAX_FUNCTION_NAME];
		size_t length = MIN(function.length, sizeof(lower));
		for (size_t i = 0; i < length; i++)
			lower[i] = (char)(function.data[i] | (is_upper(function.data[i]) ? 0x20 : 0));
		if (!length || !accepts((struct slice){lower, length}))
			continue;
		if (call)
			return 0;
		call = function.data;
	}
	return call ? build_text_line_of(text, call) : 0;
}

bool json_word_next(struct cursor *cur, struct json_word *word)
{
	for (; !cursor_at_end(cur) && *cur->at != '"'; cur->at++)
		word->depth += is_one_of(*cur->at, "{[") - is_one_of(*cur->at, "}]");
	const char *start = cur->at;
	if (!cursor_skip_char(cur, '"'))
		return false;
	while (!cursor_at_end(cur) && *cur->at != '"')
		cur->at += *cur->at == '\\' && cur->end - cur->at > 1 ? 2 : 1;
	if (!cursor_skip_char(cur, '"'))
		return false;
	word->quoted = slice_between(start, cur->at);
	cur->at += slice_span(cursor_rest(cur), " \t\r\n");
	word->is_key = cursor_skip_char(cur, ':');
	return true;
}

struct slice json_word_text(const struct json_word *word, struct buffer *out)
{
	out->length = 0;
	json_auto_t *string = json_loadb(word->quoted.data, word->quoted.length, JSON_DECODE_ANY, NULL);
	if (json_is_string(string))
		buffer_add(out, (struct slice){json_string_value(string), json_string_length(string)});
	return buffer_slice(out);
}

#include "exec_arguments.h"

#include "base/quoted.h"

/* -N writes "pathname=" and the like. */
static void skip_argument_name(struct cursor *cur)
{
	const char *at = cur->at;
	while (at < cur->end && is_lower(*at))
		at++;
	if (at > cur->at && at < cur->end && *at == '=')
		cur->at = at + 1;
}

/* Passes an address, NULL, a comment or an SELinux context, and the separator after it. */
static void skip_to_next_argument(struct cursor *cur)
{
	/* A context may have commas of its own, as in "s0:c0,c1". */
	if (cursor_skip(cur, " ["))
		cursor_skip_past(cur, ']');
	while (!cursor_at_end(cur) && *cur->at != ',' && *cur->at != ')')
		cur->at++;
	if (cursor_skip_char(cur, ','))
		cursor_skip_blanks(cur);
	skip_argument_name(cur);
}

/* Leaves the descriptor's path in `text`, if -y shows one. */
static bool take_descriptor(struct cursor *cur, struct buffer *text)
{
	while (!cursor_at_end(cur) && !strchr(",<)", *cur->at))
		cur->at++;
	if (cursor_skip_char(cur, '<')) {
		size_t start = text->length;
		if (!quoted_take(cur, '>', text))
			return false;
		cursor_skip(cur, "(deleted)");
		if (slice_ends_with(slice_drop(buffer_slice(text), start), " (deleted)"))
			text->length -= strlen(" (deleted)");
	}
	skip_to_next_argument(cur);
	return true;
}

/* Joins the path to the directory that `text` holds from `start` on. */
static bool take_path(struct cursor *cur, size_t start, struct buffer *text)
{
	size_t directory_end = text->length;
	if (cursor_skip_char(cur, '"')) {
		if (directory_end > start && text->data[directory_end - 1] != '/')
			text->data[text->length++] = '/';
		size_t path_start = text->length;
		if (!quoted_take(cur, '"', text))
			return false;
		size_t length = text->length - path_start;
		if (length == 0) {
			text->length = directory_end;
		} else if (text->data[path_start] == '/') {
			memmove(text->data + start, text->data + path_start, length);
			text->length = start + length;
		}
	}
	skip_to_next_argument(cur);
	return true;
}

/* `cur` is just past the "[". */
static bool take_list(struct cursor *list, struct buffer *into, struct exec_arguments *out)
{
	/* Copies, which the compiler can keep in registers while bytes are stored. */
	struct cursor cur = *list;
	struct buffer text = *into;
	while (!cursor_skip_char(&cur, ']')) {
		if (cursor_at_end(&cur))
			return false;
		if (cursor_skip_char(&cur, '"')) {
			if (!quoted_take(&cur, '"', &text))
				return false;
			text.data[text.length++] = '\0';
			if (!cursor_skip(&cur, ", ") && cursor_skip(&cur, "..."))
				out->cut |= UINT64_C(1) << MIN(out->count, 63);
			out->count++;
		} else {
			/* "...", or the address of a string that could not be read */
			out->list_cut |= *cur.at != ',' && *cur.at != ' ';
			cur.at++;
		}
	}
	*list = cur;
	into->length = text.length;
	return true;
}

bool exec_arguments_parse(struct cursor *cur, bool has_descriptor, struct buffer *text,
                          struct exec_arguments *out)
{
	*out = (struct exec_arguments){0};
	size_t start = text->length;
	buffer_reserve(text, cursor_rest(cur).length + 1);
	skip_argument_name(cur);
	if ((has_descriptor && !take_descriptor(cur, text)) || !take_path(cur, start, text))
		return false;
	out->path_length = (uint32_t)(text->length - start);

	if (!cursor_skip_char(cur, '['))
		out->list_cut = !cursor_skip(cur, "NULL");
	else if (!take_list(cur, text, out))
		return false;

	/* With -v the environment is a list of strings too. It is passed over and never kept. */
	size_t end = text->length;
	struct exec_arguments environment = {0};
	struct cursor next = *cur;
	skip_to_next_argument(&next);
	if (cursor_skip_char(&next, '[')) {
		if (!take_list(&next, text, &environment))
			return false;
		*cur = next;
	}
	text->length = end;
	return true;
}

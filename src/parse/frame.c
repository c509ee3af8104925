/* strace escapes nothing here, and both paths and C++ names hold spaces, brackets and parentheses. */
#include "parse/frame.h"

#include "base/cursor.h"

static bool drop_suffix(struct slice *text, const char *suffix)
{
	if (!slice_ends_with(*text, suffix))
		return false;
	text->length -= strlen(suffix);
	return true;
}

/* Splits "HEAD [0xADDRESS]TAIL", where the tail is empty or starts with a space. */
static bool split_at_address(struct slice text, struct slice *head, uint64_t *address, struct slice *tail)
{
	struct cursor cur = cursor_from_slice(text);
	while (cursor_skip_past(&cur, '[')) {
		*head = slice_between(text.data, cur.at - 1);
		if (drop_suffix(head, " ") && cursor_skip(&cur, "0x") && cursor_hex(&cur, address) &&
		    cursor_skip_char(&cur, ']') && (cursor_at_end(&cur) || cursor_peek(&cur) == ' ')) {
			*tail = cursor_rest(&cur);
			return true;
		}
	}
	return false;
}

/* The parenthesis that matches the one with which `text` ends, or NULL. */
static const char *find_opening(struct slice text)
{
	size_t depth = 0;
	if (!slice_ends_with(text, ")"))
		return NULL;
	for (size_t i = text.length; i-- > 0;) {
		depth += text.data[i] == ')';
		if (text.data[i] == '(' && --depth == 0)
			return text.data + i;
	}
	return NULL;
}

/* "NAME+0xOFFSET" */
static void parse_symbol(struct slice text, struct frame *frame)
{
	const char *plus = slice_find_last(text, "+0x");
	if (!plus)
		return;
	struct cursor cur = {plus + strlen("+0x"), slice_end(text)};
	if (cursor_hex(&cur, &frame->symbol_offset) && cursor_at_end(&cur))
		frame->symbol = slice_between(text.data, plus);
}

/* "OBJECT(SYMBOL)", or the unwinder's word for an address that no file holds. */
static void parse_head(struct slice head, struct frame *frame)
{
	const char *opening = find_opening(head);
	if (!opening || opening == head.data) {
		frame->kind = FRAME_ANONYMOUS;
		return;
	}
	frame->object = slice_between(head.data, opening);
	frame->deleted = drop_suffix(&frame->object, " (deleted)");
	frame->kind = slice_starts_with(frame->object, "[jit-") ? FRAME_ANONYMOUS : FRAME_OBJECT;
	parse_symbol(slice_between(opening + 1, slice_end(head) - 1), frame);
}

/* "FILE:LINE", or "FILE:?" */
static bool parse_place(struct slice text, struct source_location *location)
{
	uint32_t line;
	if (!slice_drop_line_number(&text, &line) || !text.length)
		return false;
	location->file = text;
	location->line = line;
	return true;
}

/* "FUNCTION at FILE:LINE (inlined)". A path is likelier than a name to hold another " at ". */
static void parse_resolved(struct slice text, struct source_location *location)
{
	location->inlined = drop_suffix(&text, " (inlined)");
	const char *at = slice_find(text, " at ");
	if (at && parse_place(slice_between(at + strlen(" at "), slice_end(text)), location))
		text = slice_between(text.data, at);
	if (!slice_is(text, "??"))
		location->function = text;
}

struct frame_line frame_line_parse(struct slice text)
{
	drop_suffix(&text, "\r");
	struct frame_line line = {.frame.text = text};
	struct slice head, tail;
	if (!split_at_address(text, &head, &line.frame.address, &tail)) {
		line.frame = (struct frame){.kind = FRAME_NOTE, .text = text, .symbol = text};
		return line;
	}
	parse_head(head, &line.frame);

	const char *arrow = slice_find(tail, " => ");
	if (arrow) {
		line.frame.text = slice_between(text.data, arrow);
		line.frame.is_symbolized = true;
		parse_resolved(slice_between(arrow + strlen(" => "), slice_end(tail)), &line.location);
		tail = slice_between(tail.data, arrow);
	}
	if (!frame_line_has_location(&line))
		parse_place(slice_drop(tail, 1), &line.location);
	return line;
}

bool frame_line_may_continue(struct slice text)
{
	drop_suffix(&text, "\r");
	return slice_ends_with(text, " (inlined)");
}

bool frame_line_continues(const struct frame_line *line, const struct frame_line *next)
{
	return line->location.inlined && slice_equals(line->frame.text, next->frame.text);
}

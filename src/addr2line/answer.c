#include "answer.h"

#include "base/cursor.h"

/* Large enough for hundreds of inlined templates, and stops a tool whose output never ends. */
#define MAX_RECORD_BYTES (4 << 20)

static bool parse_echo(struct slice line, uint64_t *address)
{
	struct cursor cur = cursor_from_slice(line);
	return cursor_skip(&cur, "0x") && cursor_hex(&cur, address) && cursor_at_end(&cur);
}

static void drop_finished_records(struct answer_reader *reader)
{
	if (!reader->body)
		return;
	reader->text.length -= reader->body;
	memmove(reader->text.data, reader->text.data + reader->body, reader->text.length);
	reader->scanned -= reader->body;
	reader->body = 0;
}

enum answer_status answer_next(struct answer_reader *reader, uint64_t *address, struct slice *body)
{
	struct slice text = buffer_slice(&reader->text);
	struct cursor cur = cursor_from_slice(slice_drop(text, reader->scanned));
	for (const char *line = cur.at; cursor_skip_past(&cur, '\n'); line = cur.at) {
		reader->scanned = (size_t)(cur.at - text.data);
		uint64_t echoed;
		if (!parse_echo(slice_between(line, cur.at - 1), &echoed)) {
			if (!reader->is_open)
				return ANSWER_GARBLED;
			continue;
		}
		bool was_open = reader->is_open;
		*address = reader->address;
		*body = slice_between(text.data + reader->body, line);
		reader->address = echoed;
		reader->body = reader->scanned;
		reader->is_open = true;
		if (was_open)
			return ANSWER_READY;
	}
	drop_finished_records(reader);
	return reader->text.length > MAX_RECORD_BYTES ? ANSWER_GARBLED : ANSWER_INCOMPLETE;
}

/* A path may contain newlines, so a location continues to the first line that ends in a line number. */
static bool take_file_and_line(struct slice *rest, struct source_location *location)
{
	const char *start = rest->data;
	for (struct slice line; slice_split(rest, '\n', &line);) {
		const char *remark = slice_ends_with(line, ")") ? slice_find_last(line, " (discriminator ") : NULL;
		if (remark)
			line = slice_between(line.data, remark);
		if (!slice_drop_line_number(&line, &location->line))
			continue;
		/* If there is another number, the first was the column that elfutils adds. */
		slice_drop_line_number(&line, &location->line);
		location->file = slice_between(start, slice_end(line));
		return true;
	}
	return false;
}

static struct slice known(struct slice text)
{
	return slice_is(text, "??") ? (struct slice){0} : text;
}

bool answer_parse(struct slice body, struct source_locations *out)
{
	*out = (struct source_locations){0};
	size_t lines = 0, count = 0;
	struct slice function;
	for (struct slice rest = body; slice_split(&rest, '\n', &function);)
		lines++;
	if (lines < 2)
		return false;

	struct source_location *items = xmalloc(lines / 2 * sizeof(*items) + body.length);
	struct slice rest = {memcpy(items + lines / 2, body.data, body.length), body.length};
	while (slice_split(&rest, '\n', &function)) {
		struct source_location location = {.inlined = true};
		if (!take_file_and_line(&rest, &location)) {
			free(items);
			return false;
		}
		const char *remark = slice_find(function, " inlined at ");
		location.function = known(remark ? slice_between(function.data, remark) : function);
		location.file = known(location.file);
		items[count++] = location;
	}
	items[count - 1].inlined = false;
	if (count == 1 && !items->function.length && !items->file.length)
		free(items);
	else
		*out = (struct source_locations){items, count};
	return true;
}

void answer_free(struct source_locations answer)
{
	free((void *)answer.items);
}

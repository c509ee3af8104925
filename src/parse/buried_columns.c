#include "buried_columns.h"

#include "event/event.h"

static size_t count_quotes(struct slice text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += text.data[i] == '"';
	return count;
}

static bool is_pid_column(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t pid;
	return text.length > PID_WIDTH && cursor_decimal(&cur, &pid) && cursor_skip_blanks(&cur) &&
	       cursor_at_end(&cur);
}

/* Where a pid column that ends at `end` may begin. Which of the digits are the pid is settled in stderr_pids.c.
 */
static const char *start_of_glued_pid(const char *line, const char *end)
{
	while (end > line && end[-1] == ' ')
		end--;
	const char *name = end > line && end[-1] == '>' ? memrchr(line, '<', (size_t)(end - line)) : NULL;
	const char *start = end = name ? name : end;
	while (start > line && is_digit(start[-1]) && end - start < PID_DIGIT_LIMIT)
		start--;
	return start;
}

bool buried_columns_parse(const struct layout *layout, struct patterns *patterns, struct slice line,
                          struct columns *columns)
{
	struct slice first = slice_take(slice_trim(line), 2);
	if (!line.data || !layout_is_shared(layout) || slice_is(first, "> ") || slice_is(first, "| "))
		return false;
	struct slice rest = line;
	for (int tries = 0; tries < 8; tries++) {
		struct regex *match = patterns_match(patterns, PATTERN_BURIED_COLUMNS, rest);
		if (!match)
			return false;
		struct slice found = regex_group(match, 0);
		/* A run with -f was added to one without. Its tasks must not be mistaken for a single task. */
		if (!layout->pid_column && is_pid_column(slice_between(line.data, found.data)))
			return false;
		const char *start = layout->pid_column ? start_of_glued_pid(line.data, found.data) : found.data;
		if (columns_parse(layout, slice_between(start, slice_end(line)), columns) &&
		    columns->kind != BODY_UNKNOWN && (!layout->pid_column || columns->tid != TID_UNNAMED))
			return count_quotes(slice_between(line.data, start)) % 2 == 0;
		rest = slice_between(slice_end(found), slice_end(line));
	}
	return false;
}

#include "python_helpers.h"

#include "base/cursor.h"

#define MAX_SEARCHED_BYTES 1024

static void skip_any(struct cursor *cur, const char *bytes)
{
	cur->at += slice_span(cursor_rest(cur), bytes);
}

/* Returns the first argument if it is a plain name, perhaps starred or passed through list() or shlex.split().
 */
static struct slice first_argument_of(struct slice call)
{
	struct cursor cur = cursor_from_slice(call);
	cur.at += slice_until(call, "(\n").length;
	if (!cursor_skip_char(&cur, '('))
		return SLICE("");
	skip_any(&cur, " \t\r\n*");
	if (!cursor_skip(&cur, "list("))
		cursor_skip(&cur, "shlex.split(");
	struct slice name = cursor_take_name(&cur, "_");
	skip_any(&cur, " \t\r\n");
	return is_one_of(cursor_peek(&cur), ",)") ? name : SLICE("");
}

bool python_helpers_passes_parameter(struct slice definition, struct slice call)
{
	definition = slice_take(definition, MAX_SEARCHED_BYTES);
	const char *keyword = slice_find(definition, "def ");
	struct slice argument = first_argument_of(slice_take(call, MAX_SEARCHED_BYTES));
	if (!keyword || !argument.length)
		return false;
	struct cursor cur = {keyword, slice_end(definition)};
	for (bool has_more = cursor_skip_past(&cur, '('); has_more; has_more = cursor_skip_char(&cur, ',')) {
		skip_any(&cur, " \t\r\n*");
		if (slice_equals(cursor_take_name(&cur, "_"), argument))
			return true;
		cur.at += slice_until(cursor_rest(&cur), ",)").length;
	}
	return false;
}

#include "folder_calls.h"

#include "base/quoted.h"

/* `cur` is just past the opening quote or "<". */
static bool take_path(struct cursor *cur, char closing, struct buffer *text)
{
	size_t start = text->length;
	buffer_reserve(text, cursor_rest(cur).length + 1);
	if (quoted_take(cur, closing, text) && !cursor_skip(cur, "...") && !cursor_skip(cur, "(deleted)") &&
	    !slice_ends_with(slice_drop(buffer_slice(text), start), " (deleted)"))
		return true;
	text->length = start;
	return false;
}

/* Moves into the first argument's string or -y path, past any name from -N or comment from -X. */
static bool enter_first_argument(struct cursor *cur, char opening)
{
	while (!cursor_at_end(cur) && !strchr("\"<,)", *cur->at))
		cur->at++;
	return cursor_skip_char(cur, opening);
}

void folder_calls_parse_change(struct slice arguments, enum call_kind call, struct buffer *text)
{
	struct cursor cur = cursor_from_slice(arguments);
	bool by_name = call == CALL_CHDIR;
	if (enter_first_argument(&cur, by_name ? '"' : '<'))
		take_path(&cur, by_name ? '"' : '>', text);
}

bool folder_calls_parse_sighting(const struct columns *columns, struct buffer *text, enum folder_source *source)
{
	struct cursor cur = cursor_from_slice(columns->arguments);
	if (slice_is(columns->name, "getcwd")) {
		*source = FOLDER_FROM_GETCWD;
		return enter_first_argument(&cur, '"') && take_path(&cur, '"', text);
	}
	if (!enter_first_argument(&cur, '<'))
		return false;
	struct slice before = slice_between(columns->arguments.data, cur.at);
	if (!(slice_ends_with(before, "AT_FDCWD<") || slice_ends_with(before, "AT_FDCWD */<")) ||
	    !take_path(&cur, '>', text))
		return false;
	bool is_loader = slice_find(slice_take(cursor_rest(&cur), 40), "\"/etc/ld.so.cache\"");
	*source = is_loader ? FOLDER_FROM_LOADER : FOLDER_FROM_DESCRIPTOR;
	return true;
}

void folder_calls_accept_change(struct idmap *open, struct event_sink sink, const struct parsed_line *parsed,
                                struct slice path)
{
	AUTO_FREE char *first_half = idmap_remove(open, parsed->tid);
	if (parsed->outcome == OUTCOME_UNFINISHED) {
		idmap_put(open, parsed->tid, slice_dup(path));
		return;
	}
	if (parsed->resumed && first_half)
		path = slice_from_string(first_half);
	struct event event = {
	    EVENT_CHDIR, parsed->tid, parsed->stamp,
	    .folder = {path, parsed->call == CALL_CHDIR ? FOLDER_FROM_CHDIR : FOLDER_FROM_FCHDIR}};
	if (parsed->outcome == OUTCOME_ERROR || parsed->outcome == OUTCOME_NO_EFFECT)
		event.folder.path = SLICE(".");
	else if (parsed->outcome != OUTCOME_SUCCESS)
		event.folder.path.length = 0;
	sink.accept(sink.context, &event);
}

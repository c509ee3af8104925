#include "tools/tool_options.h"

static bool is_number(struct slice text)
{
	return text.length && slice_span(text, "0123456789") == text.length;
}

/* Takes the next argument if it is the option's value. The number after make's -j is optional. */
static struct slice take_separate_value(struct option_reader *reader, struct slice name)
{
	struct slice after = reader->rest, next;
	if (!slice_split(&after, '\0', &next))
		return SLICE("");
	if (!slice_is_in_list(name, reader->tool->valued) &&
	    !(slice_is_in_list(name, reader->tool->jobs.options) && is_number(next)))
		return SLICE("");
	reader->rest = after;
	return next;
}

static bool takes_value(const struct tool *tool, struct slice name)
{
	return slice_is_in_list(name, tool->valued) || slice_is_in_list(name, tool->jobs.options);
}

static struct tool_argument take_short_option(struct option_reader *reader)
{
	reader->short_name[0] = '-';
	reader->short_name[1] = reader->cluster.data[0];
	struct slice name = {reader->short_name, 2}, attached = slice_drop(reader->cluster, 1);
	if (!takes_value(reader->tool, name)) {
		reader->cluster = attached;
		return (struct tool_argument){name, SLICE("")};
	}
	reader->cluster.length = 0;
	attached = slice_drop(attached, slice_starts_with(attached, "="));
	return (struct tool_argument){name, attached.length ? attached : take_separate_value(reader, name)};
}

bool option_reader_next(struct option_reader *reader, struct tool_argument *argument)
{
	struct slice word;
	if (reader->cluster.length) {
		*argument = take_short_option(reader);
		return true;
	}
	if (!slice_split(&reader->rest, '\0', &word) || slice_is(word, "--"))
		return false;
	if (word.length < 2 || word.data[0] != '-') {
		*argument = (struct tool_argument){SLICE(""), word};
		return reader->tool->label != LABEL_WRAPPER;
	}
	struct slice name = slice_until(word, "=");
	if (word.data[1] == '-' || (name.length > 2 && takes_value(reader->tool, name))) {
		bool is_attached = name.length < word.length;
		*argument = (struct tool_argument){name, is_attached ? slice_drop(word, name.length + 1)
		                                                     : take_separate_value(reader, name)};
		return true;
	}
	reader->cluster = slice_drop(word, 1);
	*argument = take_short_option(reader);
	return true;
}

bool tool_find_option(const struct tool *tool, struct slice arguments, const char *names, struct slice *value)
{
	bool found = false;
	struct option_reader reader = option_reader_begin(tool, arguments);
	for (struct tool_argument argument; option_reader_next(&reader, &argument);) {
		if (!argument.name.length || !slice_is_in_list(argument.name, names))
			continue;
		found = true;
		if (value)
			*value = argument.value;
	}
	return found;
}

bool tool_has_any_mark(struct slice arguments, const char *marks)
{
	for (struct slice rest = slice_from_string(marks ? marks : ""), mark; slice_split(&rest, ' ', &mark);)
		if (arguments.length && memmem(arguments.data, arguments.length, mark.data, mark.length))
			return true;
	return false;
}

bool tool_has_any_prefix(struct slice text, const char *prefixes)
{
	for (struct slice rest = slice_from_string(prefixes), prefix; slice_split(&rest, ' ', &prefix);)
		if (slice_equals(slice_take(text, prefix.length), prefix))
			return true;
	return false;
}

bool tool_has_argument(struct slice arguments, const char *list)
{
	for (struct slice word; slice_split(&arguments, '\0', &word);)
		if (slice_is_in_list(word, list))
			return true;
	return false;
}

bool tool_asks_for_shell_code(struct slice arguments)
{
	return tool_has_argument(
	    arguments, "init completion completions hook shellenv --completion --completions --bash --zsh");
}

struct slice tool_value_of(struct slice arguments, const char *option)
{
	struct slice value = {0};
	for (struct slice word; slice_split(&arguments, '\0', &word);) {
		if (slice_is(word, option)) {
			slice_split(&arguments, '\0', &value);
		} else if (slice_starts_with(word, option)) {
			value = slice_drop(word, strlen(option));
			value = slice_drop(value, slice_starts_with(value, "="));
		}
	}
	return value;
}

#include "make_recipe.h"

enum makefile_line {
	LINE_COMMAND,
	LINE_EMPTY,
	LINE_IF,
	LINE_ELSE,
	LINE_ENDIF,
	LINE_OTHER,
};

struct slice make_recipe_take_line(struct slice *text, uint32_t *line_count)
{
	struct slice whole = {text->data, 0}, part;
	for (size_t backslashes = 1; backslashes % 2 && slice_split(text, '\n', &part);) {
		++*line_count;
		whole = slice_between(whole.data, slice_end(part));
		part.length -= slice_ends_with(part, "\r");
		for (backslashes = 0; backslashes < part.length && part.data[part.length - 1 - backslashes] == '\\';)
			backslashes++;
	}
	return whole;
}

static struct slice drop_trailing_filler(struct slice text, char prefix)
{
	for (char byte; text.length; text.length--) {
		byte = text.data[text.length - 1];
		if (byte != prefix && byte != '\\' && byte != ' ' && (byte < '\t' || byte > '\r'))
			break;
	}
	return text;
}

/* If `line` ends with the command, removes the command from it and returns true. */
static bool drop_command(struct slice *line, struct slice command, char prefix)
{
	for (;; line->length--, command.length--) {
		*line = drop_trailing_filler(*line, prefix);
		command = drop_trailing_filler(command, prefix);
		if (!command.length || !line->length ||
		    line->data[line->length - 1] != command.data[command.length - 1])
			return !command.length;
	}
}

bool make_recipe_is_duplicate(struct slice a, struct slice b, char prefix)
{
	return drop_command(&a, b, prefix) && !a.length;
}

static enum makefile_line classify(struct slice line, char prefix)
{
	if (line.length && line.data[0] == prefix)
		return LINE_COMMAND;
	line = slice_trim(line);
	if (!line.length || line.data[0] == '#')
		return LINE_EMPTY;
	struct slice word = slice_until(line, " \t(#\\");
	if (slice_is(word, "ifeq") || slice_is(word, "ifneq") || slice_is(word, "ifdef") ||
	    slice_is(word, "ifndef"))
		return LINE_IF;
	return slice_is(word, "else") ? LINE_ELSE : slice_is(word, "endif") ? LINE_ENDIF : LINE_OTHER;
}

/*
 * Conditionals are not evaluated. After a conditional, the line is certain only if the file has exactly as
 * many copies of the command as make kept.
 */
bool make_recipe_find(struct slice text, const struct recipe_command *command, uint32_t *distance)
{
	uint32_t lines = 0, duplicates = 0, depth = 0;
	struct slice first = make_recipe_take_line(&text, &lines);
	if (!drop_command(&first, command->first_text, command->prefix) ||
	    (first.length && !slice_ends_with(first, ";")))
		return false;
	*distance = 0;
	if (make_recipe_is_duplicate(command->text, command->first_text, command->prefix) &&
	    duplicates++ == command->duplicates_before)
		return true;

	for (bool has_conditional = false; text.length;) {
		uint32_t start = lines;
		struct slice line = make_recipe_take_line(&text, &lines);
		enum makefile_line kind = classify(line, command->prefix);
		if (kind == LINE_OTHER && !depth)
			break;
		has_conditional |= kind == LINE_IF || kind == LINE_ELSE || kind == LINE_ENDIF;
		depth += kind == LINE_IF || (kind == LINE_ELSE && !depth);
		depth -= kind == LINE_ENDIF && depth;
		if (kind != LINE_COMMAND || !make_recipe_is_duplicate(line, command->text, command->prefix) ||
		    duplicates++ != command->duplicates_before)
			continue;
		*distance = start;
		if (!has_conditional)
			return true;
	}
	return duplicates == command->duplicates_before + 1 + command->duplicates_after;
}

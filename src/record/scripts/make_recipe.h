/*
 * Finds a command of a recipe in the makefile's text. make keeps only the recipe's first line, and adds the
 * command's index for its messages, which is wrong after a continuation, a comment or a conditional.
 */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** An unexpanded command as make stores it, and its position in its recipe. */
struct recipe_command {
	struct slice text;
	struct slice first_text;    /* of the recipe's first command */
	uint32_t duplicates_before; /* other commands with the same text */
	uint32_t duplicates_after;
	char prefix; /* that marks a line of a recipe; usually a tab */
};

/** Takes a line together with its continuations off the text, and returns it without the last newline. */
struct slice make_recipe_take_line(struct slice *text, uint32_t *line_count);
/** Whether two commands differ at most in blanks and continuations. */
bool make_recipe_is_duplicate(struct slice a, struct slice b, char prefix);
/**
 * `text` starts at the recipe's first line. Stores in `distance` how many lines later the command is, and
 * returns false if that is not certain.
 */
bool make_recipe_find(struct slice text, const struct recipe_command *command, uint32_t *distance);

/*
 * Finds a command of a recipe in the makefile's text. make keeps only the recipe's first line, and adds the
 * command's index for its messages, which is wrong after a continuation, a comment or a conditional.
 */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** A command as make stores it, unexpanded, and its place among those of its recipe. */
struct recipe_command {
	struct slice text;
	struct slice first_text; /* of the recipe's first command */
	uint32_t twins_before;   /* commands of the same text */
	uint32_t twins_after;
	char prefix; /* that marks a line of a recipe; usually a tab */
};

/** Takes a line together with its continuations off the text, and returns it without the last newline. */
struct slice make_recipe_take_line(struct slice *text, uint32_t *line_count);
/** Whether two commands differ at most in blanks and continuations. */
bool make_recipe_is_twin(struct slice a, struct slice b, char prefix);
/** `text` starts at the recipe's first line. Gives how many lines further on the command is, if it is certain.
 */
bool make_recipe_find(struct slice text, const struct recipe_command *command, uint32_t *distance);

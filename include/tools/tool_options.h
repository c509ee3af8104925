/* Splits a tool's arguments into options and operands, as getopt would with the lists in the tool's row. */
#pragma once
#include "tools/tool.h"

struct option_reader {
	const struct tool *tool;
	struct slice rest;
	struct slice cluster; /* the letters of "-sj4" that are still to be read */
	char short_name[2];
};

/** An operand has an empty name. The name of a short option lasts until the next one is read. */
struct tool_argument {
	struct slice name, value;
};

/** Each argument is followed by a NUL, and argv[0] is not among them. */
static inline struct option_reader option_reader_begin(const struct tool *tool, struct slice arguments)
{
	return (struct option_reader){tool, arguments};
}

/** Returns false at the end of the tool's own arguments: at "--", or where the command of a wrapper starts. */
bool option_reader_next(struct option_reader *reader, struct tool_argument *argument);

/** Whether any of the options in the list `names` is given. If so, `value` (unless NULL) gets its last value.
 */
bool tool_find_option(const struct tool *tool, struct slice arguments, const char *names, struct slice *value);

/** Whether the arguments contain any text in one of a row's lists of marks. The list may be NULL. */
bool tool_has_any_mark(struct slice arguments, const char *marks);
/** Whether the text starts with any word of a list. */
bool tool_has_any_prefix(struct slice text, const char *prefixes);
/** Whether any argument is, as a whole, one of the words in `list`. */
bool tool_has_argument(struct slice arguments, const char *list);
/** Whether the arguments ask a tool to print shell code that is the same at every start. */
bool tool_asks_for_shell_code(struct slice arguments);
/** The last value of an option that no row lists, whether it is attached, follows "=" or is the next argument.
 */
struct slice tool_value_of(struct slice arguments, const char *option);

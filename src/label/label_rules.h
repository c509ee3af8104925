/* Which argument tells one exec of a program from another. docs/labels.md describes the rules. */
#pragma once
#include "base/slice.h"

enum label_kind {
	LABEL_SCRIPT,     /* the first operand is a script */
	LABEL_SHELL,      /* likewise, or after -c a command line */
	LABEL_COMPILER,   /* the first source file, or else the output */
	LABEL_LINKER,     /* the output */
	LABEL_SUBCOMMAND, /* the first operand is a word that says what to do */
	LABEL_WRAPPER,    /* an operand is another command */
	LABEL_OPTION,     /* only an option in `naming` or `shown` tells */
	LABEL_DELAY,      /* the first operand is a duration */
};

/** Every list is of words with one space between them, or NULL. */
struct label_rule {
	enum label_kind kind;
	const char *programs; /* without a version or a target prefix */
	const char *valued;   /* options whose value is the next argument, and is of no interest */
	const char *naming;   /* options whose value is the subject */
	const char *shown;    /* options or subcommands that are shown with the word after them: "-m pip" */
	const char *code;     /* options whose value is a program's text: shown alone */
	unsigned skipped;     /* operands of a wrapper that come before its command */
};

/** The rule for a program's base name, or NULL. */
const struct label_rule *label_rule_find(struct slice program);

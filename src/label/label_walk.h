/* Helpers that every kind of label rule uses to read an exec's arguments. */
#pragma once
#include "label/label.h"
#include "label_paths.h"
#include "tools/command.h"

struct argument {
	struct slice text;
	size_t index;
	bool is_cut;
};

/* A position in the arguments. A copy can look ahead. */
struct label_walk {
	const struct exec *exec;
	struct slice rest;
	size_t index;
};

struct labelling {
	struct label_walk walk;
	const struct tool *tool;
	struct buffer *out;
	size_t subject;
	bool names_source;
};

bool label_walk_next(struct label_walk *walk, struct argument *argument);
bool label_is_option(struct slice text);
/** Whether it can be the name of a file or a program, rather than a setting, a URL or some code. */
bool label_is_name(const struct argument *argument);
/** Passes over the next argument if it is the value of `option`. */
void label_skip_value(struct labelling *work, struct slice option);

/* These add to the label. The last two add nothing unless the argument is a name. */
void label_begin_subject(struct labelling *work, const struct argument *argument);
void label_take_verbatim(struct labelling *work, const struct argument *argument);
void label_take_name(struct labelling *work, const struct argument *argument);
void label_take_script(struct labelling *work, struct label_walk walk);

/* The kinds that have a file of their own. */
void label_shell(struct labelling *work);
void label_compiler(struct labelling *work);
void label_linker(struct labelling *work);

/* The arguments that came and went between two runs of a step, apart from temporary names and the checkout. */
#pragma once
#include "steps/checkouts.h"

struct exec_list VECTOR_OF(const struct exec *);

struct argument_list {
	struct strings words;
	struct strings options; /* for each word that is a number or a switch, the option before it; else empty */
};

/** All zeroes is no change. */
struct argument_diff {
	struct argument_list removed, added;
	char *old_program, *new_program; /* NULL unless the program came from another folder */
};

/** Each side has an exec. The script after a shell's -c counts word by word. */
struct argument_diff argument_diff_of(const struct exec_list *old, const struct exec_list *new,
                                      const struct checkouts *checkouts);
/** A copy of the words that `keeps` accepts. `option` is as in struct argument_list. */
struct argument_diff argument_diff_select(const struct argument_diff *diff,
                                          bool (*keeps)(const void *context, const char *word,
                                                        const char *option),
                                          const void *context);
void argument_diff_deinit(struct argument_diff *diff);
/** Drops the files that are named after a label's own, as a.o and a.d are after that of "cc a.c". */
void argument_diff_drop_own_files(struct argument_diff *diff, struct slice subject);

static inline bool argument_diff_is_empty(const struct argument_diff *diff)
{
	return !diff->removed.words.count && !diff->added.words.count && !diff->new_program;
}

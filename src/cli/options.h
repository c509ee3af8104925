/* Command-line options. One table per group drives both the parsing and --help. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "base/vector.h"

/** Borrowed from argv. */
struct arguments VECTOR_OF(const char *);

/** Each kind names the type of the field that it sets. */
enum option_kind {
	OPTION_FLAG,     /* bool */
	OPTION_TEXT,     /* const char * */
	OPTION_TEXTS,    /* struct arguments: the option may be repeated */
	OPTION_CHOICE,   /* int: the index of the word among those of `value`, which reads "a|b|c" */
	OPTION_FORMAT,   /* enum format: one of those that `value` lists in the same way */
	OPTION_NUMBER,   /* size_t */
	OPTION_LIMIT,    /* size_t: a number, or "all" for SIZE_MAX */
	OPTION_DURATION, /* int64_t nanoseconds */
};

struct option_spec {
	const char *name; /* without the dashes; NULL ends a table */
	char letter;      /* or 0 */
	enum option_kind kind;
	size_t offset;     /* of the field, in the struct that the table describes */
	const char *value; /* its name in --help; NULL for a flag */
	const char *help;
};

struct option_group {
	const char *title; /* NULL ends a list of groups */
	const struct option_spec *specs;
	size_t offset;  /* of the struct that the table describes, in the command's settings */
	bool is_detail; /* `exectime --help` leaves it to the command's own help */
};

struct parsed_options {
	struct arguments operands;
	size_t before_dashes; /* how many operands came before a "--" that more operands follow; else 0 */
	bool wants_help, wants_version, no_redact;
	bool wants_document; /* --format names one that is not for a terminal */
};

/**
 * Sets the fields of `settings` that argv[1..] names. Options may follow operands, unless `stop_at_operand`.
 * Call options_deinit() whether or not this succeeds.
 */
MUST_CHECK struct error *options_parse(const struct option_group *groups, bool stop_at_operand, int argc,
                                       char **argv, void *settings, struct parsed_options *out);
void options_deinit(const struct option_group *groups, void *settings, struct parsed_options *parsed);
void options_print_help(const struct option_group *groups, bool with_details, FILE *out);

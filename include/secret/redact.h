/*
 * Masks likely secrets. docs/secrets.md lists the rules.
 *
 * Text is masked where it enters the program: in the model for commands and their contexts, in the recorder as
 * it writes the log, and where a script or a job's output is read. Reports therefore mask nothing themselves.
 */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

/** What replaces a secret. It is shortened for one of under three bytes, so masking never lengthens a text. */
#define REDACT_MASK "***"

/** Turns masking off for the whole process. Call it before any thread starts. */
void redact_disable(void);
bool redact_is_enabled(void);
/**
 * Given NAME=VALUE from an environment, masks that value from now on if the name is a secret's. No other thread
 * may be masking.
 */
void redact_learn_variable(struct slice variable);

enum redact_kind {
	REDACT_FOLDER,  /* only known values and tokens: exectime opens scripts by such paths, and compares them */
	REDACT_NAME,    /* also random words */
	REDACT_MESSAGE, /* also what a single word reveals, such as --token=VALUE or a URL's password */
	REDACT_SCRIPT,  /* every rule, with the text split as a shell would split it */
	REDACT_TRACE,   /* every rule, in the quoted strings of a line of an strace log */
};

/** Masks `text` in place, and returns its new length. */
size_t redact_in_place(char *text, size_t length, enum redact_kind kind);
/** Appends a masked copy. */
void redact_add(struct buffer *out, struct slice text, enum redact_kind kind);
/**
 * Masks arguments in place, and returns their new length. Each is followed by a NUL, and their number stays the
 * same. `cut_arguments` is as in struct event_exec. `*fingerprint` becomes a hash of the masked bytes, or 0 if
 * there are none. It must never be written out, since it would let a reader test guesses.
 */
size_t redact_argv(char *arguments, size_t length, uint64_t cut_arguments, uint64_t *fingerprint);
/** Like redact_argv(), with only the known values. It is far quicker. */
size_t redact_known_values(char *arguments, size_t length, uint64_t *fingerprint);

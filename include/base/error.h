/*
 * A failure of input, output or usage, on its way up to the command line. NULL is success.
 * A message names the cause and then, after a semicolon, the remedy. It may quote a log: it is escaped when
 * it is printed.
 */
#pragma once
#include "base/alloc.h"

struct error {
	int system_code; /* errno, or 0 */
	char *message;
};

NEVER_NULL MUST_CHECK struct error *error_format(const char *format, ...) PRINTF_LIKE(1);
/** The message, then what errno says, then the usual remedy for that errno if it has one. */
NEVER_NULL MUST_CHECK struct error *error_errno(const char *format, ...) PRINTF_LIKE(1);
/** Returns `first`, or `second` if there is no first; destroys the one that is not returned. */
MUST_CHECK struct error *error_first(struct error *first, struct error *second);
void error_destroy(struct error *error);

/** Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                              \
	do {                                                                                                       \
		struct error *try_error = (call);                                                                      \
		if (try_error)                                                                                         \
			return try_error;                                                                                  \
	} while (0)

/* Where a shell script, a Makefile or a Python program was when it started a process. Plain data. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

enum script_language {
	SCRIPT_SHELL,
	SCRIPT_MAKE,
	SCRIPT_PYTHON,
	SCRIPT_LANGUAGE_COUNT,
};

/** As the recorded log and the JSON spell it. */
static inline const char *script_language_name(enum script_language language)
{
	static const char *const names[SCRIPT_LANGUAGE_COUNT] = {"shell", "make", "python"};
	return names[language];
}

struct script_frame {
	enum script_language language;
	uint32_t line;         /* 0 if it is not known */
	struct slice file;     /* absolute; empty if it is not known */
	struct slice function; /* a shell function, a make target or a Python function; may be empty */
	uint64_t file_digest;  /* digest_of() the whole file as it was when recorded; 0 if it is not known */
	bool is_library;       /* the language's own library or an installed package, and not the user's code */
};

struct script_stack {
	uint32_t count;
	struct script_frame frames[]; /* innermost first */
};

/** The innermost frame in the user's own code, if its file and line are known; else NULL. `stack` may be NULL.
 */
static inline const struct script_frame *script_stack_site(const struct script_stack *stack)
{
	for (uint32_t i = 0; stack && i < stack->count; i++)
		if (!stack->frames[i].is_library)
			return stack->frames[i].line && stack->frames[i].file.length ? &stack->frames[i] : NULL;
	return NULL;
}

/* Where a shell script, a build file or a Python program was when it started a process. Plain data. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

enum script_language {
	SCRIPT_SHELL,
	SCRIPT_MAKE,
	SCRIPT_PYTHON,
	/* These occur only in definitions. */
	SCRIPT_CMAKE,
	SCRIPT_MESON,
	SCRIPT_NINJA,
	SCRIPT_NPM,
	SCRIPT_LANGUAGE_COUNT,
};

/** As the recorded log and the JSON spell it. */
static inline const char *script_language_name(enum script_language language)
{
	static const char *const names[SCRIPT_LANGUAGE_COUNT] = {"shell", "make",  "python", "cmake",
	                                                         "meson", "ninja", "npm"};
	return names[language];
}

/** What the recorder knows about a frame. A frame with none of the first four is the user's own code. */
enum script_flag {
	SCRIPT_LIBRARY = 1 << 0,    /* the language's own library, or a package for other programs to use */
	SCRIPT_INSTALLED = 1 << 1,  /* an installed program, or a script of a version manager */
	SCRIPT_GENERATED = 1 << 2,  /* a tool wrote the file or, in a definition, the rule */
	SCRIPT_HELPER = 1 << 3,     /* the line only runs the arguments of its function or script */
	SCRIPT_DEFINITION = 1 << 4, /* not a frame of an interpreter, but the place that defines the job's target */
	SCRIPT_POOLED = 1 << 5,     /* the job is in a pool of ninja, or its makefile has .NOTPARALLEL */
};
#define SCRIPT_FLAG_COUNT 6

/** The key in the recorded log of the flag `1 << bit`. */
static inline const char *script_flag_name(unsigned bit)
{
	static const char *const names[SCRIPT_FLAG_COUNT] = {"library", "installed",  "generated",
	                                                     "helper",  "definition", "pooled"};
	return names[bit];
}

struct script_frame {
	enum script_language language;
	uint32_t line;         /* 0 if it is not known */
	struct slice file;     /* absolute; empty if it is not known */
	struct slice function; /* a shell or Python function, or a target; may be empty */
	uint64_t file_digest;  /* digest_of() the whole file as it was when recorded; 0 if it is not known */
	uint8_t flags;         /* enum script_flag */
};

/** Whether the frame's `function` is the name of a target. */
static inline bool script_frame_has_target(const struct script_frame *frame)
{
	return frame->function.length && (frame->language == SCRIPT_MAKE || frame->flags & SCRIPT_DEFINITION);
}

struct script_stack {
	uint32_t count;
	const struct script_frame *site; /* see script_stack_site() */
	struct script_frame frames[];    /* innermost first; a definition is the last */
};

/**
 * The frame that is the exec's site. It has a file, but may have no line. Returns NULL if the exec has no site,
 * or has that of an ancestor. `stack` may be NULL.
 */
static inline const struct script_frame *script_stack_site(const struct script_stack *stack)
{
	return stack ? stack->site : NULL;
}

/** False for NULL, and for a site that is only the best line there is, as under a bare ./configure. */
static inline bool script_frame_is_maintained(const struct script_frame *frame)
{
	return frame && !(frame->flags & (SCRIPT_LIBRARY | SCRIPT_INSTALLED | SCRIPT_GENERATED));
}

/** Whether a short listing of the stack leaves this frame out. */
static inline bool script_stack_hides(const struct script_stack *stack, const struct script_frame *frame)
{
	return stack->site && frame != stack->site && !script_frame_is_maintained(frame);
}

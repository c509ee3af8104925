/* Allocation that cannot fail: when memory runs out, the program says so and exits with status 2. */
#pragma once
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/compiler.h"

#define NEVER_NULL __attribute__((returns_nonnull))

/** Sets the advice that alloc_failed() prints. The text is not copied. */
void alloc_set_advice(const char *advice);
_Noreturn void alloc_failed(void);
NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *memory, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1);
NEVER_NULL char *xvasprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/** Makes free() return large blocks to the system, which suits work that allocates many arrays in turn. */
void alloc_return_large_blocks(void);

void free_pointee(void *pointer_to_pointer);
void close_pointee(const int *descriptor);

/** Frees a local pointer at the end of its scope. */
#define AUTO_FREE CLEANUP(free_pointee)
/** Closes a local descriptor, unless it is negative, at the end of its scope. */
#define AUTO_CLOSE CLEANUP(close_pointee)

/* The few compiler extensions that the code relies on; gcc and clang have them all. */
#pragma once
#include <errno.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/** Calls `function(&variable)` when the variable leaves its scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))

/** Unrolls the next loop, whose count must be constant. clang does so unasked, and warns if a request fails. */
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 64")
#endif

/* These evaluate an argument twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/** -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/** The result of a system call, which is retried whenever a signal interrupts it. */
#define RETRY_ON_EINTR(call)                                                                                   \
	({                                                                                                         \
		__typeof__(call) retried_result;                                                                       \
		do                                                                                                     \
			retried_result = (call);                                                                           \
		while (retried_result == -1 && errno == EINTR);                                                        \
		retried_result;                                                                                        \
	})

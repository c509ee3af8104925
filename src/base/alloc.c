#include "base/alloc.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *failure_advice;

void alloc_set_advice(const char *advice)
{
	failure_advice = advice;
}

void alloc_failed(void)
{
	fprintf(stderr, "exectime: out of memory; raise the limit%s%s\n", failure_advice ? ", or " : "",
	        failure_advice ? failure_advice : "");
	_exit(2);
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_failed();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	return text;
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *text;
	if (vasprintf(&text, format, arguments) < 0)
		alloc_failed();
	return text;
}

/* Left alone, glibc raises this threshold at each free, and then grows arrays inside a heap full of holes. */
void alloc_return_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
	mallopt(M_MMAP_THRESHOLD, 128 * 1024);
#endif
}

void free_pointee(void *pointer_to_pointer)
{
	free(*(void **)pointer_to_pointer);
}

void close_pointee(const int *descriptor)
{
	if (*descriptor >= 0)
		close(*descriptor);
}

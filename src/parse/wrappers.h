/*
 * What gets wrapped around a log's lines when it is passed on:
 * colour, and a prefix from a CI system or a journal.
 */
#pragma once
#include "base/regex.h"

/**
 * Whether there are terminal escape sequences, or the no-break spaces of a web page.
 * strace escapes both in strings.
 */
bool wrappers_has_decoration(struct slice text);
/** Removes escape sequences and replaces no-break spaces, in place, and returns the new length. */
size_t wrappers_strip_decoration(char *text, size_t length);
/** Removes what `prefix` matches from the start of each line, in place, and returns the new length. */
size_t wrappers_strip_prefix(struct regex *prefix, char *text, size_t length);
/**
 * The pattern of the known prefixes whose removal lets `strace_line` match the most of `lines`, for the caller
 * to free; or NULL if none helps.
 */
char *wrappers_detect(const struct slice *lines, size_t count, struct regex *strace_line);

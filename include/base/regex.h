/* PCRE2 patterns, JIT-compiled where the machine allows. One thread uses a regex at a time. */
#pragma once
#include "base/error.h"
#include "base/slice.h"

struct regex;

enum regex_result {
	REGEX_NO_MATCH,
	REGEX_MATCH,
	REGEX_TOO_HARD, /* the pattern backtracked past the limit: the answer is not known */
};

/**
 * For a pattern that a user typed: in a UTF-8 locale it matches characters. The error says what is wrong and
 * where.
 */
MUST_CHECK struct error *regex_create(const char *pattern, struct regex **out);
/** For a pattern in the source, which is known to compile. It matches bytes. */
NEVER_NULL struct regex *regex_create_builtin(const char *pattern);
void regex_destroy(struct regex *regex);

enum regex_result regex_search(struct regex *regex, struct slice text);
/** A group of the last match; 0 is the whole match. `data` is NULL for a group that did not match. */
struct slice regex_group(const struct regex *regex, unsigned group);

static inline bool regex_matches(struct regex *regex, struct slice text)
{
	return regex_search(regex, text) == REGEX_MATCH;
}

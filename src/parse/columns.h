/* The columns before a line's body: pid, SELinux context, time, delta, call number and instruction pointer. */
#pragma once
#include "base/cursor.h"
#include "layout.h"

/** No timestamp is larger, so that the sum or difference of two cannot overflow. It is in the year 2116. */
#define STAMP_LIMIT ((INT64_C(1) << 62) - 1)
/** The columns of a line take no more than this. */
#define COLUMNS_LENGTH 160

enum body_kind {
	BODY_UNKNOWN, /* a timestamp and then something else, such as the start of a name in a log that was cut off
	               */
	BODY_CALL,    /* name( */
	BODY_RESUMED, /* <... name resumed> */
	BODY_SIGNAL,  /* --- */
	BODY_DEATH,   /* +++ */
	BODY_NOTICE,  /* [ Process PID=... ] */
};

enum call_kind {
	CALL_OTHER,
	CALL_EXECVE,
	CALL_EXECVEAT,
	CALL_FORK, /* and vfork */
	CALL_CLONE,
	CALL_EXIT,
	CALL_EXIT_GROUP,
	CALL_WAIT4, /* and waitpid */
	CALL_WAITID,
	CALL_SIGPROCMASK,
	CALL_CHDIR,
	CALL_FCHDIR,
};

struct columns {
	int32_t tid;   /* or TID_UNNAMED */
	int64_t stamp; /* as printed: since the epoch, since midnight or since the last line */
	enum body_kind kind;
	struct slice body;
	struct slice name, arguments; /* of a call: what follows the "(" or "resumed>" */
};

/**
 * Takes the commonest columns, those of -ttt: perhaps a pid, then ten digits, a point, six digits and a space.
 * False for any others.
 */
static ALWAYS_INLINE bool columns_take_usual(struct cursor *cur, bool has_pid, int32_t *tid, int64_t *stamp)
{
	const char *at = cur->at;
	if (cur->end - at < 4 * WORD_SIZE)
		return false;
	*tid = 0;
	if (has_pid) {
		unsigned digits = word_unmarked_count(word_mark_non_digit(word_load(at)));
		if (digits == 0 || digits > PID_DIGIT_LIMIT || at[digits] != ' ')
			return false;
		*tid = (int32_t)word_decimal(word_load(at), digits);
		for (at += digits + 1; *at == ' ' && at - cur->at <= PID_WIDTH;)
			at++;
	}
	/* The last two digits of the seconds and the six of the fraction make a second word. */
	uint64_t high = word_load(at), low = (word_load(at + 8) & 0xffff) | (word_load(at + 9) & ~UINT64_C(0xffff));
	if (word_mark_non_digit(high) || word_mark_non_digit(low) || at[0] > '3' || at[10] != '.' || at[17] != ' ')
		return false;
	*stamp = (int64_t)(word_decimal(high, 8) * 100000000 + word_decimal(low, 8)) * 1000;
	cur->at = at + 18;
	return true;
}

/** The name of a call, which does not start with a digit. strace writes "???" if it cannot read one. */
static inline struct slice columns_take_name(struct cursor *cur)
{
	static const bool in_name[256] = {['0' ... '9'] = true, ['a' ... 'z'] = true, ['_'] = true, ['?'] = true};
	const char *start = cur->at, *at = start;
	if (!is_digit(cursor_peek(cur)))
		while (at < cur->end && in_name[(unsigned char)*at])
			at++;
	cur->at = at;
	return slice_between(start, at);
}

/** Returns false if strace did not write the line. */
bool columns_parse(const struct layout *layout, struct slice line, struct columns *columns);
/** The part of columns_parse() that follows the columns. */
void columns_parse_body(struct slice body, struct columns *columns);
/** "12" or "12.345", as nanoseconds. */
bool columns_take_seconds(struct cursor *cur, int64_t *ns);
enum call_kind call_kind_of(struct slice name);

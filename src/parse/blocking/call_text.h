/* Picks single values out of the text of a system call. */
#pragma once
#include "base/buffer.h"

/** What follows the first `mark`; empty if there is none. */
struct slice call_text_after(struct slice text, const char *mark);
/** The number at the start of `text`, or -1. */
int64_t call_text_number(struct slice text);
/** The call's result, or -1 if it failed or has not returned. */
int64_t call_text_result(struct slice text);
/** Replaces `out` with the first quoted string, decoded. */
void call_text_string(struct slice text, struct buffer *out);
/** Replaces `out` with the first socket address, as "127.0.0.1:53", "[::1]:80" or a path. */
void call_text_address(struct slice text, struct buffer *out);
/** The first struct timespec or timeval, or INT64_MAX. */
int64_t call_text_duration_ns(struct slice text);

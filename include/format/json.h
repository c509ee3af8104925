/* JSON through Jansson, with long arrays written an element at a time. */
#pragma once
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/vector.h"

/** The version of every document that scripts read: reports, blame and verdicts. */
#define JSON_FORMAT_VERSION 1

/** A string, with U+FFFD for bytes that are not UTF-8. */
json_t *json_from_slice(struct slice text);
/** Likewise, but null if it is empty. */
json_t *json_from_slice_or_null(struct slice text);
/** An integer, or null for UNKNOWN. */
json_t *json_from_measure(int64_t value);
json_t *json_from_strings(const struct strings *strings);
/** Sets a member, and takes ownership of `value`. `key` is ASCII. */
void json_set(json_t *object, const char *key, json_t *value);
/** Appends, and takes ownership of `value`. */
void json_push(json_t *array, json_t *value);

/** Writes on one line, in printable ASCII and with no raw '<', so it suits a terminal or a script element.
 * Takes ownership of `value`. */
void json_write(FILE *out, json_t *value);

/** The same into a buffer. */
void json_add(struct buffer *out, json_t *value);
/** Appends what json_write() writes for json_from_slice(text), for writers that have a string for every exec.
 */
void json_add_string(struct buffer *out, struct slice text);

/** An object whose last member is an array too long to build in memory. */
struct json_stream {
	FILE *out;
	bool has_elements;
};

/** Takes ownership of `head`, which is not empty, writes its members, and opens the array `key`. */
struct json_stream json_stream_begin(FILE *out, json_t *head, const char *key);
/** Writes an object on a line of its own, and takes ownership of it. */
void json_stream_add(struct json_stream *stream, json_t *object);
/** Likewise, with `more` after its members: JSON that is empty or starts with a comma.
 */
void json_stream_add_more(struct json_stream *stream, json_t *object, struct slice more);
/** Closes the array, and opens another after it. */
void json_stream_next_array(struct json_stream *stream, const char *key);
void json_stream_end(struct json_stream *stream);

/* Searches in the text of build files, which the finders of targets share. */
#pragma once
#include "base/cursor.h"
#include "tools/targets.h"

/** Replaces `path` with `name`, taken relative to `folder` unless it is absolute, and returns the file's text.
 */
struct slice build_text_read(struct build_files files, struct slice folder, struct slice name,
                             struct buffer *path);
/** The part of a path before its last slash. */
struct slice build_text_folder(struct slice path);
/** The number, from 1, of the line that `at` points into. */
uint32_t build_text_line_of(struct slice text, const char *at);
/** Moves the cursor past the next occurrence of `wanted`, and returns its start; or NULL. */
const char *build_text_next(struct cursor *cur, struct slice wanted);

/**
 * Returns the line of the only call `FUNCTION(NAME ...)` whose function is accepted, or 0 if there are none or
 * several. The name may be quoted. This suits both CMake and Meson.
 */
uint32_t build_text_only_call(struct slice text, struct slice name, bool (*accepts)(struct slice function));

/** A string of a JSON document. Reading only these is many times faster than parsing it. */
struct json_word {
	struct slice quoted;
	int depth; /* how many objects and arrays it is in */
	bool is_key;
};

/** `word` starts as zeroes, and keeps the depth between calls. Returns false at the end of the text. */
bool json_word_next(struct cursor *cur, struct json_word *word);
/** Replaces `out` with the string, without its quotes and escapes, and returns it. */
struct slice json_word_text(const struct json_word *word, struct buffer *out);

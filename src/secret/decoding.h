/* Takes one layer of quoting off a text, and remembers where each byte came from, so that it can be masked
 * there. */
#pragma once
#include "base/buffer.h"
#include "base/vector.h"

/** The bytes of the outermost text that one decoded byte stands for. */
struct byte_origin {
	uint32_t start, end; /* no line of a log is longer */
};

/** Borrowed text, at some depth of quoting. */
struct decoded {
	struct slice text;
	const struct byte_origin
	    *origins;  /* one for each byte; NULL if the text is a plain part of the outermost */
	size_t offset; /* of such a plain part */
	bool is_cut;   /* more of it followed */
	bool expands;  /* a shell would put a variable's value in place of each $NAME in it */
};

struct byte_origin decoded_origin(const struct decoded *decoded, const char *byte);
/** Whether a quote stood between this byte and the one before it. */
bool decoded_had_quote_before(const struct decoded *decoded, const char *byte);

/** Whether decoding removed bytes from inside the text. */
bool decoded_is_rewritten(const struct decoded *decoded);

/** Set `source`, and zero the rest. It owns what it decodes, which is valid until the next call. */
struct decoder {
	const struct decoded *source;
	size_t position;
	struct buffer text;
	VECTOR(struct byte_origin) origins;
};

void decoder_deinit(struct decoder *decoder);

enum word_start {
	WORD_NONE, /* the text has ended */
	WORD_IN_COMMAND,
	WORD_STARTS_LINE,
	WORD_STARTS_COMMAND, /* after ; | or & */
};

/** The length of the start of `text` that splitting leaves as it is. If that is all, it is one plain word. */
size_t decoder_plain_length(struct slice text);
/**
 * The next word as a shell reads it, without its quotes. A string in a list or in JSON is a word too. A quote
 * that is never closed runs to the end.
 */
enum word_start decoder_next_word(struct decoder *decoder, struct decoded *word);
/** The next string in double quotes, with strace's escapes decoded. False if there is none. */
bool decoder_next_strace_string(struct decoder *decoder, struct decoded *string);
/** The whole source with each %XX decoded. False if it has none. */
bool decoder_undo_percents(struct decoder *decoder, struct decoded *out);

#include "decoding.h"

#include "base/quoted.h"

#define WORD_ENDS " \t\r\n;|&"
#define QUOTING "\"'\\"

struct byte_origin decoded_origin(const struct decoded *decoded, const char *byte)
{
	uint32_t index = (uint32_t)(byte - decoded->text.data), plain = (uint32_t)decoded->offset + index;
	return decoded->origins ? decoded->origins[index] : (struct byte_origin){plain, plain + 1};
}

bool decoded_had_quote_before(const struct decoded *decoded, const char *byte)
{
	return byte > decoded->text.data && byte < slice_end(decoded->text) &&
	       decoded_origin(decoded, byte - 1).end != decoded_origin(decoded, byte).start;
}

bool decoded_is_rewritten(const struct decoded *decoded)
{
	size_t length = decoded->text.length;
	return decoded->origins && length && decoded->origins[length - 1].end - decoded->origins[0].start != length;
}

void decoder_deinit(struct decoder *decoder)
{
	buffer_deinit(&decoder->text);
	VECTOR_FREE(&decoder->origins);
}

static bool at_end(const struct decoder *decoder)
{
	return decoder->position >= decoder->source->text.length;
}

/* NUL past the end. */
static char peek(const struct decoder *decoder, size_t ahead)
{
	struct slice text = decoder->source->text;
	return decoder->position + ahead < text.length ? text.data[decoder->position + ahead] : '\0';
}

/* Writes `byte` in place of the next `length` bytes of the source. */
static void emit(struct decoder *decoder, char byte, size_t length)
{
	const char *from = decoder->source->text.data + decoder->position;
	buffer_add_char(&decoder->text, byte);
	VECTOR_PUSH(&decoder->origins, {decoded_origin(decoder->source, from).start,
	                                decoded_origin(decoder->source, from + length - 1).end});
	decoder->position += length;
}

/* The rest of the source, up to the first of `stops`. */
static ALWAYS_INLINE struct slice peek_until(const struct decoder *decoder, const char *stops)
{
	return slice_until(slice_drop(decoder->source->text, decoder->position), stops);
}

/* Writes the next `length` bytes of the source as they are. */
static void copy(struct decoder *decoder, size_t length)
{
	const struct decoded *source = decoder->source;
	buffer_add(&decoder->text, (struct slice){source->text.data + decoder->position, length});
	VECTOR_RESERVE(&decoder->origins, decoder->origins.count + length);
	struct byte_origin *origins = decoder->origins.items + decoder->origins.count;
	if (source->origins) {
		memcpy(origins, source->origins + decoder->position, length * sizeof(*origins));
	} else {
		uint32_t start = (uint32_t)(source->offset + decoder->position);
		for (uint32_t i = 0; i < length; i++)
			origins[i] = (struct byte_origin){start + i, start + i + 1};
	}
	decoder->origins.count += length;
	decoder->position += length;
}

/* At a backslash. One at the end of a line joins it to the next. */
static void take_escape(struct decoder *decoder)
{
	char next = peek(decoder, 1);
	if (next == '\n' || !next)
		decoder->position += next ? 2 : 1;
	else
		emit(decoder, next, 2);
}

/* After the opening quote. `escapes` are the bytes that a backslash stands for in it. */
static void take_quoted(struct decoder *decoder, char quote, const char *escapes, bool *expands)
{
	while (!at_end(decoder) && peek(decoder, 0) != quote) {
		bool is_escape = peek(decoder, 0) == '\\' && is_one_of(peek(decoder, 1), escapes);
		if (peek(decoder, is_escape) == '$' && (is_escape || quote == '\''))
			*expands = false;
		if (is_escape)
			take_escape(decoder);
		else
			copy(decoder, MAX(peek_until(decoder, QUOTING "$").length, 1));
	}
	decoder->position += !at_end(decoder);
}

/* After a closing quote: ["a", "b"] has two words, while env["NAME"]="value" is one. */
static bool pass_list_punctuation(struct decoder *decoder)
{
	size_t start = decoder->position;
	while (is_one_of(peek(decoder, 0), ",)}") ||
	       (peek(decoder, 0) == ']' && !is_one_of(peek(decoder, 1), "=[")))
		decoder->position++;
	return decoder->position > start;
}

static enum word_start pass_separators(struct decoder *decoder)
{
	enum word_start start = WORD_IN_COMMAND;
	for (; !at_end(decoder); decoder->position++) {
		char byte = peek(decoder, 0);
		if (byte == '\\' && peek(decoder, 1) == '\n')
			decoder->position++;
		else if (!is_one_of(byte, WORD_ENDS))
			return start;
		else if (is_one_of(byte, "\n;|&"))
			start = MAX(start, byte == '\n' ? WORD_STARTS_LINE : WORD_STARTS_COMMAND);
	}
	return WORD_NONE;
}

size_t decoder_plain_length(struct slice text)
{
	return slice_until(text, WORD_ENDS QUOTING).length;
}

static struct decoded result(const struct decoder *decoder, bool expands)
{
	return (struct decoded){buffer_slice(&decoder->text), decoder->origins.items,
	                        .is_cut = decoder->source->is_cut && at_end(decoder), .expands = expands};
}

/* A word without quotes or escapes needs no copy. */
static bool take_plain_word(struct decoder *decoder, struct decoded *word)
{
	const struct decoded *source = decoder->source;
	struct slice text = peek_until(decoder, WORD_ENDS QUOTING);
	if (is_one_of(peek(decoder, text.length), QUOTING))
		return false;
	size_t start = decoder->position;
	decoder->position += text.length;
	*word = (struct decoded){text, source->origins ? source->origins + start : NULL, source->offset + start,
	                         .is_cut = source->is_cut && at_end(decoder), .expands = true};
	return true;
}

enum word_start decoder_next_word(struct decoder *decoder, struct decoded *word)
{
	enum word_start start = pass_separators(decoder);
	if (start && take_plain_word(decoder, word))
		return start;
	decoder->text.length = decoder->origins.count = 0;
	bool expands = true;
	while (!at_end(decoder) && !is_one_of(peek(decoder, 0), WORD_ENDS)) {
		char byte = peek(decoder, 0);
		bool is_c_string = byte == '$' && peek(decoder, 1) == '\''; /* bash's $'a\'b' */
		if (byte == '\\') {
			expands &= peek(decoder, 1) != '$';
			take_escape(decoder);
		} else if (byte == '"' || byte == '\'' || is_c_string) {
			decoder->position += 1 + is_c_string;
			take_quoted(decoder, is_c_string ? '\'' : byte,
			            is_c_string   ? "'\\"
			            : byte == '"' ? "\"\\$`\n"
			                          : "",
			            &expands);
			if (pass_list_punctuation(decoder))
				break;
		} else {
			copy(decoder, MAX(peek_until(decoder, WORD_ENDS QUOTING "$").length, 1));
		}
	}
	*word = result(decoder, expands);
	return start;
}

bool decoder_next_strace_string(struct decoder *decoder, struct decoded *string)
{
	struct slice source = decoder->source->text;
	decoder->position += slice_until(slice_drop(source, decoder->position), "\"").length + 1;
	if (at_end(decoder))
		return false;
	decoder->text.length = decoder->origins.count = 0;
	while (!at_end(decoder) && peek(decoder, 0) != '"') {
		const char *start = source.data + decoder->position;
		struct cursor cur = {start + 1, slice_end(source)};
		char byte = *start == '\\' && !cursor_at_end(&cur) ? quoted_take_escape(&cur) : *start;
		emit(decoder, byte, (size_t)(cur.at - start));
	}
	*string = result(decoder, false);
	string->is_cut = at_end(decoder) || slice_starts_with(slice_drop(source, decoder->position), "\"...");
	decoder->position++;
	return true;
}

bool decoder_undo_percents(struct decoder *decoder, struct decoded *out)
{
	struct slice source = decoder->source->text;
	if (!slice_find(source, "%"))
		return false;
	while (!at_end(decoder)) {
		int high = hex_digit_value(peek(decoder, 1)), low = hex_digit_value(peek(decoder, 2));
		if (peek(decoder, 0) == '%' && high >= 0 && low >= 0)
			emit(decoder, (char)(high * 16 + low), 3);
		else
			emit(decoder, peek(decoder, 0), 1);
	}
	*out = result(decoder, decoder->source->expands);
	return out->text.length < source.length;
}

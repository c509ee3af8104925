#include "key_values.h"

#include "base/quoted.h"
#include "event/event.h"

/* `cur` is just past the opening quote. */
static bool skip_string(struct cursor *cur)
{
	while (cursor_skip_past(cur, '"')) {
		const char *quote = cur->at - 1, *escapes = quote;
		while (escapes[-1] == '\\')
			escapes--;
		if ((quote - escapes) % 2 == 0)
			return true;
	}
	return false;
}

static ALWAYS_INLINE void skip_until(struct cursor *cur, char stop)
{
	for (unsigned plain = WORD_SIZE; plain == WORD_SIZE && cur->end - cur->at >= WORD_SIZE; cur->at += plain) {
		uint64_t word = word_load(cur->at);
		plain = word_unmarked_count(word_mark_byte(word, ' ') | word_mark_byte(word, stop));
	}
	while (!cursor_at_end(cur) && *cur->at != ' ' && *cur->at != stop)
		cur->at++;
}

bool key_value_next(struct cursor *cur, struct key_value *pair)
{
	cursor_skip_blanks(cur);
	if (cursor_at_end(cur))
		return false;
	struct cursor in = *cur;
	skip_until(&in, '=');
	pair->key = slice_between(cur->at, in.at);
	cursor_skip_char(&in, '=');
	const char *value = in.at;
	if (!cursor_skip_char(&in, '"'))
		skip_until(&in, ' ');
	else if (!skip_string(&in))
		return false;
	pair->value = slice_between(value, in.at);
	*cur = in;
	return true;
}

/* Unix time in nanoseconds has one digit more than cursor_decimal() takes. Two results can still be added. */
int64_t key_value_number(const struct key_value *pair)
{
	struct cursor cur = cursor_from_slice(pair->value);
	int64_t number, quintillions = 0;
	if (pair->value.length == 19 && is_one_of(cursor_peek(&cur), "123"))
		quintillions = *cur.at++ - '0';
	if (!cursor_decimal(&cur, &number) || !cursor_at_end(&cur))
		return UNKNOWN;
	return quintillions * NS_PER_SECOND * NS_PER_SECOND + number;
}

int32_t key_value_pid(const struct key_value *pair)
{
	int64_t number = key_value_number(pair);
	return number > 0 && number <= INT32_MAX ? (int32_t)number : TID_UNNAMED;
}

void key_value_add_text(const struct key_value *pair, struct buffer *out)
{
	struct cursor cur = cursor_from_slice(pair->value);
	if (!cursor_skip_char(&cur, '"')) {
		buffer_add(out, pair->value);
	} else if (!memchr(pair->value.data, '\\', pair->value.length) &&
	           !memchr(pair->value.data, 0, pair->value.length)) {
		buffer_add(out, slice_between(cur.at, cur.end - 1));
	} else {
		buffer_reserve(out, pair->value.length);
		quoted_take(&cur, '"', out);
	}
}

uint32_t key_value_positive(const struct key_value *pair)
{
	int64_t number = key_value_number(pair);
	return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

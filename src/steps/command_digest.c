#include "steps/command_digest.h"

#include "base/cursor.h"
#include "base/digest.h"
#include "secret/redact.h"
#include "secret/secrets.h"

#define MIN_GENERATED_DIGITS 4
#define MIN_GENERATED_LENGTH 6

/* Takes the letters and digits at the front, and returns whether they could be a pid, a hash or a random name.
 */
static bool take_generated(struct cursor *cur)
{
	const char *start = cur->at;
	size_t digits = 0, lower = 0, inner_upper = 0;
	for (char c; is_alphanumeric(c = cursor_peek(cur)); cur->at++) {
		digits += is_digit(c);
		lower += is_lower(c);
		inner_upper += is_upper(c) && cur->at > start;
	}
	/* People choose round numbers, as in --iterations 2500, and only one pid in a hundred is round. */
	if (digits == (size_t)(cur->at - start) && slice_ends_with(slice_between(start, cur->at), "00"))
		return false;
	return digits >= MIN_GENERATED_DIGITS ||
	       (cur->at - start >= MIN_GENERATED_LENGTH && (digits || (lower && inner_upper)));
}

/* The label names the file that matters, and one more object on a linker's line does not change how the
 * linker works. */
static bool names_a_file(struct slice word)
{
	if (word.data[0] == '-' || slice_find(word, "="))
		return false;
	const char *dot = slice_find_last(word, ".");
	return slice_find(word, "/") || (dot && dot + 1 < slice_end(word) && !is_digit(dot[1]));
}

static void add_word(struct buffer *out, struct slice word)
{
	if (!word.length || names_a_file(word))
		return;
	struct cursor cur = cursor_from_slice(word);
	while (!cursor_at_end(&cur) && cursor_peek(&cur) != '/') {
		const char *start = cur.at;
		bool is_generated = cursor_skip(&cur, REDACT_MASK) || take_generated(&cur);
		cur.at += cur.at == start;
		buffer_add(out, is_generated ? SLICE("*") : slice_between(start, cur.at));
	}
	buffer_add_char(out, ' ');
}

uint32_t command_digest(const struct exec *exec, struct buffer *scratch)
{
	scratch->length = 0;
	struct slice all = exec_arguments(exec), rest = all, argument, word;
	/* A token may rotate, and a digest would let anyone test guesses at it. */
	AUTO_FREE bool *is_secret = secrets_find_in_arguments(all, exec_extras(exec)->cut_arguments);
	for (size_t i = 0; slice_split(&rest, '\0', &argument); i++)
		while (i > 0 && !exec_argument_is_cut(exec, i) && slice_split(&argument, ' ', &word))
			if (!is_secret || !memchr(is_secret + (word.data - all.data), true, word.length))
				add_word(scratch, word);
	return (uint32_t)(digest_of(buffer_slice(scratch)) >> 32);
}

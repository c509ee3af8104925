#include "known_values.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "in_word.h"
#include "random_words.h"

#define MIN_LENGTH 8
/* Test databases have passwords such as "postgres", which would otherwise hide the program of that name. */
#define MIN_PLAIN_WORD_LENGTH 9
/* Of one line of a value that has several, such as a private key. */
#define MIN_LINE_LENGTH 20
#define MIN_CUT_LENGTH 4
/* A job may make a new token for each command. Past this many, the newer half is reused in turn. */
#define MAX_VALUES 1024
#define SEEN_SLOTS 1024

static struct {
	struct slice values[MAX_VALUES];
	size_t count, added;
	/* The recorder offers every variable of every exec, so hashes are kept of ordinary names and of whole
	 * secret variables. */
	uint64_t seen[SEEN_SLOTS];
} known;

static bool is_path(struct slice value)
{
	if (slice_starts_with(value, "./") || slice_starts_with(value, "../") || slice_starts_with(value, "~/"))
		return true;
	if (slice_starts_with(value, "/")) /* base64 may start with a slash too */
		return random_word_find(value, value.data, false).data != value.data + 1;
	struct slice name = slice_basename(value), stem = slice_until(name, ".");
	size_t extension = name.length - stem.length;
	return name.length < value.length && extension > 1 && extension <= strlen(".json") &&
	       !slice_find(value, ":");
}

static void add_value(struct slice value)
{
	for (size_t i = 0; i < known.count; i++)
		if (slice_equals(known.values[i], value))
			return;
	size_t slot = known.count < MAX_VALUES ? known.count++ : MAX_VALUES / 2 + known.added % (MAX_VALUES / 2);
	known.added++;
	free((char *)known.values[slot].data);
	known.values[slot] = (struct slice){slice_dup(value), value.length};
}

static bool was_seen(struct slice text)
{
	uint64_t hash = hash_add(0, text);
	return known.seen[hash % SEEN_SLOTS] == hash;
}

static void learn_value(struct slice value, enum secrecy secrecy)
{
	bool is_plain_word = slice_span(value, "abcdefghijklmnopqrstuvwxyz") == value.length;
	if (value.length < (is_plain_word ? MIN_PLAIN_WORD_LENGTH : MIN_LENGTH) ||
	    !secret_judge_value(secrecy, value, false) || is_path(value))
		return;
	add_value(value);
	for (struct slice line; slice_split(&value, '\n', &line);)
		if ((line = slice_trim(line)).length >= MIN_LINE_LENGTH && !slice_starts_with(line, "-----"))
			add_value(line);
}

static bool names_an_address(struct slice name)
{
	for (struct slice part; slice_split(&name, '_', &part);)
		if (slice_is_in_list(part, "URL URI DSN PROXY CONNECTION CONN url uri proxy"))
			return true;
	return false;
}

/* A script may take the password out of an address such as DATABASE_URL, and pass it on by itself. */
static void learn_parts(struct slice value)
{
	struct secret_marks marks = {value.length};
	secret_mark_in_word(&marks, &(struct decoded){value}, value.length);
	AUTO_FREE bool *is_secret = marks.is_secret;
	for (size_t start = 0, end; is_secret && start < value.length; start = end) {
		end = secret_marks_run_end(&marks, start);
		if (is_secret[start])
			learn_value(slice_until(slice_drop(slice_take(value, end), start), ";"), SECRECY_CERTAIN);
	}
}

void known_values_learn(struct slice variable)
{
	const char *sign = memchr(variable.data, '=', variable.length);
	if (!sign || (size_t)(slice_end(variable) - sign) <= MIN_LENGTH)
		return;
	struct slice name = slice_between(variable.data, sign);
	if (was_seen(name) || was_seen(variable))
		return;
	enum secrecy secrecy = secret_judge_variable(name);
	bool is_address = names_an_address(name);
	uint64_t hash = hash_add(0, secrecy || is_address ? variable : name);
	known.seen[hash % SEEN_SLOTS] = hash;

	struct slice value = slice_trim(slice_between(sign + 1, slice_end(variable)));
	learn_value(value, secrecy);
	if (is_address)
		learn_parts(value);
}

size_t known_values_version(void)
{
	return known.added;
}

static void mark_start_at_cut(struct secret_marks *marks, const struct decoded *text, struct slice value)
{
	for (size_t length = MIN(value.length - 1, text->text.length); length >= MIN_CUT_LENGTH; length--) {
		struct slice end = slice_drop(text->text, text->text.length - length);
		if (end.data[0] == value.data[0] && slice_equals(end, slice_take(value, length))) {
			secret_mark(marks, text, end);
			return;
		}
	}
}

void known_values_mark(struct secret_marks *marks, const struct decoded *text)
{
	for (const struct slice *value = known.values; value < known.values + known.count; value++) {
		struct slice rest = text->text;
		for (const char *found; rest.length >= value->length &&
		                        (found = memmem(rest.data, rest.length, value->data, value->length));) {
			secret_mark(marks, text, (struct slice){found, value->length});
			rest = slice_between(found + value->length, slice_end(rest));
		}
		if (text->is_cut)
			mark_start_at_cut(marks, text, *value);
	}
}

#include "secret/redact.h"

#include "base/hash.h"
#include "in_word.h"
#include "known_values.h"
#include "search.h"

#define HARMLESS_SLOTS 256

static bool is_disabled;

void redact_disable(void)
{
	is_disabled = true;
}

bool redact_is_enabled(void)
{
	return !is_disabled;
}

void redact_learn_variable(struct slice variable)
{
	if (!is_disabled)
		known_values_learn(variable);
}

/* Replaces each run of marked bytes, frees the marks, and returns the new length. */
static size_t apply_marks(char *text, struct secret_marks *marks, uint64_t *fingerprint)
{
	AUTO_FREE bool *is_secret = marks->is_secret;
	*fingerprint = 0;
	if (!is_secret)
		return marks->length;
	size_t kept = 0;
	for (size_t start = 0, end; start < marks->length; start = end) {
		end = secret_marks_run_end(marks, start);
		struct slice run = {text + start, end - start};
		if (is_secret[start]) {
			/* The recorder's logs are masked a second time when they are read. */
			if (slice_span(run, "*") < run.length)
				*fingerprint = hash_add(*fingerprint, run);
			run = slice_take(SLICE(REDACT_MASK), run.length);
		}
		memmove(text + kept, run.data, run.length);
		kept += run.length;
	}
	return kept;
}

static void mark_message(struct secret_marks *marks, struct slice text)
{
	for (struct slice rest = text, word; slice_split(&rest, ' ', &word);) {
		/* Messages put names in quotes, and go on after them. */
		word = slice_until(slice_drop(word, slice_span(word, "'`")), "'`");
		struct decoded decoded = {word, .offset = (size_t)(word.data - text.data)};
		secret_mark_in_word(marks, &decoded, word.length);
	}
}

size_t redact_in_place(char *text, size_t length, enum redact_kind kind)
{
	if (is_disabled || !length)
		return length;
	/* Every exec has a path and a folder, and they repeat, so texts that held no secret are remembered. */
	static _Thread_local uint64_t harmless[HARMLESS_SLOTS];
	uint64_t hash = hash_add(hash_add_word(kind, known_values_version() << 8), (struct slice){text, length});
	if (hash && harmless[hash % HARMLESS_SLOTS] == hash)
		return length;
	struct secret_marks marks = {length, .has_general_rules = true};
	struct decoded whole = {{text, length}};
	if (kind == REDACT_FOLDER)
		known_values_mark(&marks, &whole);
	else
		secret_mark_anywhere(&marks, &whole);
	if (kind == REDACT_FOLDER || kind == REDACT_NAME)
		secret_mark_tokens(&marks, &whole);
	else if (kind == REDACT_MESSAGE)
		mark_message(&marks, whole.text);
	else if (kind == REDACT_SCRIPT)
		secret_search_script(&marks, whole.text);
	else if (kind == REDACT_TRACE)
		secret_search_trace(&marks, whole.text);
	if (!marks.is_secret)
		harmless[hash % HARMLESS_SLOTS] = hash;
	uint64_t unused;
	return apply_marks(text, &marks, &unused);
}

void redact_add(struct buffer *out, struct slice text, enum redact_kind kind)
{
	size_t start = out->length;
	buffer_add(out, text);
	if (text.length)
		out->length = start + redact_in_place(out->data + start, text.length, kind);
}

size_t redact_argv(char *arguments, size_t length, uint64_t cut_arguments, uint64_t *fingerprint)
{
	struct secret_marks marks = {length, .has_general_rules = true};
	if (!is_disabled && length)
		secret_search_arguments(&marks, (struct slice){arguments, length}, cut_arguments);
	return apply_marks(arguments, &marks, fingerprint);
}

size_t redact_known_values(char *arguments, size_t length, uint64_t *fingerprint)
{
	struct secret_marks marks = {length};
	known_values_mark(&marks, &(struct decoded){{arguments, length}});
	return apply_marks(arguments, &marks, fingerprint);
}

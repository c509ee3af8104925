/*
 * Applies the rules that span words, such as an option and its value. Then it splits each word in turn, as a
 * shell would, and does the same to the parts: any argument may be a script for some program.
 */
#include "secret/secrets.h"

#include <ctype.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "known_values.h"
#include "random_words.h"
#include "search.h"

/* Each layer of real quoting lengthens the next, so no command has this many. What is deeper is masked whole.
 */
#define MAX_DEPTH 24
/* A layer of %XX adds only two bytes to the input but costs a copy of the word, so it counts as several layers.
 */
#define PERCENT_DEPTH 5

#define HARMLESS_SLOTS 4096

/* What one word implies about the next. */
struct expectation {
	enum secrecy secrecy;
	enum secret_form form;
	bool may_be_on_next_line; /* after the colon of a JSON member */
	bool may_be_a_file;       /* after what may be a compiler's option with its operand glued on: -lsecret */
};

/* The words of one text, or the arguments of an exec. */
struct word_sequence {
	struct secret_marks *marks;
	unsigned depth;
	bool is_script;
	struct slice arguments; /* all of them, if the words are arguments in which to find random words */
	/* These start anew with each command. */
	size_t word_count;
	uint64_t contexts; /* see secret_contexts_of() */
	struct expectation expected;
	struct {
		char bytes[64];
		size_t length;
	} last_word; /* its end */
	bool follows_shell, next_is_script;
};

static void search_word(struct secret_marks *marks, const struct decoded *word, bool is_script, unsigned depth);

static bool looks_like_option(struct slice word)
{
	return slice_starts_with(word, "--") || (word.length == 2 && word.data[0] == '-');
}

static void mark_in_form(struct secret_marks *marks, const struct decoded *word, struct slice value,
                         struct expectation expected)
{
	if (expected.form == SECRET_HEX_KEY) {
		secret_mark(marks, word, secret_hex_key(value));
		return;
	}
	if (expected.form == SECRET_LOGIN_AT_HOST) {
		if (!slice_find(value, "://") && (slice_find(value, "@") || word->is_cut))
			secret_mark_login(marks, word, value);
		return;
	}
	if (expected.form == SECRET_AFTER_COLON || expected.form == SECRET_AFTER_EQUALS) {
		struct slice name = slice_until(value, expected.form == SECRET_AFTER_COLON ? ":" : "=");
		if (expected.form == SECRET_AFTER_COLON) /* some services take a token for the user's name */
			secret_mark_value(marks, word, name, SECRECY_POSSIBLE);
		value = slice_drop(value, name.length + 1);
	}
	secret_mark_value(marks, word, value, expected.secrecy);
}

/* Marks the word if the one before announced it. */
static void take_expected(struct word_sequence *words, const struct decoded *word)
{
	struct expectation expected = words->expected;
	struct slice text = word->text;
	if (expected.form != SECRET_REST_OF_COMMAND)
		words->expected = (struct expectation){0};
	if (!expected.secrecy || looks_like_option(text) || slice_span(text, ":=>") == text.length ||
	    (expected.may_be_a_file && secret_is_for_compiler(text)))
		return;
	if (expected.form == SECRET_REST_OF_COMMAND && secret_is_scheme(text))
		return;
	mark_in_form(words->marks, word, text, expected);
	if (expected.secrecy != SECRECY_CERTAIN)
		words->expected = (struct expectation){0};
}

/* The length of the part of `word` that spells the option, perhaps as the end of a cluster (-su); or 0. */
static size_t match_option(struct slice word, const struct secret_option *entry)
{
	struct slice option = slice_from_string(entry->option);
	if (entry->form == SECRET_SEPARATE)
		return slice_equals(word, option) ? word.length : 0;
	if (option.data[0] != '-')
		return slice_is_any_case(word, entry->option) ? word.length : 0;
	if (option.length > 2)
		return slice_equals(slice_until(word, "="), option) ? MIN(option.length + 1, word.length) : 0;
	if (!slice_starts_with(word, "-"))
		return 0;
	size_t at = 1 + slice_span(slice_drop(word, 1), entry->switches ? entry->switches : "");
	return at < word.length && word.data[at] == option.data[1] ? at + 1 : 0;
}

static bool take_program_option(struct word_sequence *words, const struct decoded *word)
{
	for (size_t i = 0; i < secret_option_count && words->contexts >> i; i++) {
		const struct secret_option *entry = &secret_options[i];
		if (!(words->contexts >> i & 1))
			continue;
		if (!entry->option[0]) {
			/* The login may have a keyword, as in target=sys/password. */
			size_t keyword = slice_until(word->text, "=/").length;
			bool has_keyword = slice_starts_with(slice_drop(word->text, keyword), "=");
			secret_mark_oracle_login(words->marks, word, slice_drop(word->text, has_keyword ? keyword + 1 : 0),
			                         entry->form == SECRET_AFTER_SLASH_AT_HOST);
			continue;
		}
		size_t length = match_option(word->text, entry);
		if (!length)
			continue;
		struct expectation expected = {SECRECY_CERTAIN, entry->form};
		if (length < word->text.length)
			mark_in_form(words->marks, word, slice_drop(word->text, length), expected);
		else if (entry->form != SECRET_ATTACHED)
			words->expected = expected;
		return true;
	}
	return false;
}

/* For `name = value`, `name: value` and `"name" : "value"`, where spaces separate the name from its value. */
static void take_separator(struct word_sequence *words, const struct decoded *word)
{
	struct slice text = word->text,
	             name = secret_last_name((struct slice){words->last_word.bytes, words->last_word.length});
	size_t leading = slice_starts_with(text, "=>") ? 2 : slice_span(slice_take(text, 2), ":=");
	if (leading && name.length) {
		if (leading == text.length)
			words->expected = (struct expectation){secret_judge_name(name), .may_be_on_next_line = true};
		else
			secret_mark_value(words->marks, word, slice_drop(text, leading), secret_judge_name(name));
		return;
	}
	/* To a shell, `NAME= command` sets the variable to nothing. */
	bool is_colon = slice_ends_with(text, ":");
	if (!is_colon && !(slice_ends_with(text, "=") && words->depth && !words->is_script && text.data[0] != '-'))
		return;
	name = secret_last_name(slice_take(text, text.length - 1));
	bool is_quoted = decoded_had_quote_before(word, slice_end(text) - 1);
	if (name.data == text.data || name.data[-1] != '/')
		words->expected =
		    (struct expectation){is_colon ? secret_judge_field(name) : secret_judge_name(name),
		                         is_colon && !is_quoted ? SECRET_REST_OF_COMMAND : SECRET_EITHER, is_quoted};
}

/* Whether the word is the name of the value in the next one. */
static void take_name(struct word_sequence *words, struct slice text)
{
	struct slice name = secret_last_name(text);
	bool is_option =
	    slice_starts_with(name, "-") && (name.data == text.data || is_one_of(name.data[-1], "[(,"));
	if (is_option)
		words->expected =
		    (struct expectation){secret_judge_option(name), SECRET_EITHER,
		                         .may_be_a_file = name.length > 1 && is_one_of(name.data[1], "flo")};
	else if (secret_names_next_word(name, words->contexts, words->depth && !words->word_count))
		words->expected = (struct expectation){secret_judge_name(name), SECRET_EITHER};
	else if (secret_names_hex_key(text))
		words->expected = (struct expectation){SECRECY_POSSIBLE, SECRET_HEX_KEY};
}

/* In a script's own text, a program may follow make's prefixes (@-mysql), or be a variable named after it
 * ($(CURL)). */
static uint64_t contexts_of_script_word(struct slice text, bool starts_command)
{
	bool is_variable = slice_find(text, "$");
	if (!is_variable && !(starts_command && slice_span(text, "@+-")))
		return 0;
	text = slice_until(slice_drop(text, slice_span(text, "@+-$({")), ")}");
	char lower[32];
	struct slice name = slice_take(slice_basename(text), sizeof(lower));
	for (size_t i = 0; i < name.length; i++)
		lower[i] = (char)tolower((unsigned char)name.data[i]);
	return secret_contexts_of((struct slice){lower, name.length});
}

/* The search sees the argument before, which may say that this one is a digest. */
static void mark_random_words(const struct word_sequence *words, const struct decoded *argument)
{
	struct slice text = slice_between(words->arguments.data, slice_end(argument->text));
	for (struct slice word = slice_take(argument->text, 0);
	     (word = random_word_find(text, slice_end(word), false)).length;)
		secret_mark(words->marks, argument, word);
}

// NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it
static void examine_word(struct word_sequence *words, const struct decoded *word)
{
	struct slice text = word->text;
	take_expected(words, word);
	if (!words->expected.secrecy && !take_program_option(words, word)) {
		take_name(words, text);
		take_separator(words, word);
	}
	search_word(words->marks, word, words->next_is_script, words->depth + 1);
	if (words->arguments.length)
		mark_random_words(words, word);

	if (!slice_starts_with(text, "-") && !slice_find(text, "://"))
		words->contexts |= secret_contexts_of(secret_last_name(text));
	if (words->depth)
		words->contexts |= contexts_of_script_word(text, !words->word_count);
}

/* A hash of the word and of everything that examine_word() would look at, or 0 if that is too much. */
static uint64_t hash_in_context(const struct word_sequence *words, const struct decoded *word)
{
	if (words->expected.secrecy || word->is_cut || slice_span(word->text, ":=") || decoded_is_rewritten(word))
		return 0;
	uint64_t state = words->depth << 8 | words->is_script << 5 | words->next_is_script << 4 |
	                 !words->word_count << 3 | word->expands << 2 | !words->arguments.length << 1 |
	                 words->marks->has_general_rules;
	return hash_add(hash_add_word(hash_add_word(state, words->contexts), known_values_version()), word->text);
}

static void take_word(struct word_sequence *words, const struct decoded *word)
{
	/* A build repeats most of its words, so those that had no effect are remembered and skipped. */
	static _Thread_local uint64_t harmless[HARMLESS_SLOTS];
	struct slice text = word->text;
	uint64_t hash = hash_in_context(words, word), contexts = words->contexts;
	if (hash && harmless[hash % HARMLESS_SLOTS] == hash) {
		words->expected = (struct expectation){0};
	} else {
		size_t mark_count = words->marks->count;
		examine_word(words, word);
		if (hash && words->marks->count == mark_count && words->contexts == contexts &&
		    !words->expected.secrecy)
			harmless[hash % HARMLESS_SLOTS] = hash;
	}

	struct slice end = slice_drop(text, text.length - MIN(text.length, sizeof(words->last_word.bytes)));
	memcpy(words->last_word.bytes, end.data, words->last_word.length = end.length);
	words->next_is_script = words->follows_shell && slice_starts_with(text, "-") && slice_ends_with(text, "c");
	words->follows_shell |= slice_ends_with(text, "sh");
	words->word_count++;
}

static void search_parts(struct secret_marks *marks, const struct decoded *text, bool is_script, unsigned depth)
{
	CLEANUP(decoder_deinit) struct decoder decoder = {text};
	const struct word_sequence fresh = {marks, depth, is_script};
	struct word_sequence words = fresh;
	struct decoded word;
	for (enum word_start start; (start = decoder_next_word(&decoder, &word));) {
		if (start == WORD_STARTS_COMMAND || (start == WORD_STARTS_LINE && !words.expected.may_be_on_next_line))
			words = fresh;
		take_word(&words, &word);
	}
}

static void search_word(struct secret_marks *marks, const struct decoded *word, bool is_script, unsigned depth)
{
	if (depth > MAX_DEPTH) {
		secret_mark(marks, word, word->text);
		return;
	}
	/* The outermost text has been searched, but quotes, escapes or a cut may have hidden something from that.
	 */
	if (word->is_cut || decoded_is_rewritten(word))
		secret_mark_anywhere(marks, word);
	size_t plain_length = decoder_plain_length(word->text);
	bool has_parts = plain_length < word->text.length;
	/* In a script, a value ends with its word. In any other text it may hold anything. */
	if (!has_parts || !is_script)
		secret_mark_in_word(marks, word, plain_length);
	if (has_parts) {
		secret_mark(marks, word, secret_private_key(word->text));
		search_parts(marks, word, is_script, depth);
		return;
	}
	CLEANUP(decoder_deinit) struct decoder decoder = {word};
	struct decoded inner;
	if (decoder_undo_percents(&decoder, &inner))
		search_word(marks, &inner, false, depth + PERCENT_DEPTH);
}
// NOLINTEND(misc-no-recursion)

void secret_search_arguments(struct secret_marks *marks, struct slice arguments, uint64_t cut_arguments)
{
	struct word_sequence words = {marks};
	if (marks->has_general_rules)
		known_values_mark(marks, &(struct decoded){words.arguments = arguments});
	for (struct slice rest = arguments, argument; slice_split(&rest, '\0', &argument);)
		take_word(&words, &(struct decoded){argument, .offset = (size_t)(argument.data - arguments.data),
		                                    .is_cut = cut_arguments >> MIN(words.word_count, 63) & 1});
}

void secret_search_script(struct secret_marks *marks, struct slice script)
{
	search_word(marks, &(struct decoded){script, .expands = true}, true, 1);
}

void secret_search_trace(struct secret_marks *marks, struct slice line)
{
	CLEANUP(decoder_deinit) struct decoder decoder = {&(struct decoded){line}};
	struct word_sequence words = {marks};
	for (struct decoded string; decoder_next_strace_string(&decoder, &string);)
		take_word(&words, &string);
}

bool *secrets_find_in_arguments(struct slice arguments, uint64_t cut_arguments)
{
	struct secret_marks marks = {arguments.length};
	secret_search_arguments(&marks, arguments, cut_arguments);
	return marks.is_secret;
}

bool secrets_may_follow(struct slice option)
{
	return secret_judge_option(option) == SECRECY_CERTAIN;
}

/*
 * Text is divided into runs of the characters of base64, and each run into alphanumeric pieces. Every pair of
 * adjacent characters gets a score: positive if the pair is more common in random text than in names, and
 * negative otherwise. The sequence of pieces with the highest total is the candidate.
 */
#include "random_words.h"

#include <pthread.h>

#include "appearance.h"
#include "base/cursor.h"

#define MIN_LENGTH 20
#define MIN_SCORE 19
/* For a word in one case, which has less evidence in each character. */
#define MIN_SINGLE_CASE_LENGTH 24
/* For the start of a word that strace cut. */
#define MIN_CUT_LENGTH 12
#define MIN_PIECE_LENGTH 8
/* Below this a piece is surely a name, such as CMakeFiles. */
#define MAX_NAME_SCORE (-6)
/* A short random suffix beside ordinary words, as in TryCompile-Vg70vB, is a temporary name. */
#define MIN_RANDOM_LENGTH 12
#define SEPARATOR_SCORE (-4)
/* How far around a candidate to look for a folder or a URL, which keeps the search linear. */
#define MAX_CONTEXT 256

#define SEPARATORS "+/_-"
#define WORD_BOUNDARIES " \t\n\"'"

/* For each letter, those that usually follow it in identifiers: a third of all pairs, and 85% of their uses. */
static const char usual_followers[26][20] = {
    "bcdgilmnprstuvxy",
    "aceiloruy",
    "acehiklmoprstu",
    "abdeioprsu",
    "abcdefgilmnpqrstvwx",
    "aefilnoprtu",
    "aehilnoru",
    "aeiort",
    "abcdefglmnoprstvxz",
    "aeos",
    "eis",
    "acdegilopstuvy",
    "abeilmopsu",
    "acdefginostuv",
    "abcdfgiklmnoprstuvw",
    "aefhiloprstu",
    "u",
    "abcdefgimnoprstuvy",
    "acehiloprstuvy",
    "acehilmoprstuy",
    "abcdefilmnprst",
    "aeimps",
    "aeior",
    "ept",
    "nps",
    "e",
};

/* The same with a bit for each letter. Made once, and then only read, by any thread. */
static uint32_t follower_bits[26];

static void index_followers(void)
{
	for (size_t i = 0; i < COUNT_OF(usual_followers); i++)
		for (const char *letter = usual_followers[i]; *letter; letter++)
			follower_bits[i] |= 1U << (*letter - 'a');
}

struct scored_text {
	struct slice text;
	int score;
	bool has_upper, has_lower, is_hex;
};

/* `previous` is the score of the pair before. A capital after usual pairs is only the next word of a name. */
static int score_pair(char first, char second, int previous)
{
	if (is_digit(first) || is_digit(second))
		return is_digit(first) && is_digit(second) ? -1 : 3;
	if (second == first || second == first + 1) /* padding, or the alphabet in a pattern */
		return previous < 0 ? -2 : -1;
	if (is_lower(first) && is_upper(second))
		return previous < 0 ? 2 : 6;
	if (follower_bits[(first | 0x20) - 'a'] >> ((second | 0x20) - 'a') & 1)
		return previous >= 0 ? -1 : is_upper(second) ? -3 : -5;
	return is_upper(first) && is_upper(second) ? 3 : 4;
}

static struct scored_text first_piece(struct slice run)
{
	struct scored_text piece = {{run.data, 0}, .is_hex = true};
	int score = 0;
	for (const char *at = run.data; at < slice_end(run) && is_alphanumeric(*at); at++) {
		score = piece.text.length++ ? score_pair(at[-1], *at, score) : 0;
		piece.score += score;
		piece.has_upper |= is_upper(*at);
		piece.has_lower |= is_lower(*at);
		piece.is_hex &= hex_digit_value(*at) >= 0 || (*at == 'x' && piece.text.length == 2);
	}
	/* Commit ids, digests and UUIDs are hexadecimal. */
	if (piece.is_hex && !(piece.has_upper && piece.has_lower))
		piece.score = -(int)MIN(piece.text.length, MIN_SCORE);
	return piece;
}

static void extend(struct scored_text *sum, const struct scored_text *piece)
{
	sum->text = slice_between(sum->text.data, slice_end(piece->text));
	sum->score += SEPARATOR_SCORE + piece->score;
	sum->has_upper |= piece->has_upper;
	sum->has_lower |= piece->has_lower;
}

/* The text of the same word before `at`. */
static struct slice word_before(struct slice text, const char *at)
{
	const char *start = at;
	while (start > text.data && at - start < MAX_CONTEXT && start[-1] && !is_one_of(start[-1], WORD_BOUNDARIES))
		start--;
	return slice_between(start, at);
}

static bool is_temporary_name(struct slice before, struct slice word)
{
	struct slice name = slice_basename(before), folder = slice_take(before, before.length - name.length);
	name.length += word.length;
	name = slice_drop(name, slice_span(name, "."));
	return slice_ends_with(folder, "/tmp/") || slice_starts_with(name, "tmp") ||
	       slice_starts_with(name, "temp");
}

static bool is_secret(const struct scored_text *candidate, struct slice text, bool is_cut)
{
	struct slice word = candidate->text, after = slice_between(slice_end(word), slice_end(text));
	bool ends_at_cut = is_cut && !after.length;
	if (word.length < (ends_at_cut ? MIN_CUT_LENGTH : MIN_LENGTH) || candidate->score < MIN_SCORE)
		return false;
	struct slice before = word_before(text, word.data);
	bool is_in_url = slice_find(before, "://");
	if (candidate->has_upper && candidate->has_lower)
		return is_in_url || !is_temporary_name(before, word);
	/* Store paths and compilers' intermediate files hold hashes in one case. */
	bool is_in_file_name = slice_find(before, "/") || slice_find(word, "/") || slice_span(after, "./-");
	return word.length >= MIN_SINGLE_CASE_LENGTH && (is_in_url || !is_in_file_name);
}

/* A name such as sha512 in sha512-..., or the buildid of Go's option, announces a digest. */
static bool names_digest(struct slice piece, char separator)
{
	static const char *const algorithms[] = {"sha1", "sha256", "sha384", "sha512", "md5", "h1"};
	static const char *const nouns[] = {"buildid", "checksum", "digest", "integrity"};
	return (is_one_of(separator, "-:=") && ANY_OF(slice_is_any_case, piece, algorithms)) ||
	       ANY_OF(slice_is_any_case, piece, nouns);
}

static bool follows_digest_name(struct slice text, const char *run)
{
	if (run == text.data)
		return false;
	const char *end = run - 1, *start = end;
	while (start > text.data && is_alphanumeric(start[-1]))
		start--;
	return names_digest(slice_between(start, end), *end);
}

static bool is_mangled_name(struct slice run)
{
	run = slice_drop(run, slice_starts_with(run, "-u") ? 2 : 0);
	return slice_starts_with(run, "_Z") || slice_starts_with(run, "__Z") || slice_starts_with(run, "_RN") ||
	       slice_starts_with(run, "_RI");
}

/* By chance a piece of a token may read like a name, so neighbours in mixed case are taken with it. */
static struct slice find_in_run(struct slice text, struct slice run, bool is_cut)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, index_followers);
	struct scored_text current = {0};
	struct slice found = {0};
	const char *mixed_from = NULL, *start = NULL;
	for (struct slice rest = run; (rest = slice_drop(rest, slice_span(rest, SEPARATORS))).length;) {
		struct scored_text piece = first_piece(rest);
		rest = slice_drop(rest, piece.text.length);
		bool is_mixed = piece.has_upper && piece.has_lower && piece.score > MAX_NAME_SCORE;
		if (found.length && !is_mixed && piece.score < 0 && piece.text.length > 3)
			break;
		if (!found.length && rest.length && names_digest(piece.text, rest.data[0]))
			break;
		if (current.score + SEPARATOR_SCORE > 0 && piece.score > MAX_NAME_SCORE) {
			extend(&current, &piece);
		} else {
			current = piece;
			start = mixed_from ? mixed_from : piece.text.data;
		}
		mixed_from = !is_mixed ? NULL : mixed_from ? mixed_from : piece.text.data;
		struct scored_text candidate = current;
		candidate.text = slice_between(start, slice_end(piece.text));
		if (found.length ? is_mixed || piece.score >= 0
		                 : current.text.length >= MIN_RANDOM_LENGTH && is_secret(&candidate, text, is_cut))
			found = slice_between(found.length ? found.data : start, slice_end(piece.text));
		else if (piece.text.length >= MIN_LENGTH)
			current.score = 0; /* the hash of a store path is no evidence about the name after it */
	}
	return found;
}

static bool is_run_byte(char byte)
{
	return is_alphanumeric(byte) || is_one_of(byte, SEPARATORS);
}

/* The start of the first run of `length` bytes, or `end`. Looking backwards passes over most bytes. */
static const char *find_long_run(const char *at, const char *end, size_t length)
{
	for (const char *checked = at; (size_t)(end - at) >= length;) {
		const char *limit = at + length, *start = limit;
		while (start > checked && is_run_byte(start[-1]))
			start--;
		if (start == checked)
			return at;
		at = start;
		checked = limit;
	}
	return end;
}

struct slice random_word_find(struct slice text, const char *from, bool is_cut)
{
	for (const char *at = from, *end = slice_end(text); at < end; at += at < end) {
		const char *start = at = find_long_run(at, end, is_cut ? MIN_CUT_LENGTH : MIN_LENGTH);
		size_t longest_piece = 0, piece = 0;
		for (; at < end && is_run_byte(*at); at++) {
			piece = is_alphanumeric(*at) ? piece + 1 : 0;
			longest_piece = MAX(longest_piece, piece);
		}
		struct slice run = slice_between(start, at);
		if (run.length < (is_cut && at == end ? MIN_CUT_LENGTH : MIN_LENGTH) ||
		    longest_piece < MIN_PIECE_LENGTH || is_mangled_name(run) || follows_digest_name(text, start))
			continue;
		struct slice found = find_in_run(text, run, is_cut);
		if (found.length)
			return found;
	}
	return (struct slice){0};
}

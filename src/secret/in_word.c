/* No rule needs to see where a secret ends, so a word that strace cut is masked up to the cut. */
#include "in_word.h"

#include "base/cursor.h"
#include "known_values.h"
#include "random_words.h"
#include "secret/redact.h"

/* A name in a URL that is longer than this is a token. */
#define MAX_USER_NAME_LENGTH 19
/* What is not masked is scanned again, so to stay linear, a test reads no further than this. */
#define MAX_TESTED_LENGTH 128

static bool is_name_byte(char byte)
{
	char lower = (char)(byte | 0x20);
	return is_lower(lower) || is_digit(byte) || byte == '_' || byte == '-' || byte == '.';
}

static struct slice rest_of(const struct decoded *word, const char *from)
{
	return slice_between(from, slice_end(word->text));
}

static bool ends_at_cut(const struct decoded *word, struct slice part)
{
	return word->is_cut && slice_end(part) == slice_end(word->text);
}

void secret_mark(struct secret_marks *marks, const struct decoded *word, struct slice part)
{
	if (!part.length)
		return;
	if (!marks->is_secret)
		marks->is_secret = xcalloc(marks->length, sizeof(bool));
	marks->count++;
	size_t end = decoded_origin(word, slice_end(part) - 1).end;
	for (size_t i = decoded_origin(word, part.data).start; i < end; i++)
		marks->is_secret[i] = true;
}

size_t secret_marks_run_end(const struct secret_marks *marks, size_t start)
{
	const bool *change = memchr(marks->is_secret + start, !marks->is_secret[start], marks->length - start);
	return change ? (size_t)(change - marks->is_secret) : marks->length;
}

void secret_mark_anywhere(struct secret_marks *marks, const struct decoded *text)
{
	if (!marks->has_general_rules)
		return;
	known_values_mark(marks, text);
	for (struct slice word = slice_take(text->text, 0);
	     (word = random_word_find(text->text, slice_end(word), text->is_cut)).length;)
		secret_mark(marks, text, word);
}

/* $NAME and ${NAME} in a script say where the secret is, not what. */
static bool is_reference(const struct decoded *word, struct slice value)
{
	return word->expands && value.length > 1 && value.data[0] == '$' &&
	       slice_span(slice_drop(value, 1), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_{}0123456789") == value.length - 1;
}

bool secret_mark_value(struct secret_marks *marks, const struct decoded *word, struct slice value,
                       enum secrecy secrecy)
{
	bool is_secret = secret_judge_value(secrecy, value, ends_at_cut(word, value)) && !is_reference(word, value);
	if (is_secret)
		secret_mark(marks, word, value);
	return is_secret;
}

struct slice secret_last_name(struct slice text)
{
	text.length -= slice_ends_with(text, "]");
	const char *start = slice_end(text);
	while (start > text.data && is_name_byte(start[-1]))
		start--;
	/* $TOKEN is a variable that is read, not one that is set. */
	return slice_between(start > text.data && start[-1] == '$' ? slice_end(text) : start, slice_end(text));
}

static bool is_port(struct slice text)
{
	size_t digits = slice_span(text, "0123456789");
	return digits <= 5 && (digits == text.length || is_one_of(text.data[digits], digits ? "/?#,;)" : "/$"));
}

static bool is_address(struct slice host)
{
	size_t dots = 0;
	for (size_t i = 0; i < slice_span(host, "0123456789."); i++)
		dots += host.data[i] == '.';
	return dots == 3;
}

/* What `rest`, which follows the colon after a name, starts with, if that is a password and not a port. */
static struct slice password_in(struct slice rest, bool is_cut)
{
	/* People leave / and @ in passwords unescaped, so the host is after the last @ before a later slash. */
	const char *at = rest.data, *end = slice_end(rest), *sign = NULL;
	for (; at < end && !is_one_of(*at, "\t\n") && !(sign && is_one_of(*at, "/ ")); at++) {
		if (slice_starts_with(slice_between(at, end), "://"))
			break;
		sign = *at == '@' ? at : sign;
	}
	struct slice text = slice_between(rest.data, sign ? sign : at);
	bool is_more = slice_until(text, "/ ").length < text.length;
	/* With no @ in sight, a slash starts the path, unless strace cut the word before the @. */
	bool may_reach_sign = is_cut ? !slice_find(text, " ") : !is_more;
	bool is_password =
	    sign ? !(is_port(slice_until(text, " ")) && is_more) : at == end && may_reach_sign && !is_port(text);
	return slice_take(text, is_password ? text.length : 0);
}

void secret_mark_login(struct secret_marks *marks, const struct decoded *word, struct slice authority)
{
	struct slice user = slice_until(authority, ":/?#[ \t\n\"'"), rest = slice_drop(authority, user.length);
	struct slice password =
	    slice_starts_with(rest, ":") ? password_in(slice_drop(rest, 1), word->is_cut) : slice_take(rest, 0);
	const char *sign = slice_find(user, "@");
	bool may_be_host = !sign && !password.length;
	if (sign) {
		user = slice_between(user.data, sign);
		if (slice_end(password) == slice_end(authority) && !word->is_cut) /* git@host:project */
			password.length = 0;
	}
	if (!slice_find(user, ".") && (may_be_host ? ends_at_cut(word, user) : user.length > MAX_USER_NAME_LENGTH))
		secret_mark_value(marks, word, user, SECRECY_CERTAIN);
	if (!is_reference(word, password))
		secret_mark(marks, word, password);
}

static bool looks_like_path(struct slice text)
{
	const char *dot = slice_find_last(text, ".");
	return slice_find(text, "/") ||
	       (dot && slice_span(slice_between(dot, slice_end(text)), ".abcdefghijklmnopqrstuvwxyz") ==
	                   (size_t)(slice_end(text) - dot));
}

void secret_mark_oracle_login(struct secret_marks *marks, const struct decoded *word, struct slice login,
                              bool needs_database)
{
	/* Quotes around "sys/password as sysdba" are for Oracle's program, and so reach it. */
	struct cursor cur =
	    cursor_from_slice(slice_drop(slice_take(login, MAX_TESTED_LENGTH), slice_span(login, "\\\"'")));
	if (!cursor_take_name(&cur, "_$#[]{}").length || !cursor_skip_char(&cur, '/'))
		return;
	bool is_quoted = cursor_peek(&cur) == '"';
	struct slice password = is_quoted ? cursor_rest(&cur) : slice_until(cursor_rest(&cur), " \t\n");
	const char *sign = slice_find_last(password, "@");
	if (sign)
		password = slice_between(password.data, sign);
	if (sign || ends_at_cut(word, password) || (!needs_database && (is_quoted || !looks_like_path(password))))
		secret_mark_value(marks, word, password, SECRECY_CERTAIN);
}

/* The functions below return the position at which the scan continues. */

static const char *mark_until(struct secret_marks *marks, const struct decoded *word, struct slice rest,
                              enum secrecy secrecy, const char *stops)
{
	if (secrecy != SECRECY_CERTAIN)
		stops = " \t\n,;&:)}]";
	struct slice start = slice_until(slice_take(rest, MAX_TESTED_LENGTH), stops);
	if (!secrecy || !secret_mark_value(marks, word, start, secrecy))
		return rest.data;
	struct slice value = slice_until(rest, stops);
	secret_mark(marks, word, value);
	return slice_end(value);
}

/* "Name: value" in a header, or "name": "value" in JSON. `rest` starts at the colon. */
static const char *mark_field(struct secret_marks *marks, const struct decoded *word, struct slice name,
                              struct slice rest)
{
	struct slice value = slice_drop(rest, 1);
	bool is_quoted = decoded_had_quote_before(word, rest.data) || decoded_had_quote_before(word, value.data);
	bool is_in_path = name.data > word->text.data && name.data[-1] == '/';
	if (!is_in_path && secret_hex_key(value).length && secret_names_hex_key(name))
		secret_mark(marks, word, secret_hex_key(value));
	if (!is_quoted && (is_in_path || slice_starts_with(value, ":") ||
	                   (!slice_starts_with(value, " ") && secret_may_name_an_image(name))))
		return rest.data;
	value = slice_drop(value, slice_span(value, " "));
	struct slice scheme = slice_until(slice_take(value, MAX_TESTED_LENGTH), " ");
	if (secret_is_scheme(scheme))
		value = slice_drop(value, scheme.length + 1);
	return mark_until(marks, word, value, secret_judge_field(name), is_quoted ? "" : "\n");
}

/*
 * user:PASSWORD@host with no scheme, as in a proxy or a database's address. `rest` starts at the colon. Images
 * (name:tag@sha256:...), packages (npm:name@1.2, group:name:1.0@jar) and mail addresses have the same shape.
 */
static void mark_bare_login(struct secret_marks *marks, const struct decoded *word, struct slice name,
                            struct slice rest)
{
	struct slice login = slice_until(slice_take(slice_drop(rest, 1), MAX_TESTED_LENGTH), " \t\n");
	const char *sign = memrchr(login.data, '@', login.length);
	bool starts_value = name.data == word->text.data || is_one_of(name.data[-1], "=,@");
	if (!sign || !starts_value || slice_is_in_list(name, "npm jsr workspace patch github file mailto sip"))
		return;
	struct slice password = slice_between(login.data, sign), host = slice_between(sign + 1, slice_end(login));
	const char *port = slice_find(host, ":");
	bool is_version = host.length && is_one_of(host.data[0], "0123456789^~") && !is_address(host);
	if (is_version || slice_starts_with(host, "sha256:") || slice_span(password, "/@:") ||
	    (slice_find(password, ":") && !port && !slice_find(host, ".")) || is_reference(word, password))
		return;
	secret_mark(marks, word, password);
}

static const char *mark_after_name(struct secret_marks *marks, const struct decoded *word, struct slice name)
{
	struct slice rest = rest_of(word, slice_end(name));
	size_t prefix = secret_token_prefix(name, ends_at_cut(word, name));
	if (slice_starts_with(rest, REDACT_MASK) && secret_is_token_prefix(name))
		secret_mark(marks, word, slice_take(rest, strlen(REDACT_MASK)));
	bool is_padded = prefix && slice_span(rest, "=") == rest.length; /* as base64 is */
	if (prefix && (is_padded || !slice_starts_with(rest, "="))) {
		struct slice token = is_padded ? rest_of(word, name.data) : name;
		secret_mark(marks, word, slice_drop(token, prefix));
		return slice_end(token);
	}
	if (slice_starts_with(rest, "://")) {
		if (!slice_is(name, "docker")) /* docker://image:tag */
			secret_mark_login(marks, word, slice_drop(rest, strlen("://")));
		return rest.data + strlen("://");
	}
	if (name.data > word->text.data && name.data[-1] == '<' && slice_starts_with(rest, ">")) /* in XML */
		return mark_until(marks, word, slice_drop(rest, 1), secret_judge_name(name), "<");

	if (slice_starts_with(rest, "=") && slice_is_any_case(name, "userid"))
		secret_mark_oracle_login(marks, word, slice_drop(rest, 1), false);

	/* As in a web form, in CMake, and in make. */
	static const char *const assignments[] = {"=", "]=", ":STRING=", ":=", "?=", "+="};
	bool is_in_query = name.data > word->text.data && name.data[-1] == '?';
	for (size_t i = 0; i < COUNT_OF(assignments); i++)
		if (slice_starts_with(rest, assignments[i]))
			return mark_until(marks, word, slice_drop(rest, strlen(assignments[i])), secret_judge_name(name),
			                  is_in_query ? "&" : "");
	if (!slice_starts_with(rest, ":"))
		return rest.data;
	mark_bare_login(marks, word, name, rest);
	return mark_field(marks, word, name, rest);
}

/* It is empty if there is none. */
static ALWAYS_INLINE struct slice next_name(const char *at, const char *end)
{
	while (at < end && !is_name_byte(*at))
		at++;
	const char *start = at;
	while (at < end && is_name_byte(*at))
		at++;
	return slice_between(start, at);
}

void secret_mark_in_word(struct secret_marks *marks, const struct decoded *word, size_t length)
{
	const char *at = word->text.data, *end = at + length;
	for (struct slice name; (name = next_name(at, end)).length;)
		at = mark_after_name(marks, word, name);
}

void secret_mark_tokens(struct secret_marks *marks, const struct decoded *text)
{
	for (struct slice name = slice_take(text->text, 0);
	     (name = next_name(slice_end(name), slice_end(text->text))).length;) {
		size_t prefix = secret_token_prefix(name, false);
		if (prefix)
			secret_mark(marks, text, slice_drop(name, prefix));
	}
}

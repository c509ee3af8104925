/*
 * Walks the names in each argument, and masks what follows those that announce a secret. No rule needs to see
 * where a secret ends, so an argument that strace cut is masked up to the cut.
 */
#include "format/redact.h"

#include <strings.h>

#include "secret.h"

/* A name in a URL that is this long is a token. */
#define LONGEST_USER_NAME 19
#define JUDGED_LENGTH 128

/* What an option said about its value. */
struct expectation {
	enum secrecy secrecy;
	bool after_colon;
};

struct scan {
	struct buffer *out;
	const char *start, *end;  /* of the argument */
	const char *at;           /* what is before it has been looked at */
	const char *copied;       /* what is before it has been written */
	const char *option_value; /* in --build-arg=NAME=value, where NAME is */
	bool is_script;           /* so even a value that starts it ends at a space */
	/* These carry over to the next argument. */
	struct expectation next_word;
	const struct secret_option *program;
};

static bool is_one_of(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

static bool is_name_byte(char byte)
{
	char lower = (char)(byte | 0x20);
	return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '_' || byte == '-' ||
	       byte == '.';
}

static struct slice rest_from(const struct scan *scan, const char *from)
{
	return slice_between(from, scan->end);
}

static const char *skip_any(const struct scan *scan, const char *from, const char *set)
{
	while (from < scan->end && is_one_of(*from, set))
		from++;
	return from;
}

static const char *find_any(const struct scan *scan, const char *from, const char *set)
{
	while (from < scan->end && !is_one_of(*from, set))
		from++;
	return from;
}

static void mask(struct scan *scan, struct slice secret)
{
	if (!secret.length)
		return;
	buffer_add(scan->out, slice_between(scan->copied, secret.data));
	buffer_add_string(scan->out, REDACT_MASK);
	scan->at = scan->copied = slice_end(secret);
}

static const char *find_closing_quote(const struct scan *scan, const char *from, char quote)
{
	for (; from < scan->end && *from != quote; from++)
		if (*from == '\\' && quote == '"' && from + 1 < scan->end)
			from++;
	return from;
}

/* One word as a shell reads it, less the quotes around it. `enclosing` is a quote that is open, or 0. */
static struct slice word_at(const struct scan *scan, const char *from, char enclosing)
{
	if (enclosing && from < scan->end && *from != enclosing)
		return slice_between(from, find_closing_quote(scan, from, enclosing));
	const char *at = from;
	for (; at < scan->end && !is_one_of(*at, " \t\n;&|"); at++) {
		if (*at == '\\' && at + 1 < scan->end) {
			at++;
		} else if (*at == '"' || *at == '\'') {
			const char *closing = find_closing_quote(scan, at + 1, *at);
			if (closing == scan->end)
				return slice_between(at == from ? from + 1 : from,
				                     at + 1 == closing && at > from ? at : closing);
			if (at == from && (closing + 1 == scan->end || is_one_of(closing[1], " \t\n;&|,)]")))
				return slice_between(from + 1, closing);
			at = closing;
		}
	}
	return slice_between(from, at);
}

/* $NAME and ${NAME} in a script say where the secret is, not what. */
static bool is_reference(const struct scan *scan, struct slice value)
{
	if (!scan->is_script || value.length < 2 || value.data[0] != '$' || value.data[-1] == '\'')
		return false;
	for (size_t i = 1; i < value.length; i++)
		if (!(value.data[i] >= 'A' && value.data[i] <= 'Z') && !is_one_of(value.data[i], "_{}0123456789"))
			return false;
	return true;
}

/* The part of `value` to mask, which may be empty. */
static struct slice secret_in(const struct scan *scan, struct slice value, struct expectation expected)
{
	if (expected.after_colon) {
		const char *colon = slice_find(value, ":");
		value = slice_between(colon ? colon + 1 : slice_end(value), slice_end(value));
	}
	return secret_judge_value(expected.secrecy, value) && !is_reference(scan, value) ? value
	                                                                                 : (struct slice){0};
}

static void mask_value(struct scan *scan, struct slice value, struct expectation expected)
{
	mask(scan, secret_in(scan, value, expected));
}

/* The value that starts at `from`, for the name that starts at `name`. */
static void mask_value_at(struct scan *scan, const char *name, const char *from, struct expectation expected)
{
	if ((name == scan->start || name == scan->option_value) && !scan->is_script) {
		mask_value(scan, rest_from(scan, from), expected);
		return;
	}
	char enclosing = name > scan->start && is_one_of(name[-1], "\"'") ? name[-1] : 0;
	/* What is not masked is scanned again, so the judgement must not read far. */
	struct scan near = *scan;
	near.end = slice_end(slice_take(rest_from(scan, from), JUDGED_LENGTH));
	if (secret_in(scan, word_at(&near, from, enclosing), expected).length)
		mask_value(scan, word_at(scan, from, enclosing),
		           (struct expectation){SECRECY_CERTAIN, expected.after_colon});
}

static bool looks_like_option(struct slice word)
{
	return slice_starts_with(word, "--") || (word.length == 2 && word.data[0] == '-');
}

/* For an option that ends at `scan->at`, with its value in the next word or the next argument. */
static void mask_next_word(struct scan *scan, struct expectation expected)
{
	if (scan->at == scan->end && !scan->is_script) {
		scan->next_word = expected;
		return;
	}
	const char *next = skip_any(scan, scan->at, "\"',");
	if (next == scan->end || !is_one_of(*next, " \t"))
		return;
	next = skip_any(scan, next, " \t");
	while (slice_starts_with(rest_from(scan, next), "\\\n"))
		next = skip_any(scan, next + 2, " \t");
	if (!looks_like_option(slice_trim(slice_take(rest_from(scan, skip_any(scan, next, "\"'")), 3))))
		mask_value_at(scan, scan->at, next, expected);
}

static bool mask_program_option(struct scan *scan, struct slice name)
{
	const char *program = scan->program->program;
	for (const struct secret_option *entry = scan->program; entry->program && !strcmp(entry->program, program);
	     entry++) {
		struct expectation expected = {SECRECY_CERTAIN, entry->form == SECRET_AFTER_COLON};
		size_t length = strlen(entry->option);
		if (!slice_starts_with(name, entry->option) || (length > 2 && name.length > length))
			continue;
		const char *value = name.data + length;
		if (value < scan->end && !is_one_of(*value, " \t"))
			mask_value_at(scan, name.data, value, expected);
		else if (entry->form != SECRET_ATTACHED)
			mask_next_word(scan, expected);
		return true;
	}
	return false;
}

static bool is_port(struct slice text)
{
	size_t digits = 0;
	while (digits < text.length && text.data[digits] >= '0' && text.data[digits] <= '9')
		digits++;
	return digits <= 5 && (digits == text.length || is_one_of(text.data[digits], digits ? "/?#,;)" : "/$"));
}

/* What follows the colon in scheme://name:, if that is a password and not a port. */
static struct slice url_password(const struct scan *scan, const char *from)
{
	/* People leave / and @ in passwords unescaped, so the host is after the last @ before a later slash. */
	const char *at = from, *sign = NULL;
	for (; at < scan->end && !is_one_of(*at, " \t\n\"'") && !(sign && *at == '/'); at++) {
		if (slice_starts_with(rest_from(scan, at), "://"))
			break;
		sign = *at == '@' ? at : sign;
	}
	struct slice text = slice_between(from, sign ? sign : at);
	bool has_slash = slice_find(text, "/");
	bool is_password = sign ? !(is_port(text) && has_slash) : at == scan->end && !has_slash && !is_port(text);
	return is_password ? text : (struct slice){0};
}

/*
 * scheme://name:password@host, with `scan->at` after the slashes.
 * The name may be a token or an email address.
 */
static void mask_url(struct scan *scan)
{
	struct slice user = slice_between(scan->at, find_any(scan, scan->at, ":/?#[ \t\n\"'"));
	struct slice password = {0};
	if (slice_starts_with(rest_from(scan, slice_end(user)), ":"))
		password = url_password(scan, slice_end(user) + 1);
	const char *sign = slice_find(user, "@");
	if (sign) {
		user = slice_between(user.data, sign);
		if (password.length && slice_end(password) == scan->end) /* git@host:project */
			password.length = 0;
	}
	if ((sign || password.length) && user.length > LONGEST_USER_NAME && !slice_find(user, "."))
		mask(scan, user);
	if (!is_reference(scan, password))
		mask(scan, password);
}

/* "Name: value" in a header, or "name": "value" in JSON, with `scan->at` at the colon. */
static void mask_field(struct scan *scan, struct slice name, enum secrecy secrecy, bool is_quoted)
{
	static const char *const schemes[] = {"Bearer ", "Basic ", "Token ", "Digest ", "Negotiate "};
	const char *from = skip_any(scan, scan->at + 1, " ");
	struct expectation expected = {secrecy};
	if (is_quoted) {
		const char *opening = skip_any(scan, from, "\\");
		if (opening == scan->end || !is_one_of(*opening, "\"'"))
			return;
		const char *end = opening > from ? find_any(scan, opening + 1, "\\")
		                                 : find_closing_quote(scan, opening + 1, *opening);
		mask_value(scan, slice_between(opening + 1, end), expected);
		return;
	}

	/* Without a space it is more often an image's tag, a scope or a line number. */
	bool is_header =
	    from > scan->at + 1 || slice_find(name, "-") || (name.data[0] >= 'A' && name.data[0] <= 'Z');
	if (!is_header || slice_starts_with(rest_from(scan, from), ":") ||
	    (name.data > scan->start && name.data[-1] == '/'))
		return;
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		if (rest_from(scan, from).length >= strlen(schemes[i]) &&
		    !strncasecmp(from, schemes[i], strlen(schemes[i])))
			from += strlen(schemes[i]);
	const char *stops = secrecy != SECRECY_CERTAIN                     ? "\"'\n :"
	                    : name.data == scan->start && !scan->is_script ? ""
	                                                                   : "\"'\n";
	mask_value(scan, slice_between(from, find_any(scan, from, stops)), expected);
}

static void mask_assignment(struct scan *scan, struct slice name, const char *value)
{
	enum secrecy secrecy = secret_judge_name(name);
	if (secrecy)
		mask_value_at(scan, name.data, value, (struct expectation){secrecy});
	if (name.data == scan->start && name.data[0] == '-')
		scan->option_value = value;
}

/* Looks at what follows a name, which ends at `scan->at`. */
static void mask_after_name(struct scan *scan, struct slice name)
{
	struct slice rest = rest_from(scan, scan->at);
	const char *after_quote = skip_any(scan, scan->at, "\\\"'");
	if (slice_starts_with(rest, "://")) {
		scan->at += strlen("://");
		if (!slice_is(name, "docker")) /* docker://image:tag */
			mask_url(scan);
	} else if (slice_starts_with(rest, "=") || slice_starts_with(rest, ":STRING=")) { /* as CMake has it */
		mask_assignment(scan, name, slice_find(rest, "=") + 1);
	} else if (slice_starts_with(rest, " = ")) {
		mask_assignment(scan, name, rest.data + strlen(" = "));
	} else if (slice_is(name, "hooks.slack.com") && slice_starts_with(rest, "/")) {
		mask(scan, slice_between(rest.data + 1, find_any(scan, rest.data, " \t\n\"'")));
	} else if (after_quote < scan->end && *after_quote == ':') {
		enum secrecy secrecy = secret_judge_name(name);
		bool is_quoted = after_quote > scan->at;
		scan->at = after_quote;
		if (secrecy)
			mask_field(scan, name, secrecy, is_quoted);
	} else if (slice_is(name, "PRIVATE") && slice_starts_with(rest, " KEY-----")) {
		mask(scan, slice_drop(rest, strlen(" KEY-----")));
	} else if (slice_is(name, "Bearer") && slice_starts_with(rest, " ")) {
		mask_value(scan, slice_between(rest.data + 1, find_any(scan, rest.data + 1, " \"'\n")),
		           (struct expectation){SECRECY_CERTAIN});
	}
}

/* Whether the next word is the value of `name`. Compilers glue operands to one-letter options: -lsecret. */
static enum secrecy judge_word(struct slice name)
{
	/* As in `npm config set _authToken X` and `aws configure set aws_secret_access_key X` */
	if (name.data[0] != '-')
		return slice_ends_with(name, "_authToken") || slice_is(name, "aws_secret_access_key") ? SECRECY_CERTAIN
		                                                                                      : SECRECY_NONE;
	if (name.length < 4 || (is_one_of(name.data[1], "DUILWflo") && !slice_starts_with(name, "-lic")) ||
	    slice_find(name, "."))
		return SECRECY_NONE;
	enum secrecy secrecy = secret_judge_name(name);
	return secrecy && secret_option_is_switch(name) ? SECRECY_NONE : secrecy;
}

static void scan_name(struct scan *scan, struct slice name)
{
	size_t prefix = secret_token_prefix(name);
	if (prefix && !slice_starts_with(rest_from(scan, scan->at), "=")) {
		mask(scan, slice_drop(name, prefix));
		return;
	}
	if (prefix && skip_any(scan, scan->at, "=") == scan->end) { /* base64's padding */
		mask(scan, slice_drop(rest_from(scan, name.data), prefix));
		return;
	}
	if (scan->program && name.data[0] == '-' && mask_program_option(scan, name))
		return;
	bool is_quoted_option = name.data[0] == '-' && name.data > scan->start && scan->at < scan->end &&
	                        is_one_of(*scan->at, "\"'") && name.data[-1] == *scan->at;
	if (scan->at < scan->end && !is_one_of(*scan->at, " \t") && !is_quoted_option) {
		mask_after_name(scan, name);
		return;
	}

	const struct secret_option *program = secret_options_of(name);
	enum secrecy secrecy = judge_word(name);
	if (program)
		scan->program = program;
	else if (secrecy)
		mask_next_word(scan, (struct expectation){secrecy});
	else
		mask_after_name(scan, name);
}

static void scan_argument(struct scan *scan, struct slice argument)
{
	scan->start = scan->at = scan->copied = argument.data;
	scan->end = slice_end(argument);
	struct expectation expected = scan->next_word;
	scan->next_word = (struct expectation){SECRECY_NONE};
	if (expected.secrecy && !looks_like_option(argument))
		mask_value(scan, argument, expected);

	while (scan->at < scan->end) {
		const char *name = scan->at;
		while (scan->at < scan->end && is_name_byte(*scan->at))
			scan->at++;
		if (scan->at > name) {
			scan_name(scan, slice_between(name, scan->at));
			continue;
		}
		if (scan->is_script &&
		    (is_one_of(*scan->at, ";|\n") || slice_starts_with(rest_from(scan, scan->at), "&&")))
			scan->program = NULL;
		scan->at++;
	}
	buffer_add(scan->out, rest_from(scan, scan->copied));
}

void redact_arguments(struct buffer *out, struct slice arguments)
{
	struct scan scan = {.out = out};
	bool follows_shell = false;
	for (struct slice argument; slice_split(&arguments, '\0', &argument);) {
		scan_argument(&scan, argument);
		buffer_add_char(out, '\0');
		scan.is_script = follows_shell && slice_starts_with(argument, "-") && slice_ends_with(argument, "c");
		follows_shell |= slice_ends_with(argument, "sh");
	}
}

void redact_text(struct buffer *out, struct slice text)
{
	if (text.length)
		scan_argument(&(struct scan){.out = out, .is_script = true}, text);
}

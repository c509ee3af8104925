#include "secret.h"

#include <ctype.h>
#include <strings.h>

#include "base/compiler.h"

#define ANY_OF(test, text, list) any_of(test, text, list, COUNT_OF(list))

/* Names are compared in lower case and without separators, so "apikey" stands for API_KEY and --api-key. */
static const char *const certain_endings[] = {
    "password",  "passwd",        "passphrase",    "secret",     "token",      "apikey",        "accesskey",
    "secretkey", "privatekey",    "authkey",       "accountkey", "masterkey",  "signingkey",    "licensekey",
    "deploykey", "encryptionkey", "authorization", "cookie",     "credential", "credentials",   "storepass",
    "keypass",   "sshpass",       "passin",        "passout",    "bearer",     "secretkeybase",
};
/* Too short to count at the end of a longer word, or after a dash: -Rpass=inline, --jobserver-auth=3,4. */
static const char *const certain_after_underscore[] = {"_pass", "_pwd", "_pw", "_pat", "_auth"};
static const char *const certain_names[] = {"pass", "--pass", "--pwd", "--auth"};
static const char *const possible_parts[] = {"key", "token", "secret", "passw", "auth", "credential"};
static const char *const possible_endings[] = {"sig", "signature", "session", "sessionid", "pass", "pwd"};

static const char *const switch_values[] = {"0", "1", "on", "off", "yes", "no", "true", "false", "none"};
static const char *const switch_beginnings[] = {"no-",   "ask-",    "with-",    "without-", "use-",
                                                "skip-", "enable-", "disable-", "show-",    "print-"};

#define SHAPE(prefix, shortest)                                                                                \
	{                                                                                                          \
		prefix, sizeof(prefix) - 1, shortest                                                                   \
	}

/* `shortest` counts what follows the prefix. It is well below the real length, since strace cuts arguments. */
static const struct token_shape {
	const char *prefix;
	size_t prefix_length, shortest;
} token_shapes[] = {
    SHAPE("ghp_", 8),
    SHAPE("gho_", 8),
    SHAPE("ghu_", 8),
    SHAPE("ghs_", 8),
    SHAPE("ghr_", 8),
    SHAPE("glpat-", 8),
    SHAPE("github_pat_", 8),
    SHAPE("glrt-", 8),
    SHAPE("glcbt-", 8),
    SHAPE("gldt-", 8),
    SHAPE("xoxb-", 8),
    SHAPE("xoxp-", 8),
    SHAPE("xoxa-", 8),
    SHAPE("xapp-", 8),
    SHAPE("AKIA", 12),
    SHAPE("ASIA", 16),
    SHAPE("AIza", 16),
    SHAPE("ya29.", 16),
    SHAPE("sk_live_", 8),
    SHAPE("rk_live_", 8),
    SHAPE("sk_test_", 8),
    SHAPE("sk-", 24),
    SHAPE("npm_", 24),
    SHAPE("pypi-", 24),
    SHAPE("hf_", 24),
    SHAPE("dckr_pat_", 8),
    SHAPE("hvs.", 16),
    SHAPE("eyJ", 16),
    SHAPE("AGE-SECRET-KEY-", 8),
};

static const struct secret_option program_options[] = {
    {"curl", "-u", SECRET_AFTER_COLON},
    {"curl", "-U", SECRET_AFTER_COLON},
    {"curl", "--user", SECRET_AFTER_COLON},
    {"curl", "--proxy-user", SECRET_AFTER_COLON},
    {"curl", "-b", SECRET_EITHER},
    {"login", "-p", SECRET_EITHER}, /* of docker, podman, helm and az */
    {"sshpass", "-p", SECRET_EITHER},
    {"twine", "-p", SECRET_EITHER},
    {"mongosh", "-p", SECRET_EITHER},
    {"redis-cli", "-a", SECRET_EITHER},
    {"ldapsearch", "-w", SECRET_EITHER},
    {"openssl", "-k", SECRET_EITHER},
    {"openssl", "-pass", SECRET_EITHER},
    {"zip", "-P", SECRET_EITHER},
    {"unzip", "-P", SECRET_EITHER},
    {"7z", "-p", SECRET_ATTACHED},
    {"mysql", "-p", SECRET_ATTACHED},
    {"mysqladmin", "-p", SECRET_ATTACHED},
    {"mysqldump", "-p", SECRET_ATTACHED},
    {"mariadb", "-p", SECRET_ATTACHED},
    {0},
};

static bool any_of(bool (*test)(struct slice, const char *), struct slice text, const char *const *list,
                   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (test(text, list[i]))
			return true;
	return false;
}

static bool ends_in_any_case(struct slice text, const char *ending)
{
	return text.length >= strlen(ending) &&
	       slice_is_any_case(slice_drop(text, text.length - strlen(ending)), ending);
}

static bool contains(struct slice text, const char *part)
{
	return slice_find(text, part);
}

enum secrecy secret_judge_name(struct slice name)
{
	char letters[64];
	struct slice tail = slice_drop(name, name.length - MIN(name.length, sizeof(letters)));
	struct slice plain = {letters, 0};
	for (size_t i = 0; i < tail.length; i++) {
		char lower = (char)(tail.data[i] | 0x20);
		if (lower >= 'a' && lower <= 'z')
			letters[plain.length++] = lower;
	}

	if (ANY_OF(slice_ends_with, plain, certain_endings) ||
	    ANY_OF(ends_in_any_case, name, certain_after_underscore) ||
	    ANY_OF(slice_is_any_case, name, certain_names))
		return SECRECY_CERTAIN;
	if (ANY_OF(contains, plain, possible_parts) || ANY_OF(slice_ends_with, plain, possible_endings))
		return SECRECY_POSSIBLE;
	return SECRECY_NONE;
}

/* Hexadecimal, base64 and their like, as opposed to a word, a number, a list or a path. */
static bool looks_generated(struct slice value)
{
	bool has_digit = false, has_letter = false;
	for (size_t i = 0; i < value.length; i++) {
		unsigned char byte = (unsigned char)value.data[i];
		if (!isalnum(byte) && !strchr("+/=_-%\"'", byte))
			return false;
		has_digit |= isdigit(byte) != 0;
		has_letter |= isalpha(byte) != 0;
	}
	return value.length >= 16 && value.data[0] != '/' && has_digit && has_letter;
}

bool secret_judge_value(enum secrecy secrecy, struct slice value)
{
	if (secrecy == SECRECY_CERTAIN)
		return value.length && !ANY_OF(slice_is_any_case, value, switch_values);
	return secrecy == SECRECY_POSSIBLE && looks_generated(value);
}

bool secret_option_is_switch(struct slice option)
{
	while (slice_starts_with(option, "-"))
		option = slice_drop(option, 1);
	return ANY_OF(slice_starts_with, option, switch_beginnings);
}

/* npm_config_registry and ghs_startup.c start like tokens, but are written in lower case. */
static bool starts_like_token(struct slice text, size_t shortest)
{
	bool has_capital = false, has_digit = false;
	size_t length = 0;
	for (; length < text.length && text.data[length] != '.'; length++) {
		has_capital |= isupper((unsigned char)text.data[length]) != 0;
		has_digit |= isdigit((unsigned char)text.data[length]) != 0;
	}
	return length >= shortest && (has_capital || (has_digit && length == text.length));
}

size_t secret_token_prefix(struct slice word)
{
	if (word.length < 12)
		return 0;
	for (const struct token_shape *shape = token_shapes; shape < token_shapes + COUNT_OF(token_shapes); shape++)
		if (word.data[0] == shape->prefix[0] && slice_starts_with(word, shape->prefix) &&
		    starts_like_token(slice_drop(word, shape->prefix_length), shape->shortest))
			return shape->prefix_length;
	return 0;
}

const struct secret_option *secret_options_of(struct slice program)
{
	for (const struct secret_option *entry = program_options; program.length && entry->program; entry++)
		if (program.data[0] == entry->program[0] && slice_is(program, entry->program))
			return entry;
	return NULL;
}

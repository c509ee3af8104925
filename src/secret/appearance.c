#include "appearance.h"

#include <ctype.h>
#include <pthread.h>
#include <strings.h>

#include "base/cursor.h"
#include "base/map.h"
#include "secret/redact.h"

#define MIN_HEX_KEY_LENGTH 32
#define COMMIT_ID_LENGTH 40

/* Names are compared in lower case and without separators, so "apikey" stands for API_KEY and --api-key. */
static const char *const certain_endings[] = {
    "password",  "passwd",        "passphrase",    "secret",     "token",      "apikey",        "accesskey",
    "secretkey", "privatekey",    "authkey",       "accountkey", "masterkey",  "signingkey",    "licensekey",
    "deploykey", "encryptionkey", "authorization", "cookie",     "credential", "credentials",   "storepass",
    "keypass",   "sshpass",       "passin",        "passout",    "bearer",     "secretkeybase",
};
/* Too short to count at the end of a longer word, or after a dash: -Rpass=inline, --jobserver-auth=3,4. */
static const char *const certain_after_underscore[] = {"_pass", "_pwd",  "_pw", "_pat",
                                                       "_auth", ".pass", ".pwd"};
static const char *const certain_names[] = {"pass", "--pass", "--pwd", "--auth"};
static const char *const possible_parts[] = {"key", "token", "secret", "passw", "auth", "credential"};
static const char *const possible_endings[] = {"sig", "signature", "session", "sessionid", "pass", "pwd"};

/* These are whole parts of a variable's name, between underscores. */
static const char *const variable_endings[] = {"key", "creds", "jwt", "dsn",  "webhook",
                                               "pw",  "psw",   "pat", "auth", "secrets"};
static const char *const public_parts[] = {"cache", "public"};
static const char *const descriptive_parts[] = {
    "file",   "path",  "dir",      "sock",   "url",    "uri",         "endpoint", "host",
    "name",   "user",  "username", "id",     "type",   "method",      "mode",     "provider",
    "helper", "store", "backend",  "domain", "region", "permissions", "scope",    "version",
};

static const char *const switch_values[] = {"0", "1", "on", "off", "yes", "no", "true", "false", "none"};
static const char *const switch_beginnings[] = {"no-",     "ask-",     "with-", "without-", "use-", "skip-",
                                                "enable-", "disable-", "show-", "print-",   "fno-"};

/*
 * Tokens that may be too short or too regular to count as random words. `shortest` counts what follows the
 * prefix. It is well below the real length, since strace cuts arguments.
 */
static const struct token_shape {
	const char *prefix;
	size_t shortest;
} token_shapes[] = {
    {"ghp_", 8},     {"gho_", 8},  {"ghs_", 8},  {"github_pat_", 8}, {"glpat-", 8}, {"glrt-", 8},
    {"glcbt-", 8},   {"gldt-", 8}, {"xoxb-", 8}, {"xoxp-", 8},       {"AKIA", 12},  {"ASIA", 16},
    {"sk_live_", 8}, {"sk-", 24},  {"hvs.", 16}, {"eyJ", 16},
};

#define CURL_SWITCHES "fgiIjkLnNOsSv46#"
#define MYSQL "mysql mysqladmin mysqldump mysqlimport mysqlshow mysqlcheck mariadb mariadb-admin mariadb-dump"
/* The first entry stands for the commands in which any secret's name is followed by its value. */
#define SETTING_CONTEXT 1

const struct secret_option secret_options[] = {
    {"config configure set setenv setx ENV", "-"},
    {"curl", "-u", SECRET_AFTER_COLON, CURL_SWITCHES},
    {"curl", "-U", SECRET_AFTER_COLON, CURL_SWITCHES},
    {"curl", "-E", SECRET_AFTER_COLON, CURL_SWITCHES},
    {"curl", "--user", SECRET_AFTER_COLON},
    {"curl", "--proxy-user", SECRET_AFTER_COLON},
    {"curl", "--cert", SECRET_AFTER_COLON},
    {"curl", "-x", SECRET_LOGIN_AT_HOST, CURL_SWITCHES},
    {"curl", "--proxy", SECRET_LOGIN_AT_HOST},
    {"curl", "-b", SECRET_EITHER, CURL_SWITCHES},
    {"http https xh", "-a", SECRET_AFTER_COLON},
    {"login", "-p"}, /* of docker, podman, helm and az */
    {"sshpass twine mongosh mongo mongodump mongorestore", "-p", SECRET_EITHER, "v"},
    {"sqlcmd ipmitool mosquitto_pub mosquitto_sub", "-P"},
    {"redis-cli valkey-cli", "-a"},
    {"redis-cli valkey-cli", "auth", SECRET_REST_OF_COMMAND},
    {"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", "-w", SECRET_EITHER, "xLZv"},
    {"openssl", "-k", SECRET_SEPARATE},
    {"openssl", "-K", SECRET_SEPARATE},
    {"openssl", "-pass"},
    {"cargo vault", "login", SECRET_REST_OF_COMMAND},
    {"keytool", "-new"},
    {"zip unzip", "-P", SECRET_EITHER, "joqrv9"},
    {"7z 7za 7zz rar unrar", "-p", SECRET_ATTACHED},
    {MYSQL, "-p", SECRET_ATTACHED, "BNsv"},
    {"secret", "--from-literal", SECRET_AFTER_EQUALS},       /* of kubectl and oc */
    {"secret", "--body"},                                    /* of gh */
    {"machine login ALTER CREATE alter create", "password"}, /* in .netrc, and in SQL */
    {"IDENTIFIED identified", "by"},
    {"sqlplus sqlldr expdp impdp rman dgmgrl", "", SECRET_AFTER_SLASH},
    {"sql exp imp connect CONNECT conn", "", SECRET_AFTER_SLASH_AT_HOST}, /* these are ordinary words too */
};

const size_t secret_option_count = COUNT_OF(secret_options);
_Static_assert(COUNT_OF(secret_options) < 64, "each entry has a bit");

static const char *const schemes[] = {"Bearer", "Basic", "Token", "Digest", "Negotiate"};
static const char *const image_endings[] = {"token", "secret", "credential", "credentials", "key", "auth"};
static const char *const compiler_suffixes[] = {".o", ".a", ".so", ".c", ".cc", ".cpp", ".s", ".lo", ".la"};

/* `ending` starts with punctuation, which has no case. */
static ALWAYS_INLINE bool ends_in_any_case(struct slice text, const char *ending)
{
	return text.length >= strlen(ending) && slice_end(text)[-(ptrdiff_t)strlen(ending)] == ending[0] &&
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
	    ANY_OF(slice_is_any_case, name, certain_names) ||
	    (slice_starts_with(name, "--") && slice_ends_with(name, "-pass")))
		return SECRECY_CERTAIN;
	if (ANY_OF(contains, plain, possible_parts) || ANY_OF(slice_ends_with, plain, possible_endings))
		return SECRECY_POSSIBLE;
	return SECRECY_NONE;
}

enum secrecy secret_judge_field(struct slice name)
{
	/* Test runners print "PASS: name". */
	return slice_is(name, "PASS") ? SECRECY_NONE : secret_judge_name(name);
}

/* A secret's name may have a suffix, as in DB_PASSWORD_PROD, unless that says what else the value is. */
enum secrecy secret_judge_variable(struct slice name)
{
	enum secrecy secrecy = SECRECY_NONE;
	bool is_public = false; /* CACHE_KEY, PUBLIC_KEY */
	for (struct slice rest = name, part; slice_split(&rest, '_', &part);) {
		is_public |= ANY_OF(slice_is_any_case, part, public_parts);
		if (secret_judge_name(slice_between(name.data, slice_end(part))) == SECRECY_CERTAIN ||
		    (!rest.length && !is_public && ANY_OF(slice_is_any_case, part, variable_endings)))
			secrecy = SECRECY_CERTAIN;
		else if (!is_public && slice_is_any_case(part, "key"))
			secrecy = MAX(secrecy, SECRECY_POSSIBLE);
		else if (ANY_OF(slice_is_any_case, part, descriptive_parts))
			secrecy = SECRECY_NONE;
	}
	return secrecy;
}

/* Hexadecimal, base64 and their like, as opposed to a word, a number, a list or a path. */
static bool looks_generated(struct slice value, bool is_cut)
{
	bool has_digit = false, has_letter = false;
	for (size_t i = 0; i < value.length; i++) {
		unsigned char byte = (unsigned char)value.data[i];
		if (!isalnum(byte) && !is_one_of(byte, "+/=_-%\"'"))
			return false;
		has_digit |= isdigit(byte) != 0;
		has_letter |= isalpha(byte) != 0;
	}
	return value.length && value.data[0] != '/' && (is_cut || (value.length >= 16 && has_digit && has_letter));
}

bool secret_judge_value(enum secrecy secrecy, struct slice value, bool is_cut)
{
	if (secrecy == SECRECY_CERTAIN)
		return value.length && !ANY_OF(slice_is_any_case, value, switch_values);
	return secrecy == SECRECY_POSSIBLE && (slice_is(value, REDACT_MASK) || looks_generated(value, is_cut));
}

enum secrecy secret_judge_option(struct slice option)
{
	/* Compilers glue operands to one-letter options: -DUSE_PASSWORD. */
	if (option.length < 4 || is_one_of(option.data[1], "DUILW"))
		return SECRECY_NONE;
	bool is_switch = ANY_OF(slice_starts_with, slice_drop(option, slice_span(option, "-")), switch_beginnings);
	return is_switch ? SECRECY_NONE : secret_judge_name(option);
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

size_t secret_token_prefix(struct slice word, bool is_cut)
{
	if (word.length < 12 && !is_cut)
		return 0;
	for (const struct token_shape *shape = token_shapes; shape < token_shapes + COUNT_OF(token_shapes); shape++)
		if (word.data[0] == shape->prefix[0] && slice_starts_with(word, shape->prefix) &&
		    starts_like_token(slice_drop(word, strlen(shape->prefix)), is_cut ? 1 : shape->shortest))
			return strlen(shape->prefix);
	return 0;
}

bool secret_is_token_prefix(struct slice word)
{
	for (size_t i = 0; i < COUNT_OF(token_shapes); i++)
		if (slice_is(word, token_shapes[i].prefix))
			return true;
	return false;
}

struct slice secret_private_key(struct slice text)
{
	static const char *const openings[] = {"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"};
	const char *start = slice_end(text);
	for (size_t i = 0; i < COUNT_OF(openings); i++) {
		const char *found = slice_find(text, openings[i]);
		start = found ? MIN(start, found + strlen(openings[i])) : start;
	}
	return slice_between(start, slice_end(text));
}

/* A checksum may follow the name of a file, such as signing.key, or of a cache's key. */
bool secret_names_hex_key(struct slice name)
{
	if (slice_until(name, "./").length < name.length)
		return false;
	bool is_key = name.length >= 3 && slice_is_any_case(slice_drop(name, name.length - 3), "key");
	for (struct slice rest = name, part; is_key && rest.length; rest = slice_drop(rest, part.length + 1))
		is_key = !ANY_OF(slice_is_any_case, part = slice_until(rest, "-_"), public_parts);
	return is_key || secret_judge_name(name) == SECRECY_CERTAIN;
}

struct slice secret_hex_key(struct slice text)
{
	struct slice digits = slice_drop(text, slice_starts_with(text, "0x") ? 2 : 0);
	size_t count = slice_span(digits, "0123456789abcdefABCDEF");
	bool is_key = count >= MIN_HEX_KEY_LENGTH && count != COMMIT_ID_LENGTH &&
	              (count == digits.length || !is_alphanumeric(digits.data[count]));
	return slice_take(digits, is_key ? count : 0);
}

bool secret_is_scheme(struct slice word)
{
	return ANY_OF(slice_is_any_case, word, schemes);
}

bool secret_may_name_an_image(struct slice name)
{
	return !slice_find(name, "-") && !isupper((unsigned char)name.data[0]) &&
	       ANY_OF(slice_ends_with, name, image_endings);
}

bool secret_is_for_compiler(struct slice word)
{
	return slice_starts_with(word, "-") || ANY_OF(slice_ends_with, word, compiler_suffixes);
}

/* Made once, and then only read, by any thread. */
static struct map contexts_by_name;

static void index_contexts(void)
{
	for (size_t i = 0; i < COUNT_OF(secret_options); i++)
		for (struct slice rest = slice_from_string(secret_options[i].context), name;
		     slice_split(&rest, ' ', &name);)
			*(uint64_t *)map_obtain(&contexts_by_name, name, sizeof(uint64_t)) |= UINT64_C(1) << i;
}

uint64_t secret_contexts_of(struct slice name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, index_contexts);
	const uint64_t *contexts = map_find(&contexts_by_name, name);
	return contexts ? *contexts : 0;
}

bool secret_names_next_word(struct slice name, uint64_t contexts, bool starts_line)
{
	return (contexts & SETTING_CONTEXT && !slice_is(name, "secret")) || slice_is(name, "Bearer") ||
	       slice_is(name, "bearer") || (starts_line && slice_is(name, "password"));
}

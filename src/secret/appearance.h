/* The tables of what secrets, and the words that introduce them, look like. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/* Whether a text passes `test` with any entry of a list. Unrolled, each test is against a literal, and takes a
 * few instructions. */
static ALWAYS_INLINE bool any_of(bool (*test)(struct slice, const char *), struct slice text,
                                 const char *const *list, size_t count)
{
	UNROLLED
	for (size_t i = 0; i < count; i++)
		if (test(text, list[i]))
			return true;
	return false;
}

#define ANY_OF(test, text, list) any_of(test, text, list, COUNT_OF(list))

enum secrecy {
	SECRECY_NONE,
	SECRECY_POSSIBLE, /* CACHE_KEY, TOKEN_PROD: it depends on the value */
	SECRECY_CERTAIN,
};

/** Judges the name of an option (with its dashes), a variable, a header or a key. */
enum secrecy secret_judge_name(struct slice name);
/** Judges an option by what the next word is to it: nothing, after a switch such as --no-password. */
enum secrecy secret_judge_option(struct slice option);
/** Judges a name that a colon follows. */
enum secrecy secret_judge_field(struct slice name);
/** Judges the name of an environment variable, whose value would then be masked everywhere. */
enum secrecy secret_judge_variable(struct slice name);
/** Whether a value under such a name is to be masked. Switches such as 1 and "off" never are. */
bool secret_judge_value(enum secrecy secrecy, struct slice value, bool is_cut);
/** If `word` has the shape of a well-known token, the length of its prefix; else 0. */
size_t secret_token_prefix(struct slice word, bool is_cut);
/** Whether `word` is such a prefix and nothing else, as it is once the token has been masked. */
bool secret_is_token_prefix(struct slice word);
/** What follows the first line of a private key in `text`; or nothing. */
struct slice secret_private_key(struct slice text);

/** Whether a hexadecimal word after this plain name, such as "key" or "set-token", is a secret. */
bool secret_names_hex_key(struct slice name);
/** The hexadecimal key that `text` starts with, or nothing. A word as long as a commit id is not one. */
struct slice secret_hex_key(struct slice text);

/** Whether it is a word such as Bearer, which comes before the secret in a header. */
bool secret_is_scheme(struct slice word);
/** Whether `name:word`, with no space, is more often an image and its tag than a header. */
bool secret_may_name_an_image(struct slice name);
/** Whether it is an option or a file such as a compiler is given. */
bool secret_is_for_compiler(struct slice word);

enum secret_form {
	SECRET_EITHER,              /* -pSECRET or -p SECRET */
	SECRET_ATTACHED,            /* -pSECRET; what follows a bare -p is no secret */
	SECRET_SEPARATE,            /* -k SECRET, where -key is another option */
	SECRET_AFTER_COLON,         /* -u name:SECRET */
	SECRET_AFTER_EQUALS,        /* --from-literal name=SECRET */
	SECRET_LOGIN_AT_HOST,       /* -x name:SECRET@host */
	SECRET_REST_OF_COMMAND,     /* AUTH SECRET SECRET */
	SECRET_AFTER_SLASH,         /* name/SECRET or name/SECRET@database, as Oracle's programs take a login */
	SECRET_AFTER_SLASH_AT_HOST, /* only name/SECRET@database */
	SECRET_HEX_KEY,             /* key 000102030405060708090a0b0c0d0e0f */
};

/** An option or keyword that introduces a secret in some commands, and means something else in others. */
struct secret_option {
	const char *context; /* programs, subcommands or keywords, of which one comes earlier in the command */
	const char *option;  /* empty if any operand may be the secret */
	enum secret_form form;
	const char *switches; /* the one-letter options that may stand before it in a cluster, or NULL */
};

extern const struct secret_option secret_options[];
extern const size_t secret_option_count;

/** Bit N is set if `name` is in the context of secret_options[N]. */
uint64_t secret_contexts_of(struct slice name);
/** Whether a name that is no option has its value in the next word, as in `git config NAME VALUE`. */
bool secret_names_next_word(struct slice name, uint64_t contexts, bool starts_line);

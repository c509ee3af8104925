/* What secrets, and the names that introduce them, look like. redact.c finds them in a command line. */
#pragma once
#include "base/slice.h"

enum secrecy {
	SECRECY_NONE,
	SECRECY_POSSIBLE, /* CACHE_KEY, TOKEN_PROD: it depends on the value */
	SECRECY_CERTAIN,
};

/** Judges the name of an option (with its dashes), a variable, a header or a key. */
enum secrecy secret_judge_name(struct slice name);
/** Whether a value under such a name is to be masked. Switches such as 1 and "off" never are. */
bool secret_judge_value(enum secrecy secrecy, struct slice value);
/** Whether the option is a switch, as --no-password is, so that the word after it is not its value. */
bool secret_option_is_switch(struct slice option);
/** If `word` has the shape of a well-known token, the length of the prefix that tells which; else 0. */
size_t secret_token_prefix(struct slice word);

/** An option that takes a password in one program, and means something else in others. */
struct secret_option {
	const char *program, *option;
	enum {
		SECRET_ATTACHED,    /* -pSECRET; what follows a bare -p is no secret */
		SECRET_EITHER,      /* -pSECRET or -p SECRET */
		SECRET_AFTER_COLON, /* -u name:SECRET */
	} form;
};

/** The first entry for a program or subcommand, or NULL. Its others follow; the last has a NULL `program`. */
const struct secret_option *secret_options_of(struct slice program);

/* Finds the secrets that can be recognised within one word: settings, headers, URLs and well-known tokens. */
#pragma once
#include "appearance.h"
#include "decoding.h"

/** The bytes of the outermost text that are found to be secret. Set `length`, and zero the rest. */
struct secret_marks {
	size_t length;
	bool has_general_rules; /* known values and random words are marked too */
	size_t count;           /* of the parts that have been marked */
	bool *is_secret;        /* made at the first mark */
};

/** Where the run of bytes ends that are all marked, or all unmarked, from `start` on. Some must be marked. */
size_t secret_marks_run_end(const struct secret_marks *marks, size_t start);
/** Applies the general rules, which hold in any position, if `marks` asks for them. */
void secret_mark_anywhere(struct secret_marks *marks, const struct decoded *text);
/** `part` lies in `word`. */
void secret_mark(struct secret_marks *marks, const struct decoded *word, struct slice part);
/** Marks `value` unless it is a switch, a reference to a variable, or too plain for its name. Returns whether
 * it did.
 */
bool secret_mark_value(struct secret_marks *marks, const struct decoded *word, struct slice value,
                       enum secrecy secrecy);
/** In "name:password@host", which `authority` starts with. The name may be a token or an email address. */
void secret_mark_login(struct secret_marks *marks, const struct decoded *word, struct slice authority);
/** In "name/password@database", which `login` starts with. Unless `needs_database`, that part is optional. */
void secret_mark_oracle_login(struct secret_marks *marks, const struct decoded *word, struct slice login,
                              bool needs_database);
/** Looks at the names in the first `length` bytes of a word. Their values may run to the word's end. */
void secret_mark_in_word(struct secret_marks *marks, const struct decoded *word, size_t length);
/** Marks only the tokens that have a well-known prefix. */
void secret_mark_tokens(struct secret_marks *marks, const struct decoded *text);

/** The name with which `text` ends, such as "password" in "user[password]". It may be empty. */
struct slice secret_last_name(struct slice text);

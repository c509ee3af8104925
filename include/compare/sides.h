/* The two folders of a comparison, and the runs of the command in them. Each run leaves a recorded log. */
#pragma once
#include <stdbool.h>

#include "base/error.h"
#include "base/vector.h"
#include "record/lockstep.h"

#define ACCEPT_TRAILER "Exectime-Accept"

enum side_index {
	SIDE_OLD,
	SIDE_NEW,
	SIDES,
};

struct sides_request {
	const char *const *argv; /* ends with NULL */
	const char *folders[SIDES];
	const char *git_ref; /* replaces both folders, unless it is NULL */
	const char *prepare; /* a shell command, or NULL */
	bool allows_failure;
};

struct acceptance {
	char *origin; /* such as "commit 1a2b3c4" */
	char *pattern;
};

/** The trailers of the commits between the two sides. */
struct acceptances {
	VECTOR(struct acceptance) list;
	bool may_be_incomplete; /* a shallow clone lacks some of those commits */
};

struct sides;

/** "old" or "new". */
const char *side_name(enum side_index side);

/**
 * Call sides_close() even if this fails. Until then, a signal such as Ctrl-C only makes these functions fail.
 * `request` is borrowed. The caller must have only one thread whenever it calls them.
 */
MUST_CHECK struct error *sides_open(const struct sides_request *request, struct strings *warnings,
                                    struct sides **sides);
/** Removes the temporary folder. A pending signal then ends the program. */
void sides_close(struct sides *sides, struct strings *warnings);

/** Runs each side alone. Fails if a side keeps using the other side's files. */
MUST_CHECK struct error *sides_run_in_turns(struct sides *sides, enum side_index first);
/** Runs both sides together, in a round of `lockstep` that the caller has begun. */
MUST_CHECK struct error *sides_run_at_once(struct sides *sides, enum side_index first,
                                           struct lockstep *lockstep);

/**
 * Whether a word of the label is the name of a file that differs between the sides. Always false if the warm-up
 * imported the other side's Python modules, since its steps then ran other code than later ones.
 */
bool sides_names_changed_file(const struct sides *sides, struct slice label);
/** After two pairs in turns: fails if both sides used one build of a program that the change may affect. */
MUST_CHECK struct error *sides_check_programs(const struct sides *sides);

/** The log of a side's last run. */
const char *sides_log(const struct sides *sides, enum side_index side);
/** Translates a path in a temporary copy into the user's working tree. The caller frees the result. */
char *sides_user_path(const struct sides *sides, const char *path);
/** Whether the old side has the file that an absolute path names on the new side. */
bool sides_old_has(const struct sides *sides, const char *path);
const struct acceptances *sides_acceptances(const struct sides *sides);
/** After an error: the last lines of output of the command that failed, if one did. */
const struct strings *sides_last_output(const struct sides *sides);

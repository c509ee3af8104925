/* The two folders of a comparison, and the runs of the command in them. Each run leaves a recorded log. */
#pragma once
#include <stdbool.h>

#include "base/error.h"
#include "base/vector.h"

enum side_index {
	SIDE_OLD,
	SIDE_NEW,
	SIDES,
};

struct sides_request {
	const char *const *argv; /* ends with NULL */
	const char *folders[SIDES];
	const char *git_ref; /* stands for both folders, unless it is NULL */
	const char *prepare; /* a shell command, or NULL */
	bool allows_failure;
};

struct sides;

/** "old" or "new". */
const char *side_name(enum side_index side);

/**
 * From here to sides_close(), which is due whether or not this succeeds, a signal such as Ctrl-C only makes
 * these functions fail. `request` is borrowed. The caller must have only one thread whenever it calls them.
 */
MUST_CHECK struct error *sides_open(const struct sides_request *request, struct strings *warnings,
                                    struct sides **sides);
/** Removes the temporary folder. Then a signal that has come ends the program. */
void sides_close(struct sides *sides, struct strings *warnings);

/** Runs both on one core. From the second call on they are held in step. */
MUST_CHECK struct error *sides_run_at_once(struct sides *sides, enum side_index first);
/** Runs each alone, on every core. */
MUST_CHECK struct error *sides_run_in_turns(struct sides *sides, enum side_index first);

/** The log of a side's last run. */
const char *sides_log(const struct sides *sides, enum side_index side);
/** The user's own name for a file of the new side, which with git is a temporary copy. The caller frees it. */
char *sides_lasting_path(const struct sides *sides, const char *path);
/** Whether the last two runs at once had to be let out of step. */
bool sides_lost_step(const struct sides *sides);
/** After an error: the last lines that the command which failed wrote, if one did. */
const struct strings *sides_last_output(const struct sides *sides);

/* The system calls that show a task's working folder: chdir, fchdir, getcwd, and AT_FDCWD as -y shows it. */
#pragma once
#include "../parsed_line.h"
#include "base/idmap.h"

/**
 * Appends the path that the arguments of a chdir or fchdir name to `text`. Appends nothing if they do not show
 * all of it.
 */
void folder_calls_parse_change(struct slice arguments, enum call_kind call, struct buffer *text);
/** If this other call shows the working folder, appends that to `text` and says how it shows. */
bool folder_calls_parse_sighting(const struct columns *columns, struct buffer *text,
                                 enum folder_source *source);

/** Joins the halves of a chdir or fchdir. `open` holds the paths of the unfinished ones, by tid. */
void folder_calls_accept_change(struct idmap *open, struct event_sink sink, const struct parsed_line *parsed,
                                struct slice path);

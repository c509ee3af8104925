/* Who can change a command: the user, or only the makers of the tool that ran it. */
#pragma once
#include "tree/forest.h"

/**
 * By exec, for the caller to free: whether the command is written in a file that the user maintains. libtool's
 * sed and the compiles that cargo starts are not, so advice about loops and repeats does not apply to them.
 */
NEVER_NULL bool *ownership_find(const struct forest *forest);

/** The row of the script that the exec runs, as for `sh ./configure`; or else the row of its program. */
const struct tool *ownership_tool_of(const struct forest *forest, uint32_t exec);

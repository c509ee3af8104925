/* Reads the steps that a change accepts from the messages of its commits. */
#pragma once
#include "compare/sides.h"
#include "git.h"

/** Adds an entry for each `Exectime-Accept: PATTERN` line in the commits that HEAD has and `base` does not. */
MUST_CHECK struct error *trailers_read(struct git_runner *git, const char *repository, const char *base,
                                       struct acceptances *out);

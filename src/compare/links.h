/* Keeps a copy from reaching the user's working tree through its tracked symbolic links. */
#pragma once
#include "git.h"

struct link_roots {
	const char *working_tree;
	const char *copy;    /* of the whole working tree */
	const char *scratch; /* holds the copy, and may itself lie in the working tree */
};

/**
 * Points each link that leads into the working tree at the same place in the copy. `repository` is the copy or
 * one of its submodules.
 */
MUST_CHECK struct error *links_redirect(struct git_runner *git, const struct link_roots *roots,
                                        const char *repository);

/* Keeps a copy from reaching the user's working tree through its tracked symbolic links. */
#pragma once
#include "checkout.h"
#include "git.h"

/**
 * Points each link that leads into the working tree at the same place in the side's original. `repository` is
 * that original or one of its submodules.
 */
MUST_CHECK struct error *links_redirect(struct git_runner *git, const struct checkout *checkout,
                                        enum side_index side, const char *repository);

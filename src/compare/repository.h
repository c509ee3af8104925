/*
 * Makes a copy of a project into a git repository, since builds ask git for their version or their files.
 * It borrows the user's objects: `git worktree` would write to the user's repository, and `git clone` copies
 * all of a shallow one.
 */
#pragma once
#include "git.h"

/** The user's repository or one of its submodules, and the folder that receives its files. */
struct repository_copy {
	char *from, *to;
};

/** From then on, any object that `git` fetches or writes goes into this copy, as a partial clone needs. */
MUST_CHECK struct error *repository_create(struct git_runner *git, const struct repository_copy *copy);
MUST_CHECK struct error *repository_set_head(const struct repository_copy *copy, const char *commit);

/** Fills the copy's index and folder from a commit. Files in Git LFS are left as pointers. */
MUST_CHECK struct error *repository_check_out(struct git_runner *git, const struct repository_copy *copy,
                                              const char *commit);
/** Writes files from the copy's index. Each path in `paths` is followed by a NUL. */
MUST_CHECK struct error *repository_check_out_files(struct git_runner *git, const struct repository_copy *copy,
                                                    struct slice paths);
/** Replaces the copy's Git LFS pointers with their contents, where the user's working tree has contents. */
MUST_CHECK struct error *repository_match_lfs(struct git_runner *git, const struct repository_copy *copy);

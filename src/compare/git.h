/* Runs git for `compare --git`, and explains its failures. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct git_runner {
	const char *scratch;        /* holds its temporary files; borrowed */
	struct strings environment; /* NAME=VALUE entries for each command */
	struct buffer output;       /* of the last command, without its final newline */
};

/* These settings keep git from starting a daemon or a hook, and from writing next to the user's index. */
#define GIT_ARGUMENTS(...)                                                                                     \
	((const char *const[]){"git", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c",        \
	                       "core.splitIndex=false", __VA_ARGS__, NULL})
/** Runs git in `folder`. */
#define GIT(git, folder, ...) git_run(git, folder, SLICE(""), GIT_ARGUMENTS(__VA_ARGS__))
/** Likewise, with `input` on its standard input. */
#define GIT_WITH_INPUT(git, folder, input, ...) git_run(git, folder, input, GIT_ARGUMENTS(__VA_ARGS__))

void git_runner_init(struct git_runner *git, const char *scratch);
void git_runner_deinit(struct git_runner *git);
MUST_CHECK struct error *git_run(struct git_runner *git, const char *folder, struct slice input,
                                 const char *const *argv);
/** Returns a copy of the output, which the caller frees. */
char *git_copy_output(const struct git_runner *git);
/** Hands the output over to the caller, so that it outlasts the next command. */
struct buffer git_take_output(struct git_runner *git);

/** Returns the commit's full id, which the caller frees, or NULL. */
char *git_find_commit(struct git_runner *git, const char *repository, const char *name);
/** Says how to get a commit that git_find_commit() did not find. */
struct error *git_explain_missing(struct git_runner *git, const char *top, const char *ref);
/** Sets the output to the absolute path of a part of a repository. */
MUST_CHECK struct error *git_locate(struct git_runner *git, const char *repository, const char *part);

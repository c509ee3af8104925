#include "git.h"

#include "job.h"
#include "scratch.h"

#define MAX_GIT_ERROR_BYTES 1024
#define GIT_SHA1_LENGTH 40

void git_runner_init(struct git_runner *git, const char *scratch)
{
	/* Inside a git hook these are set, and would lead every git in the copies back to the user's repository. */
	static const char *const names[] = {"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
	                                    "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		unsetenv(names[i]);
	*git = (struct git_runner){scratch};
}

void git_runner_deinit(struct git_runner *git)
{
	buffer_deinit(&git->output);
	strings_deinit(&git->environment);
}

static struct error *error_from_git(struct git_runner *git, const char *errors_path)
{
	AUTO_BUFFER struct buffer words = {0};
	struct slice rest = scratch_read_file(errors_path, MAX_GIT_ERROR_BYTES, &git->output), line;
	while (slice_split(&rest, '\n', &line))
		if (slice_trim(line).length)
			buffer_addf(&words, " %.*s", SLICE_ARGS(slice_trim(line)));
	return error_format("--git cannot go on, as git says:%s",
	                    words.length ? buffer_string(&words) : " nothing");
}

struct error *git_run(struct git_runner *git, const char *folder, struct slice input, const char *const *argv)
{
	AUTO_FREE char *input_path = xasprintf("%s/git.in", git->scratch);
	AUTO_FREE char *output_path = xasprintf("%s/git.out", git->scratch);
	AUTO_FREE char *errors_path = xasprintf("%s/git.err", git->scratch);
	TRY(scratch_write_file(input_path, input));
	CLEANUP(job_end) struct job_handle job = {0};
	size_t index;
	TRY(job_start(&job, &(struct job_plan){argv, folder, output_path, errors_path, .input_path = input_path,
	                                       .environment = &git->environment}));
	TRY(job_await(&job, 1, &index));
	if (job.wait_status)
		return error_from_git(git, errors_path);
	git->output.length -= slice_ends_with(scratch_read_file(output_path, SIZE_MAX, &git->output), "\n");
	return NULL;
}

char *git_copy_output(const struct git_runner *git)
{
	return slice_dup(buffer_slice(&git->output));
}

struct buffer git_take_output(struct git_runner *git)
{
	struct buffer output = git->output;
	git->output = (struct buffer){0};
	return output;
}

char *git_find_commit(struct git_runner *git, const char *repository, const char *name)
{
	AUTO_FREE char *peeled = xasprintf("%s^{commit}", name);
	struct error *error = GIT(git, repository, "rev-parse", "--verify", "--quiet", peeled);
	char *commit = error || !git->output.length ? NULL : git_copy_output(git);
	error_destroy(error);
	return commit;
}

struct error *git_explain_missing(struct git_runner *git, const char *top, const char *ref)
{
	AUTO_FREE char *remote_ref = xasprintf("origin/%s", ref);
	AUTO_FREE char *remote_commit = git_find_commit(git, top, remote_ref);
	if (remote_commit)
		return error_format("there is no commit '%s' here; give --git %s", ref, remote_ref);
	TRY(GIT(git, top, "rev-parse", "--is-shallow-repository"));
	if (!slice_is(buffer_slice(&git->output), "true"))
		return error_format("there is no commit '%s' here; check its spelling, or run `git fetch`", ref);

	AUTO_FREE char *fetch = NULL;
	size_t digits = strspn(ref, "0123456789abcdef");
	if (!ref[digits] && digits >= GIT_SHA1_LENGTH)
		fetch = xasprintf("--depth=1 origin %s", ref);
	else if (!ref[digits] || strpbrk(ref, "~^"))
		fetch = xstrdup("--unshallow");
	else if (slice_starts_with(slice_from_string(ref), "origin/"))
		fetch = xasprintf("--depth=1 origin %s:refs/remotes/%s", ref + strlen("origin/"), ref);
	else
		fetch = xasprintf("--depth=1 origin %s:%s", ref, ref);
	return error_format("this shallow clone has no commit '%s'; run `git fetch %s`", ref, fetch);
}

struct error *git_locate(struct git_runner *git, const char *repository, const char *part)
{
	TRY(GIT(git, repository, "rev-parse", "--git-path", part));
	AUTO_FREE char *path = git_copy_output(git);
	git->output.length = 0;
	buffer_addf(&git->output, "%s%s%s", *path == '/' ? "" : repository, *path == '/' ? "" : "/", path);
	return NULL;
}

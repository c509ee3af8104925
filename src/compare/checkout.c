#include "checkout.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "job.h"
#include "scratch.h"

#define UNTRACKED_NAMED 3
#define LONGEST_COMPLAINT 1024
#define SUBMODULE_ENTRY "160000 commit "
#define FULL_ID_LENGTH 40

/* Runs git in `folder`. No setting may have it start a daemon or a hook, or write beside the user's index. */
#define GIT(git, folder, ...)                                                                                  \
	run_git(git, folder,                                                                                       \
	        (const char *const[]){"git", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", \
	                              "core.splitIndex=false", __VA_ARGS__, NULL})

/* A repository or one of its submodules, and where its files go. */
struct tree_export {
	char *from, *to;
	char *commit; /* NULL for the working tree */
};

struct git_runner {
	char *output_path, *errors_path;
	struct buffer output; /* of the last command, without its final newline */
	VECTOR(struct tree_export) exports;
	struct timespec time;
	struct strings *warnings;
};

static void git_runner_deinit(struct git_runner *git)
{
	VECTOR_EACH(tree, &git->exports) {
		free(tree->from);
		free(tree->to);
		free(tree->commit);
	}
	VECTOR_FREE(&git->exports);
	buffer_deinit(&git->output);
	free(git->output_path);
	free(git->errors_path);
}

static struct error *quote_complaint(struct git_runner *git)
{
	AUTO_BUFFER struct buffer words = {0};
	struct slice rest = scratch_read_file(git->errors_path, LONGEST_COMPLAINT, &git->output), line;
	while (slice_split(&rest, '\n', &line))
		if (slice_trim(line).length)
			buffer_addf(&words, " %.*s", SLICE_ARGS(slice_trim(line)));
	return error_format("--git cannot go on, as git says:%s",
	                    words.length ? buffer_string(&words) : " nothing");
}

static struct error *run_git(struct git_runner *git, const char *folder, const char *const *argv)
{
	CLEANUP(job_end) struct job_handle job = {0};
	size_t index;
	TRY(job_start(&job,
	              &(struct job_plan){argv, folder, git->output_path, git->errors_path, .core = JOB_ANY_CORE}));
	TRY(job_await(&job, 1, &index));
	if (job.wait_status)
		return quote_complaint(git);
	git->output.length -= slice_ends_with(scratch_read_file(git->output_path, SIZE_MAX, &git->output), "\n");
	return NULL;
}

static char *copy_output(const struct git_runner *git)
{
	return slice_dup(buffer_slice(&git->output));
}

/* Its full id, or NULL. */
static char *find_commit(struct git_runner *git, const char *repository, const char *name)
{
	AUTO_FREE char *peeled = xasprintf("%s^{commit}", name);
	struct error *error = GIT(git, repository, "rev-parse", "--verify", "--quiet", peeled);
	char *commit = error || !git->output.length ? NULL : copy_output(git);
	error_destroy(error);
	return commit;
}

static struct error *explain_missing(struct git_runner *git, const char *top, const char *ref)
{
	AUTO_FREE char *remote_ref = xasprintf("origin/%s", ref);
	AUTO_FREE char *remote_commit = find_commit(git, top, remote_ref);
	if (remote_commit)
		return error_format("there is no commit '%s' here; give --git %s", ref, remote_ref);
	TRY(GIT(git, top, "rev-parse", "--is-shallow-repository"));
	if (!slice_is(buffer_slice(&git->output), "true"))
		return error_format("there is no commit '%s' here; check its spelling, or run `git fetch`", ref);

	AUTO_FREE char *fetch = NULL;
	size_t digits = strspn(ref, "0123456789abcdef");
	if (!ref[digits] && digits >= FULL_ID_LENGTH)
		fetch = xasprintf("--depth=1 origin %s", ref);
	else if (!ref[digits] || strpbrk(ref, "~^"))
		fetch = xstrdup("--unshallow");
	else if (slice_starts_with(slice_from_string(ref), "origin/"))
		fetch = xasprintf("--depth=1 origin %s:refs/remotes/%s", ref + strlen("origin/"), ref);
	else
		fetch = xasprintf("--depth=1 origin %s:%s", ref, ref);
	return error_format("this shallow clone has no commit '%s'; run `git fetch %s`", ref, fetch);
}

static struct error *write_git_file(const char *tree, const char *name, struct slice text)
{
	AUTO_FREE char *path = xasprintf("%s/.git/%s", tree, name);
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, path));
	fprintf(output.file, "%.*s%s", SLICE_ARGS(text), text.length ? "\n" : "");
	return output_commit(&output);
}

/* Sets the output to the absolute path of a part of a repository. */
static struct error *locate(struct git_runner *git, const char *repository, const char *part)
{
	TRY(GIT(git, repository, "rev-parse", "--git-path", part));
	AUTO_FREE char *path = copy_output(git);
	git->output.length = 0;
	buffer_addf(&git->output, "%s%s%s", *path == '/' ? "" : repository, *path == '/' ? "" : "/", path);
	return NULL;
}

/*
 * Builds ask git for their version or their files, so the copy is a repository too, which borrows the user's
 * objects. `git worktree` would write to the user's repository, and `git clone` copies a shallow one whole.
 */
static struct error *make_repository(struct git_runner *git, const struct tree_export *tree, const char *head)
{
	AUTO_FREE char *shallow = xasprintf("%s/.git/shallow", tree->to);
	TRY(scratch_make_parents(shallow));
	TRY(GIT(git, tree->to, "init", "--quiet",
	        "--template=", strlen(head) > FULL_ID_LENGTH ? "--object-format=sha256" : "--"));
	TRY(locate(git, tree->from, "objects"));
	TRY(write_git_file(tree->to, "objects/info/alternates", buffer_slice(&git->output)));
	TRY(locate(git, tree->from, "shallow"));
	TRY(scratch_copy_file(buffer_string(&git->output), shallow, git->time));
	TRY(GIT(git, tree->from, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
	TRY(write_git_file(tree->to, "packed-refs", buffer_slice(&git->output)));
	return write_git_file(tree->to, "HEAD", slice_from_string(head));
}

/* A submodule that the user has not checked out stays an empty folder on both sides. */
static void add_submodule(struct git_runner *git, const struct tree_export *tree, struct slice path,
                          struct slice commit)
{
	AUTO_FREE char *marker = xasprintf("%s/%.*s/.git", tree->from, SLICE_ARGS(path));
	if (access(marker, F_OK) == 0)
		VECTOR_PUSH(&git->exports, {xasprintf("%s/%.*s", tree->from, SLICE_ARGS(path)),
		                            xasprintf("%s/%.*s", tree->to, SLICE_ARGS(path)),
		                            commit.length ? slice_dup(commit) : NULL});
}

/* The user's repository does the checkout, with another index, so that its filters and remotes serve. */
static struct error *export_commit(struct git_runner *git, const struct tree_export *tree)
{
	AUTO_FREE char *found = find_commit(git, tree->from, tree->commit);
	if (!found)
		return error_format("the submodule '%s' lacks the old side's commit; run `git fetch origin %s` in it",
		                    tree->from, tree->commit);
	TRY(make_repository(git, tree, tree->commit));
	AUTO_FREE char *index = xasprintf("%s/.git/index", tree->to);
	setenv("GIT_INDEX_FILE", index, 1);
	struct error *error = GIT(git, tree->from, "-c", "core.sparseCheckout=false", "--work-tree", tree->to,
	                          "read-tree", "--reset", "-u", "--no-recurse-submodules", tree->commit);
	unsetenv("GIT_INDEX_FILE");
	TRY(error);

	TRY(GIT(git, tree->from, "ls-tree", "-r", "-z", tree->commit));
	struct slice rest = buffer_slice(&git->output), entry, head;
	while (slice_split(&rest, '\0', &entry))
		if (slice_starts_with(entry, SUBMODULE_ENTRY) && slice_split(&entry, '\t', &head))
			add_submodule(git, tree, entry, slice_drop(head, strlen(SUBMODULE_ENTRY)));
	return NULL;
}

/* They may be new sources. But they may as well be the outputs of a build, which would spare one side its work.
 */
static struct error *warn_of_untracked(struct git_runner *git, const char *repository)
{
	TRY(GIT(git, repository, "ls-files", "-z", "--others", "--exclude-standard", "--directory",
	        "--no-empty-directory"));
	AUTO_BUFFER struct buffer names = {0};
	struct slice rest = buffer_slice(&git->output), path;
	size_t count = 0;
	while (slice_split(&rest, '\0', &path))
		if (++count <= UNTRACKED_NAMED)
			buffer_addf(&names, "%s%.*s", count > 1 ? ", " : "", SLICE_ARGS(path));
	if (count > UNTRACKED_NAMED)
		buffer_addf(&names, " and %zu more", count - UNTRACKED_NAMED);
	if (count)
		strings_addf(git->warnings,
		             "the new side leaves out what git does not track (%s); `git add` what belongs to it",
		             buffer_string(&names));
	return NULL;
}

static struct error *copy_tracked(struct git_runner *git, const struct tree_export *tree, struct slice path)
{
	AUTO_FREE char *from = xasprintf("%s/%.*s", tree->from, SLICE_ARGS(path));
	AUTO_FREE char *to = xasprintf("%s/%.*s", tree->to, SLICE_ARGS(path));
	struct stat status;
	if (lstat(from, &status) != 0)
		return NULL; /* deleted, and not yet committed */
	TRY(scratch_make_parents(to));
	if (!S_ISDIR(status.st_mode))
		return scratch_copy_file(from, to, git->time);
	mkdir(to, 0777);
	add_submodule(git, tree, path, SLICE(""));
	return NULL;
}

static struct error *export_working_tree(struct git_runner *git, const struct tree_export *tree)
{
	AUTO_FREE char *head = find_commit(git, tree->from, "HEAD");
	if (!head)
		return error_format("'%s' has no commit checked out; commit something first", tree->from);
	TRY(make_repository(git, tree, head));
	TRY(GIT(git, tree->to, "read-tree", head));

	TRY(GIT(git, tree->from, "ls-files", "-z"));
	struct slice rest = buffer_slice(&git->output), path, previous = SLICE("");
	/* A file with a merge conflict is listed several times. */
	for (; slice_split(&rest, '\0', &path); previous = path)
		if (!slice_equals(path, previous))
			TRY(copy_tracked(git, tree, path));
	return warn_of_untracked(git, tree->from);
}

/* Inside a git hook these are set, and would lead every git in the copies back to the user's repository. */
static void forget_repository(void)
{
	static const char *const names[] = {"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
	                                    "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		unsetenv(names[i]);
}

struct error *checkout_init(struct checkout *checkout, const char *ref, const char *scratch,
                            struct strings *warnings)
{
	/* A second back, since the dates of files lag behind the clock, and make warns of one in the future. */
	*checkout = (struct checkout){.time = {time(NULL) - 1}};
	CLEANUP(git_runner_deinit)
	struct git_runner git = {xasprintf("%s/git.out", scratch), xasprintf("%s/git.err", scratch),
	                         .time = checkout->time, .warnings = warnings};
	if (!*ref || *ref == '-')
		return error_format("--git cannot be '%s'; give a branch, a tag or a commit", ref);
	forget_repository();
	TRY(GIT(&git, ".", "rev-parse", "--show-toplevel"));
	const char *top = checkout->top = copy_output(&git);
	TRY(GIT(&git, ".", "rev-parse", "--show-prefix"));
	checkout->subfolder = xasprintf("/%s", buffer_string(&git.output));
	checkout->subfolder[git.output.length] = '\0'; /* git's slash is at the end */
	AUTO_FREE char *commit = find_commit(&git, top, ref);
	if (!commit)
		return explain_missing(&git, top, ref);

	for (size_t side = 0; side < LOCKSTEP_SIDES; side++) {
		/* Paths of one length, which end in the name that the project's folder has. */
		const char *name = side ? "new" : "old";
		checkout->originals[side] = xasprintf("%s/%s.original", scratch, name);
		checkout->copies[side] = xasprintf("%s/%s%s", scratch, name, top[1] ? strrchr(top, '/') : "");
		VECTOR_PUSH(&git.exports,
		            {xstrdup(top), xstrdup(checkout->originals[side]), side ? NULL : xstrdup(commit)});
	}
	for (size_t i = 0; i < git.exports.count; i++) {
		struct tree_export tree = git.exports.items[i];
		TRY(tree.commit ? export_commit(&git, &tree) : export_working_tree(&git, &tree));
	}
	return NULL;
}

void checkout_deinit(struct checkout *checkout)
{
	for (size_t side = 0; side < LOCKSTEP_SIDES; side++) {
		free(checkout->originals[side]);
		free(checkout->copies[side]);
	}
	free(checkout->top);
	free(checkout->subfolder);
}

struct error *checkout_refresh(const struct checkout *checkout, size_t side)
{
	TRY(scratch_remove(checkout->copies[side]));
	return scratch_copy(checkout->originals[side], checkout->copies[side], checkout->time);
}

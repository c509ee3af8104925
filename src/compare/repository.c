#include "repository.h"

#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"

#define LFS_POINTER_START "version https://git-lfs"
#define MAX_LFS_POINTER_SIZE 1024

static struct error *write_git_file(const struct repository_copy *copy, const char *name, struct slice text)
{
	AUTO_FREE char *path = xasprintf("%s/.git/%s", copy->to, name);
	AUTO_FREE char *lines = xasprintf("%.*s%s", SLICE_ARGS(text), text.length ? "\n" : "");
	return scratch_write_file(path, slice_from_string(lines));
}

static struct error *copy_git_file(struct git_runner *git, const struct repository_copy *copy, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/.git/%s", copy->to, name);
	TRY(scratch_make_parents(path));
	TRY(git_locate(git, copy->from, name));
	return scratch_copy_file(buffer_string(&git->output), path, (struct timespec){.tv_nsec = UTIME_NOW});
}

/* No filter is made `required`, since one may need keys that only the user's repository holds. */
static bool affects_file_contents(struct slice key)
{
	return (slice_starts_with(key, "filter.") && !slice_ends_with(key, ".required")) ||
	       slice_is_in_list(key, "core.autocrlf core.eol core.filemode core.symlinks core.attributesfile");
}

/* Adds some settings of the user's repository to `file`. */
static struct error *copy_settings(struct git_runner *git, const struct repository_copy *copy, const char *file,
                                   bool (*is_wanted)(struct slice key))
{
	TRY(GIT(git, copy->from, "config", "--local", "--includes", "--list", "-z"));
	AUTO_BUFFER struct buffer settings = git_take_output(git);
	for (struct slice rest = buffer_slice(&settings), value, key; slice_split(&rest, '\0', &value);) {
		bool has_value = slice_find(value, "\n");
		if (!slice_split(&value, '\n', &key) || !is_wanted(key))
			continue;
		AUTO_FREE char *name = slice_dup(key);
		AUTO_FREE char *text = slice_dup(has_value ? value : SLICE("true"));
		TRY(GIT(git, copy->to, "config", "--file", file, "--replace-all", "--", name, text));
	}
	return NULL;
}

struct error *repository_create(struct git_runner *git, const struct repository_copy *copy)
{
	strings_deinit(&git->environment);
	TRY(copy_git_file(git, copy, "shallow"));
	/* These override the user's defaults for new repositories, and a git that lacks the choice ignores them. */
	TRY(GIT(git, copy->from, "rev-parse", "--show-object-format"));
	strings_addf(&git->environment, "GIT_DEFAULT_HASH=%s", buffer_string(&git->output));
	strings_addf(&git->environment, "GIT_DEFAULT_REF_FORMAT=files");
	TRY(GIT(git, copy->to, "init", "--quiet", "--template="));
	/* Without these, git would report unchanged files in the copy as modified. */
	TRY(copy_settings(git, copy, ".git/config", affects_file_contents));
	TRY(copy_git_file(git, copy, "info/attributes"));
	TRY(GIT(git, copy->from, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
	TRY(write_git_file(copy, "packed-refs", buffer_slice(&git->output)));

	TRY(git_locate(git, copy->from, "objects"));
	strings_addf(&git->environment, "GIT_OBJECT_DIRECTORY=%s/.git/objects", copy->to);
	return write_git_file(copy, "objects/info/alternates", buffer_slice(&git->output));
}

struct error *repository_set_head(const struct repository_copy *copy, const char *commit)
{
	return write_git_file(copy, "HEAD", slice_from_string(commit));
}

/*
 * Each checkout runs in the user's repository, which has the filters and remotes, but with the copy's index.
 * The copy is complete even if the user's checkout is sparse.
 */
#define INTO_COPY(copy, ...)                                                                                   \
	GIT_ARGUMENTS("-c", "core.sparseCheckout=false", "-c", "filter.lfs.process=", "-c",                        \
	              "filter.lfs.smudge=", "-c", "filter.lfs.required=false", "--work-tree", (copy)->to,          \
	              __VA_ARGS__)

static struct error *run_checkout(struct git_runner *git, const struct repository_copy *copy,
                                  struct slice input, const char *const *argv)
{
	strings_addf(&git->environment, "GIT_INDEX_FILE=%s/.git/index", copy->to);
	struct error *error = git_run(git, copy->from, input, argv);
	free(git->environment.items[--git->environment.count]);
	return error;
}

struct error *repository_check_out(struct git_runner *git, const struct repository_copy *copy,
                                   const char *commit)
{
	return run_checkout(git, copy, SLICE(""),
	                    INTO_COPY(copy, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit));
}

struct error *repository_check_out_files(struct git_runner *git, const struct repository_copy *copy,
                                         struct slice paths)
{
	return run_checkout(git, copy, paths, INTO_COPY(copy, "checkout-index", "-z", "--stdin"));
}

enum lfs_form {
	LFS_ABSENT,
	LFS_POINTER,
	LFS_CONTENTS,
};

static enum lfs_form lfs_form_of(const char *folder, struct slice name)
{
	AUTO_FREE char *path = xasprintf("%s/%.*s", folder, SLICE_ARGS(name));
	AUTO_BUFFER struct buffer text = {0};
	if (!scratch_read_file(path, MAX_LFS_POINTER_SIZE, &text).length)
		return LFS_ABSENT;
	return slice_starts_with(buffer_slice(&text), LFS_POINTER_START) ? LFS_POINTER : LFS_CONTENTS;
}

static bool affects_downloads(struct slice key)
{
	return slice_is_in_list(slice_until(key, "."), "remote url http credential lfs") &&
	       !slice_is(key, "lfs.storage");
}

/* In the copy, Git LFS finds the user's large files through the borrowed objects, and keeps its downloads
 * apart. */
static struct error *smudge_lfs_files(struct git_runner *git, const struct repository_copy *copy,
                                      struct slice paths)
{
	AUTO_FREE char *folder = xasprintf("%s/.git/lfs", copy->to);
	AUTO_FREE char *settings = xasprintf("%s/config", folder);
	AUTO_FREE char *include = xasprintf("include.path=%s", settings);
	TRY(scratch_make_parents(settings));
	TRY(copy_settings(git, copy, settings, affects_downloads));
	strings_addf(&git->environment, "GIT_LFS_SKIP_SMUDGE=0");
	TRY(GIT_WITH_INPUT(git, copy->to, paths, "-c", include, "-c", "filter.lfs.process=git-lfs filter-process",
	                   "-c", "filter.lfs.required=true", "checkout-index", "-z", "--stdin"));
	return scratch_remove(folder);
}

struct error *repository_match_lfs(struct git_runner *git, const struct repository_copy *copy)
{
	TRY(GIT(git, copy->to, "ls-files", "-z", ":(attr:filter=lfs)"));
	struct slice all = buffer_slice(&git->output), rest, name;
	bool has_pointers = false;
	for (rest = all; slice_split(&rest, '\0', &name);)
		has_pointers |= lfs_form_of(copy->from, name) == LFS_POINTER;

	AUTO_BUFFER struct buffer wanted = {0};
	for (rest = all; slice_split(&rest, '\0', &name);) {
		enum lfs_form form = lfs_form_of(copy->from, name);
		/* A file that the working tree lacks is treated like the others. */
		if (form == LFS_POINTER || (form == LFS_ABSENT && has_pointers) ||
		    lfs_form_of(copy->to, name) != LFS_POINTER)
			continue;
		AUTO_FREE char *pointer = xasprintf("%s/%.*s", copy->to, SLICE_ARGS(name));
		unlink(pointer);
		buffer_add(&wanted, name);
		buffer_add_char(&wanted, '\0');
	}
	return wanted.length ? smudge_lfs_files(git, copy, buffer_slice(&wanted)) : NULL;
}

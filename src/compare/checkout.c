#include "checkout.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/name_list.h"
#include "base/output.h"
#include "git.h"
#include "scratch.h"

#define UNTRACKED_NAMED 3
#define SPARSE_TAG "S "
#define SUBMODULE_ENTRY "160000 commit "

/* A repository or one of its submodules, and where its files go. */
struct tree_export {
	char *from, *to;
	char *commit; /* NULL for the working tree */
};

struct exporter {
	struct git_runner git;
	VECTOR(struct tree_export) exports;
	struct timespec time;
	struct strings *warnings;
};

static void exporter_deinit(struct exporter *exporter)
{
	VECTOR_EACH(tree, &exporter->exports) {
		free(tree->from);
		free(tree->to);
		free(tree->commit);
	}
	VECTOR_FREE(&exporter->exports);
	git_runner_deinit(&exporter->git);
}

static struct error *write_git_file(const char *tree, const char *name, struct slice text)
{
	AUTO_FREE char *path = xasprintf("%s/.git/%s", tree, name);
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, path));
	fprintf(output.file, "%.*s%s", SLICE_ARGS(text), text.length ? "\n" : "");
	return output_commit(&output);
}

/*
 * Builds ask git for their version or their files, so the copy is a repository too, which borrows the user's
 * objects. `git worktree` would write to the user's repository, and `git clone` copies a shallow one whole.
 */
static struct error *make_repository(struct exporter *exporter, const struct tree_export *tree,
                                     const char *head)
{
	struct git_runner *git = &exporter->git;
	AUTO_FREE char *shallow = xasprintf("%s/.git/shallow", tree->to);
	TRY(scratch_make_parents(shallow));
	TRY(GIT(git, tree->to, "init", "--quiet",
	        "--template=", strlen(head) > GIT_SHA1_LENGTH ? "--object-format=sha256" : "--"));
	TRY(git_locate(git, tree->from, "objects"));
	TRY(write_git_file(tree->to, "objects/info/alternates", buffer_slice(&git->output)));
	TRY(git_locate(git, tree->from, "shallow"));
	TRY(scratch_copy_file(buffer_string(&git->output), shallow, exporter->time));
	TRY(GIT(git, tree->from, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"));
	TRY(write_git_file(tree->to, "packed-refs", buffer_slice(&git->output)));
	return write_git_file(tree->to, "HEAD", slice_from_string(head));
}

/* A submodule that the user has not checked out stays an empty folder on both sides. */
static void add_submodule(struct exporter *exporter, const struct tree_export *tree, struct slice path,
                          struct slice commit)
{
	AUTO_FREE char *marker = xasprintf("%s/%.*s/.git", tree->from, SLICE_ARGS(path));
	if (access(marker, F_OK) == 0)
		VECTOR_PUSH(&exporter->exports, {xasprintf("%s/%.*s", tree->from, SLICE_ARGS(path)),
		                                 xasprintf("%s/%.*s", tree->to, SLICE_ARGS(path)),
		                                 commit.length ? slice_dup(commit) : NULL});
}

/*
 * The user's repository does each checkout, with the copy's index, so that its filters and remotes serve. Both
 * sides are whole even where the user's tree is sparse.
 */
#define INTO_COPY(tree) "-c", "core.sparseCheckout=false", "--work-tree", (tree)->to

static struct error *run_with_index_of_copy(struct git_runner *git, const struct tree_export *tree,
                                            const char *input_path, const char *const *argv)
{
	AUTO_FREE char *index = xasprintf("%s/.git/index", tree->to);
	setenv("GIT_INDEX_FILE", index, 1);
	struct error *error = git_run(git, tree->from, input_path, argv);
	unsetenv("GIT_INDEX_FILE");
	return error;
}

static struct error *export_commit(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	AUTO_FREE char *found = git_find_commit(git, tree->from, tree->commit);
	if (!found)
		return error_format("the submodule '%s' lacks the old side's commit; run `git fetch origin %s` in it",
		                    tree->from, tree->commit);
	TRY(make_repository(exporter, tree, tree->commit));
	TRY(run_with_index_of_copy(
	    git, tree, NULL,
	    GIT_ARGUMENTS(INTO_COPY(tree), "read-tree", "--reset", "-u", "--no-recurse-submodules", tree->commit)));

	TRY(GIT(git, tree->from, "ls-tree", "-r", "-z", tree->commit));
	struct slice rest = buffer_slice(&git->output), entry, head;
	while (slice_split(&rest, '\0', &entry))
		if (slice_starts_with(entry, SUBMODULE_ENTRY) && slice_split(&entry, '\t', &head))
			add_submodule(exporter, tree, entry, slice_drop(head, strlen(SUBMODULE_ENTRY)));
	return NULL;
}

/* They may be new sources. But they may as well be the outputs of a build, which would spare one side its work.
 */
static struct error *warn_of_untracked(struct exporter *exporter, const char *repository)
{
	struct git_runner *git = &exporter->git;
	TRY(GIT(git, repository, "ls-files", "-z", "--others", "--exclude-standard", "--directory",
	        "--no-empty-directory"));
	CLEANUP(name_list_deinit) struct name_list names = {0};
	for (struct slice rest = buffer_slice(&git->output), path; slice_split(&rest, '\0', &path);)
		name_list_add(&names, path, UNTRACKED_NAMED);
	if (names.count)
		strings_addf(exporter->warnings,
		             "the new side leaves out what git does not track (%s); `git add` what belongs to it",
		             name_list_finish(&names));
	return NULL;
}

static struct error *copy_tracked(struct exporter *exporter, const struct tree_export *tree, struct slice path,
                                  bool *is_absent)
{
	AUTO_FREE char *from = xasprintf("%s/%.*s", tree->from, SLICE_ARGS(path));
	AUTO_FREE char *to = xasprintf("%s/%.*s", tree->to, SLICE_ARGS(path));
	struct stat status;
	*is_absent = lstat(from, &status) != 0;
	if (*is_absent)
		return errno == ENOENT || errno == ENOTDIR ? NULL : error_errno("cannot read '%s'", from);
	TRY(scratch_make_parents(to));
	if (!S_ISDIR(status.st_mode))
		return scratch_copy_file(from, to, exporter->time);
	mkdir(to, 0777);
	add_submodule(exporter, tree, path, SLICE(""));
	return NULL;
}

/* A tracked file that is absent was deleted, unless a sparse checkout left it out. */
static struct error *copy_all_tracked(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	TRY(GIT(git, tree->from, "ls-files", "-t", "-z"));
	AUTO_BUFFER struct buffer left_out = {0};
	struct slice rest = buffer_slice(&git->output), entry, previous = SLICE("");
	/* A file with a merge conflict is listed several times. */
	for (; slice_split(&rest, '\0', &entry); previous = entry) {
		struct slice path = slice_drop(entry, strlen(SPARSE_TAG));
		bool is_absent = false;
		if (!slice_equals(entry, previous))
			TRY(copy_tracked(exporter, tree, path, &is_absent));
		if (is_absent && slice_starts_with(entry, SPARSE_TAG)) {
			buffer_add(&left_out, path);
			buffer_add_char(&left_out, '\0');
		}
	}
	if (!left_out.length)
		return NULL;
	TRY(git_set_input(git, buffer_slice(&left_out)));
	return run_with_index_of_copy(git, tree, git->input_path,
	                              GIT_ARGUMENTS(INTO_COPY(tree), "checkout-index", "-z", "--stdin"));
}

static struct error *export_working_tree(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	AUTO_FREE char *head = git_find_commit(git, tree->from, "HEAD");
	if (!head)
		return error_format("'%s' has no commit checked out; commit something first", tree->from);
	TRY(make_repository(exporter, tree, head));
	/* A job that asks git for its sources must hear of those that were added or removed. */
	TRY(GIT(git, tree->from, "ls-files", "--stage", "-z"));
	TRY(git_set_input(git, buffer_slice(&git->output)));
	TRY(GIT_WITH_INPUT(git, tree->to, "update-index", "-z", "--index-info"));
	TRY(copy_all_tracked(exporter, tree));
	return warn_of_untracked(exporter, tree->from);
}

struct error *checkout_init(struct checkout *checkout, const char *ref, const char *scratch,
                            struct strings *warnings)
{
	/* A second back, since the dates of files lag behind the clock, and make warns of one in the future. */
	*checkout = (struct checkout){.time = {time(NULL) - 1}};
	CLEANUP(exporter_deinit) struct exporter exporter = {.time = checkout->time, .warnings = warnings};
	struct git_runner *git = &exporter.git;
	git_runner_init(git, scratch);
	if (!*ref || *ref == '-')
		return error_format("--git cannot be '%s'; give a branch, a tag or a commit", ref);
	TRY(GIT(git, ".", "rev-parse", "--show-toplevel"));
	const char *top = checkout->top = git_copy_output(git);
	TRY(GIT(git, ".", "rev-parse", "--show-prefix"));
	checkout->subfolder = xasprintf("/%s", buffer_string(&git->output));
	checkout->subfolder[git->output.length] = '\0'; /* git's slash is at the end */
	AUTO_FREE char *commit = git_find_commit(git, top, ref);
	if (!commit)
		return git_explain_missing(git, top, ref);

	for (size_t side = 0; side < LOCKSTEP_SIDES; side++) {
		/* Paths of one length, which end in the name that the project's folder has. */
		const char *name = side ? "new" : "old";
		checkout->originals[side] = xasprintf("%s/%s.original", scratch, name);
		checkout->copies[side] = xasprintf("%s/%s%s", scratch, name, top[1] ? strrchr(top, '/') : "");
		VECTOR_PUSH(&exporter.exports,
		            {xstrdup(top), xstrdup(checkout->originals[side]), side ? NULL : xstrdup(commit)});
	}
	for (size_t i = 0; i < exporter.exports.count; i++) {
		struct tree_export tree = exporter.exports.items[i];
		TRY(tree.commit ? export_commit(&exporter, &tree) : export_working_tree(&exporter, &tree));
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

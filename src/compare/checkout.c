#include "checkout.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/name_list.h"
#include "links.h"
#include "repository.h"
#include "scratch.h"
#include "subpath.h"
#include "trailers.h"

#define MAX_UNTRACKED_NAMED 3
#define SPARSE_TAG "S "
#define SUBMODULE_ENTRY "160000 commit "

struct tree_export {
	struct repository_copy copy;
	enum side_index side;
	char *commit; /* NULL for the working tree */
};

struct exporter {
	struct git_runner git;
	VECTOR(struct tree_export) exports;
	struct checkout *checkout;
	struct strings *warnings;
};

static void exporter_deinit(struct exporter *exporter)
{
	VECTOR_EACH(tree, &exporter->exports) {
		free(tree->copy.from);
		free(tree->copy.to);
		free(tree->commit);
	}
	VECTOR_FREE(&exporter->exports);
	git_runner_deinit(&exporter->git);
}

/* A submodule that the user has not checked out stays an empty folder on both sides. */
static void add_submodule(struct exporter *exporter, const struct tree_export *tree, struct slice path,
                          struct slice commit)
{
	AUTO_FREE char *marker = xasprintf("%s/%.*s/.git", tree->copy.from, SLICE_ARGS(path));
	if (access(marker, F_OK) == 0)
		VECTOR_PUSH(&exporter->exports, {{xasprintf("%s/%.*s", tree->copy.from, SLICE_ARGS(path)),
		                                  xasprintf("%s/%.*s", tree->copy.to, SLICE_ARGS(path))},
		                                 tree->side,
		                                 commit.length ? slice_dup(commit) : NULL});
}

static struct error *export_commit(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	AUTO_FREE char *commit = git_find_commit(git, tree->copy.from, tree->commit);
	bool is_top = strcmp(tree->copy.from, exporter->checkout->top) == 0;
	if (!commit && is_top)
		return git_explain_missing(git, tree->copy.from, tree->commit);
	if (!commit)
		return error_format("the submodule '%s' lacks the old side's commit; run `git fetch origin %s` in it",
		                    tree->copy.from, tree->commit);
	if (is_top)
		TRY(trailers_read(git, tree->copy.from, commit, &exporter->checkout->acceptances));
	TRY(repository_set_head(&tree->copy, commit));
	TRY(repository_check_out(git, &tree->copy, commit));

	TRY(GIT(git, tree->copy.from, "ls-tree", "-r", "-z", commit));
	struct slice rest = buffer_slice(&git->output), entry, head;
	while (slice_split(&rest, '\0', &entry))
		if (slice_starts_with(entry, SUBMODULE_ENTRY) && slice_split(&entry, '\t', &head))
			add_submodule(exporter, tree, entry, slice_drop(head, strlen(SUBMODULE_ENTRY)));
	return NULL;
}

/* Untracked files are not copied, since they may be a build's outputs, which would save one side its work. */
static struct error *warn_of_untracked(struct exporter *exporter, const char *repository)
{
	struct git_runner *git = &exporter->git;
	TRY(GIT(git, repository, "ls-files", "-z", "--others", "--exclude-standard", "--directory",
	        "--no-empty-directory"));
	CLEANUP(name_list_deinit) struct name_list names = {0};
	for (struct slice rest = buffer_slice(&git->output), path; slice_split(&rest, '\0', &path);)
		name_list_add(&names, path, MAX_UNTRACKED_NAMED);
	if (names.count)
		strings_addf(exporter->warnings,
		             "the new side leaves out what git does not track (%s); `git add` what belongs to it",
		             name_list_finish(&names));
	return NULL;
}

static struct error *list_ignored(struct exporter *exporter, const char *repository)
{
	struct git_runner *git = &exporter->git;
	TRY(GIT(git, repository, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"));
	for (struct slice rest = buffer_slice(&git->output), name; slice_split(&rest, '\0', &name);) {
		name.length -= slice_ends_with(name, "/");
		AUTO_FREE char *path = xasprintf("%s/%.*s", repository, SLICE_ARGS(name));
		map_intern(&exporter->checkout->ignored, slice_from_string(path));
	}
	return NULL;
}

static struct error *copy_tracked(struct exporter *exporter, const struct tree_export *tree, struct slice path,
                                  bool *is_absent)
{
	AUTO_FREE char *from = xasprintf("%s/%.*s", tree->copy.from, SLICE_ARGS(path));
	AUTO_FREE char *to = xasprintf("%s/%.*s", tree->copy.to, SLICE_ARGS(path));
	struct stat status;
	*is_absent = lstat(from, &status) != 0;
	if (*is_absent)
		return errno == ENOENT || errno == ENOTDIR ? NULL : error_errno("cannot read '%s'", from);
	TRY(scratch_make_parents(to));
	if (!S_ISDIR(status.st_mode))
		return scratch_copy_file(from, to, exporter->checkout->time);
	mkdir(to, 0777);
	add_submodule(exporter, tree, path, SLICE(""));
	return NULL;
}

/* A tracked file that is absent was deleted, unless a sparse checkout left it out. */
static struct error *copy_all_tracked(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	TRY(GIT(git, tree->copy.from, "ls-files", "-t", "-z"));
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
	return left_out.length ? repository_check_out_files(git, &tree->copy, buffer_slice(&left_out)) : NULL;
}

static struct error *export_working_tree(struct exporter *exporter, const struct tree_export *tree)
{
	struct git_runner *git = &exporter->git;
	AUTO_FREE char *head = git_find_commit(git, tree->copy.from, "HEAD");
	if (!head)
		return error_format("'%s' has no commit checked out; commit something first", tree->copy.from);
	TRY(repository_set_head(&tree->copy, head));
	/* A job that asks git for its sources must see which were added or removed. */
	TRY(GIT(git, tree->copy.from, "ls-files", "--stage", "-z"));
	TRY(GIT_WITH_INPUT(git, tree->copy.to, buffer_slice(&git->output), "update-index", "-z", "--index-info"));
	TRY(copy_all_tracked(exporter, tree));
	TRY(list_ignored(exporter, tree->copy.from));
	return warn_of_untracked(exporter, tree->copy.from);
}

static struct error *export_all(struct exporter *exporter)
{
	struct git_runner *git = &exporter->git;
	/* The list grows as submodules are found. */
	for (size_t i = 0; i < exporter->exports.count; i++) {
		struct tree_export tree = exporter->exports.items[i];
		TRY(repository_create(git, &tree.copy));
		TRY(tree.commit ? export_commit(exporter, &tree) : export_working_tree(exporter, &tree));
		TRY(repository_match_lfs(git, &tree.copy));
	}
	strings_deinit(&git->environment);
	VECTOR_EACH(tree, &exporter->exports)
		TRY(links_redirect(git, exporter->checkout, tree->side, tree->copy.to));
	return NULL;
}

/* All copies have paths of the same length, which end in the name of the project's folder. */
static char *path_of_copy(const struct checkout *checkout, enum side_index side, unsigned number)
{
	return xasprintf("%s/%s/%03u%s", checkout->scratch, side_name(side), number,
	                 checkout->top[1] ? strrchr(checkout->top, '/') : "");
}

struct error *checkout_init(struct checkout *checkout, const char *ref, const char *scratch,
                            struct strings *warnings)
{
	/* One second ago: file dates lag behind the clock, and make warns about dates in the future. */
	*checkout = (struct checkout){scratch, .time = {time(NULL) - 1}};
	CLEANUP(exporter_deinit) struct exporter exporter = {.checkout = checkout, .warnings = warnings};
	struct git_runner *git = &exporter.git;
	git_runner_init(git, scratch);
	if (!*ref || *ref == '-')
		return error_format("--git cannot be '%s'; give a branch, a tag or a commit", ref);
	TRY(GIT(git, ".", "rev-parse", "--show-toplevel"));
	const char *top = checkout->top = git_copy_output(git);
	TRY(GIT(git, ".", "rev-parse", "--show-prefix"));
	checkout->subfolder = xasprintf("/%s", buffer_string(&git->output));
	checkout->subfolder[git->output.length] = '\0'; /* drops the slash that git appends */

	for (enum side_index side = 0; side < SIDES; side++) {
		checkout->originals[side] = path_of_copy(checkout, side, 0);
		VECTOR_PUSH(
		    &exporter.exports,
		    {{xstrdup(top), xstrdup(checkout->originals[side])}, side, side == SIDE_OLD ? xstrdup(ref) : NULL});
	}
	return export_all(&exporter);
}

void checkout_deinit(struct checkout *checkout)
{
	for (size_t side = 0; side < SIDES; side++) {
		free(checkout->originals[side]);
		free(checkout->copies[side]);
	}
	VECTOR_EACH(acceptance, &checkout->acceptances.list) {
		free(acceptance->origin);
		free(acceptance->pattern);
	}
	VECTOR_FREE(&checkout->acceptances.list);
	map_deinit(&checkout->ignored);
	free(checkout->top);
	free(checkout->subfolder);
}

struct error *checkout_refresh(struct checkout *checkout, enum side_index side)
{
	/* What cannot be removed, such as a mount point, is reported by the final clean-up. */
	if (checkout->copies[side])
		error_destroy(scratch_remove(checkout->copies[side]));
	free(checkout->copies[side]);
	checkout->copies[side] = path_of_copy(checkout, side, ++checkout->copy_counts[side]);
	return scratch_copy(checkout->originals[side], checkout->copies[side], checkout->time);
}

char *checkout_user_path(const struct checkout *checkout, const char *path)
{
	for (enum side_index side = 0; side < SIDES; side++) {
		for (unsigned number = 1; number <= checkout->copy_counts[side]; number++) {
			AUTO_FREE char *copy = path_of_copy(checkout, side, number);
			const char *below = path_below(path, copy);
			if (below)
				return xasprintf("%s%s", checkout->top[1] ? checkout->top : "", below);
		}
	}
	return xstrdup(path);
}

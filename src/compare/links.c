#include "links.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"
#include "subpath.h"

/* A link to an ignored folder, such as one for outputs, gets an empty folder to lead to. */
static void create_target_folder(const char *working_tree, const char *copy, const char *place)
{
	AUTO_FREE char *original = xasprintf("%s%s", working_tree, place);
	AUTO_FREE char *inside = xasprintf("%s%s/", copy, place);
	struct stat status;
	if (stat(original, &status) == 0 && S_ISDIR(status.st_mode) && !strstr(inside, "/../"))
		error_destroy(scratch_make_parents(inside));
}

static struct error *redirect_link(const struct checkout *checkout, enum side_index side, const char *link,
                                   bool *is_changed)
{
	char target[PATH_MAX] = "";
	if (readlink(link, target, sizeof(target) - 1) <= 0)
		return NULL;
	AUTO_FREE char *path =
	    *target == '/' ? xstrdup(target) : xasprintf("%.*s/%s", (int)(strrchr(link, '/') - link), link, target);
	AUTO_FREE char *place = path_resolve_below(path, checkout->top, checkout->scratch);
	if (!place)
		return NULL;

	/* The new target is relative, so that it also holds in each copy of this copy. */
	AUTO_BUFFER struct buffer relative = {0};
	for (const char *slash = path_below(link, checkout->originals[side]); (slash = strchr(slash + 1, '/'));)
		buffer_add_string(&relative, "../");
	buffer_addf(&relative, ".%s", place);
	if (unlink(link) != 0 || symlink(buffer_string(&relative), link) != 0)
		return error_errno("cannot replace the link '%s'", link);
	create_target_folder(checkout->top, checkout->originals[side], place);
	*is_changed = true;
	return NULL;
}

struct error *links_redirect(struct git_runner *git, const struct checkout *checkout, enum side_index side,
                             const char *repository)
{
	TRY(GIT(git, repository, "ls-files", "-z"));
	AUTO_BUFFER struct buffer changed = {0};
	for (struct slice rest = buffer_slice(&git->output), name; slice_split(&rest, '\0', &name);) {
		AUTO_FREE char *path = xasprintf("%s/%.*s", repository, SLICE_ARGS(name));
		bool is_changed = false;
		TRY(redirect_link(checkout, side, path, &is_changed));
		if (is_changed) {
			buffer_add(&changed, name);
			buffer_add_char(&changed, '\0');
		}
	}
	if (!changed.length)
		return NULL;
	/* Otherwise git would call the copy dirty, and `git checkout .` would bring the old links back. */
	return GIT_WITH_INPUT(git, repository, buffer_slice(&changed), "update-index", "--skip-worktree", "-z",
	                      "--stdin");
}

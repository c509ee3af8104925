/*
 * Follows each process's working folder through an strace log, and gives an exec its folder only where the log
 * proves it. A folder that was seen once is carried on only in a log that would also show it change.
 */
#include "state.h"

struct folder {
	/* The path is relative until the process's fork has been read. It is NULL if it is not known. */
	const struct exec_context *path;
	bool is_resolved; /* the path comes from the kernel, so it has no symbolic link and ".." can be followed */
	bool is_from_start;    /* `path` counts from the folder that the process was forked in */
	bool moved_since_exec; /* so this is no longer the folder in which the current exec began */
};

static void destroy_folder(void *value)
{
	struct folder *folder = value;
	if (folder)
		context_release(folder->path);
	free(folder);
}

static struct folder *obtain_folder(struct model *model, const struct process *process)
{
	struct folder *folder = idmap_get(&model->folders, process->serial);
	if (!folder) {
		folder = xcalloc(1, sizeof(*folder));
		folder->is_from_start = !process->parent;
		idmap_put(&model->folders, process->serial, folder);
	}
	return folder;
}

static struct slice path_of(const struct folder *folder)
{
	return folder->path ? folder->path->cwd : SLICE("");
}

static bool is_known(const struct folder *folder)
{
	return folder && folder->path && !folder->is_from_start;
}

static void set_path(struct model *model, struct folder *folder, struct slice path)
{
	if (slice_equals(path_of(folder), path))
		return;
	const struct exec_context *before = folder->path;
	folder->path = path.length ? contexts_obtain(&model->contexts, &(struct event_context){path}, NULL) : NULL;
	context_release(before);
}

static void forget(struct model *model, struct folder *folder)
{
	folder->is_from_start = false;
	set_path(model, folder, SLICE(""));
}

/* Appends `path` to `out`, which has no final slash. False where a symbolic link could make ".." lead anywhere.
 */
static bool follow(struct slice path, bool *is_resolved, struct buffer *out)
{
	for (struct slice name; slice_split(&path, '/', &name);) {
		if (slice_is(name, "..")) {
			if (!*is_resolved)
				return false;
			const char *slash = memrchr(buffer_slice(out).data, '/', out->length);
			out->length = slash ? (size_t)(slash - out->data) : 0;
		} else if (name.length && !slice_is(name, ".")) {
			buffer_add_char(out, '/');
			buffer_add(out, name);
			*is_resolved = false;
		}
	}
	return true;
}

/* These paths name a different folder in each process. */
static bool depends_on_process(struct slice path)
{
	return slice_starts_with(path, "/proc/self/") || slice_starts_with(path, "/proc/thread-self/") ||
	       slice_starts_with(path, "/dev/fd/");
}

static void move(struct model *model, struct folder *folder, struct slice path)
{
	AUTO_BUFFER struct buffer text = {0};
	bool is_absolute = slice_starts_with(path, "/"), can_follow = true;
	if (is_absolute) {
		folder->is_from_start = false;
		folder->is_resolved = true;
	} else if (!slice_is(path_of(folder), "/")) {
		buffer_add(&text, path_of(folder));
	}
	if (folder->is_from_start)
		buffer_addf(&text, "%.*s/", SLICE_ARGS(path));
	else
		can_follow = (is_absolute || folder->path) && follow(path, &folder->is_resolved, &text);

	if (!path.length || !can_follow || text.length > PATH_MAX || depends_on_process(buffer_slice(&text)))
		forget(model, folder);
	else
		set_path(model, folder, text.length ? buffer_slice(&text) : SLICE("/"));
}

static void give_to_exec(const struct folder *folder, struct exec *exec)
{
	const struct exec_context *before = exec->context;
	exec->context = context_retain(folder->path);
	context_release(before);
}

void folders_accept_change(struct model *model, struct process *process, const struct event_folder *change)
{
	model->shows_chdir |= change->source == FOLDER_FROM_CHDIR;
	model->shows_fchdir |= change->source == FOLDER_FROM_FCHDIR;
	if (slice_is(change->path, "."))
		return;
	struct folder *folder = obtain_folder(model, process);
	move(model, folder, change->path);
	folder->is_resolved |= change->source == FOLDER_FROM_FCHDIR;
	folder->moved_since_exec = true;
}

void folders_accept_sighting(struct model *model, struct process *process, const struct event_folder *sighting)
{
	if (!slice_starts_with(sighting->path, "/") || model->facts->from_recorder)
		return;
	model->shows_chdir |= model->facts->has_all_calls && sighting->source != FOLDER_FROM_GETCWD;
	struct folder *folder = obtain_folder(model, process);
	set_path(model, folder, sighting->path);
	folder->is_from_start = false;
	folder->is_resolved = true;

	/* The loader runs before the program can chdir. A later call is as reliable only if the log would show a
	 * chdir. */
	struct exec *exec = process->current;
	bool is_at_start = sighting->source == FOLDER_FROM_LOADER && exec && !exec->has_loader_folder;
	if (exec && !folder->moved_since_exec && (is_at_start || (model->shows_chdir && !exec->context))) {
		give_to_exec(folder, exec);
		exec->has_loader_folder = is_at_start;
	}
}

/* `-e trace=%file` shows chdir and hides fchdir, and this is the one common use of fchdir before an exec. */
static bool may_move_unseen(const struct model *model, const struct exec *exec)
{
	if (model->shows_fchdir || model->facts->has_all_calls)
		return false;
	for (struct slice rest = exec_arguments(exec), argument; slice_split(&rest, '\0', &argument);)
		if (slice_is(argument, "-execdir") || slice_is(argument, "-okdir"))
			return true;
	return false;
}

void folders_note_exec(struct model *model, struct process *process)
{
	struct folder *folder = idmap_get(&model->folders, process->serial);
	if (!folder)
		return;
	folder->moved_since_exec = false;
	if (is_known(folder) && model->shows_chdir)
		give_to_exec(folder, process->current);
}

void folders_inherit(struct model *model, struct process *child)
{
	const struct folder *above = idmap_get(&model->folders, child->parent->serial);
	struct folder *folder = idmap_get(&model->folders, child->serial);
	if (folder && !folder->is_from_start)
		return;
	/* A link that is made late, or for a thread that was mistaken for a process, does not show the first
	 * folder. */
	if (!is_known(above) || child->linked_by_report || child->is_absorbed ||
	    (child->owner && may_move_unseen(model, child->owner))) {
		if (folder)
			forget(model, folder);
		return;
	}

	folder = obtain_folder(model, child);
	const struct exec_context *moves = folder->path;
	*folder = (struct folder){context_retain(above->path), above->is_resolved, false, folder->moved_since_exec};
	if (moves)
		move(model, folder, moves->cwd);
	context_release(moves);
	/* A vfork returns only after its child's exec. */
	if (child->current && !child->current->context && !folder->moved_since_exec && model->shows_chdir)
		give_to_exec(folder, child->current);
}

void folders_note_thread(struct model *model, struct process *process, const struct process *thread)
{
	const struct folder *own = idmap_get(&model->folders, thread->serial);
	if (own && own->moved_since_exec)
		folders_accept_change(model, process, &(struct event_folder){SLICE(""), FOLDER_FROM_DESCRIPTOR});
}

void folders_forget(struct model *model, const struct process *process)
{
	destroy_folder(idmap_remove(&model->folders, process->serial));
}

void folders_finish(struct model *model)
{
	idmap_deinit(&model->folders, destroy_folder);
}

#include "tripwire.h"

#include <dirent.h>
#include <errno.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scratch.h"

static bool is_changed(const FTSENT *entry, const char *own_path, bool includes_added)
{
	struct stat status;
	if (lstat(own_path, &status) != 0)
		return includes_added;
	return S_ISREG(status.st_mode) &&
	       (status.st_size != entry->fts_statp->st_size || !scratch_files_are_equal(entry->fts_path, own_path));
}

void tripwire_init(struct tripwire *tripwire, const char *own, const char *other, bool includes_added)
{
	*tripwire = (struct tripwire){0};
	AUTO_WALK FTS *walk = scratch_walk(other);
	for (FTSENT *entry; (entry = fts_read(walk));) {
		const char *name = entry->fts_path + strlen(other);
		AUTO_FREE char *own_path = xasprintf("%s%s", own, name);
		bool is_own = strcmp(entry->fts_path, own) == 0;
		if (is_own || slice_is_in_list(slice_from_string(entry->fts_name), ".git __pycache__") ||
		    (!includes_added && access(own_path, F_OK) != 0))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && is_changed(entry, own_path, includes_added))
			VECTOR_PUSH(&tripwire->files, {xstrdup(name)});
	}
}

void tripwire_add_built(struct tripwire *tripwire, const char *name, const char *original)
{
	VECTOR_PUSH(&tripwire->files, {xstrdup(name), original, .is_built = true});
}

void tripwire_deinit(struct tripwire *tripwire)
{
	VECTOR_EACH(file, &tripwire->files)
		free(file->name);
	VECTOR_FREE(&tripwire->files);
}

static void watch(struct tripwire *tripwire, const char *path, struct watched_file *file)
{
	int descriptor = inotify_add_watch(tripwire->inotify, path, IN_OPEN | IN_ONESHOT);
	if (descriptor >= 0)
		idmap_put(&tripwire->by_watch, descriptor, file);
}

/* Python opens __pycache__/NAME.TAG.pyc instead of a module that it has compiled before. */
static void watch_bytecode(struct tripwire *tripwire, const char *module, struct watched_file *file)
{
	const char *name = strrchr(module, '/') + 1;
	AUTO_FREE char *cache = xasprintf("%.*s__pycache__", (int)(name - module), module);
	DIR *folder = opendir(cache);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		AUTO_FREE char *path = xasprintf("%s/%s", cache, entry->d_name);
		if (strncmp(entry->d_name, name, strlen(name) - strlen("py")) == 0)
			watch(tripwire, path, file);
	}
	if (folder)
		closedir(folder);
}

static bool is_python(const struct watched_file *file)
{
	return slice_ends_with(slice_from_string(file->name), ".py");
}

struct error *tripwire_arm(struct tripwire *tripwire, const char *folder)
{
	tripwire->folder = folder;
	tripwire->inotify = tripwire->files.count ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
	if (tripwire->files.count && tripwire->inotify < 0)
		return error_format("cannot check that each side runs its own files (inotify: %s); raise "
		                    "fs.inotify.max_user_instances",
		                    strerror(errno));
	VECTOR_EACH(file, &tripwire->files) {
		AUTO_FREE char *path = xasprintf("%s%s", folder, file->name);
		file->is_open = false;
		watch(tripwire, path, file);
		if (is_python(file))
			watch_bytecode(tripwire, path, file);
	}
	return NULL;
}

/* A module is imported from the nearest folder above it that is not a package. */
static void add_python_folder(const struct tripwire *tripwire, const char *module, struct map *folders)
{
	AUTO_FREE char *folder = xstrdup(module);
	for (bool is_package = true; is_package && *folder;) {
		*strrchr(folder, '/') = '\0';
		AUTO_FREE char *marker = xasprintf("%s%s/__init__.py", tripwire->folder, folder);
		is_package = access(marker, F_OK) == 0;
	}
	map_intern(folders, slice_from_string(folder));
}

void tripwire_disarm(struct tripwire *tripwire, struct map *python_folders)
{
	/* An event on a watched file has no name, so each has the same size. */
	struct inotify_event event;
	while (tripwire->inotify >= 0 && read(tripwire->inotify, &event, sizeof(event)) == sizeof(event)) {
		struct watched_file *file = idmap_get(&tripwire->by_watch, event.wd);
		if (file && (event.mask & IN_OPEN))
			file->is_open = true;
	}
	close_pointee(&tripwire->inotify);
	idmap_deinit(&tripwire->by_watch, NULL);

	VECTOR_EACH(file, &tripwire->files) {
		file->runs = file->is_open ? file->runs + 1 : 0;
		const char *source = file->is_built ? file->original : file->name;
		if (file->is_open && is_python(file) && source)
			add_python_folder(tripwire, source, python_folders);
	}
}

const char *tripwire_find_used(const struct tripwire *tripwire, bool is_built)
{
	VECTOR_EACH(file, &tripwire->files)
		if (file->runs > 1 && file->is_built == is_built)
			return file->name;
	return NULL;
}

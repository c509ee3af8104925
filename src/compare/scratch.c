#include "scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vector.h"
#include "stop_signals.h"

#define CHUNK_SIZE 65536

struct error *scratch_create(char **path)
{
	const char *parent = getenv("TMPDIR");
	parent = parent && *parent ? parent : "/tmp";
	AUTO_FREE char *absolute = realpath(parent, NULL);
	AUTO_FREE char *pattern = absolute ? xasprintf("%s/exectime-XXXXXX", absolute) : NULL;
	if (!pattern || !mkdtemp(pattern))
		return error_format("cannot make a folder in '%s': %s; set TMPDIR to another", parent, strerror(errno));
	*path = xstrdup(pattern);
	return NULL;
}

struct error *scratch_make_parents(const char *path)
{
	AUTO_FREE char *parent = xstrdup(path);
	for (char *slash = parent; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		struct stat status;
		if (lstat(parent, &status) != 0 ? mkdir(parent, 0777) != 0 : !S_ISDIR(status.st_mode))
			return error_format("cannot make the folder '%s'; check the space in TMPDIR", parent);
	}
	return NULL;
}

static bool copy_contents(const char *from, const char *to, mode_t mode)
{
	AUTO_CLOSE int source = open(from, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	ssize_t count = -1;
	while (copy >= 0 && (count = sendfile(copy, source, NULL, INT_MAX)) > 0)
		continue;
	return count == 0;
}

static bool copy_link(const char *from, const char *to)
{
	char target[PATH_MAX] = "";
	return readlink(from, target, sizeof(target) - 1) > 0 && symlink(target, to) == 0;
}

struct error *scratch_copy_file(const char *from, const char *to, struct timespec time)
{
	struct stat status;
	if (lstat(from, &status) != 0)
		return errno == ENOENT || errno == ENOTDIR ? NULL : error_errno("cannot read '%s'", from);
	if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return NULL;
	bool is_copied =
	    S_ISLNK(status.st_mode) ? copy_link(from, to) : copy_contents(from, to, status.st_mode & 0777);
	if (!is_copied || utimensat(AT_FDCWD, to, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) != 0)
		return error_errno("cannot copy '%s' to '%s'", from, to);
	return stop_signals_check();
}

struct listed_file {
	char *path;
	bool is_folder;
};

struct file_list VECTOR_OF(struct listed_file);

static void file_list_deinit(struct file_list *list)
{
	VECTOR_EACH(file, list)
		free(file->path);
	VECTOR_FREE(list);
}

/* Lists each folder before what it holds, and opens it to its owner. A mount below `top` is not entered. */
static void list_files(const char *top, struct file_list *list)
{
	struct stat top_status, status;
	if (lstat(top, &top_status) == 0)
		VECTOR_PUSH(list, {xstrdup(top)});
	for (size_t i = 0; i < list->count; i++) {
		const char *path = list->items[i].path;
		if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_dev != top_status.st_dev)
			continue;
		list->items[i].is_folder = true;
		if ((status.st_mode & S_IRWXU) != S_IRWXU)
			chmod(path, S_IRWXU);
		DIR *folder = opendir(path);
		for (const struct dirent *entry; folder && (entry = readdir(folder));)
			if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
				VECTOR_PUSH(list, {xasprintf("%s/%s", path, entry->d_name)});
		if (folder)
			closedir(folder);
	}
}

struct error *scratch_copy(const char *from, const char *to, struct timespec time)
{
	TRY(scratch_make_parents(to));
	CLEANUP(file_list_deinit) struct file_list list = {0};
	list_files(from, &list);
	VECTOR_EACH(file, &list) {
		AUTO_FREE char *copy = xasprintf("%s%s", to, file->path + strlen(from));
		if (!file->is_folder)
			TRY(scratch_copy_file(file->path, copy, time));
		else if (mkdir(copy, 0777) != 0)
			return error_errno("cannot make the folder '%s'", copy);
	}
	return NULL;
}

struct error *scratch_remove(const char *path)
{
	CLEANUP(file_list_deinit) struct file_list list = {0};
	list_files(path, &list);
	struct error *error = NULL;
	for (size_t i = list.count; i-- > 0;)
		if (remove(list.items[i].path) != 0 && errno != ENOENT && !error)
			error = error_errno("cannot remove '%s'", list.items[i].path);
	return error;
}

struct slice scratch_read_file(const char *path, size_t most, struct buffer *out)
{
	out->length = 0;
	AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
	for (off_t at = (uint64_t)size > most ? size - (off_t)most : 0; at < size;) {
		ssize_t count = pread(file, buffer_reserve(out, CHUNK_SIZE), CHUNK_SIZE, at);
		if (count <= 0)
			break;
		out->length += (size_t)count;
		at += count;
	}
	buffer_string(out);
	return buffer_slice(out);
}

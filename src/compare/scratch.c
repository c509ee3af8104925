#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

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

FTS *scratch_walk(const char *top)
{
	FTS *walk = fts_open((char *const[]){(char *)top, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		alloc_failed();
	return walk;
}

void scratch_end_walk(FTS **walk)
{
	fts_close(*walk);
}

struct error *scratch_copy(const char *from, const char *to, struct timespec time)
{
	TRY(scratch_make_parents(to));
	AUTO_WALK FTS *walk = scratch_walk(from);
	for (const FTSENT *entry; (entry = fts_read(walk));) {
		AUTO_FREE char *copy = xasprintf("%s%s", to, entry->fts_path + strlen(from));
		if (entry->fts_info != FTS_D)
			TRY(scratch_copy_file(entry->fts_path, copy, time));
		else if (mkdir(copy, 0777) != 0)
			return error_errno("cannot make the folder '%s'", copy);
	}
	return NULL;
}

/*
 * A folder is entered only after rmdir() has called it not empty. For a mount point rmdir() gives EBUSY
 * instead, even for a bind mount of the same file system, which st_dev would not reveal.
 */
struct error *scratch_remove(const char *path)
{
	struct error *error = NULL;
	AUTO_WALK FTS *walk = scratch_walk(path);
	for (FTSENT *entry; (entry = fts_read(walk));) {
		int failure = remove(entry->fts_path) == 0 ? 0 : errno;
		if (entry->fts_info == FTS_D && (failure == ENOTEMPTY || failure == EEXIST)) {
			chmod(entry->fts_path, S_IRWXU);
			continue;
		}
		if (entry->fts_info == FTS_D)
			fts_set(walk, entry, FTS_SKIP);
		if (error || !failure || failure == ENOENT)
			continue;
		errno = failure;
		error = failure == EBUSY ? error_format("'%s' is a mount point, so it was left alone; unmount it, and "
		                                        "any others in '%s', before you remove that folder",
		                                        entry->fts_path, path)
		                         : error_errno("cannot remove '%s'", entry->fts_path);
	}
	return error;
}

struct slice scratch_read_file(const char *path, size_t limit, struct buffer *out)
{
	out->length = 0;
	AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
	for (off_t at = (uint64_t)size > limit ? size - (off_t)limit : 0; at < size;) {
		ssize_t count = pread(file, buffer_reserve(out, CHUNK_SIZE), CHUNK_SIZE, at);
		if (count <= 0)
			break;
		out->length += (size_t)count;
		at += count;
	}
	buffer_string(out);
	return buffer_slice(out);
}

struct error *scratch_write_file(const char *path, struct slice text)
{
	AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	bool is_written = file >= 0 && write(file, text.data, text.length) == (ssize_t)text.length;
	return is_written ? NULL : error_format("cannot write '%s'; check the space in TMPDIR", path);
}

bool scratch_files_are_equal(const char *one_path, const char *other_path)
{
	AUTO_CLOSE int one = open(one_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	AUTO_CLOSE int other = open(other_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char one_chunk[BUFSIZ], other_chunk[BUFSIZ];
	for (ssize_t count; one >= 0 && other >= 0 && (count = read(one, one_chunk, BUFSIZ)) >= 0;) {
		if (read(other, other_chunk, BUFSIZ) != count || memcmp(one_chunk, other_chunk, (size_t)count) != 0)
			return false;
		if (count == 0)
			return true;
	}
	return false;
}

bool scratch_file_starts_with(const char *path, const char *magic)
{
	AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
	char start[8];
	ssize_t count = file < 0 ? 0 : read(file, start, sizeof(start));
	return count > 0 && slice_starts_with((struct slice){start, (size_t)count}, magic);
}

struct slice scratch_file_ending(const char *path)
{
	struct slice name = slice_basename(slice_from_string(path));
	const char *dot = slice_find_last(name, ".");
	return dot ? slice_between(dot + 1, slice_end(name)) : name;
}

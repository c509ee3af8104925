#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/slice.h"

static char *draft_name(const char *path, unsigned attempt)
{
	AUTO_FREE char *copy = xstrdup(path);
	return xasprintf("%s/.exectime-%d-%u.tmp", dirname(copy), (int)getpid(), attempt);
}

/* Gives the draft a name beside its target: by linking `descriptor`, or if that is -1 by creating a file. */
static int name_draft(struct output *output, int descriptor)
{
	AUTO_FREE char *source = xasprintf("/proc/self/fd/%d", descriptor);
	for (unsigned attempt = 0;; attempt++) {
		char *name = draft_name(output->path, attempt);
		int result = descriptor < 0 ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
		                            : linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
		if (result >= 0) {
			output->draft_path = name;
			return result;
		}
		free(name);
		if (errno != EEXIST)
			return -1;
	}
}

/*
 * A nameless draft vanishes however the program ends.
 * Not every file system has them, and linking needs /proc.
 */
static int open_draft(struct output *output)
{
	AUTO_FREE char *copy = xstrdup(output->path);
	int descriptor = -1;
	if (access("/proc/self/fd", X_OK) == 0)
		descriptor = open(dirname(copy), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
	return descriptor >= 0 ? descriptor : name_draft(output, -1);
}

bool output_names_a_descriptor(const char *path)
{
	struct slice name = slice_from_string(path);
	return slice_starts_with(name, "/dev/std") || slice_starts_with(name, "/dev/fd/") ||
	       (slice_starts_with(name, "/proc/") && slice_find(name, "/fd/"));
}

struct error *output_open(struct output *output, const char *path)
{
	*output = (struct output){0};
	if (!path || strcmp(path, "-") == 0) {
		output->file = stdout;
		return NULL;
	}

	struct stat old;
	bool exists = stat(path, &old) == 0;
	output->replaces = !output_names_a_descriptor(path) && (!exists || S_ISREG(old.st_mode));
	output->path = exists && output->replaces ? realpath(path, NULL) : NULL;
	if (!output->path)
		output->path = xstrdup(path);

	int descriptor = output->replaces ? open_draft(output) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (descriptor < 0) {
		struct error *error = error_errno("cannot write '%s'", path);
		output_deinit(output);
		return error;
	}
	if (exists && output->replaces)
		fchmod(descriptor, old.st_mode & 0777);
	output->file = fdopen(descriptor, "w");
	if (!output->file)
		alloc_failed();
	return NULL;
}

static bool put_in_place(struct output *output)
{
	int descriptor = fileno(output->file);
	if (fsync(descriptor) != 0 || (!output->draft_path && name_draft(output, descriptor) < 0) ||
	    rename(output->draft_path, output->path) != 0)
		return false;
	free(output->draft_path);
	output->draft_path = NULL;
	return true;
}

/*
 * stdio drops what it failed to write, and errno may have changed since.
 * One more byte brings the cause back.
 */
static bool flush(FILE *file)
{
	if (fflush(file) != 0)
		return false;
	if (!ferror(file))
		return true;
	if (write(fileno(file), "\n", 1) >= 0)
		errno = EIO;
	return false;
}

struct error *output_commit(struct output *output)
{
	struct error *error = NULL;
	if (!flush(output->file) || (output->replaces && !put_in_place(output)))
		error = output->path ? error_errno("cannot write '%s'", output->path)
		                     : error_errno("cannot write to standard output");
	output_deinit(output);
	return error;
}

void output_deinit(struct output *output)
{
	if (output->file && output->path)
		fclose(output->file);
	if (output->draft_path)
		unlink(output->draft_path);
	free(output->draft_path);
	free(output->path);
	*output = (struct output){0};
}

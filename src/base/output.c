#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/slice.h"

/* Creates an empty file beside `path`. Unlike mkstemp(), this leaves its mode to the umask. */
static int create_draft(const char *path, mode_t mode, char **name)
{
	AUTO_FREE char *copy = xstrdup(path);
	const char *folder = dirname(copy);
	for (unsigned attempt = 0;; attempt++) {
		free(*name);
		*name = xasprintf("%s/.exectime-%d-%u.tmp", folder, (int)getpid(), attempt);
		int descriptor = open(*name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (descriptor >= 0 || errno != EEXIST)
			return descriptor;
	}
}

/* A file without a name vanishes however the program ends. */
static int create_nameless_draft(const char *path)
{
	AUTO_FREE char *name = NULL;
	int descriptor = create_draft(path, 0600, &name);
	if (descriptor >= 0)
		unlink(name);
	return descriptor;
}

static bool copy_contents(int source, int target)
{
	ssize_t count;
	for (off_t offset = 0; (count = sendfile(target, source, &offset, INT32_MAX / 2)) > 0;)
		continue;
	return count == 0;
}

struct error *output_install(int source, const char *path, mode_t mode)
{
	/* Ctrl-C must not leave the draft behind. */
	sigset_t all, previous;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &previous);

	AUTO_FREE char *name = NULL;
	AUTO_CLOSE int draft = create_draft(path, mode, &name);
	struct stat old;
	if (draft >= 0 && stat(path, &old) == 0)
		fchmod(draft, old.st_mode & 0777);
	bool is_done = draft >= 0 && copy_contents(source, draft) && fsync(draft) == 0 && rename(name, path) == 0;
	struct error *error = is_done ? NULL : error_errno("cannot write '%s'", path);
	if (!is_done && draft >= 0)
		unlink(name);

	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return error;
}

bool output_names_a_descriptor(const char *path)
{
	struct slice name = slice_from_string(path);
	return slice_starts_with(name, "/dev/std") || slice_starts_with(name, "/dev/fd/") ||
	       (slice_starts_with(name, "/proc/") && slice_find(name, "/fd/"));
}

/* The kernel lets root write any file, and lets anyone rename another file over it. */
struct error *output_check_writable(const char *path)
{
	struct stat old;
	if (!output_names_a_descriptor(path) && stat(path, &old) == 0 && S_ISREG(old.st_mode) &&
	    (!(old.st_mode & 0222) || access(path, W_OK) != 0))
		return error_format("'%s' is read-only; make it writable, or give the output another name", path);
	return NULL;
}

struct error *output_open(struct output *output, const char *path)
{
	*output = (struct output){0};
	if (!path || strcmp(path, "-") == 0) {
		output->file = stdout;
		return NULL;
	}

	TRY(output_check_writable(path));
	struct stat old;
	bool exists = stat(path, &old) == 0;
	output->replaces = !output_names_a_descriptor(path) && (!exists || S_ISREG(old.st_mode));
	output->path = exists && output->replaces ? realpath(path, NULL) : NULL;
	if (!output->path)
		output->path = xstrdup(path);

	int descriptor =
	    output->replaces ? create_nameless_draft(output->path) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (descriptor < 0) {
		struct error *error = error_errno("cannot write '%s'", path);
		output_deinit(output);
		return error;
	}
	output->file = fdopen(descriptor, "w");
	if (!output->file)
		alloc_failed();
	return NULL;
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
	if (!flush(output->file))
		error = output->path ? error_errno("cannot write '%s'", output->path)
		                     : error_errno("cannot write to standard output");
	else if (output->replaces)
		error = output_install(fileno(output->file), output->path, 0666);
	output_deinit(output);
	return error;
}

void output_deinit(struct output *output)
{
	if (output->file && output->path)
		fclose(output->file);
	free(output->path);
	*output = (struct output){0};
}

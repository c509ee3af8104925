#include "log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"

struct error *log_file_open(struct log_file *file, const char *path)
{
	*file = (struct log_file){.path = path};
	file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	file->is_new = file->descriptor >= 0;
	if (!file->is_new && errno == EEXIST)
		file->descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, 0666);
	if (file->descriptor < 0)
		return error_errno("cannot write '%s'", path);

	struct stat status;
	file->is_regular =
	    fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode) && !output_names_a_descriptor(path);
	if (file->is_regular && flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		close(file->descriptor);
		return error_format("another recording is writing '%s'; name a different log with -o", path);
	}
	return NULL;
}

void log_file_write(struct log_file *file, struct slice bytes)
{
	if (!bytes.length)
		return;
	if (!file->has_begun && file->is_regular && !file->is_new &&
	    RETRY_ON_EINTR(ftruncate(file->descriptor, 0)) != 0)
		file->write_errno = errno;
	file->has_begun = true;

	while (bytes.length && !file->write_errno) {
		ssize_t count = write(file->descriptor, bytes.data, bytes.length);
		if (count >= 0)
			bytes = slice_drop(bytes, (size_t)count);
		else if (errno != EINTR)
			file->write_errno = errno;
	}
}

struct error *log_file_check(const struct log_file *file)
{
	if (file->write_errno) {
		errno = file->write_errno;
		return error_errno("the log is incomplete: cannot write '%s'", file->path);
	}
	struct stat written, named;
	if (file->is_regular && fstat(file->descriptor, &written) == 0 &&
	    (stat(file->path, &named) != 0 || named.st_dev != written.st_dev || named.st_ino != written.st_ino))
		return error_format("'%s' was removed or replaced while the command ran; use -o to put the log out of "
		                    "its way",
		                    file->path);
	return NULL;
}

void log_file_close(struct log_file *file, bool was_used)
{
	if (file->is_new && !was_used)
		unlink(file->path);
	close(file->descriptor);
}

#include "default_log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/slice.h"

#define SUFFIX ".log"

/* CI jobs often point TMPDIR into their workspace. */
static bool is_usable_folder(const char *folder)
{
	AUTO_FREE char *real = realpath(folder, NULL);
	AUTO_FREE char *here = realpath(".", NULL);
	if (!real || !here || access(real, W_OK | X_OK) != 0)
		return false;
	size_t length = strlen(here);
	return strncmp(real, here, length) != 0 || (real[length] && real[length] != '/');
}

static const char *temporary_folder(void)
{
	const char *const folders[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (folders[i] && is_usable_folder(folders[i]))
			return folders[i];
	return NULL;
}

bool default_log_can_be_staged(const char *path)
{
	struct stat status;
	return (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) && access(".", W_OK) == 0 &&
	       temporary_folder();
}

struct error *default_log_stage(const char *path, struct staged_log *log)
{
	AUTO_FREE char *name = xasprintf("%s/exectime-%d-XXXXXX" SUFFIX, temporary_folder(), (int)getpid());
	AUTO_CLOSE int created = mkostemps(name, strlen(SUFFIX), O_CLOEXEC);
	/* The caller may have closed a standard stream, and must still find it closed. */
	int descriptor = created < 0 ? -1 : fcntl(created, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (descriptor < 0)
		return error_errno("cannot write '%s'", name);
	*log = (struct staged_log){xstrdup(path), xstrdup(name), descriptor};
	return NULL;
}

struct error *default_log_publish(struct staged_log *log, bool is_private)
{
	struct stat status;
	if (lstat(log->path, &status) == 0) {
		free(log->path);
		log->path = slice_dup(slice_basename(slice_from_string(log->temporary_path)));
	}
	struct error *error = output_install(log->descriptor, log->path, is_private ? 0600 : 0666);
	if (!error) {
		unlink(log->temporary_path);
		return NULL;
	}
	return error_first(error_format("the log stays in '%s': %s", log->temporary_path, error->message), error);
}

void default_log_deinit(struct staged_log *log)
{
	close(log->descriptor);
	free(log->temporary_path);
	free(log->path);
}

#include "files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SNIFFED_SIZE 256

bool files_begin_like(const char *path, bool (*test)(struct slice start))
{
	struct stat status;
	AUTO_CLOSE int file =
	    stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char start[SNIFFED_SIZE];
	ssize_t length = file < 0 ? -1 : read(file, start, sizeof(start));
	return length > 0 && test((struct slice){start, (size_t)length});
}

static bool shows_an_exec(struct slice start)
{
	return slice_find(start, "execve(\"");
}

struct error *files_check_output(const char *path, const struct arguments *inputs)
{
	struct stat output, input;
	if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
		return NULL;
	VECTOR_EACH(operand, inputs)
		if (stat(*operand, &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return error_format("'%s' is both read and written; give the output another name", path);
	/* With the output's name forgotten, "-o run-*.log" makes it the first run. */
	if (files_begin_like(path, shows_an_exec))
		return error_format("'%s' is a log, and would be overwritten; give the output another name", path);
	return NULL;
}

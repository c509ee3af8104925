#include "descriptors.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/stat.h>

#include "../proc.h"
#include "base/hash.h"

static bool is_terminal(uint32_t major)
{
	return major == TTY_MAJOR || major == TTYAUX_MAJOR ||
	       (major >= UNIX98_PTY_SLAVE_MAJOR && major < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT);
}

/* Only cached attributes are asked for: the file may be on a file system that a stopped task serves. */
struct open_file descriptors_describe(pid_t tid, int number)
{
	struct statx file;
	if (statx(AT_FDCWD, proc_descriptor_path(tid, "fd", number).text, AT_STATX_DONT_SYNC,
	          STATX_TYPE | STATX_INO, &file) != 0)
		return (struct open_file){DESCRIPTOR_OTHER};
	if (S_ISSOCK(file.stx_mode))
		return (struct open_file){DESCRIPTOR_SOCKET, (int64_t)(uint32_t)file.stx_ino};
	uint64_t device = (uint64_t)file.stx_dev_major << 32 | file.stx_dev_minor;
	int64_t id = (int64_t)(hash_add_word(hash_add_word(0, device), file.stx_ino) >> 2);
	if (S_ISFIFO(file.stx_mode))
		return (struct open_file){DESCRIPTOR_PIPE, id};
	if (S_ISREG(file.stx_mode) || S_ISDIR(file.stx_mode) || S_ISBLK(file.stx_mode))
		return (struct open_file){DESCRIPTOR_STORED, id};
	bool is_input = S_ISCHR(file.stx_mode) && is_terminal(file.stx_rdev_major);
	return (struct open_file){is_input ? DESCRIPTOR_TERMINAL : DESCRIPTOR_OTHER, id};
}

/* The permissions of the link itself show how the file was opened. */
int descriptors_access_mode(pid_t tid, int number)
{
	struct stat link;
	if (lstat(proc_descriptor_path(tid, "fd", number).text, &link) != 0 || !(link.st_mode & S_IWUSR))
		return O_RDONLY;
	return link.st_mode & S_IRUSR ? O_RDWR : O_WRONLY;
}

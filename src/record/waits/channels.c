#include "channels.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"

#define MAX_DESCRIPTORS 256

struct channel {
	int64_t inode; /* 0 for any other file. Pipes and sockets draw theirs from one counter. */
	bool is_socket;
};

/* Both ends of a pipe have one inode, and each end of a socket pair its own. */
static int64_t end_of(int64_t inode, bool writes_to_pipe)
{
	return inode * 2 + writes_to_pipe;
}

/* The link is read and never followed: its file may be on a file system that a stopped task serves. */
static struct channel read_channel(int folder, const char *link)
{
	char target[32];
	ssize_t length = readlinkat(folder, link, target, sizeof(target));
	struct cursor cur = cursor_from_slice((struct slice){target, (size_t)MAX(length, 0)});
	struct channel channel = {.is_socket = cursor_skip(&cur, "socket:[")};
	if (channel.is_socket || cursor_skip(&cur, "pipe:["))
		cursor_decimal(&cur, &channel.inode);
	return channel;
}

void channels_list_held(pid_t pid, struct channel_ends *out)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/fd", (int)pid);
	out->count = 0;
	DIR *folder = opendir(path);
	if (!folder)
		return;
	const struct dirent *entry;
	for (int seen = 0; seen < MAX_DESCRIPTORS && (entry = readdir(folder)); seen++) {
		if (!is_digit(entry->d_name[0]))
			continue;
		struct channel channel = read_channel(dirfd(folder), entry->d_name);
		struct stat link; /* its permissions show how the file was opened */
		if (channel.inode && channel.is_socket)
			VECTOR_PUSH(out, end_of(channel.inode, false));
		else if (channel.inode && fstatat(dirfd(folder), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0)
			VECTOR_PUSH(out, end_of(channel.inode, link.st_mode & S_IWUSR));
	}
	closedir(folder);
}

/* 0 for a socket of another kind or network namespace, and where the kernel lacks unix_diag. */
static int64_t find_socket_peer(struct channel_finder *finder, int64_t inode)
{
	if (!finder->diagnostics)
		finder->diagnostics = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
	struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} question = {
	    {sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
	    {AF_UNIX, .udiag_ino = (uint32_t)inode, .udiag_show = UDIAG_SHOW_PEER, .udiag_cookie = {~0U, ~0U}},
	};
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct nlattr attribute;
		uint32_t peer;
	} answer;
	if (send(finder->diagnostics, &question, sizeof(question), 0) != sizeof(question) ||
	    recv(finder->diagnostics, &answer, sizeof(answer), 0) != sizeof(answer))
		return 0;
	bool is_answer = answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.udiag_ino == inode &&
	                 answer.attribute.nla_type == UNIX_DIAG_PEER;
	return is_answer ? answer.peer : 0;
}

int64_t channels_far_end(struct channel_finder *finder, pid_t tid, int descriptor, bool is_written)
{
	char path[48];
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", (int)tid, descriptor);
	struct channel channel = read_channel(AT_FDCWD, path);
	if (!channel.inode)
		return 0;
	return channel.is_socket ? end_of(find_socket_peer(finder, channel.inode), false)
	                         : end_of(channel.inode, !is_written);
}

bool channels_contain(const struct channel_ends *ends, int64_t end)
{
	VECTOR_EACH(held, ends)
		if (*held == end)
			return true;
	return false;
}

void channels_deinit(struct channel_finder *finder)
{
	if (finder->diagnostics > 0)
		close(finder->diagnostics);
}

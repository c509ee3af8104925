#include "channels.h"

#include <fcntl.h>

#include "../proc.h"

/* Both ends of a pipe have one id, and each end of a socket pair its own. */
static int64_t end_of(int64_t id, bool writes_to_pipe)
{
	return id * 2 + writes_to_pipe;
}

void channels_list_held(pid_t pid, struct channel_ends *out)
{
	int numbers[MAX_DESCRIPTORS];
	size_t count = proc_list_numbers(pid, "fd", numbers, COUNT_OF(numbers));
	out->count = 0;
	for (size_t i = 0; i < count; i++) {
		struct open_file file = descriptors_describe(pid, numbers[i]);
		if (file.kind != DESCRIPTOR_PIPE && file.kind != DESCRIPTOR_SOCKET)
			continue;
		int mode = file.kind == DESCRIPTOR_PIPE ? descriptors_access_mode(pid, numbers[i]) : O_RDONLY;
		if (mode != O_WRONLY)
			VECTOR_PUSH(out, end_of(file.id, false));
		if (mode != O_RDONLY)
			VECTOR_PUSH(out, end_of(file.id, true));
	}
}

int64_t channels_far_end(struct socket_finder *finder, pid_t tid, int descriptor, bool is_written)
{
	struct open_file file = descriptors_describe(tid, descriptor);
	if (file.kind == DESCRIPTOR_SOCKET)
		return end_of(sockets_find_peer(finder, tid, descriptor, file.id).inode, false);
	return file.kind == DESCRIPTOR_PIPE ? end_of(file.id, !is_written) : 0;
}

bool channels_contain(const struct channel_ends *ends, int64_t end)
{
	VECTOR_EACH(held, ends)
		if (*held == end)
			return true;
	return false;
}

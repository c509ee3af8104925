/* Finds out what a descriptor of another process refers to, without ever waiting for its file system. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

enum descriptor_kind {
	DESCRIPTOR_OTHER, /* or closed */
	DESCRIPTOR_PIPE,
	DESCRIPTOR_SOCKET,
	DESCRIPTOR_STORED, /* a regular file, a folder or a block device */
	DESCRIPTOR_TERMINAL,
};

struct open_file {
	enum descriptor_kind kind;
	int64_t id; /* the same for all descriptors of one file. Of a socket, its inode. */
};

struct open_file descriptors_describe(pid_t tid, int number);
/** O_RDONLY, O_WRONLY or O_RDWR. */
int descriptors_access_mode(pid_t tid, int number);

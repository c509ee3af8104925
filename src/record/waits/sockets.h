/* Finds what is at the other end of a socket that another process holds. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"
#include "base/idmap.h"

/** All zeroes is a new one. */
struct socket_finder {
	int diagnostics;  /* the socket through which the kernel names a local socket's peer; -1 if there is none */
	bool has_unknown; /* the kernel did not answer about some socket */
	struct idmap known; /* by inode: the struct socket_peer of sockets that were asked about */
	struct buffer scratch;
};

enum socket_kind {
	SOCKET_UNKNOWN,
	SOCKET_PAIR,        /* its peer has no name, so it serves as a pipe */
	SOCKET_UNCONNECTED, /* as one that listens */
	SOCKET_CONNECTED,
};

#define SOCKET_NAME_SIZE 112

struct socket_peer {
	enum socket_kind kind;
	int64_t inode;               /* of the peer of a local socket; else 0 */
	char name[SOCKET_NAME_SIZE]; /* "127.0.0.1:53", "[::1]:80", "/run/docker.sock" or "@abstract"; or empty */
};

void sockets_deinit(struct socket_finder *finder);
/** False if the kernel lacks the module unix_diag. */
bool sockets_can_find_local_peers(struct socket_finder *finder);
/** `inode` is that of the socket which `tid` has as `descriptor`. */
struct socket_peer sockets_find_peer(struct socket_finder *finder, pid_t tid, int descriptor, int64_t inode);
/** Looks for a socket in the text of /proc/net/tcp, udp, tcp6 or udp6. */
struct socket_peer sockets_search_table(struct slice table, int64_t inode);

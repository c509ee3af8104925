#include "sockets.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../proc.h"
#include "base/cursor.h"

#define MAX_KNOWN 1024
#define REMOTE_COLUMN 2
#define INODE_COLUMN 9
#define HEX_PER_WORD 8

/* One attribute of a local socket. Returns its size, which is 0 if it has none, or -1 if there is no answer. */
static ssize_t ask_kernel(struct socket_finder *finder, int64_t inode, uint32_t show, void *out, size_t size)
{
	if (!finder->diagnostics)
		finder->diagnostics = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
	struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} question = {
	    {sizeof(question), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
	    {AF_UNIX, .udiag_ino = (uint32_t)inode, .udiag_show = show, .udiag_cookie = {~0U, ~0U}},
	};
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct nlattr attribute;
		char value[2 * SOCKET_NAME_SIZE];
	} answer = {0};
	if (send(finder->diagnostics, &question, sizeof(question), 0) != sizeof(question) ||
	    recv(finder->diagnostics, &answer, sizeof(answer), 0) <= 0 ||
	    answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.body.udiag_ino != inode)
		return -1;
	if (answer.attribute.nla_len < sizeof(answer.attribute) ||
	    answer.attribute.nla_type != (show == UDIAG_SHOW_PEER ? UNIX_DIAG_PEER : UNIX_DIAG_NAME))
		return 0;
	size = MIN(size, answer.attribute.nla_len - sizeof(answer.attribute));
	memcpy(out, answer.value, size);
	return (ssize_t)size;
}

/* The kernel does not answer for another network namespace, or without the module unix_diag. */
static struct socket_peer find_local_peer(struct socket_finder *finder, int64_t inode)
{
	uint32_t peer_inode = 0;
	if (ask_kernel(finder, inode, UDIAG_SHOW_PEER, &peer_inode, sizeof(peer_inode)) < 0)
		return (struct socket_peer){SOCKET_UNKNOWN};
	/* A connection that the server has not yet accepted has no inode on that side. */
	if (!peer_inode)
		return (struct socket_peer){SOCKET_UNCONNECTED};
	struct socket_peer peer = {SOCKET_PAIR, peer_inode};
	if (ask_kernel(finder, peer_inode, UDIAG_SHOW_NAME, peer.name, sizeof(peer.name) - 1) > 0) {
		peer.kind = SOCKET_CONNECTED;
		if (!peer.name[0])
			peer.name[0] = '@';
	}
	return peer;
}

bool sockets_can_find_local_peers(struct socket_finder *finder)
{
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
		return false;
	struct stat own;
	bool can = fstat(pair[0], &own) == 0 && find_local_peer(finder, (int64_t)own.st_ino).kind != SOCKET_UNKNOWN;
	close(pair[0]);
	close(pair[1]);
	return can;
}

/* "0100007F:0035". Each word of the address is printed as a number of this machine's byte order. */
static struct socket_peer parse_remote(struct slice text)
{
	struct slice hex = {0};
	slice_split(&text, ':', &hex);
	struct cursor rest = cursor_from_slice(text);
	uint64_t port, word;
	if (!cursor_hex(&rest, &port) || !port)
		return (struct socket_peer){SOCKET_UNCONNECTED};
	struct in6_addr address = {0};
	size_t count = 0;
	for (; count < COUNT_OF(address.s6_addr32) && hex.length; hex = slice_drop(hex, HEX_PER_WORD)) {
		struct cursor cur = cursor_from_slice(slice_take(hex, HEX_PER_WORD));
		address.s6_addr32[count++] = cursor_hex(&cur, &word) ? (uint32_t)word : 0;
	}
	struct socket_peer peer = {SOCKET_CONNECTED};
	char host[INET6_ADDRSTRLEN];
	if (count == 1 || IN6_IS_ADDR_V4MAPPED(&address))
		snprintf(peer.name, sizeof(peer.name), "%s:%u",
		         inet_ntop(AF_INET, &address.s6_addr32[count - 1], host, sizeof(host)), (unsigned)port);
	else
		snprintf(peer.name, sizeof(peer.name), "[%s]:%u", inet_ntop(AF_INET6, &address, host, sizeof(host)),
		         (unsigned)port);
	return peer;
}

static struct slice column_of(struct slice line, int index)
{
	for (struct slice word; slice_split(&line, ' ', &word);)
		if (word.length && index-- == 0)
			return word;
	return SLICE("");
}

struct socket_peer sockets_search_table(struct slice table, int64_t inode)
{
	for (struct slice line; slice_split(&table, '\n', &line);) {
		struct cursor cur = cursor_from_slice(column_of(line, INODE_COLUMN));
		int64_t number;
		if (cursor_decimal(&cur, &number) && number == inode)
			return parse_remote(column_of(line, REMOTE_COLUMN));
	}
	return (struct socket_peer){SOCKET_UNKNOWN};
}

static struct socket_peer look_up(struct socket_finder *finder, pid_t tid, int descriptor, int64_t inode)
{
	static const struct {
		const char *protocol, *table;
	} tables[] = {{"TCP", "net/tcp"}, {"TCPv6", "net/tcp6"}, {"UDP", "net/udp"}, {"UDPv6", "net/udp6"}};
	char protocol[32] = "";
	getxattr(proc_descriptor_path(tid, "fd", descriptor).text, "system.sockprotoname", protocol,
	         sizeof(protocol) - 1);
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (strcmp(protocol, tables[i].protocol) == 0 && proc_read(tid, tables[i].table, &finder->scratch))
			return sockets_search_table(buffer_slice(&finder->scratch), inode);
	return find_local_peer(finder, inode);
}

/* Reading a table takes up to milliseconds, so its answers are kept. A local socket may yet be accepted. */
struct socket_peer sockets_find_peer(struct socket_finder *finder, pid_t tid, int descriptor, int64_t inode)
{
	struct socket_peer *known = idmap_get(&finder->known, inode);
	if (known)
		return *known;
	finder->scratch.length = 0;
	struct socket_peer peer = look_up(finder, tid, descriptor, inode);
	bool is_from_table = finder->scratch.length;
	finder->has_unknown |= !is_from_table && peer.kind == SOCKET_UNKNOWN;
	if (!is_from_table && !peer.inode)
		return peer;
	if (finder->known.count == MAX_KNOWN)
		idmap_deinit(&finder->known, free);
	known = xmalloc(sizeof(*known));
	*known = peer;
	idmap_put(&finder->known, inode, known);
	return peer;
}

void sockets_deinit(struct socket_finder *finder)
{
	if (finder->diagnostics > 0)
		close(finder->diagnostics);
	idmap_deinit(&finder->known, free);
	buffer_deinit(&finder->scratch);
}

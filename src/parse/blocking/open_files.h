/* Follows what each descriptor of a process refers to, from the calls that open, connect and copy it. */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"

enum open_file_kind {
	OPEN_UNKNOWN,
	OPEN_REGULAR,
	OPEN_TERMINAL,
	OPEN_PIPE, /* or a pair of sockets: its other end is in the log */
	OPEN_FIFO,
	OPEN_SOCKET, /* or an epoll set that holds one */
};

struct traced_file {
	int64_t number;
	enum open_file_kind kind;
	bool closes_on_exec;
	char *name; /* the path or the peer, or NULL */
};

struct open_files VECTOR_OF(struct traced_file);

void open_files_deinit(struct open_files *table);
/** Adds those of `parent` that `table` lacks. A child's first lines may come before its fork returns. */
void open_files_inherit(struct open_files *table, const struct open_files *parent);
void open_files_note_exec(struct open_files *table);
/** `arguments` runs from after the "(" to the end of the result. `fifos` holds the named pipes that the log
 * made. */
void open_files_note_call(struct open_files *table, struct map *fifos, struct slice name,
                          struct slice arguments);

/**
 * What the descriptor at the start of `text` refers to, by the table or by what -y wrote after its number.
 * Replaces `name` with its path or peer.
 */
enum open_file_kind open_files_describe(const struct open_files *table, struct slice text, struct buffer *name);

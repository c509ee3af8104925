/* Launch stacks: turns a thread that is stopped in a fork into frame lines of raw addresses. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/** The exec whose code a process runs: its own latest, or that of the ancestor it was forked from. */
struct program_origin {
	pid_t pid;
	int64_t epoch_ns;
};

struct capture;
/** What is remembered about one address space from fork to fork. */
struct capture_space;

/** The error says why this build or this machine cannot take stacks. */
MUST_CHECK struct error *capture_create(size_t frame_limit, struct capture **out);
/** NULL is allowed. Every space must be closed. */
void capture_destroy(struct capture *capture);

struct capture_space *capture_open_space(struct capture *capture, struct program_origin origin);
void capture_close_space(struct capture *capture, struct capture_space *space);

/**
 * Returns the log lines that follow the fork's line, valid until the next call, or none if the stack cannot be
 * read. Lines that must precede the fork's line are appended to `before`.
 */
struct slice capture_stack(struct capture *capture, struct capture_space *space, pid_t tid,
                           struct buffer *before);
/**
 * Appends the names of generated code, which may run addr2line, and warns about missing stacks. Close every
 * space first.
 */
void capture_add_names(struct capture *capture, struct buffer *lines, struct strings *warnings);

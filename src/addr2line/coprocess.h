/* A child process connected by two non-blocking pipes. It cannot outlive its parent. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"

struct coprocess {
	pid_t pid;
	int input, output; /* the child's standard input and output */
	int input_reader;  /* held open, so that writing to a dead child raises no SIGPIPE */
	struct buffer unsent;
};

/** Looks up argv[0] in PATH, and removes `hidden_variable` from its environment. Returns 0 or an errno. */
int coprocess_start(struct coprocess *child, const char *const *argv, const char *hidden_variable);
/** Kills the child and its process group, and returns its wait status. */
int coprocess_stop(struct coprocess *child);

/** Writes as much of `unsent` as the pipe takes. */
void coprocess_flush(struct coprocess *child);
/** Appends what one read gives. False once the child has closed its output. */
bool coprocess_read(const struct coprocess *child, struct buffer *into);
/** Returns 0 if the size cannot be read. */
size_t coprocess_resident_bytes(const struct coprocess *child);

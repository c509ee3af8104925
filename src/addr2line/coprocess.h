/* A child that is talked to over two non-blocking pipes, and that cannot outlive its parent. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"

struct coprocess {
	pid_t pid;
	int input, output; /* the child's */
	int input_reader;  /* held open, so that writing to a dead child raises no SIGPIPE */
	struct buffer unsent;
};

/** Looks argv[0] up in PATH, and keeps `hidden_variable`, if any, from it. Returns 0 or an errno. */
int coprocess_start(struct coprocess *child, const char *const *argv, const char *hidden_variable);
/** Kills it with whatever it started, and returns its wait status. */
int coprocess_stop(struct coprocess *child);

/** Writes as much of `unsent` as the pipe takes. */
void coprocess_flush(struct coprocess *child);
/** Appends what one read gives. False once the child has closed its output. */
bool coprocess_read(const struct coprocess *child, struct buffer *into);
/** Its resident memory; 0 if that cannot be told. */
size_t coprocess_resident_bytes(const struct coprocess *child);

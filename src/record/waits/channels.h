/*
 * Finds which pipes and local sockets a process holds, and what is at their other end.
 *
 * An end is a number that is the same in every process that holds it. 0 is none.
 */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

#include "base/vector.h"

struct channel_ends VECTOR_OF(int64_t);

/** All zeroes is a new one. */
struct channel_finder {
	int diagnostics; /* the socket through which the kernel tells a socket's peer; -1 if there is none */
};

void channels_deinit(struct channel_finder *finder);

/** Replaces the contents of `out` with the ends that a process holds, or the first part of a long list. */
void channels_list_held(pid_t pid, struct channel_ends *out);
/** The end opposite a descriptor that a thread reads or writes; 0 if that is no pipe or local socket. */
int64_t channels_far_end(struct channel_finder *finder, pid_t tid, int descriptor, bool is_written);
bool channels_contain(const struct channel_ends *ends, int64_t end);

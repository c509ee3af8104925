/*
 * Finds which pipes and local sockets a process holds, and what is at their other end.
 *
 * An end is a number that is the same in every process that holds it. 0 is none.
 */
#pragma once
#include "base/vector.h"
#include "descriptors.h"
#include "sockets.h"

#define MAX_DESCRIPTORS 256

struct channel_ends VECTOR_OF(int64_t);

/** Replaces the contents of `out` with the ends that a process holds, or the first part of a long list. */
void channels_list_held(pid_t pid, struct channel_ends *out);
/** The end opposite a descriptor that a thread reads or writes; 0 if that is no pipe or local socket. */
int64_t channels_far_end(struct socket_finder *finder, pid_t tid, int descriptor, bool is_written);
bool channels_contain(const struct channel_ends *ends, int64_t end);

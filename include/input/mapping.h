/*
 * A file mapped into memory, for a reader that passes over most of it and so gains nothing from a copy.
 *
 * Another program may change or shorten the file at any time. So the bytes are only searched within fixed
 * bounds and copied, never parsed where they lie, and only under mapping_try().
 */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/** All zeroes is no mapping. */
struct mapping {
	const char *bytes;
	uint64_t size, released;
	struct sigaction earlier_action;
};

/** Leaves `bytes` NULL where the file cannot be mapped. */
void mapping_init(struct mapping *mapping, int descriptor, uint64_t size);
void mapping_deinit(struct mapping *mapping);
/** Nothing before `offset` will be read again. This is what keeps the memory in use small. */
void mapping_release(struct mapping *mapping, uint64_t offset);
/**
 * Calls `work`, on any thread. If that touches a part of the file that is gone or cannot be read, it is
 * abandoned at that point, and the result is false.
 */
bool mapping_try(const struct mapping *mapping, void (*work)(void *context), void *context);

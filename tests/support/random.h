/* A seeded generator, so that a property test does the same on every run and every machine. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/** `state` starts as any seed but 0. */
static inline size_t random_below(uint64_t *state, size_t bound)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return (size_t)((*state >> 11) % bound);
}

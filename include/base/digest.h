/* A short fingerprint of some bytes, for stored files: it is the same on every machine and in every release. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** The first eight bytes of the SHA-256, most significant first. */
uint64_t digest_of(struct slice bytes);

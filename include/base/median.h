/* The middle of some numbers. Both functions sort `values`, of which there is at least one. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/** Of two middle values, their mean. */
int64_t median_averaging(int64_t *values, size_t count);
/** Of two middle values, the greater: it is over a limit exactly when at least half of the values are. */
int64_t median_upper(int64_t *values, size_t count);

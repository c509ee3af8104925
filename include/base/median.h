/* The middle of some numbers. Each function sorts `values`, and a median needs at least one. */
#pragma once
#include <stddef.h>
#include <stdint.h>

void median_sort(int64_t *values, size_t count);
/** Of two middle values, their mean. */
int64_t median_averaging(int64_t *values, size_t count);
/** Of two middle values, the greater: it is over a limit exactly when at least half of the values are. */
int64_t median_upper(int64_t *values, size_t count);

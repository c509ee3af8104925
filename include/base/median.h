/* Medians. Each function sorts `values`, and a median needs at least one. */
#pragma once
#include <stddef.h>
#include <stdint.h>

void median_sort(int64_t *values, size_t count);
/** With an even count, this is the mean of the two middle values. */
int64_t median_averaging(int64_t *values, size_t count);
/**
 * With an even count, this is the greater middle value. It is over a limit exactly when at least half of the
 * values are.
 */
int64_t median_upper(int64_t *values, size_t count);

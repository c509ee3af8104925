/* The little statistics that the gate needs. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** One measure over the runs of one side. */
struct series {
	size_t count; /* 0 if it is not known; all else is 0 then */
	double min, max;
	double floor;        /* the minimum to expect from as many runs as the other side has */
	double typical;      /* the geometric mean: noise multiplies times */
	double log_variance; /* of the sample */
};

/** Sorts `values`. */
struct series series_from(int64_t *values, size_t count, size_t other_count);

struct series series_scaled(struct series series, double factor);
/** The chance that noise alone puts `after` this far above `before`, by Student's t. Each needs two runs. */
double series_chance(const struct series *before, const struct series *after);
/** The chance that Student's t is above `t`. */
double statistics_t_tail(double t, size_t degrees_of_freedom);
/** The nearest that an int64_t holds. */
int64_t statistics_round(double value);
/** For sorting. */
int statistics_compare_doubles(const void *a, const void *b);

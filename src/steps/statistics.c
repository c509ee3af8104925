#include "steps/statistics.h"

#include <math.h>

#include "base/median.h"
#include "base/vector.h"

/*
 * A few runs can agree by luck, or because CPU time comes in ticks.
 * No step is trusted to be steadier than 3%.
 */
#define MIN_LOG_VARIANCE (0.03 * 0.03)

int statistics_compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double log_of(int64_t value)
{
	return log((double)MAX(value, 1));
}

/* The rank among `count` runs, from 1, at which the best of N other runs is expected: 1 / (N + 1) of the way
 * up.
 */
static size_t matching_rank(size_t count, size_t other_count)
{
	return MAX((count + 1) / (MAX(other_count, 1) + 1), 1);
}

struct series series_from(int64_t *values, size_t count, size_t other_count)
{
	if (count == 0)
		return (struct series){0};
	if (count == 1)
		return (struct series){1, (double)*values, (double)*values, (double)*values, (double)*values};
	median_sort(values, count);
	double mean = 0, squares = 0;
	for (size_t i = 0; i < count; i++)
		mean += log_of(values[i]) / (double)count;
	for (size_t i = 0; i < count; i++)
		squares += pow(log_of(values[i]) - mean, 2);

	struct series series = {count, (double)values[0], (double)values[count - 1],
	                        (double)values[matching_rank(count, other_count) - 1]};
	series.typical = fmin(fmax(exp(mean), series.min), series.max);
	series.log_variance = squares / (double)(count - 1);
	return series;
}

struct series series_scaled(struct series series, double factor)
{
	series.min *= factor;
	series.max *= factor;
	series.floor *= factor;
	series.typical *= factor;
	return series;
}

double statistics_t_tail(double t, size_t degrees_of_freedom)
{
	/* For whole degrees of freedom the distribution is a finite series in the cosine of this angle. */
	double angle = atan(t / sqrt((double)degrees_of_freedom)), cosine = cos(angle);
	bool is_odd = degrees_of_freedom % 2;
	double term = is_odd ? cosine : 1, sum = 0;
	for (size_t power = is_odd; power + 2 <= degrees_of_freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	double within = is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
	return (1 - within) / 2;
}

double series_chance(const struct series *before, const struct series *after)
{
	double m = (double)before->count, n = (double)after->count;
	double a = fmax(before->log_variance, MIN_LOG_VARIANCE), b = fmax(after->log_variance, MIN_LOG_VARIANCE);
	/* With unequal sides either estimate can be too small, so the larger is used. */
	double pooled = ((m - 1) * a + (n - 1) * b) / (m + n - 2) * (1 / m + 1 / n), separate = a / m + b / n;
	double rise = log(fmax(after->typical, 1) / fmax(before->typical, 1));
	return statistics_t_tail(rise / sqrt(fmax(pooled, separate)), before->count + after->count - 2);
}

int64_t statistics_round(double value)
{
	return fabs(value) < 0x1p63 ? llround(value) : value < 0 ? -INT64_MAX : INT64_MAX;
}

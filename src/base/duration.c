#include "base/duration.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "base/compiler.h"
#include "base/cursor.h"

static int64_t unit_ns(struct slice name)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
	    {"", NS_PER_SECOND},         {"ns", 1},
	    {"us", NS_PER_US},           {"\xc2\xb5s", NS_PER_US},
	    {"ms", NS_PER_MS},           {"s", NS_PER_SECOND},
	    {"sec", NS_PER_SECOND},      {"m", 60 * NS_PER_SECOND},
	    {"min", 60 * NS_PER_SECOND}, {"h", 3600 * NS_PER_SECOND},
	};
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (slice_is_any_case(name, units[i].name))
			return units[i].ns;
	return 0;
}

bool duration_parse(struct slice text, int64_t *ns)
{
	struct cursor cur = cursor_from_slice(slice_trim(text));
	int64_t whole = 0;
	bool has_whole = cursor_decimal(&cur, &whole);
	bool has_point = cursor_skip_char(&cur, '.');
	struct slice fraction = {cur.at, 0};
	for (; has_point && is_digit(cursor_peek(&cur)); cur.at++)
		fraction.length++;
	if (!has_whole && !fraction.length)
		return false;

	cursor_skip_blanks(&cur);
	int64_t unit = unit_ns(cursor_rest(&cur)), part = 0, sum;
	for (size_t i = fraction.length; i-- > 0;)
		part = (part + (fraction.data[i] - '0') * unit) / 10;
	if (!unit || __builtin_mul_overflow(whole, unit, &sum) || __builtin_add_overflow(sum, part, &sum))
		return false;
	*ns = sum;
	return true;
}

static uint64_t rounded(uint64_t ns, uint64_t step)
{
	return (ns + step / 2) / step;
}

static uint64_t magnitude(int64_t ns)
{
	return ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
}

struct duration_text duration_format(int64_t ns)
{
	/* The first scale at which the value takes fewer than `limit` steps is used. */
	static const struct {
		uint64_t step;
		unsigned limit, steps_per_unit;
		int digits;
		const char *between, *after;
	} scales[] = {
	    {NS_PER_US, 1000, 1, 0, "", "us"},      {NS_PER_MS / 10, 1000, 10, 1, ".", "ms"},
	    {NS_PER_MS, 1000, 1, 0, "", "ms"},      {NS_PER_SECOND / 100, 6000, 100, 2, ".", "s"},
	    {NS_PER_SECOND, 3600, 60, 2, "m", "s"}, {60 * NS_PER_SECOND, UINT32_MAX, 60, 2, "h", "m"},
	};
	if (ns == UNKNOWN)
		return (struct duration_text){"?"};
	if (ns == 0)
		return (struct duration_text){"0s"};

	size_t i = 0;
	while (i + 1 < COUNT_OF(scales) && rounded(magnitude(ns), scales[i].step) >= scales[i].limit)
		i++;
	unsigned steps = (unsigned)rounded(magnitude(ns), scales[i].step);
	struct duration_text out;
	snprintf(out.text, sizeof(out.text), "%s%u%s%.*u%s", ns < 0 ? "-" : "", steps / scales[i].steps_per_unit,
	         scales[i].between, scales[i].digits, steps % scales[i].steps_per_unit, scales[i].after);
	return out;
}

struct duration_text duration_format_seconds(int64_t ns, int decimals)
{
	struct duration_text out = {""};
	if (ns == UNKNOWN)
		return out;
	uint64_t per_second = 1;
	for (int i = 0; i < decimals; i++)
		per_second *= 10;
	uint64_t steps = rounded(magnitude(ns), NS_PER_SECOND / per_second);
	if (snprintf(out.text, sizeof(out.text), "%s%" PRIu64 ".%0*" PRIu64, ns < 0 ? "-" : "", steps / per_second,
	             decimals, steps % per_second) < 0)
		out.text[0] = '\0';
	return out;
}

int64_t duration_from_timespec(struct timespec time)
{
	int64_t limit = INT64_MAX / NS_PER_SECOND - 1;
	return MAX(MIN(time.tv_sec, limit), -limit) * NS_PER_SECOND + time.tv_nsec;
}

int64_t duration_on_clock(clockid_t clock)
{
	struct timespec time;
	return clock_gettime(clock, &time) == 0 ? duration_from_timespec(time) : UNKNOWN;
}

int64_t duration_now(void)
{
	return duration_on_clock(CLOCK_MONOTONIC);
}

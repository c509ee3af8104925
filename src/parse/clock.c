#include "clock.h"

/*
 * More than daylight saving explains,
 * or any likely call that -z prints late with the time at which it began.
 */
#define MIDNIGHT_DROP (NS_PER_DAY / 8)

static int64_t resolve_time_of_day(struct clock *clock, const struct parsed_line *parsed)
{
	int64_t change = parsed->stamp - clock->time_of_day_ns;
	bool began_yesterday =
	    clock->base_ns && change > NS_PER_DAY - MIDNIGHT_DROP && !parsed->resumed &&
	    (parsed->kind == LINE_CALL || parsed->kind == LINE_TICK || parsed->kind == LINE_ANY_CALL);
	if (began_yesterday)
		return clock->base_ns - NS_PER_DAY + parsed->stamp;
	if (change < -MIDNIGHT_DROP)
		clock->base_ns = MIN(clock->base_ns + NS_PER_DAY, STAMP_LIMIT - 2 * NS_PER_DAY);
	clock->time_of_day_ns = parsed->stamp;
	return clock->base_ns + parsed->stamp;
}

void clock_resolve(struct clock *clock, enum clock_style style, struct batch *batch)
{
	VECTOR_EACH(parsed, &batch->lines) {
		if (!line_has_columns(parsed))
			parsed->stamp = clock->latest_ns;
		else if (style == CLOCK_OF_DAY)
			parsed->stamp = resolve_time_of_day(clock, parsed);
		else if (style == CLOCK_RELATIVE)
			parsed->stamp = MIN(clock->base_ns + parsed->stamp, STAMP_LIMIT);
		clock->latest_ns = parsed->stamp;
	}
	if (style == CLOCK_RELATIVE)
		clock->base_ns = MIN(clock->base_ns + batch->delta_sum, STAMP_LIMIT);
}

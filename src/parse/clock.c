#include "clock.h"

/*
 * More than daylight saving explains,
 * or any likely call that -z prints late with the time at which it began.
 */
#define MIDNIGHT_DROP (NS_PER_DAY / 8)

static int64_t resolve_time_of_day(struct clock *clock, const struct parsed_line *record)
{
	int64_t change = record->stamp - clock->time_of_day_ns;
	bool began_yesterday =
	    clock->base_ns && change > NS_PER_DAY - MIDNIGHT_DROP && !record->resumed &&
	    (record->kind == LINE_CALL || record->kind == LINE_TICK || record->kind == LINE_ANY_CALL);
	if (began_yesterday)
		return clock->base_ns - NS_PER_DAY + record->stamp;
	if (change < -MIDNIGHT_DROP)
		clock->base_ns = MIN(clock->base_ns + NS_PER_DAY, STAMP_LIMIT - 2 * NS_PER_DAY);
	clock->time_of_day_ns = record->stamp;
	return clock->base_ns + record->stamp;
}

void clock_resolve(struct clock *clock, enum clock_style style, struct batch *batch)
{
	VECTOR_EACH(record, &batch->records) {
		if (!record_has_columns(record))
			record->stamp = clock->latest_ns;
		else if (style == CLOCK_OF_DAY)
			record->stamp = resolve_time_of_day(clock, record);
		else if (style == CLOCK_RELATIVE)
			record->stamp = MIN(clock->base_ns + record->stamp, STAMP_LIMIT);
		clock->latest_ns = record->stamp;
	}
	if (style == CLOCK_RELATIVE)
		clock->base_ns = MIN(clock->base_ns + batch->delta_sum, STAMP_LIMIT);
}

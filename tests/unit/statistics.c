#include <math.h>

#include "../support/unit.h"

#include "base/compiler.h"
#include "steps/statistics.h"

static void the_tail_of_t_agrees_with_its_tables(void **state)
{
	(void)state;
	static const struct {
		double t;
		size_t degrees;
		double tail;
	} rows[] = {{6.314, 1, 0.05},  {9.925, 2, 0.005}, {3.747, 4, 0.01}, {2.571, 5, 0.025},
	            {4.501, 8, 0.001}, {3.250, 9, 0.005}, {0, 7, 0.5},      {-1.860, 8, 0.95}};
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		assert_true(fabs(statistics_t_tail(rows[i].t, rows[i].degrees) / rows[i].tail - 1) < 0.002);
}

static void the_floor_matches_the_other_sides_number_of_runs(void **state)
{
	(void)state;
	int64_t values[] = {50, 10, 40, 20, 30};
	assert_int_equal(series_from(values, 5, 1).floor, 30);
	assert_int_equal(series_from(values, 5, 2).floor, 20);
	assert_int_equal(series_from(values, 5, 5).floor, 10);
	assert_int_equal(series_from(values, 5, 9).floor, 10);
}

static void identical_runs_are_not_taken_for_certainty(void **state)
{
	(void)state;
	struct series before = series_from((int64_t[]){100, 100, 100}, 3, 3);
	struct series after = series_from((int64_t[]){101, 101, 101}, 3, 3);
	assert_true(series_chance(&before, &after) > 0.3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_tail_of_t_agrees_with_its_tables),
	    cmocka_unit_test(the_floor_matches_the_other_sides_number_of_runs),
	    cmocka_unit_test(identical_runs_are_not_taken_for_certainty),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

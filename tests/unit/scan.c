#include "../support/scan_agreement.h"
#include "../support/unit.h"

static void every_engine_agrees_with_a_plain_search(void **state)
{
	(void)state;
	for (const struct scan_engine *const *engine = scan_engines; *engine; engine++)
		if ((*engine)->is_supported())
			assert_int_equal(count_disagreements(*engine), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(every_engine_agrees_with_a_plain_search)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}

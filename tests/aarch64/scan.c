/* The scan engines' test, for the emulated system, which has no cmocka. */
#include <stdio.h>

#include "../support/scan_agreement.h"

int main(void)
{
	int tested = 0, failed = 0;
	for (const struct scan_engine *const *engine = scan_engines; *engine; engine++, tested++) {
		size_t disagreements = (*engine)->is_supported() ? count_disagreements(*engine) : 1;
		printf("%s: %zu disagreements\n", (*engine)->name, disagreements);
		failed += disagreements > 0;
	}
	return failed || tested < 2;
}

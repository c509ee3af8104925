/* cmocka, with the headers that it needs first, and a few helpers. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

static inline void assert_ok(struct error *error)
{
	if (error)
		fail_msg("%s", error->message);
}

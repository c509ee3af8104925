/* The number of available processors. */
#pragma once
#include <sched.h>
#include <stddef.h>

/** How many processors this process may run on. */
static inline size_t cores_count(void)
{
	cpu_set_t allowed;
	/* The call fails only where there are more than the set can hold. */
	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : CPU_SETSIZE;
}

/* A file that a job named, as it was when the job ended. Plain data. */
#pragma once
#include "base/duration.h"

/** The kernel stamps files from a clock that ticks as seldom as this, so a time may be early by as much. */
#define FILE_CLOCK_LAG_NS (10 * NS_PER_MS)

/** The inode and the time together identify its contents, under whatever name or link they are reached. */
struct file_version {
	struct slice path;
	int64_t inode;
	int64_t mtime_ns; /* Unix time */
};

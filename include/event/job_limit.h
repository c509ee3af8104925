/* How many jobs a job runner may run at once, and what set that limit. Plain data. */
#pragma once
#include <stdint.h>

#define JOBS_UNLIMITED UINT32_MAX

enum job_source {
	JOB_SOURCE_UNKNOWN,        /* the log does not record the environment, which may set a limit */
	JOB_SOURCE_DEFAULT,        /* nothing sets a limit */
	JOB_SOURCE_VARIABLE,       /* the tool's variable, such as MAKEFLAGS */
	JOB_SOURCE_JOBSERVER,      /* it shares the slots of a make above it */
	JOB_SOURCE_LOST_JOBSERVER, /* a make above it has slots to share, but their pipe was closed on the way */
	JOB_SOURCE_ARGUMENT,
	JOB_SOURCE_COUNT,
};

struct job_limit {
	enum job_source source;
	uint32_t jobs; /* 0 if it is not known */
};

/** As the recorded log spells it. */
static inline const char *job_source_name(enum job_source source)
{
	static const char *const names[JOB_SOURCE_COUNT] = {"unknown",   "default",        "variable",
	                                                    "jobserver", "lost_jobserver", "argument"};
	return names[source];
}

/* What reading showed about a log as a whole, apart from its processes. Plain data. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/duration.h"

struct log_facts {
	bool timed;
	int64_t last_ns;        /* the last timestamp, counted from the first */
	int64_t epoch_ns;       /* the first timestamp as Unix time; UNKNOWN unless recorded with -ttt */
	int64_t resolution_ns;  /* of the timestamps */
	int64_t written_ns;     /* run_written_ns(), or 0 in a log without stacks */
	int64_t traced_call_ns; /* about how long strace stops a program for one call, or UNKNOWN */
	int64_t millicores;     /* thousandths of the cores that the recorded command could use, or UNKNOWN */
	int64_t other_cpu_ns;   /* what other programs used of those cores during the recording, or UNKNOWN */
	int64_t cancelled_ns;   /* when the recorded command was told to end, or 0 if it was not */
	int cancel_signal;      /* by which signal; 0 for `record --timeout` */
	bool names_tasks;       /* lines carry pids, or came in a file per task */
	bool has_stacks;
	bool has_other_calls; /* its start shows calls beyond those of -e trace=%process */
	bool has_all_calls;   /* and such a mix of them that no -e trace seems to have been given */
	bool shows_waits;   /* every call was examined, so a process that was not reported as blocked was running */
	bool from_recorder; /* `exectime record` wrote it */
	bool is_masked;     /* and masked its secrets */
	bool interrupted;   /* Ctrl-C stopped the reading */
	bool changed_size;  /* the file shrank or grew meanwhile */
	bool ends_mid_line;
	bool guessed_root;  /* a stderr log that does not show which pid the bare lines belong to */
	bool clock_stepped; /* time ran backwards by more than any strace option explains */
	bool lacks_deltas;  /* -r times of one file of a -ff set, which leave out what passed in the other files */
	uint64_t lost_result_count; /* execs whose task went on without the line that has their result */
	uint64_t unreadable_count;  /* lines that should be events and could not be read */
	uint64_t first_unreadable_line;
	const char *first_unreadable_file; /* in a -ff set, else NULL; borrowed from the run */
};

/** The facts before anything is read. */
#define LOG_FACTS_UNKNOWN                                                                                      \
	{                                                                                                          \
		.epoch_ns = UNKNOWN, .traced_call_ns = UNKNOWN, .millicores = UNKNOWN, .other_cpu_ns = UNKNOWN         \
	}

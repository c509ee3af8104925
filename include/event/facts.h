/* What reading showed about a log as a whole, apart from its processes. Plain data. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct log_facts {
	bool timed;
	int64_t last_ns;       /* the last timestamp, counted from the first */
	int64_t epoch_ns;      /* the first timestamp as Unix time; UNKNOWN unless recorded with -ttt */
	int64_t resolution_ns; /* of the timestamps */
	int64_t written_ns;    /* run_written_ns(), or 0 in a log without stacks */
	bool names_tasks;      /* lines carry pids, or came in a file per task */
	bool has_stacks;
	bool has_other_calls; /* its start shows calls beyond those of -e trace=%process */
	bool from_recorder;   /* `exectime record` wrote it */
	bool interrupted;     /* Ctrl-C stopped the reading */
	bool changed_size;    /* the file shrank or grew meanwhile */
	bool ends_mid_line;
	bool guessed_root;          /* a stderr log that does not show which pid the bare lines belong to */
	bool clock_stepped;         /* time ran backwards by more than any strace option explains */
	uint64_t lost_result_count; /* execs whose task went on without the line that tells their result */
	uint64_t unreadable_count;  /* lines that should be events and could not be read */
	uint64_t first_unreadable_line;
	const char *first_unreadable_file; /* in a -ff set, else NULL; borrowed from the run */
};

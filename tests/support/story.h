/* Builds a forest from a table of who ran what and when. Times are in milliseconds. */
#pragma once
#include "memory_log.h"
#include "tree/forest.h"
#include "unit.h"

#define STORY_SIZE 8

enum story_flag {
	UNREAPED = 1, /* no wait returns it */
	KILLED = 2,
	UNFINISHED = 4,
};

/** The rows are numbered from 1, and that number is also the pid. */
struct story_process {
	int parent;          /* 0 for the root */
	const char *program; /* NULL for a fork that never execs */
	int start, end;
	unsigned flags;
	int cpu; /* 0 if the log does not show it */
};

struct story_line {
	int time, pid; /* a pid of 0 makes it one of the recorder's own lines */
	const char *text;
};

struct story {
	struct story_process processes[STORY_SIZE];
	struct story_line lines[STORY_SIZE];
};

static inline void story_add_columns(struct buffer *log, int pid, int time)
{
	buffer_addf(log, "%d %d.%03d000 ", pid, 1700000000 + time / 1000, time % 1000);
}

static inline void story_add_start(struct buffer *log, int pid, const struct story_process *process)
{
	if (process->parent) {
		story_add_columns(log, process->parent, process->start);
		buffer_addf(log, "clone(child_stack=NULL, flags=SIGCHLD) = %d\n", pid);
	}
	if (process->program) {
		story_add_columns(log, pid, process->start);
		buffer_addf(log, "execve(\"/bin/%s\", [\"%s\"], 0x1 /* 1 var */) = 0\n", process->program,
		            process->program);
	}
}

static inline void story_add_end(struct buffer *log, int pid, const struct story_process *process)
{
	story_add_columns(log, pid, process->end);
	buffer_add_string(log, process->flags & KILLED ? "+++ killed by SIGTERM +++\n" : "+++ exited with 0 +++\n");
	if (process->parent && process->cpu) {
		story_add_columns(log, process->parent, process->end);
		buffer_addf(log,
		            "--- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=%d, si_uid=0, si_status=0, "
		            "si_utime=%d, si_stime=0} ---\n",
		            pid, process->cpu / 10);
	}
	if (process->parent && !(process->flags & UNREAPED)) {
		story_add_columns(log, process->parent, process->end);
		buffer_addf(log, "wait4(-1, NULL, 0, NULL) = %d\n", pid);
	}
}

/* Within one millisecond, the extra lines come first, then the ends, innermost first, and then the starts. */
static inline void story_add_moment(struct buffer *log, const struct story *story, int time)
{
	for (const struct story_line *line = story->lines; line < story->lines + STORY_SIZE && line->text; line++) {
		if (line->time == time && line->pid)
			story_add_columns(log, line->pid, time);
		if (line->time == time)
			buffer_addf(log, "%s%s\n", line->pid ? "" : " * exectime ", line->text);
	}
	for (int i = STORY_SIZE; i-- > 0;)
		if (time && story->processes[i].end == time && !(story->processes[i].flags & UNFINISHED))
			story_add_end(log, i + 1, &story->processes[i]);
	for (int i = 0; i < STORY_SIZE; i++)
		if (story->processes[i].end && story->processes[i].start == time)
			story_add_start(log, i + 1, &story->processes[i]);
}

/** `forest` must be all zeroes. */
static inline void story_read(const struct story *story, struct forest *forest, struct summary *summary)
{
	int end = 0;
	for (int i = 0; i < STORY_SIZE; i++)
		end = MAX(end, story->processes[i].end);
	AUTO_BUFFER struct buffer log = {0};
	for (int time = 0; time <= end; time++)
		story_add_moment(&log, story, time);
	assert_ok(memory_log_read(buffer_slice(&log), (struct parse_request){0}, forest_consumer(forest), summary));
	assert_int_equal(summary->log.unreadable_count, 0);
	forest_finish(forest);
}

static inline void story_add_label(struct buffer *out, const struct forest *forest, uint32_t exec)
{
	buffer_add(out,
	           exec == FOREST_NONE ? SLICE("nobody") : forest_label(forest, forest->execs.items[exec].label));
}

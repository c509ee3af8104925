/*
 * What one line says, read without looking at any other. That lets blocks be parsed on any thread; joining the
 * halves of a call and everything else that needs order comes afterwards, in assembler.c.
 */
#pragma once
#include "base/buffer.h"
#include "base/vector.h"
#include "columns.h"
#include "event/event.h"

enum line_kind {
	/* Lines with columns. */
	LINE_TICK, /* only its time, or its position among the lines, is needed */
	LINE_CALL,
	LINE_CUT_CALL, /* foreign text or the end of the log came before its end; `text` is the body */
	LINE_ANY_CALL, /* for EVENT_CALL; `text` is the body */
	LINE_SIGNAL,
	LINE_STOP_REQUEST, /* a signal that asks the task to end; `other_tid` is the sender, if it is shown */
	LINE_CHILD_DEATH,
	LINE_DEATH,
	LINE_SUPERSEDED,
	LINE_UNREADABLE,
	/* Lines without, and details that need no time. */
	LINE_TAIL,  /* `text` could be the end of a cut call */
	LINE_FRAME, /* `text` follows the "> " */
	LINE_ATTACHED,
	LINE_DETACHED,
	LINE_FOLDER,      /* for EVENT_FOLDER; `text` is the path, and `other_tid` the task */
	LINE_SAMPLE,      /* see line_counter.h; `other_tid` is the task */
	LINE_STRAY_EVENT, /* looks like an event, but its columns cannot be read */
	/* The recorder's own, with the pid in `other_tid`. */
	LINE_RECORDER, /* not parsed yet: `text` follows the "* exectime " */
	LINE_USAGE,
	LINE_WAIT_NOTE,
	LINE_CONTEXT,
	LINE_SCRIPT,
};

enum call_outcome {
	OUTCOME_UNFINISHED,
	OUTCOME_SUCCESS,
	OUTCOME_ERROR,     /* -1 */
	OUTCOME_NO_EFFECT, /* to be restarted, or faked by -e inject */
	OUTCOME_NO_RETURN, /* ? */
	OUTCOME_DETACHED,
	OUTCOME_PID_CHANGED,
};

/** An exec's decoded path and then its arguments lie in the batch's text. */
struct exec_arguments {
	uint32_t path_length, count;
	uint64_t cut;
	bool list_cut;
};

struct line_sample {
	int64_t stamp;       /* as printed, of the line after those that are counted; or UNKNOWN */
	uint32_t line_count; /* as in struct parsed_line */
	bool is_sampled;
	bool starts_gap; /* the time to the task's next line shows what a stop costs */
	bool is_startup; /* a call of the loader or the like, after which no program computes */
};

/** Its three strings lie in the batch's text. */
struct context_line {
	uint32_t cwd_length, package_length, hook_length;
	uint16_t secrets_id;
};

/** Its file and then its function lie in the batch's text. */
struct script_frame_line {
	uint64_t file_digest;
	uint32_t line, file_length;
	enum script_language language;
	uint8_t flags;
};

/** Where strace does not give the seconds too. The value is right on every processor but Alpha. */
#define NS_PER_TICK (10 * NS_PER_MS)
#define NO_CHILD_DEATH                                                                                         \
	((struct event_child_death){                                                                               \
	    TID_UNNAMED, {END_UNKNOWN, 0, -1}, .own_cpu_ns = UNKNOWN, .family_cpu_ns = UNKNOWN})

struct parsed_line {
	uint8_t kind;    /* enum line_kind */
	uint8_t call;    /* enum call_kind */
	uint8_t outcome; /* enum call_outcome */
	bool resumed : 1;
	bool ends_log : 1; /* of a cut or unreadable line: no newline followed it */
	/* Of a cut call or a tail: it ends like a call, but as a program's own "f(x) = 0" would. */
	bool has_ambiguous_end : 1;
	bool is_stamped : 1;     /* of a stray event: it has a time of some kind, so it is not prose */
	bool is_whole_event : 1; /* of a stray event: the line holds nothing else but perhaps a pid */
	int32_t tid;
	int64_t stamp; /* as printed, or for -r summed since the batch began; clock.h makes it absolute */
	int32_t
	    other_tid; /* a fork's result, the other side of a thread's exec, or the pid in a message or a wait */
	uint32_t line; /* within its batch, from 0; set only for lines that may prove unreadable */
	size_t text_offset;
	uint32_t text_length;
	uint32_t line_count; /* of its task, up to and with this one, that no earlier entry has reported */
	union {
		struct exec_arguments exec;
		struct event_fork fork;
		struct fate fate;
		struct event_child_death child_death; /* `child` is TID_UNNAMED for a wait that reports no death */
		enum folder_source folder_source;
		struct line_sample sample;
		struct event_usage usage;
		struct wait_evidence wait_evidence;
		struct context_line context;
		struct script_frame_line script;
		int64_t elapsed_ns; /* LINE_ANY_CALL */
	};
};

static inline bool line_has_columns(const struct parsed_line *parsed)
{
	return parsed->kind < LINE_TAIL;
}

static inline bool line_is_first_half(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CALL && parsed->outcome == OUTCOME_UNFINISHED && !parsed->resumed;
}

static inline bool line_is_exec(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CALL && (parsed->call == CALL_EXECVE || parsed->call == CALL_EXECVEAT);
}

static inline bool line_is_fork(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CALL && (parsed->call == CALL_FORK || parsed->call == CALL_CLONE);
}

static inline bool line_is_wait(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CALL && (parsed->call == CALL_WAIT4 || parsed->call == CALL_WAITID);
}

static inline bool line_is_chdir(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CALL && (parsed->call == CALL_CHDIR || parsed->call == CALL_FCHDIR);
}

/** The child whose death a SIGCHLD or a wait reports; else TID_UNNAMED. */
static inline int32_t line_reported_dead(const struct parsed_line *parsed)
{
	return parsed->kind == LINE_CHILD_DEATH || line_is_wait(parsed) ? parsed->child_death.child : TID_UNNAMED;
}

/** The task that a fork made, by the log's own numbers where it states them; else not above 0. */
static inline int32_t line_forked_task(const struct parsed_line *parsed)
{
	if (!line_is_fork(parsed))
		return TID_UNNAMED;
	return parsed->fork.traced_child ? parsed->fork.traced_child : parsed->fork.child;
}

/** The parsed lines of one block. All zeroes is an empty one. */
struct batch {
	VECTOR(struct parsed_line) lines;
	struct buffer text;
	uint64_t line_count;
	int64_t delta_sum; /* -r */
};

static inline struct slice batch_text(const struct batch *batch, const struct parsed_line *parsed)
{
	return (struct slice){buffer_slice(&batch->text).data + parsed->text_offset, parsed->text_length};
}

static inline void batch_clear(struct batch *batch)
{
	batch->lines.count = batch->text.length = batch->line_count = 0;
	batch->delta_sum = 0;
}

static inline void batch_deinit(struct batch *batch)
{
	VECTOR_FREE(&batch->lines);
	buffer_deinit(&batch->text);
}

#include "columns.h"

#include "event/event.h"

static inline int64_t take_fraction(struct cursor *cur)
{
	static const int32_t scale[] = {0, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
	struct cursor after = *cur;
	int64_t digits;
	if (!cursor_skip_char(&after, '.') || !cursor_decimal(&after, &digits) || after.at - cur->at > 10)
		return 0;
	digits *= scale[after.at - cur->at - 1];
	*cur = after;
	return digits;
}

bool columns_take_seconds(struct cursor *cur, int64_t *ns)
{
	struct cursor after = *cur;
	int64_t seconds;
	if (!cursor_decimal(&after, &seconds) || seconds >= STAMP_LIMIT / NS_PER_SECOND)
		return false;
	*ns = seconds * NS_PER_SECOND + take_fraction(&after);
	*cur = after;
	return true;
}

static bool take_time_of_day(struct cursor *cur, int64_t *ns)
{
	int64_t hours, minutes, seconds;
	if (!cursor_decimal(cur, &hours) || hours > 23 || !cursor_skip_char(cur, ':') ||
	    !cursor_decimal(cur, &minutes) || minutes > 59 || !cursor_skip_char(cur, ':') ||
	    !cursor_decimal(cur, &seconds) || seconds > 60)
		return false;
	*ns = ((hours * 60 + minutes) * 60 + seconds) * NS_PER_SECOND + take_fraction(cur);
	return true;
}

/* A name from -Y has its own '>' escaped, so the first one ends it. */
static inline int32_t take_pid(struct cursor *cur, char terminator)
{
	struct cursor after = *cur;
	int64_t pid;
	if (!cursor_decimal(&after, &pid) || after.at - cur->at > PID_DIGIT_LIMIT)
		return TID_UNNAMED;
	if (cursor_peek(&after) == '<' && !cursor_skip_past(&after, '>'))
		return TID_UNNAMED;
	if (!cursor_skip_char(&after, terminator))
		return TID_UNNAMED;
	*cur = after;
	cursor_skip_blanks(cur);
	return (int32_t)pid;
}

/* False if there is one that cannot be read. */
static inline bool take_bracketed_pid(struct cursor *cur, int32_t *pid)
{
	if (cursor_peek(cur) != '[' || !cursor_skip(cur, "[pid "))
		return true;
	cursor_skip_blanks(cur);
	*pid = take_pid(cur, ']');
	return *pid != TID_UNNAMED;
}

static size_t count_decimals(struct slice time)
{
	const char *point = memchr(time.data, '.', time.length);
	return point ? (size_t)(slice_end(time) - point - 1) : 0;
}

static bool take_stamp(const struct layout *layout, struct cursor *cur, int64_t *stamp)
{
	enum clock_style clock = layout->clock;
	const char *start = cur->at;
	*stamp = 0;
	if (clock == CLOCK_ABSENT)
		return true;
	if (!(clock == CLOCK_OF_DAY ? take_time_of_day(cur, stamp) : columns_take_seconds(cur, stamp)))
		return false;
	if (*stamp < EARLIEST_EPOCH && count_decimals(slice_between(start, cur->at)) < layout->min_decimals)
		return false;
	if (!cursor_skip_blanks(cur))
		return false;
	if (cursor_skip(cur, "(+") && cursor_skip_past(cur, ')'))
		cursor_skip_blanks(cur);
	return true;
}

static void skip_bracketed(struct cursor *cur)
{
	while (cursor_peek(cur) == '[' && !slice_starts_with(cursor_rest(cur), "[ Process ") &&
	       cursor_skip_past(cur, ']'))
		cursor_skip_blanks(cur);
}

void columns_parse_body(struct slice body, struct columns *columns)
{
	struct cursor cur = cursor_from_slice(body);
	bool resumed = cursor_skip(&cur, "<... ");
	columns->body = body;
	columns->name = columns_take_name(&cur);
	if (cursor_peek(&cur) == '#')
		cursor_skip(&cur, "#64"); /* the 64-bit call, made by an x32 program */
	if (resumed)
		columns->kind = cursor_skip(&cur, " resumed>") ? BODY_RESUMED : BODY_UNKNOWN;
	else if (columns->name.length)
		columns->kind = cursor_skip_char(&cur, '(') ? BODY_CALL : BODY_UNKNOWN;
	else if (cursor_skip(&cur, "--- "))
		columns->kind = BODY_SIGNAL;
	else if (cursor_skip(&cur, "+++ "))
		columns->kind = BODY_DEATH;
	else
		columns->kind = cursor_skip(&cur, "[ Process ") ? BODY_NOTICE : BODY_UNKNOWN;
	columns->arguments = cursor_rest(&cur);
}

bool columns_parse(const struct layout *layout, struct slice line, struct columns *columns)
{
	struct cursor cur = cursor_from_slice(line), body = cur;
	if (layout->clock == CLOCK_EPOCH &&
	    columns_take_usual(&body, layout->pid_column, &columns->tid, &columns->stamp) &&
	    !is_one_of(cursor_peek(&body), " \t([")) {
		columns_parse_body(cursor_rest(&body), columns);
		return true;
	}

	cursor_skip(&cur, "\xef\xbb\xbf"); /* left in the middle by joining saved files */
	cursor_skip_blanks(&cur);
	columns->tid = TID_UNNAMED;
	if (!take_bracketed_pid(&cur, &columns->tid))
		return false;
	if (columns->tid == TID_UNNAMED && layout->pid_column)
		columns->tid = take_pid(&cur, ' ');

	/* Only an SELinux context comes before the time. */
	if (cursor_peek(&cur) == '[' && cur.end - cur.at > 1 && cur.at[1] >= 'a' && cursor_skip_past(&cur, ']'))
		cursor_skip_blanks(&cur);
	if (!take_stamp(layout, &cur, &columns->stamp))
		return false;
	/* The time comes first where a tool such as `ts` has stamped strace's output. */
	if (columns->tid == TID_UNNAMED && layout->pid_column)
		columns->tid = take_pid(&cur, ' ');
	if (!take_bracketed_pid(&cur, &columns->tid))
		return false;
	skip_bracketed(&cur);
	columns_parse_body(cursor_rest(&cur), columns);
	return columns->kind != BODY_UNKNOWN || layout->clock != CLOCK_ABSENT;
}

enum call_kind call_kind_of(struct slice name)
{
	switch (name.length ? name.data[0] : '\0') {
	case 'c':
		if (slice_is(name, "chdir"))
			return CALL_CHDIR;
		return slice_is(name, "clone") || slice_is(name, "clone3") || slice_is(name, "clone2") ? CALL_CLONE
		                                                                                       : CALL_OTHER;
	case 'e':
		if (slice_is(name, "execve"))
			return CALL_EXECVE;
		if (slice_is(name, "exit_group"))
			return CALL_EXIT_GROUP;
		return slice_is(name, "execveat") ? CALL_EXECVEAT : slice_is(name, "exit") ? CALL_EXIT : CALL_OTHER;
	case 'f':
		return slice_is(name, "fork") ? CALL_FORK : slice_is(name, "fchdir") ? CALL_FCHDIR : CALL_OTHER;
	case 'v':
		return slice_is(name, "vfork") ? CALL_FORK : CALL_OTHER;
	case 'r':
		return slice_is(name, "rt_sigprocmask") ? CALL_SIGPROCMASK : CALL_OTHER;
	case 'w':
		if (slice_is(name, "wait4") || slice_is(name, "waitpid"))
			return CALL_WAIT4;
		return slice_is(name, "waitid") ? CALL_WAITID : CALL_OTHER;
	default:
		return CALL_OTHER;
	}
}

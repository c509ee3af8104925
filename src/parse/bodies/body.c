#include "body.h"

#include "base/signals.h"
#include "exec_arguments.h"
#include "folder_calls.h"

/* Linux's values, which are the same on every architecture. -X raw prints them in place of names. */
enum {
	FLAG_THREAD = 0x10000,
	FLAG_UNTRACED = 0x800000
};
enum {
	WAIT_FLAG_NOHANG = 1,
	WAIT_FLAG_STOPPED = 2,
	WAIT_FLAG_CONTINUED = 8
};
enum {
	CODE_EXITED = 1,
	CODE_KILLED,
	CODE_DUMPED
};
#define UNFINISHED "<unfinished ...>"
/* Thirty years. A larger count cannot be a real measurement, and could overflow. */
#define COUNT_LIMIT INT64_C(1000000000)

static bool parse_marker(struct patterns *patterns, struct slice text, struct call_end *end)
{
	const char *start = memrchr(text.data, '<', text.length);
	if (!start)
		return false;
	struct slice marker = slice_between(start, slice_end(text));
	end->start = start;
	struct regex *match = patterns_match(patterns, PATTERN_PID_CHANGED, marker);
	end->pid = match ? pattern_pid(match, 1, TID_UNNAMED) : TID_UNNAMED;
	end->outcome = match ? OUTCOME_PID_CHANGED : OUTCOME_DETACHED;
	return match || slice_is(marker, "<detached ...>");
}

static bool parse_result(struct patterns *patterns, struct slice result, struct call_end *end)
{
	/* Most calls end in one of these three, which hold nothing more to read. */
	if (slice_is(result, "= 0") || slice_is(result, "= ?")) {
		end->outcome = result.data[2] == '0' ? OUTCOME_SUCCESS : OUTCOME_NO_RETURN;
		return true;
	}
	if (slice_starts_with(result, "= -1 ") && slice_ends_with(result, ")")) {
		end->outcome = OUTCOME_ERROR;
		return true;
	}

	struct regex *match = patterns_match(patterns, PATTERN_RESULT, result);
	if (!match)
		return false;
	if (regex_group(match, RESULT_ERROR).data)
		end->outcome = OUTCOME_ERROR;
	else if (regex_group(match, RESULT_RESTART).data ||
	         slice_find(regex_group(match, RESULT_NOTES), "(INJECTED)"))
		end->outcome = OUTCOME_NO_EFFECT;
	else
		end->outcome = regex_group(match, RESULT_VALUE).data ? OUTCOME_SUCCESS : OUTCOME_NO_RETURN;
	if (end->outcome == OUTCOME_SUCCESS) {
		end->pid = pattern_pid(match, RESULT_VALUE, TID_UNNAMED);
		end->traced_pid = pattern_pid(match, RESULT_TRACED_PID, TID_UNNAMED);
	}
	struct cursor elapsed = cursor_from_slice(regex_group(match, RESULT_ELAPSED));
	columns_take_seconds(&elapsed, &end->elapsed_ns);
	return true;
}

bool body_parse_call_end(struct patterns *patterns, struct slice text, struct call_end *end)
{
	*end = (struct call_end){OUTCOME_UNFINISHED, .elapsed_ns = UNKNOWN};
	if (slice_ends_with(text, UNFINISHED)) {
		end->start = slice_end(text) - strlen(UNFINISHED);
		return true;
	}
	if (slice_ends_with(text, " ...>"))
		return parse_marker(patterns, text, end);

	if (slice_ends_with(text, ") = 0")) {
		*end = (struct call_end){OUTCOME_SUCCESS, .elapsed_ns = UNKNOWN,
		                         .start = slice_end(text) - strlen(") = 0")};
		return true;
	}

	/* A result is short, but a process name in it may hold an '=' of its own. */
	struct slice before = slice_drop(text, text.length - MIN(text.length, 512));
	for (const char *equals; before.length && (equals = memrchr(before.data, '=', before.length));) {
		before = slice_between(before.data, equals);
		const char *close = equals;
		while (close > text.data && close[-1] == ' ')
			close--;
		if (close == equals || close == text.data || close[-1] != ')')
			continue;
		end->start = close - 1;
		if (parse_result(patterns, slice_between(equals, slice_end(text)), end))
			return true;
	}
	return false;
}

bool body_end_is_ambiguous(const struct call_end *end, const char *from)
{
	const char *opening = *end->start == ')' ? memchr(from, '(', (size_t)(end->start - from)) : NULL;
	size_t depth = 0;
	for (const char *at = opening; at && at < end->start; at++)
		depth = depth + (*at == '(') - (*at == ')' && depth);
	return depth > 0;
}

/* Whether flags such as "CLONE_VM|SIGCHLD" or "0x1200000|17" have one, by its name or its value. */
static bool has_flag(struct slice flags, const char *name, uint64_t value)
{
	struct cursor cur = cursor_from_slice(flags);
	uint64_t number;
	if (!is_digit(cursor_peek(&cur)))
		return slice_find(flags, name);
	cursor_skip(&cur, "0x");
	return cursor_hex(&cur, &number) && number & value;
}

static uint8_t signal_in(const struct regex *match, unsigned group)
{
	int64_t number = pattern_number(match, group, signal_from_name(regex_group(match, group)));
	return number > 0 && number <= UINT8_MAX && signal_name((int)number) ? (uint8_t)number : 0;
}

static struct fate exit_fate(const struct regex *match, unsigned group)
{
	int64_t code = pattern_number(match, group, -1);
	return (struct fate){END_EXIT, 0, (int16_t)(code == -1 ? -1 : code & 0xff)};
}

static struct fate signal_fate(const struct regex *match, unsigned group)
{
	return (struct fate){END_SIGNAL, signal_in(match, group), -1};
}

/* The sum of two groups, times `unit`. */
static int64_t add_counts(const struct regex *match, unsigned first, unsigned second, int64_t unit)
{
	int64_t a = pattern_number(match, first, -1), b = pattern_number(match, second, -1);
	return a < 0 || b < 0 || a > COUNT_LIMIT || b > COUNT_LIMIT ? UNKNOWN : (a + b) * unit;
}

/* The groups are a count of ticks, and then the same in seconds if strace adds them. */
static int64_t ticks_ns(const struct regex *match, unsigned group)
{
	struct cursor seconds = cursor_from_slice(regex_group(match, group + 1));
	int64_t ticks = pattern_number(match, group, -1), ns;
	if (ticks < 0 || ticks > COUNT_LIMIT)
		return UNKNOWN;
	return columns_take_seconds(&seconds, &ns) ? ns : ticks * NS_PER_TICK;
}

/* Returns what follows the siginfo's last field, or NULL if there is no siginfo about a child. */
static const char *parse_child_info(struct patterns *patterns, struct slice text,
                                    struct event_child_death *death)
{
	*death = NO_CHILD_DEATH;
	struct regex *match = patterns_match(patterns, PATTERN_CHILD_INFO, text);
	if (!match)
		return NULL;
	struct slice name = regex_group(match, CHILD_CODE);
	int64_t code = pattern_number(match, CHILD_CODE, 0);
	if (code == CODE_EXITED || slice_is(name, "CLD_EXITED"))
		death->fate = exit_fate(match, CHILD_STATUS);
	else if (code == CODE_KILLED || code == CODE_DUMPED || slice_is(name, "CLD_KILLED") ||
	         slice_is(name, "CLD_DUMPED"))
		death->fate = signal_fate(match, CHILD_STATUS);
	if (death->fate.kind != END_UNKNOWN)
		death->child = pattern_pid(match, CHILD_PID, TID_UNNAMED);
	death->own_cpu_ns =
	    duration_add_known(ticks_ns(match, CHILD_USER_TICKS), ticks_ns(match, CHILD_SYSTEM_TICKS));
	return slice_end(regex_group(match, 0));
}

/* Returns the options. */
static struct slice parse_waitid(struct patterns *patterns, struct slice arguments,
                                 struct event_child_death *death)
{
	const char *rest = parse_child_info(patterns, arguments, death);
	death->own_cpu_ns = UNKNOWN; /* waitid leaves those fields 0 */
	struct regex *match =
	    rest ? patterns_match(patterns, PATTERN_WAIT_OPTIONS, slice_between(rest, slice_end(arguments))) : NULL;
	return match ? regex_group(match, 1) : SLICE("");
}

/* Returns the options. */
static struct slice parse_wait4(struct patterns *patterns, struct slice arguments, int32_t child,
                                struct event_child_death *death)
{
	struct regex *match = patterns_match(patterns, PATTERN_WAIT_STATUS, arguments);
	death->child = child;
	if (!match)
		return SLICE("");

	struct slice options = regex_group(match, WAIT_OPTIONS);
	if (regex_group(match, WAIT_EXIT_CODE).data)
		death->fate = exit_fate(match, WAIT_EXIT_CODE);
	else if (regex_group(match, WAIT_SIGNAL).data)
		death->fate = signal_fate(match, WAIT_SIGNAL);
	else if (regex_group(match, WAIT_NO_DEATH).data || has_flag(options, "WSTOPPED", WAIT_FLAG_STOPPED) ||
	         slice_find(options, "WUNTRACED") || has_flag(options, "WCONTINUED", WAIT_FLAG_CONTINUED))
		death->child = TID_UNNAMED; /* with no status to look at, it may have been a stop */

	int64_t seconds = add_counts(match, WAIT_USER_SECONDS, WAIT_SYSTEM_SECONDS, NS_PER_SECOND);
	int64_t fraction = add_counts(match, WAIT_USER_US, WAIT_SYSTEM_US, NS_PER_US);
	if (seconds != UNKNOWN && fraction != UNKNOWN)
		death->family_cpu_ns = seconds + fraction;
	return options;
}

/* The one child that a wait's first arguments name, or TID_UNNAMED. */
static int32_t parse_awaited_child(struct slice arguments, enum call_kind call)
{
	struct cursor cur = cursor_from_slice(arguments);
	if (call == CALL_WAITID) {
		struct slice type = {0};
		slice_split(&arguments, ',', &type);
		if (!slice_ends_with(type, "P_PID"))
			return TID_UNNAMED;
		cur = cursor_from_slice(arguments);
		cursor_skip_blanks(&cur);
	}
	if (!cursor_skip(&cur, "pid="))
		cursor_skip(&cur, "id=");
	int64_t pid;
	return cursor_decimal(&cur, &pid) && pid <= INT32_MAX ? (int32_t)pid : TID_UNNAMED;
}

static void parse_wait(struct patterns *patterns, struct slice arguments, const struct call_end *end,
                       struct parsed_line *parsed)
{
	struct event_child_death *death = &parsed->child_death;
	*death = NO_CHILD_DEATH;
	parsed->other_tid = parsed->resumed ? TID_UNNAMED : parse_awaited_child(arguments, parsed->call);
	if (end->outcome != OUTCOME_SUCCESS || (parsed->call == CALL_WAIT4 && end->pid == TID_UNNAMED))
		return;

	struct cursor after_pid = cursor_from_slice(arguments);
	if (!parsed->resumed)
		cursor_skip_past(&after_pid, ',');
	struct slice options = parsed->call == CALL_WAITID
	                           ? parse_waitid(patterns, arguments, death)
	                           : parse_wait4(patterns, cursor_rest(&after_pid), end->pid, death);
	death->by_wait = true;
	death->blocking = !has_flag(options, "WNOHANG", WAIT_FLAG_NOHANG);
	death->returned_after_ns = parsed->resumed                                  ? 0
	                           : end->elapsed_ns == UNKNOWN && !death->blocking ? 0
	                                                                            : end->elapsed_ns;
}

static void parse_fork(struct patterns *patterns, struct slice arguments, const struct call_end *end,
                       struct parsed_line *parsed)
{
	bool has_flags = parsed->call == CALL_CLONE && !parsed->resumed;
	struct regex *match = has_flags ? patterns_match(patterns, PATTERN_CLONE_FLAGS, arguments) : NULL;
	struct slice flags = match ? regex_group(match, 1) : SLICE("");
	bool failed = end->outcome == OUTCOME_ERROR || end->outcome == OUTCOME_NO_EFFECT;
	parsed->fork = (struct event_fork){
	    .child = failed ? FORK_FAILED : end->pid,
	    .traced_child = end->traced_pid,
	    .thread = has_flag(flags, "CLONE_THREAD", FLAG_THREAD),
	    .untraced = has_flag(flags, "CLONE_UNTRACED", FLAG_UNTRACED),
	};
}

static struct fate parse_exit_code(struct patterns *patterns, struct slice arguments)
{
	struct regex *match = patterns_match(patterns, PATTERN_EXIT_CODE, arguments);
	if (!match)
		return (struct fate){END_EXIT, 0, -1};
	struct fate fate = exit_fate(match, 1);
	const char *digits = regex_group(match, 1).data;
	if (digits > arguments.data && digits[-1] == '-' && fate.exit_code > 0)
		fate.exit_code = (int16_t)(256 - fate.exit_code);
	return fate;
}

/* The end that was found counts only if it lies outside every string. */
static bool parse_exec(struct slice arguments, const struct call_end *end, struct buffer *text,
                       struct parsed_line *parsed)
{
	if (parsed->resumed || end->outcome == OUTCOME_ERROR)
		return true;
	struct cursor cur = {arguments.data, end->start};
	if (!exec_arguments_parse(&cur, parsed->call == CALL_EXECVEAT, text, &parsed->exec))
		return false;
	parsed->text_length = (uint32_t)(text->length - parsed->text_offset);
	parsed->has_ambiguous_end = body_end_is_ambiguous(end, cur.at);
	return true;
}

static bool parse_call(struct patterns *patterns, struct slice text_after_name, struct buffer *text,
                       struct parsed_line *parsed)
{
	struct call_end end;
	if (!body_parse_call_end(patterns, text_after_name, &end))
		return false;
	struct slice arguments = slice_between(text_after_name.data, end.start);
	parsed->outcome = (uint8_t)end.outcome;
	parsed->other_tid = end.pid;
	switch ((enum call_kind)parsed->call) {
	case CALL_EXECVE:
	case CALL_EXECVEAT:
		return parse_exec(arguments, &end, text, parsed);
	case CALL_FORK:
	case CALL_CLONE:
		parse_fork(patterns, arguments, &end, parsed);
		break;
	case CALL_WAIT4:
	case CALL_WAITID:
		parse_wait(patterns, arguments, &end, parsed);
		break;
	case CALL_EXIT_GROUP:
		parsed->fate = parse_exit_code(patterns, arguments);
		break;
	case CALL_CHDIR:
	case CALL_FCHDIR:
		if (!parsed->resumed)
			folder_calls_parse_change(arguments, parsed->call, text);
		parsed->text_length = (uint32_t)(text->length - parsed->text_offset);
		return true;
	default:
		break;
	}
	parsed->has_ambiguous_end = !parsed->resumed && body_end_is_ambiguous(&end, arguments.data);
	return true;
}

static bool take_stop_request(struct slice rest, struct parsed_line *parsed)
{
	if (!slice_is_in_list(slice_until(rest, " "), "SIGTERM SIGINT SIGHUP SIGQUIT"))
		return false;
	const char *sender = slice_find(rest, "si_pid=");
	struct cursor cur = {sender ? sender + strlen("si_pid=") : slice_end(rest), slice_end(rest)};
	int64_t pid;
	parsed->other_tid = cursor_decimal(&cur, &pid) && pid <= INT32_MAX ? (int32_t)pid : TID_UNNAMED;
	return true;
}

static enum line_kind parse_signal(struct patterns *patterns, struct slice rest, struct parsed_line *parsed)
{
	if (!slice_starts_with(rest, "SIGCHLD {") && !slice_starts_with(rest, "{si_signo=SIGCHLD"))
		return take_stop_request(rest, parsed) ? LINE_STOP_REQUEST : LINE_SIGNAL;
	if (!slice_ends_with(rest, " ---") ||
	    (!parse_child_info(patterns, rest, &parsed->child_death) && slice_find(rest, "CLD_")))
		return LINE_UNREADABLE;
	return parsed->child_death.child == TID_UNNAMED ? LINE_SIGNAL : LINE_CHILD_DEATH;
}

static enum line_kind parse_death(struct patterns *patterns, struct slice body, struct parsed_line *parsed)
{
	struct regex *match = patterns_match(patterns, PATTERN_DEATH, body);
	if (!match)
		return LINE_UNREADABLE;
	if (regex_group(match, DEATH_SUPERSEDED_BY).data) {
		parsed->other_tid = pattern_pid(match, DEATH_SUPERSEDED_BY, TID_UNNAMED);
		return LINE_SUPERSEDED;
	}
	parsed->fate = regex_group(match, DEATH_SIGNAL).data ? signal_fate(match, DEATH_SIGNAL)
	                                                     : exit_fate(match, DEATH_EXIT_CODE);
	return LINE_DEATH;
}

static bool parse_call_body(struct patterns *patterns, const struct columns *columns, enum call_kind call,
                            struct buffer *text, struct parsed_line *parsed)
{
	parsed->kind = LINE_CALL;
	parsed->call = (uint8_t)call;
	parsed->resumed = columns->kind == BODY_RESUMED;
	parsed->text_offset = text->length;
	return parse_call(patterns, columns->arguments, text, parsed);
}

bool body_parse_joined(struct patterns *patterns, struct slice body, enum call_kind call, struct buffer *text,
                       struct parsed_line *parsed)
{
	struct columns columns;
	columns_parse_body(body, &columns);
	return parse_call_body(patterns, &columns, call, text, parsed);
}

void body_parse(struct patterns *patterns, const struct columns *columns, enum call_kind call,
                struct buffer *text, struct parsed_line *parsed)
{
	if (columns->kind == BODY_SIGNAL) {
		parsed->kind = (uint8_t)parse_signal(patterns, columns->arguments, parsed);
		return;
	}
	if (columns->kind == BODY_DEATH) {
		parsed->kind = (uint8_t)parse_death(patterns, columns->body, parsed);
		return;
	}
	if (parse_call_body(patterns, columns, call, text, parsed) && !parsed->has_ambiguous_end)
		return;
	/* A chdir that was cut only loses the folder, which is not worth a warning. */
	if (line_is_chdir(parsed)) {
		parsed->outcome = OUTCOME_NO_RETURN;
		return;
	}
	parsed->kind = LINE_CUT_CALL;
	text->length = parsed->text_offset;
	buffer_add(text, columns->body);
	parsed->text_length = (uint32_t)columns->body.length;
}

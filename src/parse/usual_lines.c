#include "usual_lines.h"

#define UNFINISHED " <unfinished ...>"
#define MAX_NUMBER 999999999

static bool take_number(struct cursor *cur, int32_t *number)
{
	int64_t value = 0;
	bool found = cursor_decimal(cur, &value) && value <= MAX_NUMBER;
	*number = (int32_t)value;
	return found;
}

static bool take_exit_code(struct cursor *cur, struct fate *fate)
{
	int32_t code;
	bool found = take_number(cur, &code);
	*fate = (struct fate){END_EXIT, 0, (int16_t)(code & 0xff)};
	return found;
}

static bool skip_address(struct cursor *cur)
{
	if (!cursor_skip(cur, "0x"))
		return false;
	static const bool is_hex[256] = {['0' ... '9'] = true, ['a' ... 'f'] = true};
	while (is_hex[(unsigned char)cursor_peek(cur)])
		cur->at++;
	return true;
}

/* From the closing parenthesis to the result. */
static bool skip_to_result(struct cursor *cur)
{
	if (!cursor_skip(cur, ") "))
		return false;
	while (cursor_skip_char(cur, ' '))
		continue;
	return cursor_skip(cur, "= ");
}

static bool take_result(struct cursor *cur, struct parsed_line *parsed, int32_t *result)
{
	parsed->outcome = OUTCOME_SUCCESS;
	return skip_to_result(cur) && take_number(cur, result);
}

static bool take_fork_end(struct cursor *cur, enum call_kind call, struct parsed_line *parsed)
{
	parsed->call = (uint8_t)call;
	if (cursor_skip(cur, UNFINISHED))
		return !parsed->resumed;
	if (cursor_skip(cur, ", child_tidptr=") && !skip_address(cur))
		return false;
	bool found = take_result(cur, parsed, &parsed->other_tid);
	parsed->fork.child = parsed->other_tid;
	return found;
}

static bool take_exit_end(struct cursor *cur, struct parsed_line *parsed)
{
	parsed->call = CALL_EXIT_GROUP;
	if (cursor_skip(cur, UNFINISHED))
		return !parsed->resumed;
	parsed->outcome = OUTCOME_NO_RETURN;
	return skip_to_result(cur) && cursor_skip_char(cur, '?');
}

/* From the status on. */
static bool take_wait_end(struct cursor *cur, struct parsed_line *parsed)
{
	struct event_child_death *death = &parsed->child_death;
	*death = NO_CHILD_DEATH;
	parsed->call = CALL_WAIT4;
	if (cursor_skip(cur, "[{WIFEXITED(s) && WEXITSTATUS(s) == ")) {
		if (!take_exit_code(cur, &death->fate))
			return false;
		death->by_wait = true;
		death->blocking = cursor_skip(cur, "}], 0, NULL");
		death->returned_after_ns = death->blocking && !parsed->resumed ? UNKNOWN : 0;
		return (death->blocking || cursor_skip(cur, "}], WNOHANG, NULL")) &&
		       take_result(cur, parsed, &death->child) && death->child != TID_UNNAMED;
	}
	if (cursor_skip(cur, UNFINISHED))
		return !parsed->resumed;
	if (!skip_address(cur) || !cursor_skip(cur, ", WNOHANG, NULL") || !skip_to_result(cur))
		return false;
	parsed->outcome = cursor_skip(cur, "-1 ECHILD (No child processes)") ? OUTCOME_ERROR : OUTCOME_SUCCESS;
	return parsed->outcome == OUTCOME_ERROR || cursor_skip_char(cur, '0');
}

static bool take_resumed(struct cursor *cur, struct parsed_line *parsed)
{
	parsed->resumed = true;
	if (cursor_skip(cur, "<... wait4 resumed>"))
		return take_wait_end(cur, parsed);
	if (cursor_skip(cur, "<... vfork resumed>"))
		return take_fork_end(cur, CALL_FORK, parsed);
	if (cursor_skip(cur, "<... clone resumed>"))
		return take_fork_end(cur, CALL_CLONE, parsed);
	parsed->call = CALL_EXECVE;
	return cursor_skip(cur, "<... execve resumed>") && take_result(cur, parsed, &parsed->other_tid);
}

static bool take_sigchld(struct cursor *cur, struct parsed_line *parsed)
{
	struct event_child_death *death = &parsed->child_death;
	*death = NO_CHILD_DEATH;
	parsed->kind = LINE_CHILD_DEATH;
	int32_t uid, user_ticks, system_ticks;
	if (!(cursor_skip(cur, "--- SIGCHLD {si_signo=SIGCHLD, si_code=CLD_EXITED, si_pid=") &&
	      take_number(cur, &death->child) && cursor_skip(cur, ", si_uid=") && take_number(cur, &uid) &&
	      cursor_skip(cur, ", si_status=") && take_exit_code(cur, &death->fate) &&
	      cursor_skip(cur, ", si_utime=") && take_number(cur, &user_ticks) && cursor_skip(cur, ", si_stime=") &&
	      take_number(cur, &system_ticks)))
		return false;
	death->own_cpu_ns = ((int64_t)user_ticks + system_ticks) * NS_PER_TICK;
	return cursor_skip(cur, "} ---") && death->child != TID_UNNAMED;
}

static bool take_body(struct cursor *cur, struct parsed_line *parsed)
{
	switch (cursor_peek(cur)) {
	case '+':
		parsed->kind = LINE_DEATH;
		return cursor_skip(cur, "+++ exited with ") && take_exit_code(cur, &parsed->fate) &&
		       cursor_skip(cur, " +++");
	case '-':
		return take_sigchld(cur, parsed);
	case '<':
		return take_resumed(cur, parsed);
	case 'c':
		return (cursor_skip(cur, "clone(child_stack=NULL, flags=SIGCHLD") ||
		        cursor_skip(cur,
		                    "clone(child_stack=NULL, flags=CLONE_CHILD_CLEARTID|CLONE_CHILD_SETTID|SIGCHLD")) &&
		       take_fork_end(cur, CALL_CLONE, parsed);
	case 'e':
		return cursor_skip(cur, "exit_group(") && take_exit_code(cur, &parsed->fate) &&
		       take_exit_end(cur, parsed);
	case 'v':
		return cursor_skip(cur, "vfork(") && take_fork_end(cur, CALL_FORK, parsed);
	case 'w':
		return (cursor_skip(cur, "wait4(-1") ||
		        (cursor_skip(cur, "wait4(") && take_number(cur, &parsed->other_tid))) &&
		       cursor_skip(cur, ", ") && take_wait_end(cur, parsed);
	default:
		return false;
	}
}

static bool take_usage(struct cursor *cur, struct parsed_line *parsed)
{
#define TAKE_METRIC(name, rule)                                                                                \
	parsed->usage.name = UNKNOWN;                                                                              \
	if (cursor_skip(cur, " " #name "=") && !cursor_decimal(cur, &parsed->usage.name))                          \
		return false;
	USAGE_METRICS(TAKE_METRIC)
	return true;
}

/* From just past the opening quote of a string without escapes. */
static bool take_plain_string(struct cursor *cur, struct buffer *text)
{
	const char *start = cur->at;
	for (unsigned plain = WORD_SIZE; plain == WORD_SIZE && cur->end - cur->at >= WORD_SIZE; cur->at += plain) {
		uint64_t word = word_load(cur->at);
		plain = word_unmarked_count(word_mark_byte(word, '"') | word_mark_byte(word, '\\') |
		                            word_mark_below(word, ' '));
	}
	buffer_add(text, slice_between(start, cur->at));
	return cursor_skip_char(cur, '"');
}

static bool take_path(struct cursor *cur, struct buffer *text, uint32_t *length)
{
	size_t start = text->length;
	bool found = cursor_peek(cur) == '/' && take_plain_string(cur, text);
	*length = (uint32_t)(text->length - start);
	return found;
}

static bool take_context(struct cursor *cur, struct buffer *text, struct context_line *context)
{
	*context = (struct context_line){0};
	int32_t secrets_id = 0;
	bool found = cursor_skip(cur, " cwd=\"") && take_path(cur, text, &context->cwd_length) &&
	             (!cursor_skip(cur, " secrets=") || take_number(cur, &secrets_id));
	context->secrets_id = (uint16_t)secrets_id;
	return found;
}

static bool take_script(struct cursor *cur, struct buffer *text, struct script_frame_line *frame)
{
	*frame = (struct script_frame_line){0};
	if (!cursor_skip(cur, " language="))
		return false;
	while (!cursor_skip(cur, script_language_name(frame->language)))
		if (++frame->language == SCRIPT_LANGUAGE_COUNT)
			return false;
	int32_t line = 0;
	if (!cursor_skip(cur, " file=\"") || !take_path(cur, text, &frame->file_length) ||
	    (cursor_skip(cur, " line=") && !take_number(cur, &line)) ||
	    (cursor_skip(cur, " function=\"") && !take_plain_string(cur, text)) ||
	    (cursor_skip(cur, " digest=") && !cursor_hex(cur, &frame->file_digest)))
		return false;
	frame->line = (uint32_t)line;
	UNROLLED
	for (unsigned bit = 0; bit < SCRIPT_FLAG_COUNT; bit++) {
		struct cursor after = *cur;
		if (cursor_skip_char(&after, ' ') && cursor_skip(&after, script_flag_name(bit)) &&
		    cursor_skip(&after, "=1")) {
			frame->flags |= 1U << bit;
			*cur = after;
		}
	}
	return true;
}

/* The lines that come with every exec, with their keys in the order in which the recorder writes them. */
static bool take_recorder_line(struct cursor *cur, struct buffer *text, struct parsed_line *parsed)
{
	enum line_kind kind = cursor_skip(cur, "usage")     ? LINE_USAGE
	                      : cursor_skip(cur, "context") ? LINE_CONTEXT
	                      : cursor_skip(cur, "script")  ? LINE_SCRIPT
	                                                    : LINE_RECORDER;
	*parsed = (struct parsed_line){(uint8_t)kind, .text_offset = text->length};
	if (kind == LINE_RECORDER || !cursor_skip(cur, " pid=") || !take_number(cur, &parsed->other_tid) ||
	    parsed->other_tid == TID_UNNAMED)
		return false;
	if (kind == LINE_USAGE)
		return take_usage(cur, parsed);
	bool found = kind == LINE_CONTEXT ? take_context(cur, text, &parsed->context)
	                                  : take_script(cur, text, &parsed->script);
	parsed->text_length = (uint32_t)(text->length - parsed->text_offset);
	return found;
}

/* Inlining everything keeps the cursor in registers and turns each literal into a few comparisons. */
__attribute__((flatten)) const char *usual_line_parse(struct cursor text, bool has_pid_column,
                                                      struct buffer *strings, struct parsed_line *parsed)
{
	int32_t tid;
	int64_t stamp;
	bool found;
	if (columns_take_usual(&text, has_pid_column, &tid, &stamp)) {
		*parsed = (struct parsed_line){LINE_CALL, .tid = tid, .stamp = stamp};
		found = take_body(&text, parsed);
	} else {
		found = cursor_skip(&text, " * exectime ") && take_recorder_line(&text, strings, parsed);
	}
	return found && cursor_skip_char(&text, '\n') ? text.at : NULL;
}

#include "assembler.h"

#include "bodies/body.h"

/* strace stops at 256 frames unless it is told otherwise. This only bounds what a damaged log can cost. */
#define STACK_TEXT_LIMIT ((size_t)4 << 20)
/* NTP slews the clock for less than 128 ms, and sets it for more. */
#define CLOCK_STEP_NS (100 * NS_PER_MS)
/* strace also stops a process when it is forked, inside its exec and at its exit, and reads its arguments. */
#define EXTRA_STOPS_PER_EXEC 4
#define PREFETCH_LINES 16

void assembler_init(struct assembler *assembler, struct event_sink sink, struct stack_table *stacks,
                    const struct layout *layout, struct log_facts *facts)
{
	*assembler = (struct assembler){.facts = facts,
	                                .stacks = stacks,
	                                .calls = {sink},
	                                .recorder = {sink, stacks, facts},
	                                .infers_pids = layout && layout_is_shared(layout),
	                                .checks_deltas = layout && layout->clock == CLOCK_RELATIVE &&
	                                                 layout->resolution_ns <= NS_PER_US,
	                                .strips_pid_digits = layout && layout->has_glued_pids};
	stderr_pids_init(&assembler->pids);
	stop_costs_init(&assembler->calls.costs, facts->traced_call_ns);
}

void assembler_deinit(struct assembler *assembler)
{
	calls_deinit(&assembler->calls);
	recorder_lines_deinit(&assembler->recorder);
	stderr_pids_deinit(&assembler->pids);
	patterns_deinit(&assembler->patterns);
	buffer_deinit(&assembler->cut_text);
	buffer_deinit(&assembler->ambiguous_tail);
	buffer_deinit(&assembler->joined_text);
	buffer_deinit(&assembler->frames);
	idmap_deinit(&assembler->sigprocmask_stacks, NULL);
}

static void emit(struct assembler *assembler, const struct event *event)
{
	assembler->calls.sink.accept(assembler->calls.sink.context, event);
}

static struct batch_origin place_of(const struct parsed_line *parsed, struct batch_origin origin)
{
	return (struct batch_origin){origin.file, origin.first_line + parsed->line};
}

static void tally(struct line_tally *tally, uint64_t count, struct batch_origin place)
{
	if (!tally->count)
		tally->first = place;
	tally->count += count;
}

/* Prose around a log may quote an event, so one with no time counts only once it proves to lie inside. */
static void accept_stray(struct assembler *assembler, const struct parsed_line *parsed,
                         struct batch_origin place)
{
	tally(parsed->is_stamped ? &assembler->unreadable : &assembler->strays, 1, place);
	assembler->whole_stray_count += !parsed->is_stamped && parsed->is_whole_event;
}

static void end_strays(struct assembler *assembler, bool are_unreadable)
{
	if (are_unreadable)
		tally(&assembler->unreadable, assembler->strays.count, assembler->strays.first);
	assembler->strays.count = assembler->whole_stray_count = 0;
}

/* Before or after the log, several events with no time are not a quotation: they are a run that was recorded
 * without times. */
static void end_outer_strays(struct assembler *assembler)
{
	end_strays(assembler, assembler->whole_stray_count > 1);
}

static void deliver_stack(struct assembler *assembler, enum stack_role role)
{
	struct idmap *preceding = &assembler->sigprocmask_stacks;
	struct event event = {EVENT_STACK, assembler->stack_tid, assembler->latest_line_ns};
	if (role == STACK_OF_FORK)
		event.stack.preceding = idmap_remove(preceding, event.tid);
	if (!assembler->frames.length)
		return;

	event.stack.stack = stack_table_intern(assembler->stacks, buffer_slice(&assembler->frames));
	assembler->frames.length = 0;
	if (role == STACK_OF_SIGPROCMASK)
		idmap_put(preceding, event.tid, (void *)event.stack.stack);
	else
		emit(assembler, &event);
}

static inline void end_stack(struct assembler *assembler)
{
	enum stack_role role = assembler->stack_role;
	assembler->stack_role = STACK_UNWANTED;
	if (assembler->frames.length || assembler->sigprocmask_stacks.count)
		deliver_stack(assembler, role);
}

static void accept_whole(struct assembler *assembler, const struct parsed_line *parsed, struct slice text)
{
	if (assembler->infers_pids)
		stderr_pids_note(&assembler->pids, parsed);
	assembler->stack_role = calls_accept(&assembler->calls, parsed, text);
	assembler->stack_tid = parsed->tid;
	if (line_is_first_half(parsed))
		assembler->first_half =
		    (struct parsed_line){LINE_CALL, parsed->call, .tid = parsed->tid, .stamp = parsed->stamp};
	if (assembler->sigprocmask_stacks.count && (parsed->kind == LINE_DEATH || parsed->call == CALL_EXECVE))
		idmap_remove(&assembler->sigprocmask_stacks, parsed->tid);
}

/*
 * Parses the cut call with `tail` after it.
 * Stray text may remain between them, which the patterns allow for.
 */
static bool join_cut_call(struct assembler *assembler, struct slice tail)
{
	size_t cut_length = assembler->cut_text.length;
	buffer_add(&assembler->cut_text, tail);
	struct parsed_line parsed = {.tid = assembler->cut.tid, .stamp = assembler->cut.stamp};
	assembler->joined_text.length = 0;
	bool is_whole = body_parse_joined(&assembler->patterns, buffer_slice(&assembler->cut_text),
	                                  assembler->cut.call, &assembler->joined_text, &parsed);
	assembler->cut_text.length = cut_length;
	if (!is_whole)
		return false;
	assembler->cut.kind = LINE_TICK;
	accept_whole(assembler, &parsed, slice_take(buffer_slice(&assembler->joined_text), parsed.text_length));
	return true;
}

/* No clearer end of the call followed. So the ambiguous end was strace's, and the program had printed a "("
 * before it. */
static void accept_ambiguous_end(struct assembler *assembler)
{
	if (assembler->cut.kind == LINE_CUT_CALL && assembler->ambiguous_end_count &&
	    join_cut_call(assembler, buffer_slice(&assembler->ambiguous_tail)) &&
	    assembler->ambiguous_end_count > 1)
		tally(&assembler->unreadable, 1, assembler->cut_place);
}

/*
 * The rest of the cut call never came. Its text may still be a complete first half.
 * A log that stops in mid-call has lost nothing else.
 */
static void end_cut(struct assembler *assembler, bool at_end_of_log)
{
	accept_ambiguous_end(assembler);
	if (assembler->cut.kind != LINE_CUT_CALL)
		return;
	/* Under -qq a dead task's frames can take the place of "<unfinished ...>". */
	struct slice text = buffer_slice(&assembler->cut_text);
	bool ends_in_frame = slice_find(text, " > ") && slice_find(text, ") [0x");
	if (!assembler->cut.ends_log && !at_end_of_log && !ends_in_frame)
		tally(&assembler->unreadable, 1, assembler->cut_place);
	if (!join_cut_call(assembler, SLICE(" <unfinished ...>")))
		assembler->cut.kind = LINE_TICK;
}

/*
 * With -z, strace 6.1 may put the second half of a call right under the first,
 * with no columns and no "resumed".
 */
static void accept_bare_second_half(struct assembler *assembler, struct slice tail)
{
	bool continues_a_call = strchr("),[{", tail.data[0]) || slice_starts_with(tail, " => ") ||
	                        slice_starts_with(tail, "NULL, ") || slice_starts_with(tail, "0x");
	if (!continues_a_call)
		return;
	struct parsed_line parsed = {.tid = assembler->first_half.tid, .stamp = assembler->first_half.stamp};
	assembler->joined_text.length = 0;
	body_parse(&assembler->patterns, &(struct columns){.kind = BODY_RESUMED, .body = tail, .arguments = tail},
	           assembler->first_half.call, &assembler->joined_text, &parsed);
	assembler->first_half.kind = LINE_TICK;
	if (line_is_wait(&parsed) && parsed.child_death.blocking)
		parsed.child_death.returned_after_ns = UNKNOWN;
	accept_whole(assembler, &parsed, SLICE(""));
}

static void accept_tail(struct assembler *assembler, const struct parsed_line *parsed, struct slice tail)
{
	if (assembler->cut.kind != LINE_CUT_CALL) {
		if (assembler->first_half.kind == LINE_CALL)
			accept_bare_second_half(assembler, tail);
	} else if (parsed->has_ambiguous_end) {
		assembler->ambiguous_end_count++;
		assembler->ambiguous_tail.length = 0;
		buffer_add(&assembler->ambiguous_tail, tail);
	} else {
		join_cut_call(assembler, tail);
	}
}

static void accept_frame(struct assembler *assembler, struct slice frame)
{
	if (assembler->has_origin && slice_find(frame, " [0x")) {
		assembler->facts->has_stacks = true;
		accept_ambiguous_end(assembler);
	}
	/* Under -qq, a dead task's last stack comes with no line of its own, after whatever was printed last. */
	if (slice_find(frame, "(_exit+0x") || slice_find(frame, "(_Exit+0x"))
		end_stack(assembler);
	if (assembler->stack_role == STACK_UNWANTED || assembler->frames.length > STACK_TEXT_LIMIT)
		return;
	buffer_add(&assembler->frames, frame);
	buffer_add_char(&assembler->frames, '\n');
}

/* Finds the task of a detail line, without updating which tasks are alive. */
static int32_t task_of_detail(const struct assembler *assembler, int32_t tid)
{
	if (!assembler->infers_pids)
		return tid;
	if (tid == TID_UNNAMED)
		return stderr_pids_peek(&assembler->pids);
	/* Every task but the first is announced. */
	const struct idmap *known = &assembler->pids.by_tid;
	bool is_first =
	    assembler->pids.saw_attach_message && !idmap_get(known, tid) && idmap_get(known, TID_UNNAMED);
	return is_first ? TID_UNNAMED : tid;
}

static void accept_detail(struct assembler *assembler, const struct parsed_line *parsed, struct slice text)
{
	/* In a -ff set, `tid` is that of the file. */
	int32_t tid = task_of_detail(assembler, parsed->tid == TID_UNNAMED ? parsed->other_tid : parsed->tid);
	int64_t time_ns = assembler->latest_line_ns;
	if (parsed->kind == LINE_SAMPLE)
		stop_costs_accept_sample(&assembler->calls.costs, tid, &parsed->sample);
	else
		emit(assembler, &(struct event){EVENT_FOLDER, tid, time_ns, .folder = {text, parsed->folder_source}});
}

static void emit_any_call(struct assembler *assembler, const struct parsed_line *parsed, struct slice text)
{
	struct columns columns;
	columns_parse_body(text, &columns);
	enum call_part part = parsed->resumed                         ? CALL_RESUMED
	                      : parsed->outcome == OUTCOME_UNFINISHED ? CALL_START
	                                                              : CALL_WHOLE;
	emit(assembler, &(struct event){EVENT_CALL, task_of_detail(assembler, parsed->tid), parsed->stamp,
	                                .call = {part, columns.name, text, parsed->elapsed_ns}});
}

/* A task's next line cannot come before its wait has returned, unless time is missing from the deltas. */
static void check_deltas(struct assembler *assembler, const struct parsed_line *parsed)
{
	assembler->facts->lacks_deltas |=
	    !assembler->facts->names_tasks && parsed->stamp < assembler->wait_end_ns - CLOCK_STEP_NS;
	if (line_is_wait(parsed) && parsed->child_death.returned_after_ns > 0)
		assembler->wait_end_ns = duration_add(parsed->stamp, parsed->child_death.returned_after_ns);
}

static void note_time(struct assembler *assembler, struct parsed_line *parsed)
{
	if (!assembler->has_origin) {
		assembler->has_origin = true;
		assembler->origin_ns = parsed->stamp;
		end_outer_strays(assembler);
	}
	parsed->stamp -= assembler->origin_ns;
	assembler->latest_line_ns = parsed->stamp;
	if (parsed->kind == LINE_TICK || parsed->kind == LINE_ANY_CALL)
		return;
	if (assembler->checks_deltas)
		check_deltas(assembler, parsed);
	/* -z prints a call late with the time at which it began, but signals and deaths always come in order. */
	if (parsed->kind != LINE_CALL && parsed->kind != LINE_CUT_CALL)
		assembler->facts->clock_stepped |= parsed->stamp < assembler->latest_event_ns - CLOCK_STEP_NS;
	else if (parsed->call == CALL_EXIT_GROUP) /* late only by as long as the process takes to die */
		assembler->facts->clock_stepped |= parsed->stamp < assembler->latest_event_ns - NS_PER_SECOND;
	assembler->latest_event_ns = MAX(assembler->latest_event_ns, parsed->stamp);
}

static void accept_line(struct assembler *assembler, const struct batch *batch,
                        const struct parsed_line *original, struct batch_origin origin)
{
	if (assembler->recorder.gathered_pid != TID_UNNAMED)
		recorder_lines_flush(&assembler->recorder, assembler->latest_line_ns);
	if (assembler->cut.kind == LINE_CUT_CALL)
		end_cut(assembler, false);
	assembler->first_half.kind = LINE_TICK;
	end_stack(assembler);
	struct parsed_line parsed = *original;
	note_time(assembler, &parsed);
	if (assembler->strays.count)
		end_strays(assembler, true);
	if (assembler->strips_pid_digits)
		parsed.tid = stderr_pids_strip_digits(&assembler->pids, parsed.tid);
	assembler->facts->names_tasks |= parsed.tid != TID_UNNAMED;

	if (parsed.kind == LINE_ANY_CALL)
		emit_any_call(assembler, &parsed, batch_text(batch, &parsed));
	if (parsed.kind == LINE_UNREADABLE && !parsed.ends_log)
		tally(&assembler->unreadable, 1, place_of(&parsed, origin));
	if (parsed.kind == LINE_TICK || parsed.kind == LINE_ANY_CALL || parsed.kind == LINE_UNREADABLE)
		return;

	if (assembler->infers_pids) {
		int32_t first_task_tid = TID_UNNAMED;
		struct lines_ahead ahead = {original, batch->lines.items + batch->lines.count};
		parsed.tid = stderr_pids_identify(&assembler->pids, &parsed, ahead, &first_task_tid);
		if (first_task_tid != TID_UNNAMED)
			calls_name_task(&assembler->calls, first_task_tid, parsed.stamp);
	}
	if (parsed.line_count)
		stop_costs_add_lines(&assembler->calls.costs, parsed.tid,
		                     parsed.line_count +
		                         (line_is_exec(&parsed) && !parsed.resumed ? EXTRA_STOPS_PER_EXEC : 0));
	if (parsed.kind != LINE_CUT_CALL) {
		accept_whole(assembler, &parsed, batch_text(batch, &parsed));
		return;
	}
	assembler->cut = parsed;
	assembler->ambiguous_end_count = parsed.has_ambiguous_end;
	assembler->cut_place = place_of(&parsed, origin);
	assembler->cut_text.length = assembler->ambiguous_tail.length = 0;
	buffer_add(&assembler->cut_text, batch_text(batch, &parsed));
}

static struct error *accept_recorder_line(struct assembler *assembler, const struct parsed_line *parsed,
                                          struct slice text, struct batch_origin origin)
{
	end_stack(assembler);
	if (parsed->kind == LINE_RECORDER)
		TRY(recorder_lines_check_format(text));
	if (!recorder_lines_accept(&assembler->recorder, parsed, text, assembler->latest_line_ns))
		tally(&assembler->unreadable, 1, place_of(parsed, origin));
	return NULL;
}

/* Another core wrote the batch. */
static ALWAYS_INLINE void prefetch_ahead(const struct batch *batch, size_t index)
{
	if (index + PREFETCH_LINES >= batch->lines.count)
		return;
	const struct parsed_line *far = &batch->lines.items[index + PREFETCH_LINES],
	                         *near = far - PREFETCH_LINES / 2;
	__builtin_prefetch(far);
	__builtin_prefetch(&far->usage);
	__builtin_prefetch(slice_end(batch_text(batch, near)));
}

struct error *assembler_accept(struct assembler *assembler, const struct batch *batch, size_t first,
                               size_t count, struct batch_origin origin)
{
	for (size_t i = first; i < first + count; i++) {
		const struct parsed_line *parsed = &batch->lines.items[i];
		prefetch_ahead(batch, i);
		if (line_has_columns(parsed))
			accept_line(assembler, batch, parsed, origin);
		else if (parsed->kind >= LINE_RECORDER)
			TRY(accept_recorder_line(assembler, parsed, batch_text(batch, parsed), origin));
		else if (parsed->kind == LINE_TAIL)
			accept_tail(assembler, parsed, batch_text(batch, parsed));
		else if (parsed->kind == LINE_FRAME)
			accept_frame(assembler, batch_text(batch, parsed));
		else if (parsed->kind == LINE_FOLDER || parsed->kind == LINE_SAMPLE)
			accept_detail(assembler, parsed, batch_text(batch, parsed));
		else if (parsed->kind == LINE_STRAY_EVENT)
			accept_stray(assembler, parsed, place_of(parsed, origin));
		else if (assembler->infers_pids)
			stderr_pids_note(&assembler->pids, parsed);
	}
	return NULL;
}

void assembler_finish(struct assembler *assembler)
{
	recorder_lines_flush(&assembler->recorder, assembler->latest_line_ns);
	end_cut(assembler, true);
	end_outer_strays(assembler);
	end_stack(assembler);
	calls_finish(&assembler->calls);
	stack_table_finish(assembler->stacks);

	struct log_facts *facts = assembler->facts;
	facts->last_ns = MAX(assembler->latest_event_ns, assembler->latest_line_ns);
	facts->guessed_root = assembler->pids.guessed;
	facts->lost_result_count = assembler->calls.lost_result_count;
	facts->unreadable_count = assembler->unreadable.count;
	facts->first_unreadable_line = assembler->unreadable.first.first_line;
	facts->first_unreadable_file = assembler->unreadable.first.file;
}

#include "assembler.h"

#include "body.h"

/* The newest version of the recorder's extra lines that is understood here. */
#define RECORDER_FORMAT 1
/* strace stops at 256 frames unless it is told otherwise. This only bounds what a damaged log can cost. */
#define STACK_TEXT_LIMIT ((size_t)4 << 20)
/* NTP slews the clock for less than 128 ms, and sets it for more. */
#define CLOCK_STEP_NS (100 * NS_PER_MS)

void assembler_init(struct assembler *assembler, struct event_sink sink, struct stack_table *stacks,
                    const struct layout *layout, struct log_facts *facts)
{
	*assembler = (struct assembler){.facts = facts,
	                                .stacks = stacks,
	                                .calls = {sink},
	                                .tracks_speakers = layout && layout_is_shared(layout),
	                                .unglues_pids = layout && layout->has_glued_pids};
	stderr_pids_init(&assembler->speakers);
}

void assembler_deinit(struct assembler *assembler)
{
	calls_deinit(&assembler->calls);
	stderr_pids_deinit(&assembler->speakers);
	patterns_deinit(&assembler->patterns);
	buffer_deinit(&assembler->cut_text);
	buffer_deinit(&assembler->doubtful_tail);
	buffer_deinit(&assembler->mended_text);
	buffer_deinit(&assembler->frames);
	idmap_deinit(&assembler->sigprocmask_stacks, NULL);
}

static void emit(struct assembler *assembler, const struct event *event)
{
	assembler->calls.sink.accept(assembler->calls.sink.context, event);
}

static struct batch_origin place_of(const struct parsed_line *record, struct batch_origin origin)
{
	return (struct batch_origin){origin.file, origin.first_line + record->line};
}

static void tally(struct line_tally *tally, uint64_t count, struct batch_origin place)
{
	if (!tally->count)
		tally->first = place;
	tally->count += count;
}

/* Prose around a log may quote an event, so one with no time counts only once it proves to lie inside. */
static void accept_stray(struct assembler *assembler, const struct parsed_line *record,
                         struct batch_origin place)
{
	tally(record->is_stamped ? &assembler->unreadable : &assembler->strays, 1, place);
}

static void end_stack(struct assembler *assembler)
{
	enum stack_role role = assembler->stack_role;
	assembler->stack_role = STACK_UNWANTED;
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

static void accept_whole(struct assembler *assembler, const struct parsed_line *record, struct slice text)
{
	if (assembler->tracks_speakers)
		stderr_pids_note(&assembler->speakers, record);
	assembler->stack_role = calls_accept(&assembler->calls, record, text);
	assembler->stack_tid = record->tid;
	if (record_is_first_half(record))
		assembler->first_half =
		    (struct parsed_line){LINE_CALL, record->call, .tid = record->tid, .stamp = record->stamp};
	if (record->kind == LINE_DEATH || record->call == CALL_EXECVE)
		idmap_remove(&assembler->sigprocmask_stacks, record->tid);
}

/*
 * Parses the cut call with `tail` after it.
 * Stray text may remain between them, which the patterns allow for.
 */
static bool mend(struct assembler *assembler, struct slice tail)
{
	size_t cut_length = assembler->cut_text.length;
	buffer_add(&assembler->cut_text, tail);
	struct parsed_line record = {.tid = assembler->cut.tid, .stamp = assembler->cut.stamp};
	assembler->mended_text.length = 0;
	bool is_whole = body_parse_mended(&assembler->patterns, buffer_slice(&assembler->cut_text),
	                                  assembler->cut.call, &assembler->mended_text, &record);
	assembler->cut_text.length = cut_length;
	if (!is_whole)
		return false;
	assembler->cut.kind = LINE_TICK;
	accept_whole(assembler, &record, slice_take(buffer_slice(&assembler->mended_text), record.text_length));
	return true;
}

/* No better end has come, so the doubtful one was strace's, after program output with an open parenthesis. */
static void trust_doubtful_end(struct assembler *assembler)
{
	if (assembler->cut.kind == LINE_CUT_CALL && assembler->doubtful_end_count &&
	    mend(assembler, buffer_slice(&assembler->doubtful_tail)) && assembler->doubtful_end_count > 1)
		tally(&assembler->unreadable, 1, assembler->cut_place);
}

/*
 * No tail came. What there is may still be a whole first half.
 * A log that stops in mid-call has lost nothing else.
 */
static void end_cut(struct assembler *assembler, bool at_end_of_log)
{
	trust_doubtful_end(assembler);
	if (assembler->cut.kind != LINE_CUT_CALL)
		return;
	/* Under -qq a dead task's frames can take the place of "<unfinished ...>". */
	struct slice text = buffer_slice(&assembler->cut_text);
	bool ends_in_frame = slice_find(text, " > ") && slice_find(text, ") [0x");
	if (!assembler->cut.ends_log && !at_end_of_log && !ends_in_frame)
		tally(&assembler->unreadable, 1, assembler->cut_place);
	if (!mend(assembler, SLICE(" <unfinished ...>")))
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
	struct parsed_line record = {.tid = assembler->first_half.tid, .stamp = assembler->first_half.stamp};
	assembler->mended_text.length = 0;
	body_parse(&assembler->patterns, &(struct columns){.kind = BODY_RESUMED, .body = tail, .arguments = tail},
	           assembler->first_half.call, &assembler->mended_text, &record);
	assembler->first_half.kind = LINE_TICK;
	if (record_is_wait(&record) && record.child_death.blocking)
		record.child_death.returned_after_ns = UNKNOWN;
	accept_whole(assembler, &record, SLICE(""));
}

static void accept_tail(struct assembler *assembler, const struct parsed_line *record, struct slice tail)
{
	if (assembler->cut.kind != LINE_CUT_CALL) {
		if (assembler->first_half.kind == LINE_CALL)
			accept_bare_second_half(assembler, tail);
	} else if (record->has_doubtful_end) {
		assembler->doubtful_end_count++;
		assembler->doubtful_tail.length = 0;
		buffer_add(&assembler->doubtful_tail, tail);
	} else {
		mend(assembler, tail);
	}
}

static void accept_frame(struct assembler *assembler, struct slice frame)
{
	if (assembler->has_origin && slice_find(frame, " [0x")) {
		assembler->facts->has_stacks = true;
		trust_doubtful_end(assembler);
	}
	/* Under -qq, a dead task's last stack comes with no line of its own, after whatever was printed last. */
	if (slice_find(frame, "(_exit+0x") || slice_find(frame, "(_Exit+0x"))
		end_stack(assembler);
	if (assembler->stack_role == STACK_UNWANTED || assembler->frames.length > STACK_TEXT_LIMIT)
		return;
	buffer_add(&assembler->frames, frame);
	buffer_add_char(&assembler->frames, '\n');
}

static void emit_any_call(struct assembler *assembler, const struct parsed_line *record, struct slice text)
{
	struct columns columns;
	columns_parse_body(text, &columns);
	enum call_part part = record->resumed                         ? CALL_RESUMED
	                      : record->outcome == OUTCOME_UNFINISHED ? CALL_START
	                                                              : CALL_WHOLE;
	int32_t tid = record->tid;
	if (assembler->tracks_speakers && tid == TID_UNNAMED)
		tid = stderr_pids_peek(&assembler->speakers);
	else if (assembler->tracks_speakers && !idmap_get(&assembler->speakers.by_tid, tid) &&
	         assembler->speakers.saw_attach_message)
		tid = TID_UNNAMED;
	emit(assembler, &(struct event){EVENT_CALL, tid, record->stamp,
	                                .call = {part, columns.name, text, record->elapsed_ns}});
}

static void note_time(struct assembler *assembler, struct parsed_line *record)
{
	if (!assembler->has_origin) {
		assembler->has_origin = true;
		assembler->origin_ns = record->stamp;
		assembler->strays.count = 0;
	}
	record->stamp -= assembler->origin_ns;
	assembler->latest_line_ns = record->stamp;
	if (record->kind == LINE_TICK || record->kind == LINE_ANY_CALL)
		return;
	/* -z prints a call late with the time at which it began, but signals and deaths always come in order. */
	if (record->kind != LINE_CALL && record->kind != LINE_CUT_CALL)
		assembler->facts->clock_stepped |= record->stamp < assembler->latest_event_ns - CLOCK_STEP_NS;
	else if (record->call == CALL_EXIT_GROUP) /* late only by as long as the process takes to die */
		assembler->facts->clock_stepped |= record->stamp < assembler->latest_event_ns - NS_PER_SECOND;
	assembler->latest_event_ns = MAX(assembler->latest_event_ns, record->stamp);
}

static void accept_line(struct assembler *assembler, const struct batch *batch,
                        const struct parsed_line *original, struct batch_origin origin)
{
	end_cut(assembler, false);
	assembler->first_half.kind = LINE_TICK;
	if (assembler->stack_role != STACK_UNWANTED)
		end_stack(assembler);
	struct parsed_line record = *original;
	note_time(assembler, &record);
	if (assembler->strays.count) {
		tally(&assembler->unreadable, assembler->strays.count, assembler->strays.first);
		assembler->strays.count = 0;
	}
	if (assembler->unglues_pids)
		record.tid = stderr_pids_unglue(&assembler->speakers, record.tid);
	assembler->facts->names_tasks |= record.tid != TID_UNNAMED;

	if (record.kind == LINE_ANY_CALL)
		emit_any_call(assembler, &record, batch_text(batch, &record));
	if (record.kind == LINE_UNREADABLE && !record.ends_log)
		tally(&assembler->unreadable, 1, place_of(&record, origin));
	if (record.kind == LINE_TICK || record.kind == LINE_ANY_CALL || record.kind == LINE_UNREADABLE)
		return;

	if (assembler->tracks_speakers) {
		bool names_first_task = false;
		struct lines_ahead ahead = {original, batch->records.items + batch->records.count};
		record.tid = stderr_pids_identify(&assembler->speakers, &record, ahead, &names_first_task);
		if (names_first_task)
			calls_name_task(&assembler->calls, record.tid, record.stamp);
	}
	if (record.kind != LINE_CUT_CALL) {
		accept_whole(assembler, &record, batch_text(batch, &record));
		return;
	}
	assembler->cut = record;
	assembler->doubtful_end_count = record.has_doubtful_end;
	assembler->cut_place = place_of(&record, origin);
	assembler->cut_text.length = assembler->doubtful_tail.length = 0;
	buffer_add(&assembler->cut_text, batch_text(batch, &record));
}

static bool accept_usage(struct assembler *assembler, struct slice text)
{
	struct regex *match = patterns_match(&assembler->patterns, PATTERN_USAGE, text);
	if (!match)
		return false;
	struct event_usage usage = {pattern_number(match, USAGE_CPU_NS, UNKNOWN),
	                            pattern_number(match, USAGE_MAX_RSS, UNKNOWN)};
	emit(assembler, &(struct event){EVENT_USAGE, pattern_pid(match, USAGE_PID, TID_UNNAMED),
	                                assembler->latest_line_ns, .usage = usage});
	return true;
}

static struct error *accept_extra(struct assembler *assembler, const struct parsed_line *record,
                                  struct slice text, struct batch_origin origin)
{
	end_stack(assembler);
	struct cursor cur = cursor_from_slice(text);
	int64_t version = 0;
	bool is_readable = true;
	if (record->ends_log)
		return NULL; /* a number or a name may be cut short */
	if (cursor_skip(&cur, "usage"))
		is_readable = accept_usage(assembler, cursor_rest(&cur));
	else if (cursor_skip(&cur, "object "))
		is_readable = stack_table_note_object(assembler->stacks, cursor_rest(&cur));
	else if (cursor_skip(&cur, "name "))
		is_readable = stack_table_note_name(assembler->stacks, cursor_rest(&cur));
	else if (cursor_skip(&cur, "format "))
		is_readable = cursor_decimal(&cur, &version);

	if (!is_readable)
		tally(&assembler->unreadable, 1, place_of(record, origin));
	assembler->facts->from_recorder |= version > 0;
	if (version > RECORDER_FORMAT)
		return error_format(
		    "the log was recorded in format %lld, and this exectime reads up to %d; upgrade exectime",
		    (long long)version, RECORDER_FORMAT);
	return NULL;
}

struct error *assembler_accept(struct assembler *assembler, const struct batch *batch, size_t first,
                               size_t count, struct batch_origin origin)
{
	for (size_t i = first; i < first + count; i++) {
		const struct parsed_line *record = &batch->records.items[i];
		if (record_has_columns(record))
			accept_line(assembler, batch, record, origin);
		else if (record->kind == LINE_TAIL)
			accept_tail(assembler, record, batch_text(batch, record));
		else if (record->kind == LINE_FRAME)
			accept_frame(assembler, batch_text(batch, record));
		else if (record->kind == LINE_EXTRA)
			TRY(accept_extra(assembler, record, batch_text(batch, record), origin));
		else if (record->kind == LINE_STRAY_EVENT)
			accept_stray(assembler, record, place_of(record, origin));
		else if (assembler->tracks_speakers)
			stderr_pids_note(&assembler->speakers, record);
	}
	return NULL;
}

void assembler_finish(struct assembler *assembler)
{
	end_cut(assembler, true);
	end_stack(assembler);
	calls_finish(&assembler->calls);
	stack_table_finish(assembler->stacks);

	struct log_facts *facts = assembler->facts;
	facts->last_ns = MAX(assembler->latest_event_ns, assembler->latest_line_ns);
	facts->guessed_root = assembler->speakers.guessed;
	facts->lost_result_count = assembler->calls.lost_result_count;
	facts->unreadable_count = assembler->unreadable.count;
	facts->first_unreadable_line = assembler->unreadable.first.first_line;
	facts->first_unreadable_file = assembler->unreadable.first.file;
}

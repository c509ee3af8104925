/*
 * Most lines are never looked at: a vector search jumps to the next that holds part of a name that matters.
 * Lines without columns (frames, the rest of a cut call) belong to the line before, so after a line that
 * matters, and at the start of a block, lines are visited one by one up to the next that does not.
 */
#include "lines.h"

#include "bodies/body.h"
#include "bodies/folder_calls.h"
#include "buried_columns.h"
#include "line_counter.h"
#include "recorded/recorder_lines.h"
#include "usual_lines.h"
#include "wrappers.h"

#define RECORDER_PREFIX " * exectime "
#define CALL_TEXT_LIMIT 1024
#define NS_PER_HOUR (3600 * NS_PER_SECOND)

struct line_walk {
	struct line_parser *parser;
	struct batch *batch;
	char *start;
	const char *end;
	const char *original; /* the text from `start` on, to search in; in a mapped block it lies elsewhere */
	bool ends_mid_line;
	bool following;
	bool keeps_next_line;  /* the next line with columns is kept whatever it is */
	bool may_be_cut;       /* the last line with columns lacked its end, or lies in the block before */
	const char *last_kept; /* the start of the last line with columns that was kept */
	int64_t kept_stamp;
	struct line_counter *counter; /* NULL if the log does not show what strace cost */
	struct slice folder;          /* the arguments, up to the path, of the last call that showed a folder */
	int32_t folder_tid;
	const char *counted; /* lines have been counted up to here */
};

void line_parser_init(struct line_parser *parser, const struct layout *layout, bool wants_calls)
{
	const char *words[SCAN_WORD_LIMIT] = {"xecv", "lone", "fork", "exit", "wait", "+++ ", "--- ", "hdir"};
	size_t count = 8;
	if (layout->has_other_calls)
		words[count++] = "tcwd"; /* getcwd */
	if (layout->has_descriptor_paths)
		words[count++] = "DCWD"; /* AT_FDCWD */
	if (layout_is_shared(layout))
		words[count++] = "Proc"; /* Process 12 attached */
	if (layout->has_stacks)
		words[count++] = "cmas"; /* rt_sigprocmask */

	*parser = (struct line_parser){layout, wants_calls, scan_best_engine()};
	scanner_init(&parser->scanner, words, count);
	if (layout->wrapper)
		parser->wrapper = regex_create_builtin(layout->wrapper);
}

void line_parser_deinit(struct line_parser *parser)
{
	patterns_deinit(&parser->patterns);
	regex_destroy(parser->wrapper);
}

static bool needs_every_line(const struct layout *layout, bool wants_calls)
{
	return wants_calls || layout->clock == CLOCK_RELATIVE || layout->clock == CLOCK_OF_DAY;
}

bool line_parser_skips_most(const struct layout *layout, bool wants_calls)
{
	return layout->has_all_calls && !layout->decorated && !layout->wrapper &&
	       !needs_every_line(layout, wants_calls);
}

bool long_line_matters(struct slice start)
{
	return pattern_occurs_in(PATTERN_LONG_EVENT, start);
}

static const char *in_original(const struct line_walk *walk, const char *at)
{
	return walk->original + (at - walk->start);
}

static char *from_original(const struct line_walk *walk, const char *at)
{
	return walk->start + (at - walk->original);
}

static const char *start_of_line(const struct line_walk *walk, const char *within)
{
	const char *newline = memrchr(walk->original, '\n', (size_t)(within - walk->start));
	return newline ? from_original(walk, newline + 1) : walk->start;
}

/* Makes the line at `at` ready to be parsed, and returns its newline, which is not before `within`. */
static const char *fetch_line(const struct line_walk *walk, const char *at, const char *within)
{
	const char *newline = memchr(in_original(walk, within), '\n', (size_t)(walk->end - within));
	if (walk->original == walk->start)
		return newline;
	/* If the file is being overwritten, the newline may be gone. */
	char *end = from_original(walk, newline ? newline : in_original(walk, walk->end - 1));
	memcpy(walk->start + (at - walk->start), in_original(walk, at), (size_t)(end - at));
	*end = '\n';
	return end;
}

static struct parsed_line *add_line(struct line_walk *walk, enum line_kind kind)
{
	struct parsed_line *parsed = VECTOR_ADD(&walk->batch->lines);
	*parsed = (struct parsed_line){.kind = (uint8_t)kind};
	return parsed;
}

static struct parsed_line *add_text_line(struct line_walk *walk, enum line_kind kind, struct slice text)
{
	struct parsed_line *parsed = add_line(walk, kind);
	parsed->text_offset = walk->batch->text.length;
	parsed->text_length = (uint32_t)text.length;
	buffer_add(&walk->batch->text, text);
	return parsed;
}

static void count_lines_to(struct line_walk *walk, const char *at)
{
	walk->batch->line_count +=
	    walk->parser->engine->count_lines(in_original(walk, walk->counted), in_original(walk, at));
	walk->counted = at;
}

/* Counts the line at `at` and those before it. */
static void count_through(struct line_walk *walk, const char *at)
{
	if (walk->counter && at < walk->end)
		line_counter_advance(walk->counter, in_original(walk, at) + 1);
}

/* The next word of the search from the line at `at` on, or the end. A counter has passed the lines before. */
static const char *find_word(struct line_walk *walk, const char *at)
{
	const struct line_parser *parser = walk->parser;
	return from_original(walk, walk->counter ? line_counter_find(walk->counter)
	                                         : parser->engine->find(&parser->scanner, in_original(walk, at),
	                                                                in_original(walk, walk->end)));
}

static void take_line_count(struct line_walk *walk, struct parsed_line *parsed)
{
	parsed->line_count = walk->counter ? line_counter_take(walk->counter) : 0;
}

static bool is_unended_last_line(const struct line_walk *walk, struct slice line)
{
	return walk->ends_mid_line && memchr(line.data, '\n', (size_t)(walk->end - line.data)) == walk->end - 1;
}

static void locate(struct line_walk *walk, struct slice line, struct parsed_line *parsed)
{
	/* The counter has already passed this line. */
	if (!walk->counter)
		count_lines_to(walk, line.data);
	parsed->line = (uint32_t)walk->batch->line_count - (walk->counter != NULL);
	parsed->ends_log = is_unended_last_line(walk, line);
}

static void stamp(struct line_walk *walk, struct slice line, const struct columns *columns,
                  struct parsed_line *parsed)
{
	parsed->tid = columns->tid;
	parsed->stamp = walk->parser->layout->clock == CLOCK_RELATIVE ? walk->batch->delta_sum : columns->stamp;
	walk->last_kept = line.data;
	walk->kept_stamp = parsed->stamp;
	walk->keeps_next_line = false;
}

static bool parse_columns(const struct line_walk *walk, struct slice line, struct columns *columns)
{
	return columns_parse(walk->parser->layout, line, columns) &&
	       (columns->kind != BODY_UNKNOWN || is_unended_last_line(walk, line));
}

static bool find_columns(const struct line_walk *walk, struct slice line, struct columns *columns)
{
	return parse_columns(walk, line, columns) ||
	       buried_columns_parse(walk->parser->layout, &walk->parser->patterns, line, columns);
}

static void add_any_call(struct line_walk *walk, struct slice line, const struct columns *columns)
{
	struct parsed_line *parsed = add_text_line(walk, LINE_ANY_CALL, slice_take(columns->body, CALL_TEXT_LIMIT));
	stamp(walk, line, columns, parsed);
	parsed->resumed = columns->kind == BODY_RESUMED;
	parsed->outcome = slice_ends_with(columns->body, " ...>") ? OUTCOME_UNFINISHED : OUTCOME_SUCCESS;
	parsed->elapsed_ns = UNKNOWN;
	if (parsed->outcome == OUTCOME_UNFINISHED || !slice_ends_with(columns->body, ">"))
		return;

	const char *opening = slice_find_last(columns->body, " <");
	struct cursor cur = {opening ? opening + 2 : slice_end(columns->body), slice_end(columns->body)};
	int64_t elapsed_ns;
	if (columns_take_seconds(&cur, &elapsed_ns) && slice_is(cursor_rest(&cur), ">"))
		parsed->elapsed_ns = elapsed_ns;
}

static void note_folder(struct line_walk *walk, const struct columns *columns)
{
	/* Under -y a large share of all lines show the folder, nearly always as the one before did. */
	if (walk->folder.length && columns->tid == walk->folder_tid &&
	    slice_equals(slice_take(columns->arguments, walk->folder.length), walk->folder) &&
	    !slice_starts_with(slice_drop(columns->arguments, walk->folder.length), ", \"/etc/ld.so."))
		return;
	struct buffer *text = &walk->batch->text;
	size_t start = text->length;
	enum folder_source source;
	if (!folder_calls_parse_sighting(columns, text, &source))
		return;
	struct parsed_line *parsed = add_line(walk, LINE_FOLDER);
	parsed->other_tid = walk->folder_tid = columns->tid;
	parsed->text_offset = start;
	parsed->text_length = (uint32_t)(text->length - start);
	parsed->folder_source = source;
	const char *end = memchr(columns->arguments.data, '>', columns->arguments.length);
	walk->folder = source != FOLDER_FROM_GETCWD ? slice_between(columns->arguments.data, end + 1) : SLICE("");
}

static void visit_strace_line(struct line_walk *walk, struct slice line, const struct columns *columns)
{
	const struct layout *layout = walk->parser->layout;
	if (layout->clock == CLOCK_RELATIVE)
		walk->batch->delta_sum = MIN(walk->batch->delta_sum + columns->stamp, STAMP_LIMIT);
	bool is_call = columns->kind == BODY_CALL || columns->kind == BODY_RESUMED;
	enum call_kind call = is_call ? call_kind_of(columns->name) : CALL_OTHER;
	if (call == CALL_SIGPROCMASK && !layout->has_stacks)
		call = CALL_OTHER;
	if (is_call && walk->parser->wants_calls)
		add_any_call(walk, line, columns);

	walk->may_be_cut = false;
	walk->following = call != CALL_OTHER || columns->kind == BODY_SIGNAL || columns->kind == BODY_DEATH;
	if (!walk->following) {
		/* To detect midnight, the clock needs at least one line from each hour. */
		if (walk->keeps_next_line ||
		    (layout->clock == CLOCK_OF_DAY && columns->stamp / NS_PER_HOUR != walk->kept_stamp / NS_PER_HOUR))
			stamp(walk, line, columns, add_line(walk, LINE_TICK));
		if (is_call && (layout->has_descriptor_paths || slice_is(columns->name, "getcwd")))
			note_folder(walk, columns);
		return;
	}

	walk->folder.length = 0;
	struct parsed_line *parsed = add_line(walk, LINE_TICK);
	stamp(walk, line, columns, parsed);
	body_parse(&walk->parser->patterns, columns, call, &walk->batch->text, parsed);
	take_line_count(walk, parsed);
	walk->may_be_cut = parsed->kind == LINE_CUT_CALL || line_is_first_half(parsed);
	if (parsed->kind == LINE_CUT_CALL || parsed->kind == LINE_UNREADABLE)
		locate(walk, line, parsed);
}

static void add_recorder_line(struct line_walk *walk, struct slice line, struct slice text)
{
	/* A number or a name may be cut short. */
	if (is_unended_last_line(walk, line))
		return;
	struct parsed_line *parsed = add_line(walk, LINE_RECORDER);
	recorder_lines_parse(text, &walk->batch->text, parsed);
	if (parsed->kind == LINE_RECORDER)
		locate(walk, line, parsed);
}

static void visit_other_line(struct line_walk *walk, struct slice line)
{
	struct cursor cur = cursor_from_slice(line);
	cursor_skip_blanks(&cur);
	struct call_end end;
	if (cursor_at_end(&cur) || cursor_skip(&cur, "| "))
		return;
	if (cursor_skip(&cur, "> ")) {
		if (walk->following)
			add_text_line(walk, LINE_FRAME, cursor_rest(&cur));
	} else if (cursor_skip(&cur, "* exectime ")) {
		add_recorder_line(walk, line, cursor_rest(&cur));
	} else if (patterns_match(&walk->parser->patterns, PATTERN_LOOKS_LIKE_EVENT, line)) {
		struct parsed_line *stray = add_line(walk, LINE_STRAY_EVENT);
		stray->is_stamped = patterns_match(&walk->parser->patterns, PATTERN_STAMPED_EVENT, line);
		stray->is_whole_event = patterns_match(&walk->parser->patterns, PATTERN_WHOLE_EVENT, line);
		locate(walk, line, stray);
	} else if (walk->may_be_cut && body_parse_call_end(&walk->parser->patterns, line, &end)) {
		add_text_line(walk, LINE_TAIL, line)->has_ambiguous_end = body_end_is_ambiguous(&end, line.data);
	}
}

struct attach_message {
	enum line_kind kind;
	int32_t tid;
};

/* strace writes its message wherever the current line has got to. Returns the line without it. */
static struct slice split_off_message(struct line_walk *walk, struct slice line, struct attach_message *message)
{
	char last = line.length ? line.data[line.length - 1] : '\0';
	if ((last != 'd' && last != 's' && last != 't') ||
	    !(slice_ends_with(line, "tached") || slice_ends_with(line, "threads") || slice_ends_with(line, "quit")))
		return line;
	struct slice end = slice_drop(line, line.length - MIN(line.length, 64));
	struct regex *match = patterns_match(&walk->parser->patterns, PATTERN_ATTACH_MESSAGE, end);
	if (!match)
		return line;
	message->kind = regex_group(match, ATTACH_DETACHED).data ? LINE_DETACHED : LINE_ATTACHED;
	message->tid = pattern_pid(match, ATTACH_PID, TID_UNNAMED);
	return slice_between(line.data, regex_group(match, 0).data);
}

static struct slice without_line_end(const char *start, const char *end)
{
	while (end > start && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
		end--;
	return slice_between(start, end);
}

static void visit(struct line_walk *walk, struct slice whole_line)
{
	if (slice_starts_with(whole_line, RECORDER_PREFIX)) {
		add_recorder_line(walk, whole_line, slice_drop(whole_line, strlen(RECORDER_PREFIX)));
		return;
	}
	struct attach_message message = {LINE_ATTACHED, TID_UNNAMED};
	struct slice line = split_off_message(walk, whole_line, &message);
	struct columns columns;
	if (find_columns(walk, line, &columns))
		visit_strace_line(walk, line, &columns);
	else
		visit_other_line(walk, line);
	if (message.tid != TID_UNNAMED)
		add_line(walk, message.kind)->other_tid = message.tid;
}

static bool starts_usual_call(const struct line_walk *walk, const char *at)
{
	struct cursor cur = {in_original(walk, at), in_original(walk, walk->end)};
	return columns_take_usual(&cur, walk->parser->layout->pid_column, &(int32_t){0}, &(int64_t){0}) &&
	       columns_take_name(&cur).length && cursor_peek(&cur) == '(';
}

/* Parses the lines that usual_lines.h accepts, but only one in a full trace. Returns the start of the next. */
static const char *visit_usual_lines(struct line_walk *walk, const char *at)
{
	bool has_pid_column = walk->parser->layout->pid_column;
	for (;;) {
		count_through(walk, at);
		const char *end =
		    walk->original == walk->start || at == walk->end ? walk->end : fetch_line(walk, at, at) + 1;
		struct parsed_line *parsed = VECTOR_ADD(&walk->batch->lines);
		const char *next =
		    usual_line_parse((struct cursor){at, end}, has_pid_column, &walk->batch->text, parsed);
		if (!next) {
			walk->batch->lines.count--;
			return at;
		}
		if (line_has_columns(parsed)) {
			take_line_count(walk, parsed);
			walk->last_kept = at;
			walk->following = true;
			walk->keeps_next_line = false;
			walk->may_be_cut = line_is_first_half(parsed);
			walk->folder.length = 0;
		}
		at = next;
		if (walk->counter)
			return at;
	}
}

/* The last line with columns may be the log's last, and shows which task owns the frames at the start of the
 * next block. */
static void add_closing_tick(struct line_walk *walk)
{
	for (const char *end = walk->end; end > walk->start;) {
		const char *start = start_of_line(walk, end - 1);
		if (walk->last_kept && start <= walk->last_kept)
			return;
		struct slice line = slice_between(start, fetch_line(walk, start, end - 1));
		struct columns columns;
		if (find_columns(walk, line, &columns)) {
			stamp(walk, line, &columns, add_line(walk, LINE_TICK));
			return;
		}
		end = start;
	}
}

void line_parser_parse(struct line_parser *parser, struct block *block, struct batch *batch)
{
	size_t length = block->length;
	if (!length)
		return;
	if (parser->layout->decorated)
		length = wrappers_strip_decoration(block->text, length);
	if (parser->wrapper)
		length = wrappers_strip_prefix(parser->wrapper, block->text, length);

	struct line_walk walk = {parser,
	                         batch,
	                         block->text,
	                         block->text + length,
	                         block->mapped ? block->mapped : block->text,
	                         block->ends_mid_line,
	                         .following = true,
	                         .keeps_next_line = true,
	                         .may_be_cut = true,
	                         .counted = block->text};
	struct line_counter counter;
	if (parser->layout->traced_call_ns != UNKNOWN)
		line_counter_init(walk.counter = &counter, parser->layout, &parser->scanner,
		                  (struct slice){walk.original, length}, batch);
	bool skips_lines = !needs_every_line(parser->layout, parser->wants_calls);
	bool takes_shortcut = parser->layout->clock == CLOCK_EPOCH && !parser->wants_calls && !block->ends_mid_line;
	for (const char *at = walk.start; at < walk.end;) {
		const char *within = at;
		/* In a full trace, the call after an event is seldom another, so the search is left to decide. */
		if (walk.following && walk.counter && takes_shortcut && !walk.keeps_next_line &&
		    starts_usual_call(&walk, at))
			walk.following = walk.may_be_cut = false;
		if (!walk.following && skips_lines) {
			within = find_word(&walk, at);
			if (within == walk.end)
				break;
			const char *start = start_of_line(&walk, within);
			at = MAX(at, start);
		}
		const char *first = at;
		if (takes_shortcut)
			at = visit_usual_lines(&walk, at);
		else
			count_through(&walk, at);
		if (at == walk.end || (at != first && walk.counter))
			continue;
		const char *newline = fetch_line(&walk, at, MAX(within, at));
		visit(&walk, without_line_end(at, newline));
		at = newline + 1;
	}
	if (walk.counter)
		line_counter_finish(walk.counter);
	else
		count_lines_to(&walk, walk.end);
	add_closing_tick(&walk);
}

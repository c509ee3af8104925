#include "layout.h"

#include "base/buffer.h"
#include "base/duration.h"
#include "base/median.h"
#include "base/vector.h"
#include "columns.h"
#include "event/event.h"
#include "patterns.h"
#include "wrappers.h"

#define SAMPLE_LIMIT 200
/* Fewer untimed lines than this could be source code or prose that comes before the log. */
#define MIN_UNTIMED_LINES 5
/* -r prints its seconds right-aligned in this many columns. */
#define DELTA_WIDTH 6
#define USUAL_DECIMALS 6
/* Lines further apart than this, or than the second under -k, may be spaced by the program and not by strace.
 */
#define MAX_STOP_NS (150 * NS_PER_US)
#define MAX_UNWINDING_STOP_NS (5 * NS_PER_MS)

struct samples VECTOR_OF(struct slice);

struct votes {
	size_t lines, numbered, bracketed, of_day, in_seconds, large;
	size_t fraction_digits;
	int64_t first_ns, previous_ns;
	bool has_zero_pid, is_padded, drops, has_exec, has_brk, has_close;
};

static void collect_samples(struct slice text, struct samples *samples)
{
	struct regex *body = pattern_compile(PATTERN_STRACE_BODY);
	for (struct slice line; samples->count < SAMPLE_LIMIT && slice_split(&text, '\n', &line);)
		if (regex_matches(body, line))
			VECTOR_PUSH(samples, line);
	regex_destroy(body);
}

static void vote_on_seconds(struct votes *votes, struct regex *match)
{
	struct slice pid = regex_group(match, SHAPE_PID), seconds = regex_group(match, SHAPE_SECONDS);
	struct cursor cur = {seconds.data, slice_end(regex_group(match, 0))};
	int64_t ns = 0;
	columns_take_seconds(&cur, &ns);
	votes->large += ns >= EARLIEST_EPOCH;

	struct slice brackets = regex_group(match, SHAPE_BRACKETS);
	const char *column = pid.data        ? pid.data + MAX(pid.length, PID_WIDTH) + 1
	                     : brackets.data ? slice_end(brackets) + 1
	                                     : regex_group(match, 0).data;
	votes->is_padded |= seconds.data > column && slice_end(seconds) - column >= DELTA_WIDTH;
	votes->drops |= votes->in_seconds && ns < votes->previous_ns / 2;
	if (!votes->in_seconds++)
		votes->first_ns = ns;
	votes->previous_ns = ns;
}

/*
 * A machine with no real-time clock counts from 1970, and an indented log of it is padded too.
 * But its times only rise.
 */
static bool looks_like_deltas(const struct votes *votes)
{
	return !votes->large && (votes->drops || (votes->is_padded && votes->first_ns < NS_PER_SECOND));
}

static uint8_t min_decimals(const struct votes *votes, enum clock_style clock)
{
	size_t decimals = MIN(votes->fraction_digits, USUAL_DECIMALS);
	if (clock == CLOCK_EPOCH)
		return votes->large ? (uint8_t)MAX(decimals, 1) : 0;
	return decimals % 3 ? 0 : (uint8_t)decimals;
}

static void vote(struct votes *votes, struct regex *match, struct layout *layout)
{
	struct slice pid = regex_group(match, SHAPE_PID), name = regex_group(match, SHAPE_CALL);
	votes->lines++;
	votes->numbered += pid.length || regex_group(match, SHAPE_PID_AFTER_TIME).length;
	votes->has_zero_pid |= slice_is(pid, "0");
	votes->bracketed += regex_group(match, SHAPE_BRACKETS).length > 0;
	votes->of_day += regex_group(match, SHAPE_TIME_OF_DAY).length > 0;
	votes->fraction_digits = MAX(votes->fraction_digits, regex_group(match, SHAPE_FRACTION).length);
	votes->has_exec |= call_kind_of(name) == CALL_EXECVE;
	votes->has_brk |= slice_is(name, "brk");
	votes->has_close |= slice_is(name, "close");
	if (regex_group(match, SHAPE_SECONDS).length)
		vote_on_seconds(votes, match);
	/* The rest of %process, and what is added to it for the sake of stacks. */
	layout->has_other_calls |= name.length && call_kind_of(name) == CALL_OTHER && !slice_find(name, "kill") &&
	                           !slice_find(name, "sig") && !slice_is(name, "arch_prctl") &&
	                           !slice_is(name, "unshare");
}

static void count_votes(const struct votes *votes, struct layout *layout)
{
	if (votes->of_day > votes->in_seconds)
		layout->clock = CLOCK_OF_DAY;
	else if (votes->in_seconds)
		layout->clock = looks_like_deltas(votes) ? CLOCK_RELATIVE : CLOCK_EPOCH;
	else if (votes->has_zero_pid) /* no pid is 0, so the lone number is a delta in whole seconds */
		layout->clock = CLOCK_RELATIVE;

	bool numbers_are_deltas = layout->clock == CLOCK_RELATIVE && !votes->in_seconds;
	layout->pid_brackets = votes->bracketed;
	layout->has_all_calls = votes->has_brk && votes->has_close; /* no class of calls holds both */
	layout->pid_column =
	    !numbers_are_deltas && votes->numbered > votes->bracketed && votes->numbered * 4 >= votes->lines;
	layout->min_decimals = min_decimals(votes, layout->clock);
	layout->resolution_ns = NS_PER_SECOND;
	for (size_t digit = 0; digit < votes->fraction_digits; digit++)
		layout->resolution_ns /= 10;
}

/* A log starts with the loader's calls, which do next to nothing: the time from one to the next is strace's. */
static int64_t measure_traced_call(const struct samples *samples, const struct layout *layout)
{
	int64_t gaps[SAMPLE_LIMIT], previous_ns = UNKNOWN;
	size_t count = 0;
	if (!layout->has_other_calls || layout->resolution_ns > NS_PER_US)
		return UNKNOWN;
	VECTOR_EACH(line, samples) {
		struct columns columns;
		if (!columns_parse(layout, *line, &columns))
			continue;
		/* With the time first, it is not strace's own, and line_counter.c would not find the pid. */
		if (columns.tid != TID_UNNAMED && slice_until(slice_trim(*line), " <").length > PID_DIGIT_LIMIT)
			return UNKNOWN;
		if (previous_ns != UNKNOWN && columns.stamp > previous_ns)
			gaps[count++] = columns.stamp - previous_ns;
		previous_ns = layout->clock == CLOCK_RELATIVE ? 0 : columns.stamp;
	}
	if (!count)
		return UNKNOWN;
	int64_t median_ns = median_upper(gaps, count);
	return MIN(median_ns, layout->has_stacks ? MAX_UNWINDING_STOP_NS : MAX_STOP_NS);
}

static bool has_descriptor_paths(const struct samples *samples)
{
	VECTOR_EACH(line, samples)
		if (slice_find(*line, "AT_FDCWD<") || slice_find(*line, "AT_FDCWD */<"))
			return true;
	return false;
}

/* These never go into a file that -o names. */
static bool has_attach_message(struct slice text)
{
	if (!slice_find(text, "strace: Process "))
		return false;
	struct regex *message = pattern_compile(PATTERN_ATTACH_MESSAGE);
	bool found = false;
	for (struct slice line; !found && slice_split(&text, '\n', &line);)
		found = regex_matches(message, slice_trim(line));
	regex_destroy(message);
	return found;
}

bool layout_detect(struct slice text, bool is_last, struct layout *layout)
{
	*layout = (struct layout){.decorated = wrappers_has_decoration(text)};
	AUTO_BUFFER struct buffer plain = {0};
	if (layout->decorated) {
		buffer_add(&plain, text);
		text = (struct slice){plain.data, wrappers_strip_decoration(plain.data, plain.length)};
	}

	struct samples samples = {0};
	collect_samples(text, &samples);
	struct regex *shape = pattern_compile(PATTERN_LINE_SHAPE);
	layout->wrapper = samples.count ? wrappers_detect(samples.items, samples.count, shape) : NULL;
	struct regex *wrapper = layout->wrapper ? regex_create_builtin(layout->wrapper) : NULL;
	struct votes votes = {0};
	VECTOR_EACH(line, &samples) {
		size_t skipped = wrapper && regex_matches(wrapper, *line) ? regex_group(wrapper, 0).length : 0;
		*line = slice_drop(*line, skipped);
		if (regex_matches(shape, *line))
			vote(&votes, shape, layout);
	}
	regex_destroy(wrapper);
	regex_destroy(shape);

	count_votes(&votes, layout);
	layout->has_glued_pids = layout->pid_column && has_attach_message(text);
	layout->has_stacks = votes.lines && pattern_occurs_in(PATTERN_ANY_FRAME, text);
	layout->has_descriptor_paths = has_descriptor_paths(&samples);
	layout->traced_call_ns = measure_traced_call(&samples, layout);
	VECTOR_FREE(&samples);
	if (votes.lines &&
	    (is_last || layout->clock != CLOCK_ABSENT || votes.has_exec || votes.lines >= MIN_UNTIMED_LINES))
		return true;
	layout_deinit(layout);
	return false;
}

void layout_deinit(struct layout *layout)
{
	free(layout->wrapper);
	layout->wrapper = NULL;
}

#include "line_counter.h"

/* No line with a timestamp and a call is shorter. */
#define MIN_LINE_LENGTH 24
#define SAMPLED_DIGITS "37"
#define DECIMALS 6
#define MAX_PROBES 8

void line_counter_init(struct line_counter *counter, const struct layout *layout, const struct scanner *scanner,
                       struct slice text, struct batch *batch)
{
	counter->layout = layout;
	counter->engine = scan_best_engine();
	counter->scanner = scanner;
	counter->batch = batch;
	counter->at = counter->listed = counter->listed_end = text.data;
	counter->end = slice_end(text);
	counter->next = counter->next_word = counter->list.newline_count = counter->list.word_count = 0;
	counter->latest = NULL;
	memset(counter->tasks, 0, sizeof(counter->tasks));
}

/* These return at once, and programs seldom compute after them, so the time to the next line is strace's. */
static bool is_quick_call(struct slice name)
{
	static const char *const names[] = {
	    "mmap",  "close",  "newfstatat", "openat", "rt_sigaction", "rt_sigprocmask", "mprotect", "fstat",
	    "lseek", "access", "readlink",   "statx",  "fcntl",        "getdents64",     "mmap2",    "getpid",
	};
	UNROLLED
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (slice_is(name, names[i]))
			return true;
	return false;
}

static bool is_startup_call(const struct columns *columns)
{
	return slice_is(columns->name, "mprotect") || slice_is(columns->name, "rt_sigaction") ||
	       slice_find(columns->arguments, "MAP_DENYWRITE") || slice_find(columns->arguments, ".so");
}

static void report(struct line_counter *counter, struct counted_task *task, struct line_sample sample)
{
	sample.line_count = task->count;
	task->count = 0;
	if (!task->is_foreign)
		*VECTOR_ADD(&counter->batch->lines) =
		    (struct parsed_line){LINE_SAMPLE, .other_tid = task->tid, .sample = sample};
}

static void report_rest(struct line_counter *counter, struct counted_task *task)
{
	if (task->count)
		report(counter, task, (struct line_sample){UNKNOWN});
}

/* For a sampled line, the one after it, and a task's first line in the block. */
static __attribute__((noinline)) void inspect_line(struct line_counter *counter, struct counted_task *task,
                                                   uint64_t key, struct slice line)
{
	char copy[COLUMNS_LENGTH];
	/* A copy of a constant size is much quicker. */
	size_t room = (size_t)(counter->end - line.data);
	line.data = room >= sizeof(copy) ? memcpy(copy, line.data, sizeof(copy)) : memcpy(copy, line.data, room);
	line.length = MIN(line.length, sizeof(copy));
	struct columns columns;
	bool is_readable = columns_parse(counter->layout, line, &columns);
	if (task->key != key || task->is_foreign) {
		report_rest(counter, task);
		const char *point = is_readable ? memchr(copy, '.', (size_t)(columns.body.data - copy)) : NULL;
		*task =
		    (struct counted_task){key, .digits_at = point ? (uint32_t)(point - copy) + DECIMALS - 1 : 0,
		                          .tid = is_readable ? columns.tid : TID_UNNAMED, .is_foreign = !is_readable};
	}
	/* The times of -r count from the line of any task. */
	bool has_time = is_readable && counter->layout->clock != CLOCK_RELATIVE;
	bool is_sampled = has_time && slice_starts_with(slice_drop(line, task->digits_at), SAMPLED_DIGITS);
	task->reports_next = is_sampled && is_quick_call(columns.name);
	if (has_time)
		report(counter, task,
		       (struct line_sample){columns.stamp, .is_sampled = is_sampled, .starts_gap = task->reports_next,
		                            .is_startup = task->reports_next && is_startup_call(&columns)});
}

/* The key holds the pid where there is one. It is never 0. */
static ALWAYS_INLINE uint64_t key_of(const char *line, bool has_pid_column)
{
	if (has_pid_column)
		return word_load(line) | UINT64_C(1) << 63;
	if (line[0] == '[')
		return word_load(line + strlen("[pid ")) | UINT64_C(1) << 63;
	return 1 + is_digit(line[0]);
}

/* Two tasks that took turns in one slot would each be reported at every line. */
static ALWAYS_INLINE struct counted_task *find_slot(struct line_counter *counter, uint64_t key)
{
	_Static_assert(LINE_COUNTER_SLOTS == 256, "the hash has eight bits");
	size_t home = key * UINT64_C(0x9e3779b97f4a7c15) >> 56;
	for (size_t i = home; i < home + MAX_PROBES; i++) {
		struct counted_task *task = &counter->tasks[i % LINE_COUNTER_SLOTS];
		if (task->key == key || !task->key)
			return task;
	}
	return &counter->tasks[home];
}

static ALWAYS_INLINE struct counted_task *count_line(struct line_counter *counter, const char *at,
                                                     const char *end, bool has_pid_column)
{
	while (*at == ' ' && at < end)
		at++;
	if (end - at < MIN_LINE_LENGTH)
		return NULL;
	uint64_t key = key_of(at, has_pid_column);
	struct counted_task *task = find_slot(counter, key);
	if (task->key != key || task->reports_next ||
	    (task->digits_at + 2 <= end - at && memcmp(at + task->digits_at, SAMPLED_DIGITS, 2) == 0 &&
	     task->digits_at))
		inspect_line(counter, task, key, slice_between(at, end));
	task->count++;
	return task;
}

/* Returns false at the end of the text. */
static bool list_more(struct line_counter *counter)
{
	const char *start = counter->listed = counter->listed_end;
	/* Pieces after the first start on a cache line. */
	size_t length = MIN((size_t)(counter->end - start), SCAN_LIST_LENGTH - (uintptr_t)start % 64);
	counter->engine->list(counter->scanner, start, length, counter->end, &counter->list);
	counter->listed_end = start + length;
	counter->next = counter->next_word = 0;
	if (!length)
		counter->at = counter->end;
	return length;
}

/* Most lines are of the same task as the line before. Counts those, and returns the index of the first other.
 */
static ALWAYS_INLINE size_t count_same_task(struct line_counter *counter, size_t next, const char **at,
                                            const char *limit)
{
	struct counted_task *task = counter->latest;
	if (!task || task->reports_next || !counter->layout->pid_column || !task->digits_at)
		return next;
	const char *line = *at, *listed = counter->listed;
	ptrdiff_t digits_at = task->digits_at, min_length = MAX(digits_at + 2, MIN_LINE_LENGTH);
	size_t first = next;
	uint64_t start = task->key & ~(UINT64_C(1) << 63);
	for (size_t count = counter->list.newline_count; next < count; next++) {
		const char *newline = listed + counter->list.newlines[next];
		if (line >= limit || newline - line < min_length || word_load(line) != start ||
		    memcmp(line + digits_at, SAMPLED_DIGITS, 2) == 0)
			break;
		line = newline + 1;
	}
	task->count += (uint32_t)(next - first);
	*at = line;
	return next;
}

/* Counts the lines that start before `limit` and end in the listed piece. */
static void count_listed(struct line_counter *counter, const char *limit)
{
	bool has_pid_column = counter->layout->pid_column;
	const char *at = counter->at;
	size_t next = counter->next;
	while ((next = count_same_task(counter, next, &at, limit)) < counter->list.newline_count && at < limit) {
		const char *newline = counter->listed + counter->list.newlines[next++];
		counter->latest = count_line(counter, at, newline, has_pid_column);
		at = newline + 1;
	}
	counter->batch->line_count += next - counter->next;
	counter->at = at;
	counter->next = next;
}

void line_counter_advance(struct line_counter *counter, const char *limit)
{
	while (counter->at < limit)
		if (counter->next < counter->list.newline_count || list_more(counter))
			count_listed(counter, limit);
}

const char *line_counter_find(struct line_counter *counter)
{
	do {
		for (; counter->next_word < counter->list.word_count; counter->next_word++) {
			const char *word = counter->listed + counter->list.words[counter->next_word];
			if (word >= counter->at)
				return word;
		}
		count_listed(counter, counter->end);
	} while (list_more(counter));
	return counter->end;
}

uint32_t line_counter_take(struct line_counter *counter)
{
	if (!counter->latest || counter->latest->is_foreign)
		return 0;
	uint32_t count = counter->latest->count;
	counter->latest->count = 0;
	return count;
}

void line_counter_finish(struct line_counter *counter)
{
	line_counter_advance(counter, counter->end);
	for (size_t i = 0; i < LINE_COUNTER_SLOTS; i++)
		report_rest(counter, &counter->tasks[i]);
}

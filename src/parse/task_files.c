/*
 * Reads the files of one `strace -ff`, merged by time.
 *
 * A file joins the merge when its first line comes next in time and leaves it after its last, and no descriptor
 * stays open between blocks. So memory follows the live tasks, and any number of files can be read.
 */
#include "base/heap.h"
#include "clock.h"
#include "lines.h"
#include "readers.h"

/* Enough to reach a file's first line, and to judge the layout by. */
#define FIRST_LOOK_SIZE ((size_t)512)
#define LAYOUT_LOOK_SIZE ((size_t)64 << 10)

struct task_file {
	const char *path;
	int32_t tid;
	int64_t first_ns;
	uint64_t turn; /* when it joined the merge, from 1 */
	struct clock clock;
	struct batch batch;
	size_t next_record;
	uint64_t first_line; /* of the batch */
	uint64_t next_start; /* in the file; 0 before the first block */
	bool is_exhausted;
};

struct merge {
	const struct parse_request *request;
	struct log_facts *facts;
	struct layout layout;
	enum clock_style clock; /* CLOCK_ABSENT where the layout's cannot order the files */
	struct line_parser parser;
	struct block block;
	VECTOR(struct task_file) files; /* those that have lines, by their first */
	struct idmap by_tid;
	struct heap active;
	uint64_t turns;
};

static void merge_deinit(struct merge *merge)
{
	VECTOR_EACH(file, &merge->files)
		batch_deinit(&file->batch);
	VECTOR_FREE(&merge->files);
	idmap_deinit(&merge->by_tid, NULL);
	heap_deinit(&merge->active);
	block_deinit(&merge->block);
	line_parser_deinit(&merge->parser);
	layout_deinit(&merge->layout);
}

static struct error *find_layout(struct merge *merge, const struct run *run)
{
	AUTO_FREE char *name = xasprintf("'%s'", run->name);
	bool has_text = false;
	VECTOR_EACH(path, &run->paths) {
		CLEANUP(blocks_close) struct blocks blocks = {0};
		TRY(blocks_open(&blocks, *path, LAYOUT_LOOK_SIZE, long_line_matters));
		TRY(blocks_next(&blocks, &merge->block));
		has_text |= merge->block.length > 0;
		if (!layout_detect((struct slice){merge->block.text, merge->block.length}, true, &merge->layout))
			continue;

		/* Each delta counts from the last line of any task, and which that was is lost. */
		struct layout usable = merge->layout;
		if (usable.clock == CLOCK_RELATIVE && !merge->request->allows_untimed)
			return error_format("the -r times in %s cannot be put in order across files; record with -ttt",
			                    name);
		merge->clock = usable.clock = usable.clock == CLOCK_RELATIVE ? CLOCK_ABSENT : usable.clock;
		return reader_adopt_layout(&usable, name, merge->request, merge->facts);
	}
	return reader_reject(name, has_text ? SLICE("text") : SLICE(""));
}

static bool has_line_with_columns(const struct batch *batch, int64_t *stamp)
{
	VECTOR_EACH(parsed, &batch->lines) {
		if (line_has_columns(parsed)) {
			*stamp = parsed->stamp;
			return true;
		}
	}
	return false;
}

/* Adds the file to the merge's, unless strace wrote nothing to it. */
static struct error *look_at_start(struct merge *merge, const char *path)
{
	CLEANUP(blocks_close) struct blocks blocks = {0};
	CLEANUP(batch_deinit) struct batch batch = {0};
	TRY(blocks_open(&blocks, path, FIRST_LOOK_SIZE, long_line_matters));
	struct task_file file = {path, run_task_of(path), .first_line = 1};
	do {
		TRY(blocks_next(&blocks, &merge->block));
		line_parser_parse(&merge->parser, &merge->block, &batch);
		if (has_line_with_columns(&batch, &file.first_ns)) {
			file.first_ns = merge->clock == CLOCK_ABSENT ? 0 : file.first_ns;
			VECTOR_PUSH(&merge->files, file);
			return NULL;
		}
		TRY(reader_check_block(&merge->block, source_name(blocks.source), batch.line_count + 1, merge->facts));
	} while (!merge->block.is_last);
	return NULL;
}

static int compare_starts(const void *left, const void *right)
{
	const struct task_file *a = left, *b = right;
	return a->first_ns != b->first_ns ? COMPARE(a->first_ns, b->first_ns) : COMPARE(a->tid, b->tid);
}

/*
 * The run began after the longest part of the day in which no file did.
 * Files that began before then are a day later.
 */
static void place_midnight(struct merge *merge)
{
	struct task_file *files = merge->files.items;
	size_t count = merge->files.count, earliest = 0;
	int64_t longest = files[0].first_ns + NS_PER_DAY - files[count - 1].first_ns;
	for (size_t i = 1; i < count; i++) {
		if (files[i].first_ns - files[i - 1].first_ns > longest) {
			longest = files[i].first_ns - files[i - 1].first_ns;
			earliest = i;
		}
	}
	for (size_t i = 0; i < count; i++) {
		files[i].clock = (struct clock){i < earliest ? NS_PER_DAY : 0, files[i].first_ns};
		files[i].first_ns += files[i].clock.base_ns;
	}
	VECTOR_SORT(&merge->files, compare_starts);
}

/*
 * Reads on until the file has a line left or has ended.
 * A compressed one cannot be resumed, so it is read whole.
 */
static struct error *refill(struct merge *merge, struct task_file *file)
{
	if (file->next_record < file->batch.lines.count || file->is_exhausted)
		return NULL;
	file->first_line += file->batch.line_count;
	file->next_record = 0;
	batch_clear(&file->batch);

	CLEANUP(blocks_close) struct blocks blocks = {0};
	TRY(blocks_open(&blocks, file->path, merge->request->block_size, long_line_matters));
	blocks.next_start = MAX(blocks.next_start, file->next_start);
	while (!file->is_exhausted && (!file->batch.lines.count || !blocks_are_independent(&blocks))) {
		TRY(blocks_next(&blocks, &merge->block));
		line_parser_parse(&merge->parser, &merge->block, &file->batch);
		TRY(reader_check_block(&merge->block, source_name(blocks.source),
		                       file->first_line + file->batch.line_count, merge->facts));
		file->is_exhausted = merge->block.is_last;
	}
	file->next_start = blocks.next_start;

	VECTOR_EACH(parsed, &file->batch.lines) {
		parsed->tid = file->tid;
		if (merge->clock == CLOCK_ABSENT)
			parsed->stamp = 0;
	}
	clock_resolve(&file->clock, merge->clock, &file->batch);
	return NULL;
}

static const struct parsed_line *next_record(const struct task_file *file)
{
	return file->next_record < file->batch.lines.count ? &file->batch.lines.items[file->next_record] : NULL;
}

/* Where the times tie, the newer task goes first: a child's lines come between its fork and the wait for it. */
static int compare_due(const void *left, const void *right)
{
	const struct task_file *a = left, *b = right;
	int order = COMPARE(next_record(a)->stamp, next_record(b)->stamp);
	return order ? order : COMPARE(b->turn, a->turn);
}

static struct error *enqueue(struct merge *merge, struct task_file *file)
{
	TRY(refill(merge, file));
	if (next_record(file))
		heap_push(&merge->active, file);
	else
		batch_deinit(&file->batch);
	return NULL;
}

static struct error *activate(struct merge *merge, struct task_file *file)
{
	if (!file || file->turn)
		return NULL;
	file->turn = ++merge->turns;
	if (merge->request->on_progress)
		merge->request->on_progress(merge->request->progress_context, merge->turns, merge->files.count);
	return enqueue(merge, file);
}

/* Delivers one line, with the frames and other lines that belong to it. */
static struct error *deliver(struct merge *merge, struct task_file *file, struct assembler *assembler)
{
	const struct parsed_line *parsed = next_record(file);
	struct task_file *child = idmap_get(&merge->by_tid, line_forked_task(parsed));
	if (child && child->first_ns > parsed->stamp)
		child = NULL;
	do {
		struct batch_origin origin = {file->path, file->first_line};
		TRY(assembler_accept(assembler, &file->batch, file->next_record++, 1, origin));
		TRY(refill(merge, file));
		parsed = next_record(file);
	} while (parsed && !line_has_columns(parsed));
	TRY(enqueue(merge, file));
	return activate(merge, child);
}

/*
 * With no fork line to go by,
 * a file whose first line ties with a report of that task's death comes before it.
 */
static struct task_file *overdue_file(struct merge *merge, const struct parsed_line *due)
{
	int32_t tid = due->kind == LINE_SUPERSEDED ? due->other_tid : line_reported_dead(due);
	struct task_file *file = idmap_get(&merge->by_tid, tid);
	return file && !file->turn && file->first_ns <= due->stamp ? file : NULL;
}

static struct error *merge_files(struct merge *merge, struct assembler *assembler)
{
	for (size_t waiting = 0;;) {
		while (waiting < merge->files.count && merge->files.items[waiting].turn)
			waiting++;
		struct task_file *next = waiting < merge->files.count ? &merge->files.items[waiting] : NULL;
		const struct task_file *due = heap_top(&merge->active);
		if (!next && !due)
			return NULL;
		if (due && (!next || next->first_ns >= next_record(due)->stamp))
			next = overdue_file(merge, next_record(due));
		TRY(next ? activate(merge, next) : deliver(merge, heap_pop(&merge->active), assembler));
	}
}

struct error *read_task_files(const struct run *run, const struct parse_request *request,
                              struct log_facts *facts)
{
	CLEANUP(merge_deinit) struct merge merge = {request, facts, .active = {compare_due}};
	TRY(find_layout(&merge, run));
	line_parser_init(&merge.parser, &merge.layout, reader_wants_calls(request, facts));
	VECTOR_EACH(path, &run->paths)
		TRY(look_at_start(&merge, *path));
	VECTOR_SORT(&merge.files, compare_starts);
	if (merge.clock == CLOCK_OF_DAY && merge.files.count)
		place_midnight(&merge);
	VECTOR_EACH(file, &merge.files)
		idmap_put(&merge.by_tid, file->tid, file);

	CLEANUP(assembler_deinit) struct assembler assembler;
	assembler_init(&assembler, request->sink, request->stacks, NULL, facts);
	TRY(merge_files(&merge, &assembler));
	reader_finish(&assembler, merge.clock, facts);
	return NULL;
}

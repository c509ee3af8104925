#include "files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "gate/baseline.h"
#include "parse/stack_splitter.h"

#define CHUNK_SIZE 65536
#define SNIFFED_SIZE 256

struct error *files_read_text(const char *path, size_t enough, struct buffer *out)
{
	struct source *source;
	TRY(source_open(path, &source));
	struct error *error = NULL;
	for (size_t count = 1; !error && count && out->length < enough; out->length += count) {
		count = 0;
		error = source_read(source, buffer_reserve(out, CHUNK_SIZE), CHUNK_SIZE, &count);
	}
	source_close(source);
	return error;
}

bool files_begin_like(const char *path, bool (*test)(struct slice start))
{
	AUTO_BUFFER struct buffer start = {0};
	if (strcmp(path, "-") != 0 && source_is_regular_file(path))
		error_destroy(files_read_text(path, SNIFFED_SIZE, &start));
	return start.length && test(slice_take(buffer_slice(&start), SNIFFED_SIZE));
}

/* These hold commands, which may look like lines of a log. */
static bool is_own_document(struct slice start)
{
	static const char *const beginnings[] = {"{\"format_version\"", "{\"kind\"", "{\"traceEvents\"",
	                                         "<!DOCTYPE html>", "<?xml "};
	for (size_t i = 0; i < COUNT_OF(beginnings); i++)
		if (slice_starts_with(start, beginnings[i]))
			return true;
	return false;
}

static void ignore_text(void *context, struct slice text)
{
	(void)context, (void)text;
}

static void note_resolved_frames(void *context, const struct stack *stack, int32_t tid, int64_t time_ns)
{
	(void)tid, (void)time_ns;
	bool *is_symbolized = context;
	for (uint32_t i = 0; i < stack->count; i++)
		*is_symbolized |= stack->frames[i]->is_symbolized;
}

/* A file that cannot be read through, such as a damaged archive, is no earlier output either. */
static bool may_be_precious_log(const char *path, bool spares_symbolized)
{
	bool is_symbolized = false;
	struct stack_splitter *splitter =
	    stack_splitter_create((struct stack_splitter_sink){ignore_text, note_resolved_frames, &is_symbolized});
	struct source *source = NULL;
	struct error *error = source_open(path, &source);
	for (size_t count = 1;
	     !error && count && !(spares_symbolized ? stack_splitter_saw_log(splitter) : is_symbolized);)
		error = stack_splitter_read(splitter, source, &count);
	bool is_precious = error || (stack_splitter_saw_log(splitter) && (spares_symbolized || !is_symbolized));
	if (source)
		source_close(source);
	error_destroy(error);
	stack_splitter_destroy(splitter);
	return is_precious;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether writing to `path` would replace anything. */
static bool holds_something(const char *path, struct stat *status)
{
	return path && strcmp(path, "-") != 0 && stat(path, status) == 0 && S_ISREG(status->st_mode) &&
	       status->st_size;
}

struct error *files_check_not_read(const char *path, const struct arguments *inputs)
{
	struct stat output, input;
	if (!holds_something(path, &output))
		return NULL;
	bool reads_standard_input = inputs->count == 0;
	bool is_read = false;
	VECTOR_EACH(operand, inputs) {
		reads_standard_input |= strcmp(*operand, "-") == 0;
		is_read |= stat(*operand, &input) == 0 && is_same_file(&input, &output);
	}
	if (is_read || (reads_standard_input && fstat(STDIN_FILENO, &input) == 0 && is_same_file(&input, &output)))
		return error_format("'%s' is both read and written; give the output another name", path);
	return NULL;
}

static struct error *check_output(const char *path, const struct arguments *inputs, bool spares_symbolized)
{
	TRY(files_check_not_read(path, inputs));
	struct stat output;
	if (!holds_something(path, &output))
		return NULL;
	/* With the output's name forgotten, "-o run-*.log" makes it the first run. A descriptor is appended to. */
	if (!output_names_a_descriptor(path) && !files_begin_like(path, is_own_document) &&
	    may_be_precious_log(path, spares_symbolized))
		return error_format("'%s' is a log, and would be overwritten; give the output another name", path);
	return NULL;
}

static struct error *spare_baseline(const char *path)
{
	if (path && !output_names_a_descriptor(path) && files_begin_like(path, baseline_names_its_kind))
		return error_format("'%s' is a baseline, and would be overwritten; give the output another name", path);
	return NULL;
}

struct error *files_check_output(const char *path, const struct arguments *inputs)
{
	TRY(check_output(path, inputs, true));
	return spare_baseline(path);
}

struct error *files_check_baseline_output(const char *path, const struct arguments *inputs)
{
	return check_output(path, inputs, true);
}

struct error *files_check_symbolize_output(const char *path, const struct arguments *inputs)
{
	TRY(check_output(path, inputs, false));
	return spare_baseline(path);
}

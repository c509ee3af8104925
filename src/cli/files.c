#include "files.h"

#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/regex.h"
#include "gate/baseline.h"
#include "parse/stack_splitter.h"
#include "run_files.h"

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

bool files_start_matches(const char *path, bool (*test)(struct slice start))
{
	AUTO_BUFFER struct buffer start = {0};
	if (strcmp(path, "-") != 0 && source_is_regular_file(path))
		error_destroy(files_read_text(path, SNIFFED_SIZE, &start));
	return start.length && test(slice_take(buffer_slice(&start), SNIFFED_SIZE));
}

/* These outputs of exectime quote commands, which may look like lines of a log. */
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

/* A file that cannot be read to its end, such as a damaged archive, counts as a log. */
static bool is_protected_log(const char *path, bool protects_symbolized)
{
	bool is_symbolized = false;
	struct stack_splitter *splitter =
	    stack_splitter_create((struct stack_splitter_sink){ignore_text, note_resolved_frames, &is_symbolized});
	struct source *source = NULL;
	struct error *error = source_open(path, &source);
	for (size_t count = 1;
	     !error && count && !(protects_symbolized ? stack_splitter_saw_log(splitter) : is_symbolized);)
		error = stack_splitter_read(splitter, source, &count);
	bool is_precious = error || (stack_splitter_saw_log(splitter) && (protects_symbolized || !is_symbolized));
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
static bool is_nonempty_file(const char *path, struct stat *status)
{
	return path && strcmp(path, "-") != 0 && stat(path, status) == 0 && S_ISREG(status->st_mode) &&
	       status->st_size;
}

struct error *files_check_not_read(const char *path, const struct arguments *inputs)
{
	struct stat output, input;
	if (!is_nonempty_file(path, &output))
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

struct error *files_check_not_named(const char *path, const char *folder, const struct arguments *command)
{
	struct stat output, named;
	if (!is_nonempty_file(path, &output) || output_names_a_descriptor(path))
		return NULL;
	VECTOR_EACH(word, command) {
		const char *name = **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
		AUTO_FREE char *named_path = xasprintf("%s/%s", *name == '/' ? "" : folder, name);
		if (stat(named_path, &named) == 0 && is_same_file(&named, &output))
			return error_format("the output would replace '%s', which the command names; give it another name",
			                    path);
	}
	return NULL;
}

/* Where a file is or would be: its own identity if it exists, or else that of its folder and its name. */
struct file_place {
	struct stat status;
	struct slice name;
};

static bool find_place(const char *path, struct file_place *place)
{
	place->name = SLICE("");
	if (!path || strcmp(path, "-") == 0)
		return fstat(STDOUT_FILENO, &place->status) == 0 && S_ISREG(place->status.st_mode);
	if (stat(path, &place->status) == 0)
		return S_ISREG(place->status.st_mode);
	place->name = slice_basename(slice_from_string(path));
	AUTO_FREE char *copy = xstrdup(path);
	return stat(dirname(copy), &place->status) == 0;
}

static bool is_stream(const char *path)
{
	return !path || strcmp(path, "-") == 0 || output_names_a_descriptor(path);
}

struct error *files_check_distinct(const char *first, const char *second)
{
	struct file_place a, b;
	if ((is_stream(first) && is_stream(second)) || !find_place(first, &a) || !find_place(second, &b) ||
	    !is_same_file(&a.status, &b.status) || !slice_equals(a.name, b.name))
		return NULL;
	return error_format("'%s' would get two outputs; give each a file of its own",
	                    is_stream(first) ? second : first);
}

/* A mere quotation of strace's lines, as in a script or in notes, does not start the file. */
static bool starts_with_traced_call(struct slice start)
{
	struct regex *call =
	    regex_create_builtin("^(?:execve\\(| *(?:(?:\\[pid +)?\\d[\\d.:]*(?:<.*?>)?]? +){1,2}\\w+\\()");
	bool is_found = regex_matches(call, start);
	regex_destroy(call);
	return is_found;
}

struct error *files_check_log_output(const char *path, const struct arguments *command)
{
	if (output_names_a_descriptor(path))
		return NULL;
	TRY(files_check_not_named(path, ".", command));
	TRY(files_check_not_read(path, &(struct arguments){0}));
	TRY(files_check_distinct(path, "/dev/stdout"));
	TRY(files_check_distinct(path, "/dev/stderr"));
	TRY(output_check_writable(path));
	struct stat status;
	if (lstat(path, &status) != 0)
		return NULL;
	if (stat(path, &status) != 0)
		return error_format("'%s' is a link that leads nowhere; remove it, or give -o another name", path);
	if (S_ISBLK(status.st_mode) ||
	    (is_nonempty_file(path, &status) && !files_start_matches(path, starts_with_traced_call)))
		return error_format("'%s' is not a log, and would be overwritten; remove it, or give -o another name",
		                    path);
	return NULL;
}

static bool is_program(struct slice start)
{
	return slice_starts_with(start, "#!") || slice_starts_with(start, "\177ELF");
}

struct error *files_check_output(const char *path, enum output_kind kind, const struct arguments *inputs)
{
	TRY(files_check_not_read(path, inputs));
	struct stat output;
	/* A descriptor is appended to. */
	if (!is_nonempty_file(path, &output) || output_names_a_descriptor(path))
		return NULL;
	TRY(output_check_writable(path));
	if (kind != OUTPUT_BASELINE && files_start_matches(path, baseline_names_its_kind))
		return error_format("'%s' is a baseline, and would be overwritten; give the output another name", path);
	if (files_start_matches(path, is_own_document))
		return NULL;
	/* If the output's name is forgotten, "-o run-*.log" makes the first run the output. */
	if (is_protected_log(path, kind != OUTPUT_SYMBOLIZED_LOG))
		return error_format("'%s' is a log, and would be overwritten; give the output another name", path);
	if (files_start_matches(path, is_program) ||
	    slice_is_in_list(slice_basename(slice_from_string(path)), "Makefile makefile GNUmakefile"))
		return error_format(
		    "'%s' is a script or a program, and would be overwritten; give the output another name", path);
	/* A log that symbolize wrote is none of these, and reading the runs twice is slow. */
	if (!files_start_matches(path, starts_with_traced_call) && run_files_include(inputs, path))
		return error_format("'%s' is a file that the recorded command used; give the output another name",
		                    path);
	return NULL;
}

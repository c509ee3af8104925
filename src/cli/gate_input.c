#include "gate_input.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "gate/admit.h"
#include "gate/baseline.h"
#include "reading.h"
#include "report/command_line.h"

#define CHUNK_SIZE 65536
#define LARGEST_BUDGET ((size_t)16 << 20)

const struct option_spec gate_option_specs[] = {
    {"match", 0, OPTION_TEXTS, offsetof(struct gate_options, filter.match), "RE",
     "only execs whose path or command line matches this PCRE2 pattern; may be repeated"},
    {"exclude", 0, OPTION_TEXTS, offsetof(struct gate_options, filter.exclude), "RE",
     "leave out execs that match; may be repeated"},
    {"allow-failure", 0, OPTION_FLAG, offsetof(struct gate_options, allow_failure), NULL,
     "accept a run whose command failed"},
    {0},
};

static struct error *read_run(struct gate_input *input, struct admission *admission, const struct run *run)
{
	struct reading_request request = {&input->options->general, {.on_exec = admit_exec, .context = admission}};
	CLEANUP(reading_deinit) struct reading reading = {0};
	TRY(reading_read(run, &request, &reading));
	TRY(admit_run(admission, run->name, &reading.summary, fate_describe(reading.summary.root_fate).text));
	VECTOR_EACH(warning, &reading.warnings)
		strings_addf(&input->warnings, "%s: %s", run->name, *warning);
	return NULL;
}

static struct error *read_runs(struct gate_input *input, const struct runs *runs, bool holds_limits,
                               struct run_set *set)
{
	CLEANUP(filter_deinit) struct filter filter = {0};
	TRY(shared_make_filter(&input->options->filter, &filter));
	VECTOR_EACH(run, runs) {
		struct admission admission = {sampler_create(set), &filter,
		                              input->budget,       holds_limits,
		                              input->is_compared,  input->options->allow_failure};
		struct error *error = read_run(input, &admission, run);
		sampler_destroy(admission.sampler);
		TRY(error);
	}
	return NULL;
}

/* Reads on until the end, or until `out` holds at least `enough` bytes. */
static struct error *read_into(int descriptor, const char *name, size_t enough, struct buffer *out)
{
	while (out->length < enough) {
		ssize_t count =
		    read(descriptor, buffer_reserve(out, CHUNK_SIZE), MIN(CHUNK_SIZE, enough - out->length));
		if (count == 0)
			break;
		if (count < 0 && errno != EINTR)
			return error_errno("cannot read '%s'", name);
		out->length += (size_t)MAX(count, 0);
	}
	return NULL;
}

static int open_operand(const char *path)
{
	return strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

static bool is_stored_baseline(const char *path)
{
	return files_begin_like(path, baseline_is_likely);
}

struct error *gate_read_runs(struct gate_input *input, const struct arguments *operands, bool holds_limits,
                             struct run_set *set)
{
	VECTOR_EACH(operand, operands)
		if (is_stored_baseline(*operand))
			return error_format("'%s' is JSON, not a log; a stored baseline goes after check --baseline",
			                    *operand);
	CLEANUP(runs_deinit) struct runs runs = {0};
	TRY(reading_find_runs(operands, &runs));
	return read_runs(input, &runs, holds_limits, set);
}

static struct error *read_stored(const char *path, const char *name, struct run_set *set)
{
	AUTO_CLOSE int file = open_operand(path);
	if (file < 0)
		return error_errno("cannot open '%s'", name);
	AUTO_BUFFER struct buffer text = {0};
	TRY(read_into(file, name, SIZE_MAX, &text));
	return baseline_parse(name, buffer_slice(&text), set);
}

/* A pipe, as from `git show`, cannot be read twice: it is copied so that its kind can be told first. */
static struct error *read_piped(struct gate_input *input, const char *name, struct run_set *set)
{
	AUTO_CLOSE int source = open_operand(name);
	AUTO_CLOSE int copy = source < 0 ? -1 : memfd_create("baseline", MFD_CLOEXEC);
	if (copy < 0)
		return error_errno("cannot open '%s'", name);
	AUTO_BUFFER struct buffer chunk = {0};
	do {
		chunk.length = 0;
		TRY(read_into(source, name, CHUNK_SIZE, &chunk));
		if (write(copy, chunk.data, chunk.length) != (ssize_t)chunk.length)
			return error_errno("cannot keep a copy of '%s'", name);
	} while (chunk.length);

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", copy);
	if (is_stored_baseline(path))
		return read_stored(path, name, set);
	AUTO_FREE char *run_name = xstrdup(name);
	struct run run = {run_name, {&path, 1, 1}};
	return read_runs(input, &(struct runs){&run, 1, 1}, false, set);
}

static void expand_wildcards(const struct arguments *operands, struct strings *paths)
{
	VECTOR_EACH(operand, operands) {
		glob_t found = {0};
		if (access(*operand, F_OK) != 0 && glob(*operand, 0, NULL, &found) == 0)
			for (size_t i = 0; i < found.gl_pathc; i++)
				strings_addf(paths, "%s", found.gl_pathv[i]);
		else
			strings_addf(paths, "%s", *operand);
		globfree(&found);
	}
}

static bool is_stream(const char *path)
{
	struct stat status;
	return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

struct error *gate_read_baselines(struct gate_input *input, const struct arguments *operands,
                                  struct run_set *set)
{
	CLEANUP(strings_deinit) struct strings paths = {0};
	expand_wildcards(operands, &paths);
	struct arguments logs = {0};
	struct error *error = NULL;
	for (size_t i = 0; !error && i < paths.count; i++) {
		const char *path = paths.items[i];
		if (is_stream(path))
			error = read_piped(input, path, set);
		else if (is_stored_baseline(path))
			error = read_stored(path, path, set);
		else
			VECTOR_PUSH(&logs, path);
	}
	if (!error && logs.count)
		error = gate_read_runs(input, &logs, false, set);
	VECTOR_FREE(&logs);
	return error;
}

struct error *gate_read_budget(const char *path, struct budget *budget)
{
	AUTO_CLOSE int file = open_operand(path);
	if (file < 0)
		return error_errno("cannot open the budget '%s'", path);
	AUTO_BUFFER struct buffer text = {0};
	TRY(read_into(file, path, LARGEST_BUDGET, &text));
	if (text.length == LARGEST_BUDGET)
		return error_format("'%s' is too large to be a budget; --budget takes a file of rules", path);
	return budget_parse(budget, path, buffer_slice(&text));
}

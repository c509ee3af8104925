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
#define LARGEST_BASELINE ((size_t)1 << 30)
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

static struct error *read_run(struct gate_input *input, const struct run *run, struct filter *filter,
                              bool holds_limits, struct run_set *set)
{
	CLEANUP(reading_deinit) struct reading reading = {0};
	TRY(reading_read(run, &(struct reading_request){&input->options->general, .keeps_forest = true}, &reading));
	forest_finish(&reading.forest);
	struct admission admission = {
	    &reading.forest,    sampler_create(set, &reading.forest), filter, input->budget, holds_limits,
	    input->is_compared, input->options->allow_failure};
	struct error *error = admit_run(&admission, run->name, &reading.summary,
	                                fate_describe(reading.summary.root_fate).text, &reading.warnings);
	sampler_destroy(admission.sampler);
	TRY(error);
	VECTOR_EACH(warning, &reading.warnings)
		strings_addf(&input->warnings, "%s: %s", run->name, *warning);
	return NULL;
}

static struct error *read_runs(struct gate_input *input, const struct runs *runs, bool holds_limits,
                               struct run_set *set)
{
	CLEANUP(filter_deinit) struct filter filter = {0};
	TRY(shared_make_filter(&input->options->filter, &filter));
	VECTOR_EACH(run, runs)
		TRY(read_run(input, run, &filter, holds_limits, set));
	return NULL;
}

struct error *gate_read_runs(struct gate_input *input, const struct arguments *operands, bool holds_limits,
                             struct run_set *set)
{
	VECTOR_EACH(operand, operands)
		if (files_start_matches(*operand, baseline_is_likely))
			return error_format("'%s' is JSON, not a log; a stored baseline goes after check --baseline",
			                    *operand);
	CLEANUP(runs_deinit) struct runs runs = {0};
	TRY(reading_find_runs(operands, &runs));
	return read_runs(input, &runs, holds_limits, set);
}

struct error *gate_read_named_run(struct gate_input *input, const char *name, const char *path,
                                  bool holds_limits, struct run_set *set)
{
	AUTO_FREE char *own_name = xstrdup(name);
	AUTO_FREE char *own_path = xstrdup(path);
	struct run run = {own_name, {&own_path, 1, 1}};
	return read_runs(input, &(struct runs){&run, 1, 1}, holds_limits, set);
}

static struct error *read_stored(const char *path, const char *name, struct run_set *set)
{
	AUTO_BUFFER struct buffer text = {0};
	TRY(files_read_text(path, LARGEST_BASELINE, &text));
	if (text.length >= LARGEST_BASELINE)
		return error_format("'%s' is too large to be a baseline; give a file from exectime baseline", name);
	return baseline_parse(name, buffer_slice(&text), set);
}

/* A pipe, as from `git show`, cannot be read twice: it is copied so that its kind can be detected first. */
static struct error *read_piped(struct gate_input *input, const char *name, struct run_set *set)
{
	AUTO_CLOSE int pipe = strcmp(name, "-") == 0 ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC);
	AUTO_CLOSE int copy = pipe < 0 ? -1 : memfd_create("baseline", MFD_CLOEXEC);
	if (copy < 0)
		return error_errno("cannot open '%s'", name);
	char chunk[CHUNK_SIZE];
	for (ssize_t count; (count = RETRY_ON_EINTR(read(pipe, chunk, sizeof(chunk)))) != 0;)
		if (count < 0 || write(copy, chunk, (size_t)count) != count)
			return error_errno("cannot keep a copy of '%s'", name);

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", copy);
	return files_start_matches(path, baseline_is_likely) ? read_stored(path, name, set)
	                                                     : gate_read_named_run(input, name, path, false, set);
}

void gate_expand_wildcards(const struct arguments *operands, struct strings *paths)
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

static bool has_pattern(const struct arguments *patterns, const char *wanted)
{
	VECTOR_EACH(pattern, patterns)
		if (strcmp(*pattern, wanted) == 0)
			return true;
	return false;
}

/* Execs that the baseline left out would be mistaken for new steps. */
static struct error *check_selection(const char *option, const struct strings *stored,
                                     const struct arguments *given)
{
	VECTOR_EACH(pattern, stored)
		if (!has_pattern(given, *pattern))
			return error_format(
			    "the baseline was saved with --%s '%s'; give check the same, or save it again without", option,
			    *pattern);
	return NULL;
}

struct error *gate_read_baselines(struct gate_input *input, const struct arguments *paths, struct run_set *set)
{
	struct arguments logs = {0};
	struct error *error = NULL;
	for (size_t i = 0; !error && i < paths->count; i++) {
		const char *path = paths->items[i];
		if (is_stream(path))
			error = read_piped(input, path, set);
		else if (files_start_matches(path, baseline_is_likely))
			error = read_stored(path, path, set);
		else
			VECTOR_PUSH(&logs, path);
	}
	if (!error && logs.count)
		error = gate_read_runs(input, &logs, false, set);
	VECTOR_FREE(&logs);
	TRY(error);
	TRY(check_selection("match", &set->match, &input->options->filter.match));
	return check_selection("exclude", &set->exclude, &input->options->filter.exclude);
}

struct error *gate_read_budget(const char *path, struct budget *budget)
{
	AUTO_BUFFER struct buffer text = {0};
	TRY(files_read_text(path, LARGEST_BUDGET, &text));
	if (text.length >= LARGEST_BUDGET)
		return error_format("'%s' is too large to be a budget; --budget takes a file of rules", path);
	return budget_parse(budget, path, buffer_slice(&text));
}

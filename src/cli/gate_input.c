#include "gate_input.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "gate/baseline.h"
#include "reading.h"
#include "report/command_line.h"

#define RECORDING_FLAGS "strace -ttt -f --seccomp-bpf -e trace=%%process -s 4096, or exectime record"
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

struct gate_collector {
	struct gate_input *input;
	struct filter *filter;
	struct sampler *sampler;
	bool holds_limits;
	uint64_t kept_count, without_self_count;
};

static void collect(void *context, struct exec *exec)
{
	struct gate_collector *collector = context;
	struct budget_subject subject = {.exec = exec};
	subject.label = sampler_label(collector->sampler, exec, &subject.program_length);
	if (!filter_accepts(collector->filter, exec) || budget_ignores(collector->input->budget, &subject))
		return;
	collector->kept_count++;
	collector->without_self_count += exec->self_ns == UNKNOWN;
	sampler_add(collector->sampler, exec);
	if (collector->holds_limits)
		budget_add_exec(collector->input->budget, collector->sampler, exec);
}

static struct error *check_complete(const struct gate_collector *collector, const char *name,
                                    const struct summary *summary)
{
	const struct log_facts *log = &summary->log;
	if (log->interrupted)
		return error_format("reading '%s' was interrupted, so there is no verdict", name);
	if (log->changed_size)
		return error_format("'%s' changed while it was read; wait until the recording has ended", name);
	if (summary->exec_count == 0)
		return error_format("'%s' shows no exec; record with " RECORDING_FLAGS, name);
	if (summary->cut_off || log->ends_mid_line)
		return error_format(
		    "'%s' is cut off before its command ends; record it again, to the end and without -qq", name);
	if (summary->root_failed && !collector->input->options->allow_failure)
		return error_format(
		    "the command in '%s' failed (%s), and a crash looks like a speed-up; fix it, or give "
		    "--allow-failure",
		    name, fate_describe(summary->root_fate).text);
	if (collector->kept_count == 0)
		return error_format("no exec of '%s' is left to check; loosen --match, --exclude or the ignore rules",
		                    name);
	if (log->clock_stepped)
		return error_format("the clock was set back during '%s', so its times are wrong; record it again",
		                    name);
	return NULL;
}

static struct error *check_detailed(const struct gate_collector *collector, const char *name,
                                    const struct summary *summary)
{
	const struct gate_input *input = collector->input;
	if (!input->is_compared && !budget_limits_execs(input->budget))
		return NULL;
	/* A few children may escape any tracer, as LeakSanitizer's do. That is only a warning. */
	if (summary->has_untraced_children &&
	    (!summary->log.names_tasks || collector->without_self_count == collector->kept_count))
		return error_format("'%s' does not show what its child processes ran; record with " RECORDING_FLAGS,
		                    name);
	if (summary->pathless_exec_count)
		return error_format("'%s' does not show which programs ran; record with " RECORDING_FLAGS, name);
	if (!input->is_compared)
		return NULL;
	if (!summary->has_forks && collector->without_self_count)
		return error_format("'%s' has no fork lines, so it tells no self times; record with " RECORDING_FLAGS,
		                    name);
	if (summary->log.resolution_ns > NS_PER_MS)
		return error_format("the timestamps of '%s' are too coarse to compare; record with " RECORDING_FLAGS,
		                    name);
	return NULL;
}

static struct error *read_run(struct gate_collector *collector, const struct run *run)
{
	struct gate_input *input = collector->input;
	struct reading_request request = {&input->options->general, {.on_exec = collect, .context = collector}};
	CLEANUP(reading_deinit) struct reading reading = {0};
	TRY(reading_read(run, &request, &reading));
	TRY(filter_check(collector->filter));
	TRY(check_complete(collector, run->name, &reading.summary));
	TRY(check_detailed(collector, run->name, &reading.summary));
	VECTOR_EACH(warning, &reading.warnings)
		strings_addf(&input->warnings, "%s: %s", run->name, *warning);
	sampler_finish(collector->sampler, run->name, &reading.summary.log);
	return collector->holds_limits ? budget_end_run(input->budget, run->name, reading.summary.log.last_ns)
	                               : NULL;
}

static struct error *read_runs(struct gate_input *input, const struct runs *runs, bool holds_limits,
                               struct run_set *side)
{
	CLEANUP(filter_deinit) struct filter filter = {0};
	TRY(shared_make_filter(&input->options->filter, &filter));
	VECTOR_EACH(run, runs) {
		struct gate_collector collector = {input, &filter, sampler_create(side), holds_limits};
		struct error *error = read_run(&collector, run);
		sampler_destroy(collector.sampler);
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
                             struct run_set *side)
{
	VECTOR_EACH(operand, operands)
		if (is_stored_baseline(*operand))
			return error_format("'%s' is JSON, not a log; a stored baseline goes after check --baseline",
			                    *operand);
	CLEANUP(runs_deinit) struct runs runs = {0};
	TRY(reading_find_runs(operands, &runs));
	return read_runs(input, &runs, holds_limits, side);
}

static struct error *read_stored(const char *path, const char *name, struct run_set *side)
{
	AUTO_CLOSE int file = open_operand(path);
	if (file < 0)
		return error_errno("cannot open '%s'", name);
	AUTO_BUFFER struct buffer text = {0};
	TRY(read_into(file, name, SIZE_MAX, &text));
	return baseline_parse(name, buffer_slice(&text), side);
}

/* A pipe, as from `git show`, cannot be read twice: it is copied so that its kind can be told first. */
static struct error *read_piped(struct gate_input *input, const char *name, struct run_set *side)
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
		return read_stored(path, name, side);
	AUTO_FREE char *run_name = xstrdup(name);
	struct run run = {run_name, {&path, 1, 1}};
	return read_runs(input, &(struct runs){&run, 1, 1}, false, side);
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
                                  struct run_set *side)
{
	CLEANUP(strings_deinit) struct strings paths = {0};
	expand_wildcards(operands, &paths);
	struct arguments logs = {0};
	struct error *error = NULL;
	for (size_t i = 0; !error && i < paths.count; i++) {
		const char *path = paths.items[i];
		if (is_stream(path))
			error = read_piped(input, path, side);
		else if (is_stored_baseline(path))
			error = read_stored(path, path, side);
		else
			VECTOR_PUSH(&logs, path);
	}
	if (!error && logs.count)
		error = gate_read_runs(input, &logs, false, side);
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

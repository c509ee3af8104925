/* exectime symbolize: the log again, with every frame resolved. */
#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../command.h"
#include "../files.h"
#include "../reading.h"
#include "../stack_options.h"
#include "base/interrupt.h"
#include "base/output.h"
#include "parse/stack_splitter.h"
#include "report/resolved_log.h"

/* A pipe that is silent for this long is a live trace, so the output so far is flushed. */
#define LULL_MS 100

struct symbolize_settings {
	const char *output;
	int color; /* every command takes it, so that a script may pass it to any */
	struct stack_options stacks;
};

static const struct option_spec specs[] = {
    {"output", 'o', OPTION_TEXT, offsetof(struct symbolize_settings, output), "FILE",
     "where to write (default: standard output); for the files of `strace -ff`, a folder"},
    {"color", 0, OPTION_CHOICE, offsetof(struct symbolize_settings, color), "auto|always|never",
     "has no effect: a log is written without colour"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Stacks", symbol_option_specs, offsetof(struct symbolize_settings, stacks)},
    {0},
};

struct symbolizer {
	struct stack_splitter *splitter;
	struct resolver *resolver;
	struct resolved_log stretch;
	int32_t file_tid; /* in a -ff set */
	bool has_stacks;
};

static void symbolizer_deinit(struct symbolizer *symbolizer)
{
	resolver_destroy(symbolizer->resolver);
	stack_splitter_destroy(symbolizer->splitter);
	resolved_log_deinit(&symbolizer->stretch);
}

static void take_text(void *context, struct slice text)
{
	resolved_log_add_text(&((struct symbolizer *)context)->stretch, text);
}

static void take_stack(void *context, const struct stack *stack, int32_t tid, int64_t time_ns)
{
	struct symbolizer *symbolizer = context;
	struct sighting sighting = {tid ? tid : symbolizer->file_tid, time_ns};
	resolved_log_add_stack(&symbolizer->stretch, stack, resolver_add(symbolizer->resolver, stack, sighting));
	symbolizer->has_stacks = true;
}

static void write_stretch(struct symbolizer *symbolizer, FILE *out)
{
	stack_splitter_name_stacks(symbolizer->splitter);
	resolver_finish(symbolizer->resolver);
	resolved_log_write(&symbolizer->stretch, out, isatty(fileno(out)));
	fflush(out);
	resolver_forget_stacks(symbolizer->resolver);
	stack_splitter_forget_stacks(symbolizer->splitter);
}

static bool is_input_idle(const struct source *source)
{
	return poll(&(struct pollfd){source_file(source)->descriptor, POLLIN}, 1, LULL_MS) == 0;
}

static struct error *copy_log(struct symbolizer *symbolizer, struct source *source, FILE *out)
{
	while (!ferror(out) && !interrupt_requested()) {
		size_t count;
		TRY(stack_splitter_read(symbolizer->splitter, source, &count));
		if (!count)
			break;
		if (resolved_log_is_full(&symbolizer->stretch) ||
		    (stack_splitter_saw_log(symbolizer->splitter) && is_input_idle(source)))
			write_stretch(symbolizer, out);
	}
	/* One file of a set may well be empty. */
	if (!symbolizer->file_tid && !interrupt_requested() && !ferror(out))
		TRY(stack_splitter_require_log(symbolizer->splitter, source_name(source)));
	write_stretch(symbolizer, out);
	return NULL;
}

static struct error *symbolize_file(struct symbolizer *symbolizer, const char *path, const char *output_path)
{
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, output_path));
	struct source *source;
	TRY(source_open(path, &source));
	struct error *error = copy_log(symbolizer, source, output.file);
	source_close(source);
	TRY(error);
	return interrupt_requested() ? error_format("interrupted before every frame was resolved")
	                             : output_commit(&output);
}

static struct error *check_output(const char *output, const char *input)
{
	return files_check_output(output, OUTPUT_SYMBOLIZED_LOG, &(struct arguments){&input, 1});
}

static struct error *symbolize_set(struct symbolizer *symbolizer, const struct run *run, const char *folder)
{
	CLEANUP(strings_deinit) struct strings targets = {0};
	VECTOR_EACH(path, &run->paths) {
		strings_addf(&targets, "%s/%s", folder, slice_basename(slice_from_string(*path)).data);
		TRY(check_output(targets.items[targets.count - 1], *path));
	}
	if (mkdir(folder, 0777) != 0 && errno != EEXIST)
		return error_errno("cannot create the folder '%s'", folder);
	for (size_t i = 0; i < targets.count; i++) {
		symbolizer->file_tid = run_task_of(run->paths.items[i]);
		TRY(symbolize_file(symbolizer, run->paths.items[i], targets.items[i]));
	}
	return NULL;
}

static struct error *symbolize_run(struct symbolizer *symbolizer, const struct run *run, const char *output)
{
	bool has_output = output && strcmp(output, "-") != 0;
	if (!run->file_per_task || (run->paths.count == 1 && !has_output)) {
		TRY(check_output(output, run->paths.items[0]));
		return symbolize_file(symbolizer, run->paths.items[0], output);
	}
	if (!has_output)
		return error_format("'%s' has a file for each task; name a folder for the new ones with -o", run->name);
	return symbolize_set(symbolizer, run, output);
}

static struct error *run_symbolize(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct symbolize_settings *settings = untyped;
	TRY(stack_options_check(&settings->stacks));
	CLEANUP(runs_deinit) struct runs runs = {0};
	TRY(reading_find_runs(operands, &runs));
	if (runs.count != 1)
		return error_format("that is %zu runs; symbolize one at a time", runs.count);

	struct resolver_options options = stack_options_for_resolver(&settings->stacks, run_written_ns(runs.items));
	CLEANUP(symbolizer_deinit) struct symbolizer symbolizer = {.resolver = resolver_create(&options)};
	symbolizer.splitter =
	    stack_splitter_create((struct stack_splitter_sink){take_text, take_stack, &symbolizer});
	interrupt_catch();
	struct error *error = symbolize_run(&symbolizer, runs.items, settings->output);
	interrupt_release();
	TRY(error);

	CLEANUP(strings_deinit) struct strings warnings = {0};
	if (!symbolizer.has_stacks)
		strings_addf(&warnings, "the log has no stacks; trace with `strace -k` or `exectime record -k`");
	resolver_take_warnings(symbolizer.resolver, &warnings);
	shared_print_warnings(&warnings);
	return NULL;
}

const struct command symbolize_command = {
    .name = "symbolize",
    .usage = "[OPTIONS] [RUN]",
    .summary = "the log again, with every -k frame resolved",
    .description =
        "Adds \" => FUNCTION at FILE:LINE\" to each frame of each call, and a line for each inlined call.\n"
        "The result is still a log: every command reads it, and needs none of the traced programs to\n"
        "show its stacks. Run this where the trace was made, before the programs change.\n",
    .options = groups,
    .defaults = &(const struct symbolize_settings){0},
    .settings_size = sizeof(struct symbolize_settings),
    .run = run_symbolize,
};

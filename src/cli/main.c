/*
 * exectime: which programs made this slow, and who started them?
 *
 * Data flows one way. Each folder may use base/ and those above it that docs/architecture.md lists.
 *
 *   base/      memory, errors, slices, containers, durations, output files
 *   input/     bytes: files and pipes, decompression, blocks of whole lines, the vector search
 *   event/     what happened, as plain data (headers only)
 *   parse/     strace's syntax: from lines to events
 *   model/     from events to finished execs and processes
 *   symbol/    from addresses to source lines, through a pool of addr2line processes
 *   analysis/  labels, the slowest, totals, the critical path, the gate
 *   report/    text, JSON and the other formats
 *   record/    the ptrace recorder, which writes strace's syntax
 *   cli/       options, and a file per command
 */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

#include "base/output.h"
#include "base/utf8.h"
#include "command.h"
#include "shared.h"

/* The first is the default. */
static const struct command *const commands[] = {
    &report_command, &blame_command,    &tree_command,  &explain_command, &export_command, &symbolize_command,
    &diff_command,   &baseline_command, &check_command, &compare_command, &record_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

static struct error *flush_stdout(void)
{
	struct output output;
	TRY(output_open(&output, NULL));
	return output_commit(&output);
}

static struct error *print_help(const struct command *command, bool named)
{
	printf(named ? "usage: exectime %s %s\n" : "usage: exectime [%s] %s\n", command->name, command->usage);
	if (!named)
		printf("       exectime COMMAND [OPTIONS] ...\n");
	printf("\n%s", command->description);
	if (!named) {
		printf("\nCommands (each has its own --help):\n");
		for (size_t i = 0; i < COUNT_OF(commands); i++)
			printf("  %-11s%s\n", commands[i]->name, commands[i]->summary);
	}
	options_print_help(command->options, stdout);
	return flush_stdout();
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	const struct command *named = argc > 1 ? find_command(argv[1]) : NULL;
	const struct command *command = named ? named : commands[0];
	if (named) {
		argc--;
		argv++;
	}
	if (!command->runs_a_program) {
		/* Failed writes are found and reported when an output is committed. */
		signal(SIGPIPE, SIG_IGN);
		signal(SIGXFSZ, SIG_IGN);
	}

	AUTO_FREE void *settings =
	    memcpy(xmalloc(command->settings_size), command->defaults, command->settings_size);
	struct parsed_options parsed;
	struct error *error =
	    options_parse(command->options, command->runs_a_program, argc, argv, settings, &parsed);
	if (parsed.wants_document)
		utf8_use_everywhere();
	if (!error && parsed.wants_version) {
		printf("exectime %s\n", EXECTIME_VERSION);
		error = flush_stdout();
	} else if (!error) {
		error =
		    parsed.wants_help ? print_help(command, named) : command->run(settings, &parsed.operands, status);
	}
	options_deinit(command->options, settings, &parsed);
	return error;
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");
	int status = STATUS_DONE;
	struct error *error = dispatch(argc, argv, &status);
	if (!error)
		return status;
	/* A reader such as `head` has seen enough, which is no news to the user. */
	if (error->system_code != EPIPE)
		shared_print_message("", error->message);
	error_destroy(error);
	return STATUS_UNUSABLE;
}

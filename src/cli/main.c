/*
 * Finds the command, parses its options and runs it.
 *
 * Data flows one way: bytes, lines, events, finished execs, analyses, reports. docs/architecture.md has the
 * folders in that order, a line for every file, and a glossary.
 */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/text_locale.h"
#include "command.h"
#include "secret/redact.h"
#include "shared.h"

/* The first is the default. */
static const struct command *const commands[] = {
    &report_command,    &blame_command, &predict_command,  &tree_command,  &explain_command, &export_command,
    &symbolize_command, &diff_command,  &baseline_command, &check_command, &compare_command, &record_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
	return NULL;
}

/* Advice on how to use less memory than this command does. */
static const char *memory_advice(const struct command *command)
{
	if (command == &report_command)
		return "give a small -n and no --by, so that nothing is kept for each exec";
	if (command == &check_command || command == &baseline_command)
		return "leave out steps with --exclude, since each label is kept; `exectime report` keeps none";
	if (command == &symbolize_command)
		return "give --jobs 1; `exectime report` resolves only the stacks that it shows";
	if (command == &record_command)
		return "record without -k and with -q, then run `exectime report`, which streams the log";
	return "use `exectime report`, which streams the log, while this command keeps every process";
}

static const char main_uses[] =
    "\nWhich programs made this slow, and who started them?\n"
    "\n"
    "  exectime record -o run.log -- make       run a command, and list its slowest execs\n"
    "  exectime blame run.log                   where the time went, and what to change\n"
    "  exectime --by site run.log               which lines of your scripts cost the time\n"
    "  exectime diff old.log new.log            why it got slower\n"
    "  exectime compare --git main -- make      fail a change that makes it slower\n"
    "\n"
    "A log from strace serves as well:\n"
    "\n"
    "  strace -f -ttt --seccomp-bpf -e trace=%process -s 4096 -o run.log make\n"
    "  exectime run.log\n"
    "\n"
    "Commands (each has its own --help):\n";

static struct error *print_help(const struct command *command, bool named)
{
	if (named) {
		printf("usage: exectime %s %s\n\n%s", command->name, command->usage, command->description);
	} else {
		printf("usage: exectime [%s] %s\n       exectime COMMAND [OPTIONS] ...\n%s", command->name,
		       command->usage, main_uses);
		for (size_t i = 0; i < COUNT_OF(commands); i++)
			printf("  %-11s%s\n", commands[i]->name, commands[i]->summary);
	}
	options_print_help(command->options, named, stdout);
	if (!named)
		printf("\n`exectime %s --help` also has the options for stacks and symbols.\n", command->name);
	return shared_flush_stdout();
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	const struct command *named = argc > 1 ? find_command(argv[1]) : NULL;
	const struct command *command = named ? named : commands[0];
	if (named) {
		argc--;
		argv++;
	}
	alloc_set_advice(memory_advice(command));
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
	if (!error && parsed.before_dashes && command->check_before_dashes)
		error = command->check_before_dashes(settings,
		                                     &(struct arguments){parsed.operands.items, parsed.before_dashes});
	if (parsed.no_redact)
		redact_disable();
	for (char **variable = environ; *variable; variable++)
		redact_learn_variable(slice_from_string(*variable));
	if (parsed.wants_document)
		text_locale_use_utf8();
	if (!error && parsed.wants_version) {
		printf("exectime %s\n", EXECTIME_VERSION);
		error = shared_flush_stdout();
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
	/* EPIPE only means that a reader such as `head` has seen enough, so it gets no message. */
	if (error->system_code != EPIPE)
		shared_print_message("", error->message);
	error_destroy(error);
	return STATUS_UNUSABLE;
}

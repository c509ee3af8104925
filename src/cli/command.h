/* What main() needs to know about a command. Each has a file of its own. */
#pragma once
#include "options.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_GATE_FAILED = 1,
	STATUS_UNUSABLE = 2,
};

struct command {
	const char *name;
	const char *usage;       /* what follows the name */
	const char *summary;     /* one line, for the list of commands */
	const char *description; /* for its --help, already wrapped, with a final newline */
	const struct option_group *options;
	const void *defaults; /* the settings that the options start from */
	size_t settings_size;
	bool runs_a_program; /* options end at the first operand, and signals are left as they were inherited */
	/**
	 * An error is printed and gives STATUS_UNUSABLE.
	 * Otherwise `status`, which starts as STATUS_DONE, is used.
	 */
	struct error *(*run)(const void *settings, const struct arguments *operands, int *status);
	/** May be NULL. Called first if there are operands on both sides of "--", with the ones before it. */
	struct error *(*check_before_dashes)(const void *settings, const struct arguments *operands);
};

extern const struct command report_command;
extern const struct command blame_command;
extern const struct command predict_command;
extern const struct command tree_command;
extern const struct command explain_command;
extern const struct command symbolize_command;
extern const struct command export_command;
extern const struct command baseline_command;
extern const struct command check_command;
extern const struct command diff_command;
extern const struct command compare_command;
extern const struct command record_command;

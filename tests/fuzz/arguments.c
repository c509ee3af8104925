/* Compares two commands, parted by a NUL, each a path and its arguments a line each. The first byte says which
 * were cut. */
#include "../support/fuzzed_exec.h"
#include "steps/argument_diff.h"
#include "steps/command_digest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct exec *make_exec(struct slice lines, uint8_t cuts)
{
	struct exec *exec = exec_of_lines(lines, cuts >> 1);
	exec->list_cut = cuts & 1;
	return exec;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice rest = slice_drop((struct slice){(const char *)data, size}, 1), first, second;
	if (!slice_split(&rest, '\0', &first) || !slice_split(&rest, '\0', &second))
		return 0;
	AUTO_FREE struct exec *old = make_exec(first, data[0] ^ '0');
	AUTO_FREE struct exec *new = make_exec(second, 0);
	AUTO_BUFFER struct buffer scratch = {0};
	command_digest(old, &scratch);

	CLEANUP(checkouts_deinit) struct checkouts checkouts = {0};
	checkouts_add_roots(&checkouts, old, new);
	checkouts_add_step(&checkouts, old, new);
	checkouts_finish(&checkouts);
	struct exec_list before = {(const struct exec *[]){old}, 1}, after = {(const struct exec *[]){new}, 1};
	CLEANUP(argument_diff_deinit)
	struct argument_diff diff = argument_diff_of(&before, &after, &checkouts);
	argument_diff_drop_own_files(&diff, exec_path(new));

	/* A command that is only run once more has not changed. */
	struct exec_list twice = {(const struct exec *[]){old, old}, 2};
	CLEANUP(argument_diff_deinit)
	struct argument_diff none = argument_diff_of(&before, &twice, &checkouts);
	if (!argument_diff_is_empty(&none))
		abort();
	return 0;
}

/* exectime diff: not written yet. */
#include "command.h"

static struct error *run(const void *settings, const struct arguments *operands, int *status)
{
	(void)settings, (void)operands, (void)status;
	return error_format("diff is not written yet");
}

const struct command diff_command = {
    .name = "diff",
    .usage = "",
    .summary = "not written yet",
    .description = "",
    .options = (const struct option_group[]){{0}},
    .defaults = "",
    .settings_size = 1,
    .run = run,
};

#include "unfinished.h"

#include <sys/stat.h>

/* Within these limits, a second reading of an strace log takes little time and memory. */
#define MAX_STRACE_PROCESSES 10000
#define MAX_STRACE_BYTES (32 << 20)

static bool is_worth_reading(const struct run *run, const struct summary *summary)
{
	off_t size = 0;
	VECTOR_EACH(path, &run->paths) {
		struct stat status;
		if (strcmp(*path, "-") == 0 || stat(*path, &status) != 0 || !S_ISREG(status.st_mode))
			return false;
		size += status.st_size;
	}
	return !summary || summary->log.from_recorder ||
	       (size <= MAX_STRACE_BYTES && summary->process_count + summary->exec_count <= MAX_STRACE_PROCESSES);
}

static struct error *read_forest(struct unfinished_run *run, const struct arguments *operands,
                                 const struct general_options *general, const struct summary *summary)
{
	CLEANUP(runs_deinit) struct runs runs;
	TRY(reading_find_runs(operands, &runs));
	if (runs.count != 1 || !is_worth_reading(&runs.items[0], summary))
		return NULL;
	TRY(reading_read(&runs.items[0],
	                 &(struct reading_request){general, .keeps_forest = true, .wants_causes = true},
	                 &run->reading));
	forest_finish(&run->reading.forest);
	running_init(&run->running, &run->reading.forest, &run->reading.summary);
	return NULL;
}

void unfinished_read(struct unfinished_run *run, const struct arguments *operands,
                     const struct general_options *general, const struct summary *summary)
{
	*run = (struct unfinished_run){0};
	/* The first reading succeeded, so its report is still of use if the log has gone since. */
	if (!summary || running_applies(summary))
		error_destroy(read_forest(run, operands, general, summary));
}

void unfinished_deinit(struct unfinished_run *run)
{
	running_deinit(&run->running);
	reading_deinit(&run->reading);
}

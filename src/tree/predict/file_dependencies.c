/*
 * Dependencies from files. The recorder logs each version of a file that a job named. The job that was running
 * when the version was written is its writer, and the jobs that name it later need that job.
 */
#include "../indexes.h"
#include "job_graph.h"

/* How many jobs are tried as the writer of a file that none of them named. */
#define MAX_CANDIDATES 256
/* The recorder may stamp a process's end this much earlier than the kernel stamps its last write. */
#define STAMP_ERROR_NS NS_PER_MS

struct mention_search {
	struct job_graph *graph;
	uint32_t *last_needed; /* by job: saves adding one dependency for each of many headers */
};

static int by_version(const void *left, const void *right, void *forest)
{
	const struct forest_file *files = ((const struct forest *)forest)->files.items;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	const struct file_version *a = &files[i].version, *b = &files[j].version;
	if (a->mtime_ns != b->mtime_ns)
		return COMPARE(a->mtime_ns, b->mtime_ns);
	return a->inode != b->inode ? COMPARE(a->inode, b->inode) : COMPARE(i, j);
}

static int by_job_end(const void *left, const void *right, void *graph)
{
	const struct runner_job *jobs = ((const struct job_graph *)graph)->jobs.items;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	return jobs[i].span.end_ns != jobs[j].span.end_ns ? COMPARE(jobs[i].span.end_ns, jobs[j].span.end_ns)
	                                                  : COMPARE(i, j);
}

static int64_t end_of_job(const void *graph, uint32_t job)
{
	return ((const struct job_graph *)graph)->jobs.items[job].span.end_ns;
}

/* A program usually ends soon after it has written its output, so this takes the first job to end. */
static uint32_t command_running_at(const struct job_graph *graph, int64_t time_ns)
{
	size_t low = indexes_count_before(graph->jobs_by_end, graph->jobs.count, end_of_job, graph, time_ns);
	for (size_t i = low; i < graph->jobs.count && i < low + MAX_CANDIDATES; i++)
		if (graph->jobs.items[graph->jobs_by_end[i]].span.start_ns <= time_ns)
			return graph->jobs.items[graph->jobs_by_end[i]].last_command;
	return FOREST_NONE;
}

/*
 * Returns a process. The mentions of one version are in the order in which their processes ended. A file whose
 * time is close to a process's start is usually its input, unless the process also ended about then.
 */
static uint32_t find_writer(const struct job_graph *graph, const uint32_t *mentions, size_t count,
                            int64_t written_ns)
{
	for (size_t i = 0; i < count; i++) {
		uint32_t process = graph->forest->files.items[mentions[i]].process;
		struct span life = forest_process_span(graph->forest, process);
		if (MIN(duration_add(life.start_ns, FILE_CLOCK_LAG_NS), life.end_ns - FILE_CLOCK_LAG_NS) <= written_ns)
			return process;
	}
	return command_running_at(graph, written_ns - STAMP_ERROR_NS);
}

static const struct job_runner *runner_of_job(const struct job_graph *graph, uint32_t job)
{
	return &graph->runners.items[graph->jobs.items[job].runner];
}

/* A runner orders only its own jobs, so a file that crosses sub-makes ties the two jobs that contain them. */
static void add_dependency(struct mention_search *search, uint32_t reader, uint32_t writing_job,
                           int64_t written_ns)
{
	struct job_graph *graph = search->graph;
	uint32_t writer = writing_job;
	while (runner_of_job(graph, reader) != runner_of_job(graph, writer)) {
		uint32_t *deeper =
		    runner_of_job(graph, reader)->depth >= runner_of_job(graph, writer)->depth ? &reader : &writer;
		*deeper = runner_of_job(graph, *deeper)->job;
		if (*deeper == FOREST_NONE)
			return;
	}
	struct runner_job *job = &graph->jobs.items[reader];
	const struct runner_job *needed = &graph->jobs.items[writer];
	if (writer >= reader || runner_of_job(graph, reader)->has_independent_jobs ||
	    search->last_needed[reader] == writer)
		return;

	if (needed->span.end_ns <= job->span.start_ns) {
		VECTOR_PUSH(&graph->dependencies, {reader, writer, NEEDS_JOB});
		job->inputs_ready_ns = MAX(job->inputs_ready_ns, needed->span.end_ns);
		search->last_needed[reader] = writer;
	} else if (writer == writing_job && needed->first_command == needed->last_command &&
	           written_ns > needed->span.start_ns && written_ns <= job->span.start_ns) {
		VECTOR_PUSH(&graph->dependencies, {reader, writer, NEEDS_OUTPUT, written_ns});
		job->inputs_ready_ns = MAX(job->inputs_ready_ns, written_ns);
	}
}

static void follow_version(struct mention_search *search, const uint32_t *mentions, size_t count,
                           int64_t epoch_ns)
{
	struct job_graph *graph = search->graph;
	const struct forest_file *files = graph->forest->files.items;
	const struct forest_process *processes = graph->forest->processes.items;
	int64_t written_ns = files[mentions[0]].version.mtime_ns - epoch_ns;
	uint32_t writer = find_writer(graph, mentions, count, written_ns);
	if (writer == FOREST_NONE || graph->job_of[writer] == FOREST_NONE)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct forest_file *file = &files[mentions[i]];
		uint32_t job = graph->job_of[file->process];
		if (job == FOREST_NONE || job == graph->job_of[writer] ||
		    graph->jobs.items[job].span.start_ns < written_ns - STAMP_ERROR_NS)
			continue;
		add_dependency(search, job, graph->job_of[writer], written_ns);
		struct job_file input = {processes[file->process].first_exec, processes[writer].first_exec,
		                         file->version.path};
		if (graph->inputs && input.reader != FOREST_NONE && input.writer != FOREST_NONE)
			VECTOR_PUSH(graph->inputs, input);
	}
}

void job_graph_follow_files(struct job_graph *graph, int64_t epoch_ns)
{
	const struct forest *forest = graph->forest;
	graph->jobs_by_end = indexes_create_sorted(graph->jobs.count, by_job_end, graph);
	if (epoch_ns < 0 || epoch_ns > INT64_MAX / 2 || !forest->files.count)
		return;
	AUTO_FREE uint32_t *mentions = indexes_create_sorted(forest->files.count, by_version, forest);
	AUTO_FREE uint32_t *last_needed = indexes_create_unset(graph->jobs.count);
	struct mention_search search = {graph, last_needed};
	for (size_t first = 0, end = 0; first < forest->files.count; first = end) {
		const struct file_version *version = &forest->files.items[mentions[first]].version;
		while (end < forest->files.count &&
		       forest->files.items[mentions[end]].version.inode == version->inode &&
		       forest->files.items[mentions[end]].version.mtime_ns == version->mtime_ns)
			end++;
		follow_version(&search, mentions + first, end - first, epoch_ns);
	}
}

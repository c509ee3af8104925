#include "gate/admit.h"

#include "analysis/log_warnings.h"

#define RECORDING_FLAGS ADVICE_LEAN_STRACE ", or exectime record"

/* The first to start and the last to end of the processes without a known parent. */
struct admitted_roots {
	int64_t first_end_ns, last_end_ns;
	bool last_saw_start;       /* it made an exec before any fork */
	int64_t latest_command_ns; /* the last start of any that did */
};

static void admit_exec(struct admission *admission, const struct exec *exec)
{
	struct sampler *sampler = admission->sampler;
	struct budget_subject subject = {.exec = exec};
	subject.label = sampler_label(sampler, exec, &subject.program_length);
	if (!filter_accepts(admission->filter, exec) || budget_ignores(admission->budget, &subject)) {
		sampler_leave_out(sampler, exec);
		return;
	}
	admission->kept_count++;
	admission->without_self_count += exec->self_ns == UNKNOWN;
	sampler_add(sampler, exec);
	if (admission->holds_limits)
		budget_add_exec(admission->budget, sampler, exec);
}

static struct admitted_roots find_roots(const struct forest *forest)
{
	struct admitted_roots roots = {0};
	const struct forest_process *processes = forest->processes.items;
	for (uint32_t i = forest->first_root_process; i != FOREST_NONE; i = processes[i].next_sibling) {
		const struct forest_process *root = &processes[i];
		bool saw_start = root->first_exec != FOREST_NONE && (root->first_child == FOREST_NONE ||
		                                                     processes[root->first_child].owner != FOREST_NONE);
		if (i == forest->first_root_process)
			roots.first_end_ns = root->span.end_ns;
		if (i == forest->first_root_process || root->span.end_ns > roots.last_end_ns) {
			roots.last_end_ns = root->span.end_ns;
			roots.last_saw_start = saw_start;
		}
		if (saw_start)
			roots.latest_command_ns = root->span.start_ns;
	}
	return roots;
}

static struct error *check_complete(const struct admission *admission, const char *name,
                                    const struct summary *summary, const char *root_fate)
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
	if (log->cancelled_ns && (!summary->root_failed || admission->allows_failure))
		return error_format("the command in '%s' was cancelled or timed out; record it again, to the end",
		                    name);
	if (summary->root_failed && !admission->allows_failure)
		return error_format(
		    "the command in '%s' failed (%s), and a crash looks like a speed-up; fix it, or give "
		    "--allow-failure",
		    name, root_fate);
	if (admission->kept_count == 0)
		return error_format("no exec of '%s' is left to check; loosen --match, --exclude or the ignore rules",
		                    name);
	if (log->clock_stepped)
		return error_format("the clock was set back during '%s', so its times are wrong; record it again",
		                    name);
	return NULL;
}

static struct error *check_detailed(const struct admission *admission, const char *name,
                                    const struct summary *summary, bool has_several_runs)
{
	if (!admission->is_compared && !budget_limits_execs(admission->budget))
		return NULL;
	/* A few children may escape any tracer, as LeakSanitizer's do. That is only a warning. */
	if (summary->has_untraced_children &&
	    (!summary->log.names_tasks || admission->without_self_count == admission->kept_count))
		return error_format("'%s' does not show what its child processes ran; record with " RECORDING_FLAGS,
		                    name);
	if (summary->pathless_exec_count)
		return error_format("'%s' does not show which programs ran; record with " RECORDING_FLAGS, name);
	if (!admission->is_compared)
		return NULL;
	if (!summary->has_forks && admission->without_self_count)
		return error_format("'%s' has no fork lines, so it has no self times; record with " RECORDING_FLAGS,
		                    name);
	if (has_several_runs)
		return error_format(
		    "'%s' holds more than one run, whose steps would be added up; give each run a log of its own",
		    name);
	if (summary->log.resolution_ns > NS_PER_MS)
		return error_format("the timestamps of '%s' are too coarse to compare; record with " RECORDING_FLAGS,
		                    name);
	return NULL;
}

struct error *admit_run(struct admission *admission, const char *name, const struct summary *summary,
                        const char *root_fate, struct strings *warnings)
{
	VECTOR_EACH(node, &admission->forest->execs)
		admit_exec(admission, node->exec);
	TRY(filter_check(admission->filter));
	TRY(check_complete(admission, name, summary, root_fate));
	struct admitted_roots roots = find_roots(admission->forest);
	/* A log that was cut at a child's exec begins like a whole one, but the true root outlives that child. */
	bool is_attach = summary->lacks_head || !roots.last_saw_start;
	/* The summary misses a run that began while a daemon of the previous run was still alive. */
	bool has_several_runs =
	    summary->run_count > 1 || (summary->has_forks && roots.latest_command_ns > roots.first_end_ns);
	TRY(check_detailed(admission, name, summary, has_several_runs && !is_attach));
	if (is_attach)
		strings_addf(warnings, "the log lacks its command's start, so what ran before is not checked; unless "
		                       "strace was attached, give the whole log");
	/* strace goes on until the last daemon has ended, but nobody waited for that. */
	int64_t total_ns = is_attach || has_several_runs ? summary->log.last_ns : roots.first_end_ns;
	sampler_finish(admission->sampler, name, &summary->log, total_ns, is_attach);
	return admission->holds_limits ? budget_end_run(admission->budget, name, total_ns) : NULL;
}

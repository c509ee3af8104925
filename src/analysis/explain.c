#include "analysis/explain.h"

/* Below the first share of CPU time in its self time an exec mostly waited; above the second it mostly
 * computed. */
#define WAITING_PERCENT 25
#define COMPUTING_PERCENT 75

static struct profile *create_profile(const struct explainer *explainer)
{
	struct profile *profile = xcalloc(1, sizeof(*profile));
	profile->limit = explainer->limit;
	return profile;
}

static void destroy_profile(void *profile)
{
	if (profile)
		profile_deinit(profile);
	free(profile);
}

static struct profile *whole_profile(struct explainer *explainer)
{
	if (!explainer->whole) {
		explainer->whole = create_profile(explainer);
		explainer->whole->is_of_whole_run = true;
	}
	return explainer->whole;
}

/* NULL for an exec that cannot be chosen. */
static struct profile *profile_of(struct explainer *explainer, const struct exec *exec)
{
	if (explainer->wants_whole_run || !exec || (explainer->id && explainer->id != exec->id))
		return NULL;
	struct profile *profile = idmap_get(&explainer->running, exec->id);
	if (!profile)
		idmap_put(&explainer->running, exec->id, profile = create_profile(explainer));
	return profile;
}

static void take_call(void *context, struct exec *exec, const struct event *event)
{
	struct explainer *explainer = context;
	explainer->saw_call_time |= event->kind == EVENT_CALL && event->call.elapsed_ns != UNKNOWN;
	explainer->saw_exec |= exec != NULL;
	if (explainer->wants_whole_run || !explainer->saw_exec)
		profile_add(whole_profile(explainer), exec, event);
	struct profile *profile = profile_of(explainer, exec);
	if (profile)
		profile_add(profile, exec, event);
}

static void take_blocked(void *context, const struct process *process, struct exec *exec,
                         const struct blocked_time *time)
{
	(void)process;
	struct profile *profile = profile_of(context, exec);
	if (!profile)
		return;
	/* Merging before the list grows keeps it as short as the number of different causes. */
	if (profile->causes.count == profile->causes.capacity) {
		causes_sort(&profile->causes);
		VECTOR_RESERVE(&profile->causes, 2 * profile->causes.count);
	}
	VECTOR_PUSH(&profile->causes, {time->cause, map_intern(&profile->cause_names, time->on), time->ns});
}

static int64_t own_call_time(const struct profile *profile)
{
	return profile->in_calls_ns - profile->in_waits_ns;
}

/* In a log without timestamps every exec's time is 0, and only -T distinguishes them. */
static bool wins_tie(const struct explainer *explainer, const struct exec *exec, const struct profile *profile)
{
	int order = COMPARE(own_call_time(profile), own_call_time(explainer->profile));
	return order ? order > 0 : exec_compare_start(exec, explainer->exec) < 0;
}

static void take_exec(void *context, struct exec *exec)
{
	struct explainer *explainer = context;
	struct profile *profile = idmap_remove(&explainer->running, exec->id);
	int order = explainer->exec ? COMPARE(exec_own_ns(exec), exec_own_ns(explainer->exec)) : 1;
	if (explainer->wants_whole_run || (explainer->id && explainer->id != exec->id) || order < 0 ||
	    !filter_accepts(explainer->filter, exec)) {
		destroy_profile(profile);
		return;
	}
	if (!profile)
		profile = create_profile(explainer);
	profile_finish(profile, exec, duration_add(exec->start_ns, exec->duration_ns));
	if (order == 0 && !wins_tie(explainer, exec, profile)) {
		destroy_profile(profile);
		return;
	}
	exec_release(explainer->exec);
	destroy_profile(explainer->profile);
	explainer->exec = exec_retain(exec);
	explainer->profile = profile;
}

struct model_consumer explainer_consumer(struct explainer *explainer)
{
	return (struct model_consumer){
	    .on_exec = take_exec, .on_call = take_call, .on_blocked = take_blocked, .context = explainer};
}

static enum activity activity_of(const struct exec *exec)
{
	if (exec->cpu_ns == UNKNOWN || exec->self_ns == UNKNOWN || exec->self_ns == 0)
		return ACTIVITY_UNKNOWN;
	double percent = 100 * (double)exec->cpu_ns / (double)exec->self_ns;
	return percent < WAITING_PERCENT     ? ACTIVITY_WAITING
	       : percent < COMPUTING_PERCENT ? ACTIVITY_MIXED
	                                     : ACTIVITY_COMPUTING;
}

/* The exec may also have been blocked while its children ran, so the waits are scaled to fit its self time. */
static void complete_causes(struct cause_times *causes, const struct exec *exec)
{
	int64_t blocked_ns = 0, left_ns = exec->self_ns;
	VECTOR_EACH(time, causes)
		blocked_ns = duration_add(blocked_ns, time->ns);
	int64_t room_ns =
	    exec->self_ns == exec->duration_ns
	        ? exec->self_ns
	        : MAX(exec->self_ns - duration_add(MAX(exec->cpu_ns, 0), MAX(exec->core_wait_ns, 0)), 0);
	VECTOR_EACH(time, causes)
		left_ns -= time->ns = MIN(causes_share(time->ns, room_ns, blocked_ns), left_ns);
	causes_split_awake(causes, exec, left_ns, left_ns);
	causes_sort(causes);
}

struct explanation explainer_finish(struct explainer *explainer, const struct summary *summary)
{
	const struct exec *exec = explainer->exec;
	struct explanation explanation = {summary, exec, explainer->profile, ACTIVITY_UNKNOWN, UNKNOWN};
	if (exec && summary->log.timed && exec->self_ns != UNKNOWN) {
		explanation.activity = activity_of(exec);
		if (explainer->profile->causes.count || exec->core_wait_ns != UNKNOWN)
			complete_causes(&explainer->profile->causes, exec);
		explanation.children_ns = exec->duration_ns - exec->self_ns;
	} else if (explainer->wants_whole_run || !summary->exec_count) {
		profile_finish(whole_profile(explainer), NULL, summary->log.last_ns);
		explanation.profile = explainer->whole;
	}
	return explanation;
}

void explainer_deinit(struct explainer *explainer)
{
	exec_release(explainer->exec);
	destroy_profile(explainer->profile);
	destroy_profile(explainer->whole);
	idmap_deinit(&explainer->running, destroy_profile);
}

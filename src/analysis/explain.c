#include "analysis/explain.h"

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

static void take_call(void *context, struct exec *exec, const struct event *call)
{
	struct explainer *explainer = context;
	if (explainer->id && explainer->id != exec->id)
		return;
	struct profile *profile = idmap_get(&explainer->running, exec->id);
	if (!profile)
		idmap_put(&explainer->running, exec->id, profile = create_profile(explainer));
	profile_add(profile, exec, call);
}

static int64_t own_time(const struct exec *exec)
{
	return exec->self_ns == UNKNOWN ? exec->duration_ns : exec->self_ns;
}

static bool beats(const struct exec *exec, const struct exec *other)
{
	if (!other)
		return true;
	return own_time(exec) != own_time(other) ? own_time(exec) > own_time(other)
	                                         : exec_compare_start(exec, other) < 0;
}

static void take_exec(void *context, struct exec *exec)
{
	struct explainer *explainer = context;
	struct profile *profile = idmap_remove(&explainer->running, exec->id);
	if ((explainer->id && explainer->id != exec->id) || !beats(exec, explainer->exec) ||
	    !filter_accepts(explainer->filter, exec)) {
		destroy_profile(profile);
		return;
	}
	exec_release(explainer->exec);
	destroy_profile(explainer->profile);
	explainer->exec = exec_retain(exec);
	explainer->profile = profile ? profile : create_profile(explainer);
	profile_finish(explainer->profile, exec);
}

struct model_consumer explainer_consumer(struct explainer *explainer)
{
	return (struct model_consumer){.on_exec = take_exec, .on_call = take_call, .context = explainer};
}

void explainer_deinit(struct explainer *explainer)
{
	exec_release(explainer->exec);
	destroy_profile(explainer->profile);
	idmap_deinit(&explainer->running, destroy_profile);
}

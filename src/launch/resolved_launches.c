#include "launch/resolved_launches.h"

#include "base/idmap.h"
#include "base/interrupt.h"

/* How one exec came to run. `started.launch.parent` leads to the next link, and is NULL at the root. */
struct launch_link {
	struct resolved_launch started;  /* by its parent */
	struct resolved_launch replaced; /* by the exec before it in the same process, if `stack` is set */
};

struct resolved_launches {
	struct resolver *resolver;
	struct idmap links; /* by exec id */
	struct idmap sites; /* struct native_site, by the address of its stack */
	int64_t epoch_ns;
	bool from_recorder, has_begun, lacks_good_stacks;
};

struct resolved_launches *resolved_launches_create(const struct resolver_options *options,
                                                   const struct log_facts *facts)
{
	struct resolver_options adapted = *options;
	if (facts->from_recorder && adapted.unwinder == UNWINDER_AUTO)
		adapted.unwinder = UNWINDER_LIBUNWIND;
	struct resolved_launches *launches = xmalloc(sizeof(*launches));
	*launches = (struct resolved_launches){.resolver = resolver_create(&adapted),
	                                       .epoch_ns = facts->epoch_ns,
	                                       .from_recorder = facts->from_recorder};
	return launches;
}

void resolved_launches_destroy(struct resolved_launches *launches)
{
	if (!launches)
		return;
	resolver_destroy(launches->resolver);
	idmap_deinit(&launches->links, free);
	idmap_deinit(&launches->sites, free);
	free(launches);
}

const struct resolved_stack *resolved_launches_add_one(struct resolved_launches *launches,
                                                       const struct launch *launch)
{
	if (!launches || !launch->stack)
		return NULL;
	/* The first stack may start a tool, which Ctrl-C must end from then on. */
	if (!launches->has_begun)
		interrupt_catch();
	launches->has_begun = true;
	launches->lacks_good_stacks |= launch->evidence >= LAUNCH_AT_WAIT;
	int64_t time_ns =
	    launches->epoch_ns == UNKNOWN ? UNKNOWN : duration_add(launches->epoch_ns, launch->time_ns);
	return resolver_add(launches->resolver, launch->stack, (struct sighting){launch->pid, time_ns});
}

void resolved_launches_add(struct resolved_launches *launches, const struct exec *exec)
{
	while (exec && !idmap_get(&launches->links, exec->id)) {
		struct launch_link *link = xmalloc(sizeof(*link));
		*link = (struct launch_link){{launch_of(exec)}, {launch_replacement_of(exec)}};
		link->started.stack = resolved_launches_add_one(launches, &link->started.launch);
		link->replaced.stack = resolved_launches_add_one(launches, &link->replaced.launch);
		idmap_put(&launches->links, exec->id, link);
		exec = link->started.launch.parent;
	}
}

void resolved_launches_resolve(struct resolved_launches *launches, struct strings *warnings)
{
	resolver_finish(launches->resolver);
	if (interrupt_release())
		strings_addf(warnings, "interrupted while resolving stacks, so some frames have no source lines");
	resolver_take_warnings(launches->resolver, warnings);
	if (launches->lacks_good_stacks && launches->from_recorder)
		strings_addf(warnings,
		             "some launch stacks end inside a C library that has no unwind tables, as musl has none; "
		             "link the program with glibc to see its lines");
	else if (launches->lacks_good_stacks)
		strings_addf(warnings, "some launch stacks end inside the C library, as with system(), popen(), "
		                       "posix_spawn() and make; trace with `strace -f -ttt -k -e "
		                       "trace=%%process,rt_sigprocmask` or `exectime record -k`");
}

struct native_site resolved_launches_site(struct resolved_launches *launches,
                                          const struct resolved_stack *stack)
{
	struct native_site *site = idmap_get(&launches->sites, (intptr_t)stack);
	if (!site) {
		site = xmalloc(sizeof(*site));
		*site = launch_native_site(stack);
		idmap_put(&launches->sites, (intptr_t)stack, site);
	}
	return *site;
}

void resolved_launches_chain(const struct resolved_launches *launches, const struct exec *exec,
                             struct launch_chain *chain)
{
	chain->count = 0;
	for (size_t depth = 0; exec && depth < LAUNCH_CHAIN_LIMIT; depth++) {
		struct launch_link link = launches ? *(struct launch_link *)idmap_get(&launches->links, exec->id)
		                                   : (struct launch_link){{launch_of(exec)}};
		link.started.has_native_stacks = link.replaced.has_native_stacks = launches;
		if (link.replaced.stack)
			chain->steps[chain->count++] = link.replaced;
		link.started.script = exec_context(exec)->script;
		exec = link.started.launch.parent;
		if (exec)
			chain->steps[chain->count++] = link.started;
	}
	chain->is_cut = exec && exec_parent(exec);
}

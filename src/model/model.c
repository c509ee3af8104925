/* Sends each event to the part of the model that it concerns. */
#include "state.h"

static const struct log_facts no_facts = LOG_FACTS_UNKNOWN;

struct model *model_create(struct model_consumer consumer)
{
	struct model *model = xcalloc(1, sizeof(*model));
	model->consumer = consumer;
	model->contexts.arena = consumer.store ? &consumer.store->execs : NULL;
	model->facts = &no_facts;
	model->first_exit_group_ns = UNKNOWN;
	return model;
}

static ALWAYS_INLINE void set_stack_target(struct model *model, struct stack_target target)
{
	process_retain(target.process);
	exec_retain(target.exec);
	process_release(model->stack_target.process);
	exec_release(model->stack_target.exec);
	model->stack_target = target;
}

static void end_everything(struct model *model)
{
	set_stack_target(model, (struct stack_target){TARGET_NONE});
	blocked_finish(model);
	deaths_finish(model);
	namespaces_finish(model);
	lifecycle_finish(model);
}

void model_destroy(struct model *model)
{
	/* After a failure some processes are still live. Ending them without a consumer frees them. */
	model->consumer = (struct model_consumer){.store = model->consumer.store};
	model->facts = &no_facts;
	end_everything(model);
	folders_finish(model);
	contexts_deinit(&model->contexts);
	idmap_deinit(&model->tracer_times, free);
	free(model);
}

static struct launch_stacks *stacks_of(struct model *model, struct process *process)
{
	if (process->stacks)
		return process->stacks;
	struct model_store *store = model->consumer.store;
	size_t size = sizeof(*process->stacks);
	process->stacks = store ? arena_take(&store->execs, size) : xmalloc(size);
	*process->stacks = (struct launch_stacks){.fork_ns = process->start_ns};
	return process->stacks;
}

static void accept_stack(struct model *model, struct event_stack stacks)
{
	const struct stack_target *target = &model->stack_target;
	if (target->exec && target->exec->is_first) {
		stacks_of(model, target->exec->process)->exec = stacks.stack;
	} else if (target->exec) {
		exec_own_extras(target->exec)->replaced_at = stacks.stack;
	} else if (target->process && target->kind == TARGET_WAIT) {
		stacks_of(model, target->process)->wait = stacks.stack;
	} else if (target->process) {
		stacks_of(model, target->process)->fork = stacks.stack;
		target->process->stacks->before_fork = stacks.preceding;
	}
}

static void accept_name(struct model *model, int32_t tid)
{
	struct process *process = idmap_remove(&model->tasks, TID_UNNAMED);
	if (!process)
		return;
	process->pid = tid;
	tasks_bind(model, tid, process);
	process_release(process);
	void *wait = idmap_remove(&model->returning_waits, TID_UNNAMED);
	if (wait) {
		deaths_end_wait(model, tid, model->now_ns);
		idmap_put(&model->returning_waits, tid, wait);
	}
}

static void accept_wait_evidence(const struct model *model, const struct process *waiter,
                                 struct wait_evidence evidence)
{
	const struct process *peer = idmap_get(&model->tasks, evidence.peer);
	if (evidence.kind == WAIT_SIGNALLED) {
		peer = peer ? peer : waiter;
		evidence.from_ns = evidence.until_ns = MAX(model->now_ns - waiter->start_ns, 0);
	}
	if (peer && model->consumer.on_wait)
		model->consumer.on_wait(model->consumer.context, waiter, peer, &evidence);
}

static void accept_let_go(struct model *model, struct exec *exec, enum let_go reason)
{
	exec->let_go = reason;
	struct let_go_tally *tally = &model->summary.let_go[reason];
	struct slice name = slice_take(slice_basename(exec_path(exec_named(exec))), sizeof(tally->first_name) - 1);
	if (!tally->count++)
		memcpy(tally->first_name, name.data, name.length);
}

static void accept_detail_of(struct model *model, struct process *process, const struct event *event)
{
	if (event->kind == EVENT_WAIT_EVIDENCE)
		accept_wait_evidence(model, process, event->wait_evidence);
	else if (process_is_retired(process))
		return;
	else if (event->kind == EVENT_BLOCKED)
		blocked_accept(model, process, event->blocked, MAX(process->start_ns, 0));
	else if (event->kind == EVENT_BLOCKED_IN_CALL)
		blocked_accept(model, process, event->blocked, 0);
	else if (event->kind == EVENT_FILE && model->consumer.on_file)
		model->consumer.on_file(model->consumer.context, process, &event->file);
	else if (event->kind == EVENT_USAGE)
		usage_accept(process, &event->usage);
	else if (event->kind == EVENT_LET_GO && process->current)
		accept_let_go(model, process->current, event->let_go);
	else if (event->kind == EVENT_STOPS)
		tracer_time_accept(model, process, event);
	else if (event->kind == EVENT_CONTEXT && process->current)
		execs_accept_context(model, process->current, &event->context);
	else if (event->kind == EVENT_FOLDER && process->evidence == EVIDENCE_NONE)
		folders_accept_sighting(model, process, &event->folder);
}

static void report_call(const struct model *model, const struct event *event)
{
	if (!model->consumer.on_call)
		return;
	const struct process *process = idmap_get(&model->tasks, event->tid);
	bool is_running = process && process->evidence != EVIDENCE_DEATH;
	model->consumer.on_call(model->consumer.context, is_running ? process->current : NULL, event);
}

static void accept_detail(struct model *model, const struct event *event)
{
	struct process *process = idmap_get(&model->tasks, event->tid);
	if (event->kind == EVENT_FACTS)
		model->facts = event->facts;
	else if (event->kind == EVENT_STACK)
		accept_stack(model, event->stack);
	else if (event->kind == EVENT_CALL)
		report_call(model, event);
	else if (process)
		accept_detail_of(model, process, event);
}

/* The result is built in registers only if this is inlined, and copying it through memory stalls. */
static ALWAYS_INLINE struct stack_target accept_action(struct model *model, struct process *process,
                                                       const struct event *event)
{
	switch (event->kind) {
	case EVENT_EXEC:
		if (event->exec.former_tid != TID_UNNAMED)
			report_call(model, &(struct event){EVENT_DEATH, event->exec.former_tid, event->time_ns});
		return (struct stack_target){TARGET_EXEC, .exec = execs_accept(model, process, event)};
	case EVENT_FAILED_EXEC:
		execs_accept_failure(model, process, event);
		break;
	case EVENT_FORK_BEGIN:
		model->summary.has_forks = true;
		model->open_forks++;
		break;
	case EVENT_FORK:
		model->summary.has_forks = true;
		model->open_forks -= event->fork.announced && model->open_forks;
		return (struct stack_target){TARGET_FORK, family_accept_fork(model, process, event)};
	case EVENT_EXIT_GROUP:
		deaths_accept_exit_group(model, process, event);
		break;
	case EVENT_DEATH:
		deaths_accept_death(model, process, event);
		report_call(model, event);
		break;
	case EVENT_CHILD_DEATH:
		return (struct stack_target){TARGET_WAIT, deaths_accept_report(model, process, event)};
	case EVENT_WAIT:
		deaths_accept_wait(model, process, event);
		break;
	case EVENT_CHDIR:
		folders_accept_change(model, process, &event->folder);
		break;
	default:
		break;
	}
	return (struct stack_target){TARGET_NONE};
}

static void accept(void *context, const struct event *event)
{
	struct model *model = context;
	if (event->kind >= EVENT_FIRST_DETAIL) {
		accept_detail(model, event);
		return;
	}
	model->now_ns = MAX(model->now_ns, event->time_ns);
	model->names_tasks |= event->tid != TID_UNNAMED;
	/*
	 * Pairing waits after a fork or a first line, because the stack that follows must first reach its process.
	 */
	if (model->pairing_is_due)
		namespaces_pair(model);
	if (event->kind == EVENT_NAMED) {
		accept_name(model, event->tid);
		report_call(model, event);
		return;
	}
	if (model->returning_waits.count)
		deaths_end_wait(model, event->tid, event->time_ns);

	if (!model->serials)
		model->summary.lacks_head = event->kind != EVENT_EXEC && event->kind != EVENT_FAILED_EXEC;
	lifecycle_make_room(model);
	struct process *process = process_retain(family_find_task(model, event));
	if (event->tracer_ns)
		tracer_time_accept(model, process, event);
	set_stack_target(model, accept_action(model, process, event));
	process_release(process);
}

struct event_sink model_sink(struct model *model)
{
	return (struct event_sink){accept, model};
}

void model_finish(struct model *model, const struct log_facts *facts, struct summary *summary)
{
	model->now_ns = MAX(model->now_ns, facts->last_ns);
	model->names_tasks |= facts->names_tasks;
	end_everything(model);
	*summary = model->summary;
	summary->log = *facts;
	summary->has_untraced_children |= model->reaped_unknown_child && !model->names_tasks;
	summary->hides_deaths = model_hides_deaths(model);
}

/* Sends each event to the part of the model that it concerns. */
#include "state.h"

struct model *model_create(struct model_consumer consumer)
{
	struct model *model = xcalloc(1, sizeof(*model));
	model->consumer = consumer;
	model->first_exit_group_ns = UNKNOWN;
	return model;
}

static void aim_stack(struct model *model, struct stack_target target)
{
	process_retain(target.process);
	exec_retain(target.exec);
	process_release(model->stack_target.process);
	exec_release(model->stack_target.exec);
	model->stack_target = target;
}

static void end_everything(struct model *model)
{
	aim_stack(model, (struct stack_target){TARGET_NONE});
	deaths_finish(model);
	namespaces_finish(model);
	lifecycle_finish(model);
}

void model_destroy(struct model *model)
{
	/* After a failure, things are still live. Ending them with no one listening frees them. */
	model->consumer = (struct model_consumer){0};
	end_everything(model);
	free(model);
}

static struct launch_stacks *stacks_of(struct process *process)
{
	if (!process->stacks)
		process->stacks = xcalloc(1, sizeof(*process->stacks));
	return process->stacks;
}

static void accept_stack(const struct stack_target *target, struct event_stack stacks)
{
	if (target->exec && target->exec->is_first) {
		stacks_of(target->exec->process)->exec = stacks.stack;
	} else if (target->exec) {
		target->exec->replaced_at = stacks.stack;
	} else if (target->process && target->kind == TARGET_WAIT) {
		stacks_of(target->process)->wait = stacks.stack;
	} else if (target->process) {
		stacks_of(target->process)->fork = stacks.stack;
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

/* These only add to what is there, so the processes and their ids are the same with and without them. */
static void accept_detail(struct model *model, const struct event *event)
{
	struct process *process = idmap_get(&model->tasks, event->tid);
	if (event->kind == EVENT_STACK)
		accept_stack(&model->stack_target, event->stack);
	else if (event->kind == EVENT_USAGE && process && !process_is_retired(process))
		execs_accept_usage(process, event->usage);
	else if (event->kind == EVENT_CALL && process && process->current && process->evidence != EVIDENCE_DEATH &&
	         model->consumer.on_call)
		model->consumer.on_call(model->consumer.context, process->current, event);
}

static struct stack_target accept_action(struct model *model, struct process *process,
                                         const struct event *event)
{
	switch (event->kind) {
	case EVENT_EXEC:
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
		break;
	case EVENT_CHILD_DEATH:
		return (struct stack_target){TARGET_WAIT, deaths_accept_report(model, process, event)};
	default:
		break;
	}
	return (struct stack_target){TARGET_NONE};
}

static void accept(void *context, const struct event *event)
{
	struct model *model = context;
	if (event->kind == EVENT_STACK || event->kind == EVENT_USAGE || event->kind == EVENT_CALL) {
		accept_detail(model, event);
		return;
	}
	model->now_ns = MAX(model->now_ns, event->time_ns);
	model->names_tasks |= event->tid != TID_UNNAMED;
	/*
	 * Not at once after a fork or a first line,
	 * whose stack must first reach the process that it was meant for.
	 */
	if (model->pairing_is_due)
		namespaces_pair(model);
	if (event->kind == EVENT_NAMED) {
		accept_name(model, event->tid);
		return;
	}
	if (model->returning_waits.count)
		deaths_end_wait(model, event->tid, event->time_ns);

	lifecycle_make_room(model);
	struct process *process = process_retain(family_find_task(model, event));
	aim_stack(model, accept_action(model, process, event));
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
	summary->hides_deaths = model_hides_deaths(model);
}

/*
 * Hands the times in which processes were blocked to the consumer. A wait that is still open is held back: the
 * next line about the same process replaces it, and if none comes it lasts until the log ends.
 */
#include "state.h"

struct open_block {
	struct process *process;
	struct exec *exec;
	struct blocked_time time;
	char on[];
};

static void free_open_block(void *value)
{
	struct open_block *open = value;
	if (!open)
		return;
	exec_release(open->exec);
	process_release(open->process);
	free(open);
}

static void keep_open_block(struct model *model, struct process *process, struct exec *exec,
                            struct blocked_time time)
{
	struct open_block *open = xmalloc(sizeof(*open) + time.on.length);
	*open = (struct open_block){process_retain(process), exec_retain(exec), time};
	if (time.on.length)
		memcpy(open->on, time.on.data, time.on.length);
	open->time.on.data = open->on;
	idmap_put(&model->open_blocks, process->serial, open);
}

void blocked_accept(struct model *model, struct process *process, struct blocked_time time, int64_t origin_ns)
{
	struct exec *exec = process->current ? process->current : process_owner(process);
	if (!exec || !model->consumer.on_blocked)
		return;
	free_open_block(idmap_remove(&model->open_blocks, process->serial));
	time.from_ns = duration_add(origin_ns, time.from_ns);
	time.until_ns = duration_add(origin_ns, time.until_ns);
	time.ns = MIN(time.ns, time.until_ns - time.from_ns);
	if (time.is_open)
		keep_open_block(model, process, exec, time);
	else if (time.ns)
		model->consumer.on_blocked(model->consumer.context, process, exec, &time);
}

static void deliver(const struct model *model, struct open_block *open)
{
	struct blocked_time *time = &open->time;
	time->is_open = process_is_live(open->process) && open->exec->duration_ns == UNKNOWN;
	if (process_is_live(open->process) && model->now_ns > time->until_ns) {
		time->ns += model->now_ns - time->until_ns;
		time->until_ns = model->now_ns;
	}
	model->consumer.on_blocked(model->consumer.context, open->process, open->exec, time);
}

void blocked_finish(struct model *model)
{
	for (size_t i = 0; model->consumer.on_blocked && i < model->open_blocks.capacity; i++)
		if (model->open_blocks.slots[i].value)
			deliver(model, model->open_blocks.slots[i].value);
	idmap_deinit(&model->open_blocks, free_open_block);
}

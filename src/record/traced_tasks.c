#include "traced_tasks.h"

struct traced_process *traced_find(const struct idmap *tasks, pid_t tid)
{
	const struct traced_task *task = idmap_get(tasks, tid);
	return task ? task->process : NULL;
}

struct traced_process *traced_add_process(struct idmap *tasks, pid_t pid, int64_t epoch_ns)
{
	struct traced_process *process = xmalloc(sizeof(*process));
	*process = (struct traced_process){pid, {pid, process}, .running_count = 1, .forked_at_ns = epoch_ns};
	usage_set_unknown(process->usage.usage);
	idmap_put(tasks, pid, &process->leader);
	return process;
}

void traced_add_thread(struct idmap *tasks, struct traced_process *process, pid_t tid)
{
	struct traced_task *thread = xmalloc(sizeof(*thread));
	*thread = (struct traced_task){tid, process, process->threads.count};
	VECTOR_PUSH(&process->threads, thread);
	process->running_count++;
	idmap_put(tasks, tid, thread);
}

void traced_mark_exited(struct traced_task *task)
{
	task->process->running_count -= !task->has_exited;
	task->has_exited = true;
}

void traced_remove_thread(struct idmap *tasks, struct traced_task *thread)
{
	struct traced_process *process = thread->process;
	struct traced_task *last = process->threads.items[--process->threads.count];
	last->index = thread->index;
	process->threads.items[last->index] = last;
	traced_mark_exited(thread);
	free(idmap_remove(tasks, thread->tid));
}

struct traced_processes traced_list(const struct idmap *tasks)
{
	struct traced_processes processes = {0};
	for (size_t i = 0; i < tasks->capacity; i++) {
		const struct traced_task *task = tasks->slots[i].value;
		if (task && task == &task->process->leader)
			VECTOR_PUSH(&processes, task->process);
	}
	return processes;
}

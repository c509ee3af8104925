#include "base/side_task.h"

static void *run(void *untyped)
{
	struct side_task *task = untyped;
	task->work(task->context);
	return NULL;
}

void side_task_start(struct side_task *task, void (*work)(void *context), void *context, bool wants_thread)
{
	*task = (struct side_task){work, context};
	task->has_thread = wants_thread && pthread_create(&task->thread, NULL, run, task) == 0;
}

void side_task_finish(struct side_task *task)
{
	if (task->has_thread)
		pthread_join(task->thread, NULL);
	else
		run(task);
}

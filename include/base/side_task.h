/* Work that goes on in a thread of its own while the caller does something else. */
#pragma once
#include <pthread.h>
#include <stdbool.h>

struct side_task {
	void (*work)(void *context);
	void *context;
	pthread_t thread;
	bool has_thread;
};

/** Unless `wants_thread`, or if no thread can be had, the work waits for side_task_finish(). */
void side_task_start(struct side_task *task, void (*work)(void *context), void *context, bool wants_thread);
/** Returns when the work is done. */
void side_task_finish(struct side_task *task);

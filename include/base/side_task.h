/* Runs a function in another thread while the caller does something else. */
#pragma once
#include <pthread.h>
#include <stdbool.h>

struct side_task {
	void (*work)(void *context);
	void *context;
	pthread_t thread;
	bool has_thread;
};

/** If `wants_thread` is false or no thread can be created, side_task_finish() does the work. */
void side_task_start(struct side_task *task, void (*work)(void *context), void *context, bool wants_thread);
/** Returns when the work is done. */
void side_task_finish(struct side_task *task);

/* Runs the parser and the model over bytes in memory. */
#pragma once
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/model.h"
#include "parse/parser.h"

/** A regular file with these bytes. */
static inline int memory_file(struct slice bytes)
{
	int descriptor = memfd_create("log", MFD_CLOEXEC);
	if (descriptor < 0 ||
	    (bytes.length && write(descriptor, bytes.data, bytes.length) != (ssize_t)bytes.length))
		abort();
	return descriptor;
}

/** `request` needs no sink and no stack table. */
static inline struct error *memory_file_read(int descriptor, struct parse_request request,
                                             struct model_consumer consumer, struct summary *summary)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", descriptor);
	char *paths[] = {path};
	struct model *model = model_create(consumer);
	request.sink = model_sink(model);
	request.stacks = stack_table_create();
	struct log_facts facts;
	struct error *error = parse_run(&(struct run){path, {paths, 1}}, &request, &facts);
	if (!error)
		model_finish(model, &facts, summary);
	model_destroy(model);
	stack_table_destroy(request.stacks);
	return error;
}

static inline struct error *memory_log_read(struct slice log, struct parse_request request,
                                            struct model_consumer consumer, struct summary *summary)
{
	AUTO_CLOSE int descriptor = memory_file(log);
	return memory_file_read(descriptor, request, consumer, summary);
}

/** What must hold of any exec, whatever the log was. */
static inline bool exec_is_sane(const struct exec *exec)
{
	return exec->duration_ns >= 0 &&
	       (exec->self_ns == UNKNOWN || (exec->self_ns >= 0 && exec->self_ns <= exec->duration_ns)) &&
	       exec_parent(exec) != exec &&
	       (!exec->arguments_length || slice_end(exec_arguments(exec))[-1] == '\0');
}

/* Adds a run to a set of runs, exec by exec. */
#pragma once
#include "model/model.h"
#include "steps/run_set.h"

struct sampler;

struct sampler *sampler_create(struct run_set *set);
void sampler_destroy(struct sampler *sampler);
/** In UTF-8. Each of these two holds until the next call of either. */
struct slice sampler_label(struct sampler *sampler, const struct exec *exec, size_t *program_length);
/** The labels of the nearest few ancestors, outermost first; empty for a root. */
struct slice sampler_ancestry(struct sampler *sampler, const struct exec *exec);
void sampler_add(struct sampler *sampler, const struct exec *exec);
/** For an exec that is not to be compared. It still took time, and its siblings ran beside it. */
void sampler_leave_out(struct sampler *sampler, const struct exec *exec);
/** For the exec that forked a process. */
void sampler_note_fork(struct sampler *sampler, const struct exec *exec);
/** `total_ns` is the length of the command. `is_attach` says that the log lacks the command's start. */
void sampler_finish(struct sampler *sampler, const char *name, const struct log_facts *facts, int64_t total_ns,
                    bool is_attach);

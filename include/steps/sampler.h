/* Adds a run to a set of runs, exec by exec. */
#pragma once
#include "steps/run_set.h"
#include "tree/forest.h"

struct sampler;

/** The forest must be finished. Every exec that is passed to the sampler must be one of its own. */
struct sampler *sampler_create(struct run_set *set, const struct forest *forest);
void sampler_destroy(struct sampler *sampler);
/** In UTF-8. The result is valid until the next call. `program_length` may be NULL. */
struct slice sampler_label(struct sampler *sampler, const struct exec *exec, size_t *program_length);
/** The labels of the nearest few ancestors, outermost first; empty for a root. Valid until the next call. */
struct slice sampler_ancestry(struct sampler *sampler, const struct exec *exec);
/** The script line that stands for the exec, or NULL. */
const struct script_frame *sampler_line(const struct sampler *sampler, const struct exec *exec);
void sampler_add(struct sampler *sampler, const struct exec *exec);
/** For an exec that is not to be compared. Its time still counts as work of the run. */
void sampler_leave_out(struct sampler *sampler, const struct exec *exec);
/** `total_ns` is the length of the command. `is_attach` says that the log lacks the command's start. */
void sampler_finish(struct sampler *sampler, const char *name, const struct log_facts *facts, int64_t total_ns,
                    bool is_attach);

/* Finds the line of a script, Makefile or Python program that started each exec, and logs its frames. */
#pragma once
#include <sys/types.h>

#include "../invocation.h"
#include "base/buffer.h"
#include "base/vector.h"

struct script_sites;

struct script_sites *script_sites_create(void);
/* The remaining functions do nothing if `sites` is NULL. */
void script_sites_destroy(struct script_sites *sites);

/** Thread `tid` of the process `parent` is stopped at the fork that made the process `child`. */
void script_sites_note_fork(struct script_sites *sites, pid_t parent, pid_t tid, pid_t child, bool is_vfork);
/** The process is stopped at its exec, whose line is already in `lines`. Appends the frames. */
void script_sites_note_exec(struct script_sites *sites, pid_t pid, const struct invocation *invocation,
                            struct slice folder, struct buffer *lines);
void script_sites_note_death(struct script_sites *sites, pid_t pid);
/** Adds one note for each interpreter that could not be read, with the reason. */
void script_sites_add_notes(struct script_sites *sites, struct strings *notes);

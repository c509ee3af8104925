/* Decides whether a child held up its parent: by the evidence where there is some, and else by timing. */
#pragma once
#include "../wait_edges.h"

/** For the child at `position` among the parent's children by end. It sets no `pipe`. */
struct child_edge wait_rules_make_edge(const struct wait_edges *edges, uint32_t parent, size_t position);
/** How soon after the end of a process with this life an event is taken to follow from it. */
int64_t wait_rules_slack_ns(struct span life);
/** Whether the parent is a job runner. */
bool wait_rules_is_job(const struct forest *forest, uint32_t child);
/** Whether `later` was forked promptly after `earlier`, which was still alive, as in a pipeline. */
bool wait_rules_forked_together(const struct forest *forest, uint32_t earlier, uint32_t later);
/** Whether `last` ended promptly after `earlier`. */
bool wait_rules_ended_together(const struct forest *forest, uint32_t earlier, uint32_t last);
bool wait_rules_was_stopped(const struct forest *forest, uint32_t process);

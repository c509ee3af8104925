/*
 * What every whole-run command needs to know about an exec beyond its own lines in the log. forest_finish()
 * works it out once, so that blame, diff, the gate and the page agree. Read it as `forest->attribution`.
 */
#pragma once
#include "launch/exec_site.h"

struct forest;

/** Each array is indexed by exec. An index in one is that of another exec, or FOREST_NONE. */
struct attribution {
	/**
	 * The exec that this one replaced, or else its parent. So the last command of a script lies below the
	 * script like the others, although the shell ran it without a fork. It is always a smaller index: a loop
	 * over the execs goes down the tree, and a loop backwards goes up.
	 */
	uint32_t *above;
	/** The shim that ran it while looking for the real program. A shim is its own. */
	uint32_t *shim;
	/** The exec whose script line stands for this one: itself, its shim, or the nearest above with a line. */
	uint32_t *site;
	/**
	 * The exec that set its pace, although that is not its descendant: the one that it was blocked on for most
	 * of its self time, or else the first stage to end in what looks like its pipeline.
	 */
	uint32_t *waited_for;
	/** The part of its self time in which the recorder saw it blocked on a process that it did not start. */
	int64_t *blocked_ns;
	/** It ran in the background until it was killed or the log ended, so its time is that of other steps. */
	bool *is_server;
};

/** The forest must be linked and have its labels. */
void attribution_init(struct attribution *attribution, const struct forest *forest);
/** Safe on all zeroes. */
void attribution_deinit(struct attribution *attribution);

/** The script line that stands for an exec, or NULL. */
const struct script_frame *attribution_line(const struct forest *forest, uint32_t exec);

/** Resolves the native stacks that attribution_find_sites() needs. Does nothing if `launches` is NULL. */
void attribution_resolve_stacks(const struct forest *forest, struct resolved_launches *launches,
                                struct strings *warnings);
/**
 * An array like `site`, for the caller to free, in which the lines of compiled programs count too unless
 * `launches` is NULL. Pass an exec from it to exec_site_of().
 */
NEVER_NULL uint32_t *attribution_find_sites(const struct forest *forest, struct resolved_launches *launches);
/** The exec whose code the process was running at that time, or FOREST_NONE. */
uint32_t attribution_exec_at(const struct forest *forest, uint32_t process, int64_t time_ns);

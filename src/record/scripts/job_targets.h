/* Gives the jobs of make, ninja and npm a frame for the place that defines their target. */
#pragma once
#include "script_files.h"
#include "tools/targets.h"

/** The files of a build as one traced process sees them. */
struct job_files {
	struct script_files *cache;
	pid_t pid;
};

/** What one run of ninja builds. All zeroes is a program that is not ninja. */
struct ninja_run {
	struct buffer file_name;
	struct ninja_build *build; /* read at the first job, and again when the file has changed */
	struct timespec changed_at;
};

/** `arguments` are those of an exec, from argv[0] on. */
void ninja_run_init(struct ninja_run *run, struct slice path, struct slice arguments);
void ninja_run_deinit(struct ninja_run *run);

/* Each of these appends the frame as log text to `frames`, if the target is found. */

void job_targets_add_for_make(struct job_files files, const struct make_job *job, struct buffer *frames);
/** The process is a child of that ninja, and is stopped at its exec in `folder`. */
void job_targets_add_for_ninja(struct job_files files, struct ninja_run *run, struct slice folder,
                               struct slice arguments, struct buffer *frames);
/** The process has the npm script `script` in its environment, and is stopped at its exec in `folder`. */
void job_targets_add_for_npm(struct job_files files, struct slice script, struct slice folder,
                             struct slice arguments, struct buffer *frames);

/* What a run shows of source files. It lets the gate distinguish a new file from one that is now rebuilt. */
#pragma once
#include "steps/run_set.h"

/** A value of run_set.objects. Its key is from sources_object_name(). */
struct object_file {
	bool was_compiled; /* otherwise the runs only used an object file that was there before */
};

/** For a step that names a source file: the part of the name that its object file shares, such as "parser". */
struct slice sources_object_name(const struct step *step);
/** The argument that names the script or source file of its label; or empty. */
struct slice sources_subject(const struct exec *exec);
/** Notes the source file that an exec of `step` compiles, or else the object files among its arguments. */
void sources_add_exec(struct run_set *set, struct step *step, const struct exec *exec);
void sources_finish_run(struct run_set *set);
/** Whether the runs used, without compiling it, the object file that a step of other runs makes. */
bool sources_was_reused(const struct run_set *set, const struct step *step);

/* What a run shows of source files. It lets the gate distinguish a new file from one that is now rebuilt. */
#pragma once
#include "steps/run_set.h"

/** A value of run_set.objects. Its key is from sources_object_name(). */
struct object_file {
	bool was_compiled; /* otherwise the runs only used an object file that was there before */
};

/** "parser" for "src/parser.c", "parser.o", CMake's "parser.c.o" and Automake's "libx_la-parser.lo". */
struct slice sources_object_name(struct slice path);
/** Notes the source file that an exec of `step` compiles, and the object files among its arguments. */
void sources_add_exec(struct run_set *set, struct step *step, const struct exec *exec);
/** Whether the runs used the object file of this source file without compiling it. */
bool sources_was_reused(const struct run_set *set, struct slice source);

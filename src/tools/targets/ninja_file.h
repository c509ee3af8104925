/*
 * Reads a build.ninja, and expands the command of each build statement as ninja does.
 *
 * It keeps one scope for all files, and uses the values that variables have at the statement. Where ninja would
 * differ, the command merely matches no job.
 */
#pragma once
#include "tools/targets.h"

/** The slices last only during the call that receives it. */
struct ninja_statement {
	struct slice file; /* absolute */
	uint32_t line;
	struct slice command, first_output;
	struct slice pool;          /* only one that runs a single job at a time */
	struct slice object_folder; /* CMake's variable OBJECT_DIR */
};

typedef void ninja_visitor(void *context, const struct ninja_statement *statement);

/** Visits each statement that has a command. It stops early in files that are too large or expand too much. */
void ninja_file_read(struct build_files files, struct slice folder, struct slice name, ninja_visitor *visit,
                     void *context);

/* Finds the package that cargo or npm runs a command for. */
#pragma once
#include "model/exec.h"
#include "tools/tool.h"

enum package_variable {
	VARIABLE_CARGO_PACKAGE,
	VARIABLE_NPM_PACKAGE,
	VARIABLE_NPM_HOOK,
	PACKAGE_VARIABLE_COUNT,
};

/** Each name ends with "=". */
extern const char *const package_variables[PACKAGE_VARIABLE_COUNT];

/** As in struct exec_context. */
struct package {
	struct slice name, hook;
};

/** `values` is by enum package_variable. A process inherits `inherited_order` from its parent, or else has
 * false. */
struct package package_of_variables(const struct buffer *values, bool *inherited_order);

/**
 * Ends the label of a build script or an install hook with its package, since these have the same name in every
 * package. `tool` is that of the command inside any wrappers, and may be NULL.
 */
void package_add_to_label(struct buffer *label, const struct exec *exec, const struct tool *tool);

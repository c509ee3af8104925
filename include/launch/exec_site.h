/* The one place that stands for an exec's launch: the innermost frame in the user's own code, in any language.
 */
#pragma once
#include "base/error.h"
#include "launch/resolved_launches.h"

struct exec_site {
	struct source_location location;   /* empty where nothing, or only an address, is known */
	const struct script_frame *script; /* if it is a script's line */
	struct call call;                  /* if it is native; otherwise its frame is NULL */
	bool is_own; /* false: `call`, if there is one, is only the best of a library or a system program */
};

/** Either may be NULL. */
struct exec_site exec_site_choose(const struct script_stack *script, const struct resolved_stack *stack);

/** With native stacks, call this for each exec and then resolved_launches_resolve(). NULL does nothing. */
const struct resolved_stack *exec_site_request(struct resolved_launches *launches, const struct exec *exec);
/** With NULL for `launches`, only a script's line is found. */
struct exec_site exec_site_of(struct resolved_launches *launches, const struct exec *exec);

/** The folder in which the exec's root started, or empty. It walks to the root, so ask once for a whole run. */
struct slice exec_site_home(const struct exec *exec);
/** Appends a path, relative to `home` if it lies in or beside that folder. Different files stay different. */
void exec_site_add_path(struct buffer *out, struct slice path, struct slice home);
/** Appends "FILE:LINE", or without a line the script's file or the native function. False unless `is_own`. */
bool exec_site_add_name(struct buffer *out, const struct exec_site *site, struct slice home);

/** Why a log has no sites at all, and how to get one that has. */
NEVER_NULL MUST_CHECK struct error *exec_site_explain_absence(const struct log_facts *facts);

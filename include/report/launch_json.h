/* Where an exec was started, in JSON. Ancestors repeat, so each stack is rendered once. */
#pragma once
#include "base/buffer.h"
#include "base/idmap.h"
#include "format/json.h"
#include "launch/exec_site.h"

/** Set `launches`, which may be NULL, and zero the rest. */
struct launch_json {
	const struct resolved_launches *launches;
	struct idmap frames; /* struct buffer, by the address of a resolved stack */
	struct buffer text;
};

void launch_json_deinit(struct launch_json *writer);
/** `launch` and `replaced`, as JSON text that starts with a comma, valid until the next call. Empty without
 * native stacks. */
struct slice launch_json_members(struct launch_json *writer, const struct exec *exec);

/** The value of an exec's `script`: its frames, or null. */
json_t *launch_script_json(const struct exec *exec);
/** The value of an exec's `site`. With `launches`, which may be NULL, lines of compiled programs count too. */
json_t *launch_site_json(const struct resolved_launches *launches, const struct exec *exec);
json_t *launch_call_json(const struct call *call);

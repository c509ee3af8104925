/* The `launch` and `replaced` members of an exec's JSON. Ancestors repeat, so each stack is rendered once. */
#pragma once
#include "base/buffer.h"
#include "base/idmap.h"
#include "launch/resolved_launches.h"

/** Set `launches`, which may be NULL, and zero the rest. */
struct launch_json {
	const struct resolved_launches *launches;
	struct idmap frames; /* struct buffer, by the address of a resolved stack */
	struct buffer text;
};

void launch_json_deinit(struct launch_json *writer);
/** JSON text that starts with a comma, valid until the next call. Empty without native stacks. */
struct slice launch_json_members(struct launch_json *writer, const struct exec *exec);

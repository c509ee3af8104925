#include "ownership.h"

#include "label/label.h"
#include "tools/command.h"
#include "tools/paths.h"
#include "tools/tool_options.h"

/* The script that an interpreter was given. Empty if it runs code from its arguments or its standard input. */
static struct slice script_of(const struct forest *forest, uint32_t exec)
{
	struct slice subject = forest_subject(forest, exec);
	if (!subject.length || slice_starts_with(subject, "-"))
		return SLICE("");
	struct slice rest = label_subject_onwards(forest->execs.items[exec].exec), script;
	return slice_split(&rest, '\0', &script) ? script : SLICE("");
}

const struct tool *ownership_tool_of(const struct forest *forest, uint32_t exec)
{
	const struct tool *tool = forest_tool(forest, exec);
	struct slice script = tool_is_interpreter(tool) ? script_of(forest, exec) : SLICE("");
	return script.length ? tool_find(slice_basename(script)) : tool;
}

/* Judges by the program alone, for children whose line the log does not record. */
static bool runs_users_commands(const struct forest *forest, uint32_t exec, bool is_users)
{
	const struct tool *tool = forest_tool(forest, exec);
	struct tool_command command = tool_command_of(forest->execs.items[exec].exec);
	if (tool_has_role(tool, ROLE_GENERATED) || path_is_packaging_rules(command.path))
		return false;
	if (tool->label == LABEL_WRAPPER || tool_has_role(tool, ROLE_RUNS_GIVEN_COMMAND))
		return is_users;
	/* In a recorded log, a command without a line may as well come from an installed makefile that is included.
	 */
	if (tool_has_role(tool, ROLE_READS_MAKEFILE))
		return is_users && exec_context(forest->execs.items[exec].exec)->jobs.source == JOB_SOURCE_UNKNOWN &&
		       !tool_has_any_mark(command.arguments, tool->generated_marks);
	if (!tool_is_interpreter(tool))
		return !tool->names && !path_is_installed(command.path);
	struct slice script = script_of(forest, exec);
	if (!script.length)
		return is_users && !(tool->shown && tool_find_option(tool, command.arguments, tool->shown, NULL));
	return !path_is_installed(script) && !tool_has_role(tool_find(slice_basename(script)), ROLE_GENERATED);
}

static bool is_users_line(const struct script_frame *frame)
{
	/* CMake and Meson write the commands for a target themselves, so its definition does not count. */
	if (!script_frame_is_maintained(frame) || frame->language == SCRIPT_CMAKE ||
	    frame->language == SCRIPT_MESON)
		return false;
	/* Logs of the first release have no flags for these. */
	return !path_is_installed(frame->file) &&
	       !tool_has_role(tool_find(slice_basename(frame->file)), ROLE_GENERATED);
}

static bool has_users_line(const struct script_stack *script)
{
	for (uint32_t i = 0; i < script->count; i++)
		if (is_users_line(&script->frames[i]))
			return true;
	return false;
}

bool *ownership_find(const struct forest *forest)
{
	const struct attribution *attribution = &forest->attribution;
	bool *is_users = xcalloc(forest->execs.count, sizeof(*is_users));
	AUTO_FREE bool *leads_users = xcalloc(forest->execs.count, sizeof(*leads_users));
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		uint32_t above = attribution->above[i];
		if (above == FOREST_NONE)
			is_users[i] = true;
		else if (attribution->shim[above] != FOREST_NONE)
			is_users[i] = attribution->shim[i] == FOREST_NONE && is_users[attribution->shim[above]];
		else if (exec_context(node->exec)->script)
			is_users[i] = has_users_line(exec_context(node->exec)->script);
		else
			is_users[i] = exec_env_script(node->exec) ? is_users[above] : leads_users[above];
		if (node->first_child != FOREST_NONE || node->successor != FOREST_NONE)
			leads_users[i] = runs_users_commands(forest, i, is_users[i]);
	}
	return is_users;
}

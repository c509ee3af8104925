#include "job_targets.h"

#include "../log_lines.h"
#include "tools/tool_options.h"

static struct slice read_text(void *context, struct slice path)
{
	const struct job_files *files = context;
	const struct script_file *file = script_files_get_large(files->cache, files->pid, path);
	return file ? (struct slice){file->text, file->length} : SLICE("");
}

static void add_frame(struct job_files files, const struct target_definition *definition, uint8_t flags,
                      struct buffer *frames)
{
	if (!definition->name.length && !flags)
		return;
	struct script_file *file = script_files_get_large(files.cache, files.pid, buffer_slice(&definition->file));
	struct script_frame frame = {definition->language, .function = buffer_slice(&definition->name)};
	if (file)
		frame = script_frame_in(definition->language, file, definition->line, frame.function);
	/* A generated file that no finder knows, such as the build.ninja of GN, only gives the target its name. */
	if (frame.flags & SCRIPT_GENERATED)
		frame = (struct script_frame){definition->language, .function = frame.function};
	frame.flags |= flags | SCRIPT_DEFINITION | (definition->is_implicit ? SCRIPT_GENERATED : 0);
	log_lines_describe_script_frame(frames, &frame);
}

void job_targets_add_for_make(struct job_files files, const struct make_job *job, struct buffer *frames)
{
	CLEANUP(target_definition_deinit) struct target_definition definition = {0};
	targets_find_for_make((struct build_files){read_text, &files}, job, &definition);
	add_frame(files, &definition, 0, frames);
}

/* Returns the command of `sh -c COMMAND` or `sh -c -- COMMAND`, or an empty slice. */
static struct slice shell_command_of(struct slice arguments)
{
	struct slice program, word;
	if (!slice_split(&arguments, '\0', &program) || !slice_split(&arguments, '\0', &word) ||
	    !slice_is(word, "-c"))
		return SLICE("");
	while (slice_split(&arguments, '\0', &word))
		if (!slice_is(word, "--"))
			return word;
	return SLICE("");
}

void ninja_run_init(struct ninja_run *run, struct slice path, struct slice arguments)
{
	const struct tool *tool = tool_find(slice_basename(path));
	struct slice name = SLICE("build.ninja"), program;
	if (!tool_is(tool, "ninja") || !slice_split(&arguments, '\0', &program))
		return;
	tool_find_option(tool, arguments, "-f", &name);
	buffer_add(&run->file_name, name);
}

void ninja_run_deinit(struct ninja_run *run)
{
	buffer_deinit(&run->file_name);
	ninja_build_destroy(run->build);
}

void job_targets_add_for_ninja(struct job_files files, struct ninja_run *run, struct slice folder,
                               struct slice arguments, struct buffer *frames)
{
	struct slice command = shell_command_of(arguments), name = buffer_slice(&run->file_name);
	AUTO_FREE char *path = xasprintf("/proc/%d/%s/%.*s", (int)files.pid,
	                                 slice_starts_with(name, "/") ? "root" : "cwd", SLICE_ARGS(name));
	struct stat status;
	if (!command.length || stat(path, &status) != 0)
		return;
	/* ninja starts over without an exec when its first job has written the file again. */
	struct build_files reader = {read_text, &files};
	if (!run->build || memcmp(&status.st_ctim, &run->changed_at, sizeof(run->changed_at)) != 0) {
		ninja_build_destroy(run->build);
		run->build = ninja_build_read(reader, folder, name);
		run->changed_at = status.st_ctim;
	}
	CLEANUP(target_definition_deinit) struct target_definition definition = {.language = SCRIPT_NINJA};
	targets_find_for_ninja(reader, run->build, command, &definition);
	add_frame(files, &definition, ninja_build_pool_of(run->build, command).length ? SCRIPT_POOLED : 0, frames);
}

void job_targets_add_for_npm(struct job_files files, struct slice script, struct slice folder,
                             struct slice arguments, struct buffer *frames)
{
	struct slice command = shell_command_of(arguments);
	CLEANUP(target_definition_deinit) struct target_definition definition = {0};
	if (command.length)
		targets_find_for_npm((struct build_files){read_text, &files}, folder, script, command, &definition);
	add_frame(files, &definition, 0, frames);
}

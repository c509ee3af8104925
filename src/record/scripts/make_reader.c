/* Finds the line of a recipe, or the $(shell), that GNU make is forking for. */
#include "job_targets.h"
#include "make_recipe.h"
#include "script_reader.h"

/* How far up the stack the job that is being started is looked for. */
#define MAX_CALLER_WORDS 256
#define MAX_COMMAND_BYTES (2 << 20)
#define MAX_CANNED_BYTES (64 << 10)
#define MAX_STACK_BYTES (16 << 20)

/* Offsets in make's structures. A recipe starts with its location: a file, a line and a command index. */
enum {
	TARGET_RECIPE = 32,
	TARGET_NEEDED_BY = 96,
	LOCATION_LINE = 8,
	LOCATION_COMMAND_INDEX = 16,
	RECIPE_COMMANDS = 32,
	RECIPE_COUNT = 48,
	RECIPE_PREFIX = 50,
};

/* In the order of the `symbols` of make_reader. */
enum make_symbol {
	MAKE_VERSION,
	MAKE_READING_FILE,
	MAKE_EXPANDING_VARIABLE,
	MAKE_NOT_PARALLEL,
};

struct make_job_layout {
	const char *version;
	uint32_t environment, target, expanded_commands, commands_begun;
};

static const struct make_job_layout job_layouts[] = {
    {"4.2", 16, 8, 32, 48},
    {"4.3", 8, 40, 56, 72},
    {"4.4", 8, 40, 56, 72},
};

static bool is_on_stack(const struct script_fork *fork, uint64_t address)
{
	return address - fork->registers.stack_pointer < MAX_STACK_BYTES;
}

static uint8_t pool_flag(const struct script_fork *fork)
{
	return peek_u32(fork->peek, script_address_of(fork, MAKE_NOT_PARALLEL)) ? SCRIPT_POOLED : 0;
}

static bool check_make(const struct script_fork *fork, struct buffer *why)
{
	struct make_job_layout *layout = fork->layout;
	AUTO_BUFFER struct buffer text = {0};
	if (!peek_string(fork->peek, script_pointer_in(fork, MAKE_VERSION), SCRIPT_MAX_VERSION_BYTES, &text))
		return false;
	/* 4.4.1 is a release of 4.4, but 4.4.90 leads up to the next one. */
	struct slice version = buffer_slice(&text), release = version;
	if (release.length == strlen("4.4.1") && release.data[3] == '.')
		release.length = 3;
	for (size_t i = 0; i < COUNT_OF(job_layouts); i++)
		if (slice_is(release, job_layouts[i].version))
			*layout = job_layouts[i];
	if (!layout->version)
		script_report_unknown_version(why, version, job_layouts[0].version,
		                              job_layouts[COUNT_OF(job_layouts) - 1].version);
	return layout->version;
}

/* make has split the command into arguments, or passed it to a shell, so only letters and digits are compared.
 */
static void add_letters(struct buffer *out, struct slice text)
{
	char *at = buffer_reserve(out, text.length), *start = at;
	for (size_t i = 0; i < text.length; i++)
		if (shell_signature_add(0, text.data[i]))
			*at++ = text.data[i];
	out->length += (size_t)(at - start);
}

static bool has_letters_of(struct slice letters, struct slice text)
{
	AUTO_BUFFER struct buffer wanted = {0};
	add_letters(&wanted, text);
	return !wanted.length || memmem(letters.data, letters.length, wanted.data, wanted.length);
}

/* Empty evidence matches any arguments. */
static bool command_matches(struct slice evidence, struct slice arguments)
{
	struct slice rest = arguments, program, option = SLICE(""), last = SLICE(""), next;
	if (!evidence.length || !slice_split(&rest, '\0', &program))
		return !evidence.length;
	if (has_letters_of(evidence, slice_between(slice_basename(program).data, slice_end(arguments))))
		return true;
	while (slice_split(&rest, '\0', &next)) {
		option = last;
		last = next;
	}
	return slice_starts_with(option, "-") && has_letters_of(evidence, last);
}

static void add_candidate(const struct script_fork *fork, struct slice command)
{
	AUTO_BUFFER struct buffer evidence = {0};
	buffer_add_char(&evidence, ' ');
	add_letters(&evidence, command);
	site_candidates_add(fork->candidates, buffer_slice(&evidence));
}

/* make changes folder for -C before it reads anything, and never again. */
static struct script_file *find_file(const struct script_fork *fork, uint64_t location)
{
	AUTO_BUFFER struct buffer name = {0}, path = {0};
	if (!peek_string(fork->peek, peek_u64(fork->peek, location), SCRIPT_MAX_NAME_BYTES, &name))
		return NULL;
	buffer_add_path(&path, fork->folder, buffer_slice(&name));
	return script_files_get(fork->files, fork->tid, buffer_slice(&path));
}

static struct slice line_at(struct script_file *file, uint32_t line)
{
	struct slice text = script_file_from_line(file, line);
	return make_recipe_take_line(&text, &(uint32_t){0});
}

static uint32_t count_commands(struct peek *peek, uint64_t recipe)
{
	return peek_u32(peek, recipe + RECIPE_COUNT) & UINT16_MAX;
}

/* Under .ONESHELL a single command holds all the lines, and only the first line is used. */
static bool read_command(struct peek *peek, uint64_t recipe, uint32_t index, struct buffer *out)
{
	uint64_t address = peek_u64(peek, peek_u64(peek, recipe + RECIPE_COMMANDS) + index * sizeof(uint64_t));
	bool is_read = peek_string(peek, address, MAX_COMMAND_BYTES, out);
	struct slice text = buffer_slice(out);
	out->length = make_recipe_take_line(&text, &(uint32_t){0}).length;
	return is_read;
}

/* Returns the line of a recipe's command, or 0 if that is not certain. */
static uint32_t find_command_line(struct peek *peek, struct script_file *file, uint64_t recipe, uint32_t index)
{
	AUTO_BUFFER struct buffer own = {0}, first = {0}, other = {0};
	uint32_t count = count_commands(peek, recipe), line = peek_u32(peek, recipe + LOCATION_LINE), distance;
	if (index >= count || !read_command(peek, recipe, index, &own) || !read_command(peek, recipe, 0, &first))
		return 0;
	struct recipe_command command = {buffer_slice(&own), buffer_slice(&first),
	                                 .prefix = (char)peek_u8(peek, recipe + RECIPE_PREFIX)};
	for (uint32_t i = 0; i < count; i++) {
		if (!read_command(peek, recipe, i, &other))
			return 0;
		if (i != index && make_recipe_is_duplicate(buffer_slice(&other), command.text, command.prefix))
			++*(i < index ? &command.duplicates_before : &command.duplicates_after);
	}
	if (make_recipe_find(script_file_from_line(file, line), &command, &distance))
		return line + distance;
	/* A rule that $(eval) made has the line of the expansion that made it. */
	struct slice text = line_at(file, line);
	bool is_expansion = slice_starts_with(slice_trim(text), "$") && text.data[0] != command.prefix;
	return is_expansion && !slice_find(text, ";") ? line : 0;
}

/*
 * make splits a line that expands to several commands in place, as it runs them. So the whole allocation is
 * read, provided that the word before it looks like a glibc malloc() size.
 */
static bool read_expanded_line(struct peek *peek, uint64_t address, struct buffer *out)
{
	if (!peek_string(peek, address, MAX_COMMAND_BYTES, out))
		return false;
	uint64_t size = (peek_u64(peek, address - sizeof(size)) & ~UINT64_C(7)) - sizeof(size);
	size_t first = out->length, rest = size > first && size <= MAX_CANNED_BYTES ? size - first : 0;
	if (rest && peek_bytes(peek, address + first, buffer_reserve(out, rest), rest))
		out->length += rest;
	return true;
}

/* A built-in rule has no file or line. The makefile whose rule needs the target stands for it. */
static void add_built_in_rule(const struct script_fork *fork, uint64_t target, struct slice name)
{
	struct script_frame frame = {SCRIPT_MAKE, .function = name};
	for (int i = 0; i < MAKE_JOB_MAX_TARGETS && !frame.file.length; i++) {
		target = peek_u64(fork->peek, target + TARGET_NEEDED_BY);
		struct script_file *file = find_file(fork, peek_u64(fork->peek, target + TARGET_RECIPE));
		if (file)
			frame = script_frame_in(SCRIPT_MAKE, file, 0, name);
	}
	frame.flags |= SCRIPT_DEFINITION | pool_flag(fork);
	site_candidates_add_frame(fork->candidates, frame);
}

static void add_definition(const struct script_fork *fork, uint64_t target, struct script_file *file,
                           uint32_t line)
{
	struct make_job job = {
	    fork->folder, slice_from_string(file->path), {file->text, file->length}, line_at(file, line)};
	struct buffer names[MAKE_JOB_MAX_TARGETS] = {0};
	for (; job.target_count < MAKE_JOB_MAX_TARGETS; target = peek_u64(fork->peek, target + TARGET_NEEDED_BY)) {
		struct buffer *name = &names[job.target_count];
		if (!peek_string(fork->peek, peek_u64(fork->peek, target), SCRIPT_MAX_NAME_BYTES, name))
			break;
		job.targets[job.target_count++] = buffer_slice(name);
	}
	job_targets_add_for_make((struct job_files){fork->files, fork->tid}, &job, &fork->candidates->callers);
	for (size_t i = 0; i < MAKE_JOB_MAX_TARGETS; i++)
		buffer_deinit(&names[i]);
}

/*
 * The job that make is starting is not on any list yet, but the calling functions hold a pointer to it.
 * Returns false if `job` is not that pointer.
 */
static bool add_job(const struct script_fork *fork, uint64_t job)
{
	const struct make_job_layout *layout = fork->layout;
	struct peek *peek = fork->peek;
	/* A job is on the heap. The arguments of posix_spawn(), on the stack, can look like one. */
	if (!could_be_pointer(job) || is_on_stack(fork, job))
		return false;
	uint32_t begun = peek_u32(peek, job + layout->commands_begun);
	uint64_t target = begun && begun <= UINT16_MAX ? peek_u64(peek, job + layout->target) : 0;
	uint64_t recipe = could_be_pointer(target) ? peek_u64(peek, target + TARGET_RECIPE) : 0;
	if (!could_be_pointer(recipe) || begun > count_commands(peek, recipe) ||
	    !could_be_pointer(peek_u64(peek, job + layout->environment)) ||
	    !could_be_pointer(peek_u64(peek, recipe + RECIPE_COMMANDS)))
		return false;
	AUTO_BUFFER struct buffer name = {0}, command = {0};
	uint64_t commands = peek_u64(peek, job + layout->expanded_commands);
	if (!peek_string(peek, peek_u64(peek, target), SCRIPT_MAX_NAME_BYTES, &name) ||
	    !read_expanded_line(peek, peek_u64(peek, commands + (begun - 1) * sizeof(uint64_t)), &command))
		return false;

	add_candidate(fork, buffer_slice(&command));
	struct script_file *file = find_file(fork, recipe);
	if (!file) {
		add_built_in_rule(fork, target, buffer_slice(&name));
		return true;
	}
	uint32_t line = find_command_line(peek, file, recipe, begun - 1);
	struct script_frame frame = script_frame_in(SCRIPT_MAKE, file, line, buffer_slice(&name));
	frame.flags |= pool_flag(fork);
	site_candidates_add_frame(fork->candidates, frame);
	if (file->flags & SCRIPT_GENERATED)
		add_definition(fork, target, file, line);
	return true;
}

/*
 * A variable keeps only the location of its latest `+=`, so the command must be written on that line. With
 * `is_only_line`, no line uses the variable: make expands an exported one for the environment of each job.
 */
static void add_variable_definition(const struct script_fork *fork, uint64_t location, bool is_only_line)
{
	struct script_file *file = find_file(fork, location);
	uint32_t line = peek_u32(fork->peek, location + LOCATION_LINE);
	struct slice text = file ? line_at(file, line) : SLICE("");
	const char *call = slice_find(text, "shell");
	if (!call)
		return;
	/* A plain assignment holds the variable's whole value, even where references hide the command's words. */
	if ((is_only_line || text.data[0] != '\t') && !slice_find(text, "+="))
		site_candidates_add(fork->candidates, SLICE(""));
	else
		add_candidate(fork, slice_between(call, slice_end(text)));
	site_candidates_add_frame(fork->candidates, script_frame_in(SCRIPT_MAKE, file, line, SLICE("")));
}

/*
 * Adds the line that is being expanded. It belongs either to a makefile that is being read, whose location is
 * on the stack, or to a recipe.
 */
static void add_expansion(const struct script_fork *fork, uint64_t location)
{
	struct script_file *file = find_file(fork, location);
	if (!file)
		return;
	uint32_t index = peek_u32(fork->peek, location + LOCATION_COMMAND_INDEX);
	uint32_t line = !is_on_stack(fork, location) ? find_command_line(fork->peek, file, location, index)
	                : index                      ? 0
	                                             : peek_u32(fork->peek, location + LOCATION_LINE);
	struct slice text = line_at(file, line);
	if (slice_find(text, "$") || slice_find(text, "!=")) {
		site_candidates_add_fallback(fork->candidates, SLICE(""));
		site_candidates_add_frame(fork->candidates, script_frame_in(SCRIPT_MAKE, file, line, SLICE("")));
	}
}

static void read_make(const struct script_fork *fork)
{
	uint64_t expanded_location = script_pointer_in(fork, MAKE_READING_FILE);
	if (expanded_location) {
		add_expansion(fork, expanded_location);
		uint64_t variable = peek_u64(fork->peek, script_pointer_in(fork, MAKE_EXPANDING_VARIABLE));
		add_variable_definition(fork, variable, !fork->candidates->list.count);
		return;
	}
	/* The nearest pointer is the right one. Stale pointers to other jobs lie further up the stack. */
	for (size_t i = 0; i < MAX_CALLER_WORDS; i++)
		if (add_job(fork, peek_caller_word(fork->peek, &fork->registers, i)))
			return;
}

const struct script_reader make_reader = {
    .name = "GNU make",
    .layout_size = sizeof(struct make_job_layout),
    .needs_registers = true,
    .symbols = {"version_string", "reading_file", "expanding_var", "not_parallel"},
    .check = check_make,
    .read = read_make,
    .matches = command_matches,
};

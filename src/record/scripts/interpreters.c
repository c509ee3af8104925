#include "interpreters.h"

#include <elf.h>
#include <stdio.h>

#include "../proc.h"
#include "../stacks/regions.h"
#include "tools/tool.h"

static const struct script_reader *const readers[] = {&bash_reader, &make_reader, &python_reader, &zsh_reader,
                                                      &dash_reader};

void interpreters_deinit(struct interpreters *interpreters)
{
	for (struct interpreter *one = map_first(&interpreters->by_identity); one; one = map_next(one)) {
		free(one->layout);
		free(one->path);
		buffer_deinit(&one->why_unreadable);
	}
	map_deinit(&interpreters->by_identity);
	buffer_deinit(&interpreters->scratch);
}

static enum script_recognition find_symbols(struct elf_tables *file, const char *const *names,
                                            uint64_t *addresses)
{
	for (size_t i = 0; i < SCRIPT_MAX_SYMBOLS && names[i]; i++)
		if (!(addresses[i] = elf_tables_address(file, names[i])))
			return SCRIPT_OTHER_PROGRAM;
	return SCRIPT_RECOGNISED;
}

static void recognise(struct interpreter *interpreter, struct elf_tables *file)
{
	for (size_t i = 0; i < COUNT_OF(readers) && !interpreter->reader; i++) {
		free(interpreter->layout);
		interpreter->layout = xcalloc(1, readers[i]->layout_size);
		interpreter->recognition = readers[i]->recognise
		                               ? readers[i]->recognise(file, interpreter->layout)
		                               : find_symbols(file, readers[i]->symbols, interpreter->symbols);
		if (interpreter->recognition != SCRIPT_OTHER_PROGRAM)
			interpreter->reader = readers[i];
	}
	interpreter->file = elf_tables_summary(file);
	if (interpreter->reader &&
	    (interpreter->file.machine == EM_NONE || interpreter->file.machine != PEEK_MACHINE))
		buffer_add_string(&interpreter->why_unreadable, "only native 64-bit x86 and Arm programs can be read");
}

static struct interpreter *inspect(struct interpreters *interpreters, const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
	                       (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
	size_t known = map_count(&interpreters->by_identity);
	struct interpreter *interpreter =
	    map_obtain(&interpreters->by_identity, SLICE_OF_BYTES(identity), sizeof(*interpreter));
	if (map_count(&interpreters->by_identity) > known) {
		AUTO_ELF_TABLES struct elf_tables *file = elf_tables_open(path);
		recognise(interpreter, file);
	}
	return interpreter;
}

static struct interpreter *find_in_libraries(struct interpreters *interpreters, pid_t pid, uint64_t *bias)
{
	proc_read(pid, "maps", &interpreters->scratch);
	struct slice rest = buffer_slice(&interpreters->scratch), line;
	while (slice_split(&rest, '\n', &line)) {
		struct region region;
		bool is_executable;
		if (!region_parse(line, &region, &is_executable) || region.offset ||
		    !slice_starts_with(region.path, "/"))
			continue;
		AUTO_FREE char *path = region_reachable_path(&region, pid);
		struct interpreter *interpreter = inspect(interpreters, path);
		if (!interpreter || interpreter->recognition != SCRIPT_RECOGNISED)
			continue;
		if (!interpreter->path)
			interpreter->path = slice_dup(region.path);
		*bias = region.start - interpreter->file.first_address;
		return interpreter;
	}
	return NULL;
}

static uint64_t find_entry(struct interpreters *interpreters, pid_t pid)
{
	proc_read(pid, "auxv", &interpreters->scratch);
	uint64_t pair[2];
	for (size_t at = 0; at + sizeof(pair) <= interpreters->scratch.length; at += sizeof(pair)) {
		memcpy(pair, interpreters->scratch.data + at, sizeof(pair));
		if (pair[0] == AT_ENTRY)
			return pair[1];
	}
	return 0;
}

static struct interpreter *inspect_program(struct interpreters *interpreters, pid_t pid)
{
	return inspect(interpreters, proc_path(pid, "exe").text);
}

static void note_path(struct interpreters *interpreters, struct interpreter *interpreter, pid_t pid)
{
	if (!interpreter->path && proc_read_link(proc_path(pid, "exe"), &interpreters->scratch))
		interpreter->path = slice_dup(buffer_slice(&interpreters->scratch));
}

struct interpreter *interpreters_find(struct interpreters *interpreters, pid_t pid, uint64_t *bias)
{
	struct interpreter *interpreter = inspect_program(interpreters, pid);
	if (!interpreter || !interpreter->reader)
		return NULL;
	if (interpreter->recognition == SCRIPT_IN_LIBRARY)
		return find_in_libraries(interpreters, pid, bias);
	note_path(interpreters, interpreter, pid);
	uint64_t entry = find_entry(interpreters, pid);
	*bias = entry - interpreter->file.entry;
	return entry || interpreter->why_unreadable.length ? interpreter : NULL;
}

/* Returns the first operand if the command line is that of an interpreter, or else an empty slice. */
static struct slice script_of(struct slice arguments)
{
	struct slice word = SLICE("");
	while (slice_split(&arguments, '\0', &word) && slice_is(slice_basename(word), "busybox"))
		continue;
	const struct tool *tool = tool_find(slice_basename(word));
	if (!tool_has_role(tool, ROLE_SHELL) && (tool->label != LABEL_SCRIPT || tool_is(tool, "java")))
		return SLICE("");
	while (slice_split(&arguments, '\0', &word) && !slice_is(word, "-c"))
		if (!slice_starts_with(word, "-"))
			return word;
	return SLICE("");
}

void interpreters_note_if_unreadable(struct interpreters *interpreters, struct script_files *files, pid_t pid,
                                     struct slice folder)
{
	proc_read(pid, "cmdline", &interpreters->scratch);
	struct slice name = script_of(buffer_slice(&interpreters->scratch));
	struct interpreter *interpreter = name.length ? inspect_program(interpreters, pid) : NULL;
	if (!interpreter || interpreter->reader || interpreter->why_unreadable.length)
		return;
	AUTO_FREE char *path =
	    xasprintf("%.*s/%.*s", SLICE_ARGS(name.data[0] == '/' ? SLICE("") : folder), SLICE_ARGS(name));
	script_files_trim(files);
	const struct script_file *script = script_files_get(files, pid, slice_from_string(path));
	if (!script || script->flags)
		return;
	note_path(interpreters, interpreter, pid);
	buffer_add_string(
	    &interpreter->why_unreadable,
	    "only bash, dash, zsh, GNU make and CPython can be read, and only with their usual symbols");
}

void interpreters_add_notes(const struct interpreters *interpreters, struct strings *notes)
{
	for (struct interpreter *one = map_first(&interpreters->by_identity); one; one = map_next(one)) {
		if (!one->path || !one->why_unreadable.length)
			continue;
		AUTO_FREE char *kind = one->reader ? xasprintf(" (%s)", one->reader->name) : xstrdup("");
		strings_addf(notes, "no script lines from %s%s, because %s", one->path, kind,
		             buffer_string(&one->why_unreadable));
	}
}

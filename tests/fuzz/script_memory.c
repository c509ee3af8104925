/*
 * The readers of interpreters, on a memory that answers each read with the next bytes of the input. That starts
 * over when it runs out, so its lists have no end. Run it from the top folder, for the scripts that it names.
 */
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "record/scripts/bash_state.h"
#include "record/scripts/dash_state.h"
#include "record/scripts/python_layout.h"

#define BASE 0x100000
#define SAMPLES "tests/data/scripts/"
/* dash's reader finds a script by the descriptor that it is open on. */
#define SCRIPT_DESCRIPTOR 100

enum answer {
	FIRST_POINTER = 0x80,
	UNREADABLE = 0xfd,
	RAW_BYTES,
	MINUS_ONE,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct slice input;
static size_t consumed;

static uint8_t next_byte(void)
{
	return (uint8_t)input.data[consumed++ % input.length];
}

/* These three stand in for record/memory.c. */

void memory_reset(struct memory *memory, pid_t tid)
{
	memory->tid = tid;
}

void memory_deinit(struct memory *memory)
{
	(void)memory;
}

bool memory_read(struct memory *memory, uint64_t address, void *out, size_t size)
{
	static const char *const strings[] = {"BASH_SOURCE",
	                                      "FUNCNAME",
	                                      "BASH_LINENO",
	                                      "main",
	                                      "source",
	                                      "eval",
	                                      "exec",
	                                      "command substitution",
	                                      "code",
	                                      "ask",
	                                      "plain",
	                                      "0",
	                                      "3",
	                                      "/bin/true must1",
	                                      "value=$(ask)",
	                                      "( /bin/true must31 )",
	                                      "$(T) must17:inline",
	                                      (SAMPLES "shell/main.sh"),
	                                      (SAMPLES "make/Makefile"),
	                                      "5.2",
	                                      "4.4.1",
	                                      (SAMPLES "zsh/main.zsh"),
	                                      "(anon)"};
	(void)memory, (void)address;
	uint8_t code = next_byte();
	memset(out, 0, size);
	bool is_number = size == 1 || size == sizeof(uint32_t) || size == sizeof(uint64_t);
	if (is_number && code != RAW_BYTES) {
		uint64_t value = code < FIRST_POINTER ? code
		                 : code == MINUS_ONE  ? UINT64_MAX
		                                      : BASE + (code - FIRST_POINTER) * 256U;
		memcpy(out, &value, size);
	} else if (code < COUNT_OF(strings)) {
		memcpy(out, strings[code], MIN(size, strlen(strings[code])));
	} else {
		for (size_t i = 0; i < size && ((((char *)out)[i] = (char)next_byte()) || is_number);)
			i++;
	}
	return code != UNREADABLE;
}

/* What `recognise` would find in a file. Symbols are at the bias itself. */
static void *make_layout(const struct script_reader *reader, uint8_t variant)
{
	void *layout = xcalloc(1, reader->layout_size);
	if (reader == &python_reader)
		*(struct python_layout *)layout = (struct python_layout){8, variant % 4 ? 0 : 8, 7 + variant % 10};
	else if (reader == &dash_reader)
		*(struct dash_layout *)layout =
		    (struct dash_layout){.data = {0, 64}, .code = {0, 4096}, .input_variable_count = 1};
	return layout;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct script_reader *const readers[] = {&bash_reader, &make_reader, &python_reader,
	                                                      &dash_reader, &zsh_reader};
	static struct script_files files;
	if (size < 3)
		return 0;
	if (fcntl(SCRIPT_DESCRIPTOR, F_GETFD) < 0) {
		AUTO_CLOSE int script = open(SAMPLES "shell/main.sh", O_RDONLY | O_CLOEXEC);
		if (dup2(script, SCRIPT_DESCRIPTOR) < 0)
			abort();
	}
	input = (struct slice){(const char *)data + 2, size - 2};
	consumed = 0;

	const struct script_reader *reader = readers[data[0] % COUNT_OF(readers)];
	AUTO_FREE void *layout = make_layout(reader, data[1]);
	AUTO_FREE char *folder = getcwd(NULL, 0);
	AUTO_BUFFER struct buffer why = {0}, for_child = {0}, frames = {0};
	CLEANUP(site_candidates_deinit) struct site_candidates candidates = {0};
	CLEANUP(strings_deinit) struct strings seen = {0};
	strings_addf(&seen, "%s/" SAMPLES "shell/main.sh", folder);
	CLEANUP(map_deinit) struct map by_script = {0};
	struct peek peek = {0};
	struct script_fork fork = {.tid = getpid(),
	                           .is_vfork = data[0] & 0x80,
	                           .peek = &peek,
	                           .registers = {BASE, BASE, {BASE}},
	                           .bias = BASE,
	                           .symbols = (const uint64_t[SCRIPT_MAX_SYMBOLS]){0},
	                           .layout = layout,
	                           .files = &files,
	                           .folder = slice_from_string(folder),
	                           .folders = &(struct script_folders){{folder}, 1},
	                           .seen_scripts = &seen,
	                           .by_script = &by_script,
	                           .started_ns = INT64_MAX,
	                           .for_child = &for_child,
	                           .candidates = &candidates};
	peek_begin(&peek, fork.tid);
	/* Less than the recorder allows, for more runs in a second. */
	peek.budget /= 32;
	/* dash's check is a long search, and its layout holds nothing that has to be valid. */
	if ((reader == &dash_reader && !data[1]) || !reader->check || reader->check(&fork, &why))
		reader->read(&fork);
	site_candidates_select(&candidates, reader->matches, SLICE("/bin/true\0must1\0"), &frames);
	if (frames.length && frames.data[frames.length - 1] != '\n')
		abort();
	script_files_trim(&files);
	return 0;
}

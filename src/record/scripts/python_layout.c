#include "python_layout.h"

#define FIRST_KNOWN 8
#define FIRST_SELF_DESCRIBING 13
#define LAST_KNOWN 15
#define FREE_THREADED_FLAG 16
#define FINAL_RELEASE 0xf
#define RELEASE_CANDIDATE 0xc

/*
 * In the order of enum python_offset. From 3.13 the runtime starts with a table of its own offsets, and these
 * say where in that table each one is.
 */
static const uint32_t known_offsets[LAST_KNOWN - FIRST_KNOWN + 1][PYTHON_OFFSET_COUNT] = {
    {32, 0, 8, 8, 176, 24, 24, 32, 104, 0, 104, 112, 120, 40, 0},
    {32, 0, 8, 8, 176, 24, 24, 32, 104, 0, 104, 112, 120, 40, 0},
    {32, 0, 8, 8, 176, 24, 24, 32, 96, 0, 104, 112, 120, 40, 0},
    {40, 0, 16, 8, 152, 56, 48, 32, 56, 69, 112, 120, 136, 72, 184},
    {40, 0, 72, 8, 136, 56, 8, 0, 56, 70, 112, 120, 136, 68, 192},
    {40, 64, 72, 168, 192, 184, 232, 240, 248, 264, 280, 288, 304, 312, 344},
    {40, 64, 72, 192, 216, 208, 256, 264, 272, 288, 320, 328, 344, 352, 384},
    {40, 64, 72, 192, 240, 208, 320, 328, 336, 352, 384, 392, 408, 416, 448},
};

enum script_recognition python_layout_recognise(struct elf_tables *file, void *layout)
{
	/*
	 * Before 3.11 no variable holds the version, so it is inferred from a function that each version added.
	 */
	static const char *const added_in[] = {"PyConfig_Read", "PyCMethod_New", "PyIter_Send"};
	static const char *const starters[] = {"Py_BytesMain",  "Py_Main",         "_Py_UnixMain",
	                                       "Py_Initialize", "Py_InitializeEx", "Py_InitializeFromConfig"};
	if (!elf_tables_address(file, "Py_GetVersion")) {
		for (size_t i = 0; i < COUNT_OF(starters); i++)
			if (elf_tables_imports(file, starters[i]))
				return SCRIPT_IN_LIBRARY;
		return SCRIPT_OTHER_PROGRAM;
	}
	struct python_layout *python = layout;
	python->runtime = elf_tables_address(file, "_PyRuntime");
	python->version = elf_tables_address(file, "Py_Version");
	for (size_t i = 0; i < COUNT_OF(added_in); i++)
		if (elf_tables_address(file, added_in[i]))
			python->minor_version = FIRST_KNOWN + (int)i;
	/* A Py_TRACE_REFS build has two more pointers at the start of every object. */
	if (elf_tables_address(file, "_Py_PrintReferences"))
		python->runtime = 0;
	return SCRIPT_RECOGNISED;
}

static const char *read_own_offsets(const struct script_fork *fork, struct python_layout *layout)
{
	uint64_t table = fork->bias + layout->runtime;
	char cookie[8];
	if (!peek_bytes(fork->peek, table, cookie, sizeof(cookie)) ||
	    memcmp(cookie, "xdebugpy", sizeof(cookie)) != 0)
		return "it has no table of offsets";
	if (peek_u64(fork->peek, table + FREE_THREADED_FLAG))
		return "free-threaded builds cannot be read";
	for (size_t i = 0; i < PYTHON_OFFSET_COUNT; i++)
		layout->offsets[i] = peek_u32(fork->peek, table + layout->offsets[i]);
	return NULL;
}

bool python_layout_check(const struct script_fork *fork, struct buffer *why)
{
	struct python_layout *layout = fork->layout;
	uint32_t version = 3 << 24 | (uint32_t)layout->minor_version << 16 | FINAL_RELEASE << 4;
	if (layout->version && !peek_bytes(fork->peek, fork->bias + layout->version, &version, sizeof(version)))
		return false;
	unsigned major = version >> 24, minor = version >> 16 & 0xff, level = version >> 4 & 0xf;
	if (major != 3 || minor < FIRST_KNOWN || minor > LAST_KNOWN || level < RELEASE_CANDIDATE) {
		AUTO_FREE char *name = minor
		                           ? xasprintf("%u.%u%s", major, minor, level < RELEASE_CANDIDATE ? "-dev" : "")
		                           : xstrdup("3.7 or older");
		script_report_unknown_version(why, slice_from_string(name), "3.8", "3.15");
		return false;
	}
	layout->minor_version = (int)minor;
	memcpy(layout->offsets, known_offsets[minor - FIRST_KNOWN], sizeof(layout->offsets));
	const char *problem = !layout->runtime                 ? "this build lays out its objects in another way"
	                      : minor >= FIRST_SELF_DESCRIBING ? read_own_offsets(fork, layout)
	                                                       : NULL;
	if (problem)
		buffer_add_string(why, problem);
	return !problem;
}

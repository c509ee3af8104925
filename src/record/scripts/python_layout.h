/* Recognises CPython, and knows where each version keeps its threads, frames and code. */
#pragma once
#include "script_reader.h"

/** Each names a structure and then the field whose offset it is. */
enum python_offset {
	RUNTIME_INTERPRETERS,
	INTERPRETER_NEXT,
	INTERPRETER_THREADS,
	THREAD_NEXT,
	THREAD_ID,
	THREAD_FRAME,
	FRAME_CALLER,
	FRAME_CODE,
	FRAME_INSTRUCTION,
	FRAME_OWNER,
	CODE_FILE,
	CODE_NAME,
	CODE_LINE_TABLE,
	CODE_FIRST_LINE,
	CODE_BYTECODE,
	PYTHON_OFFSET_COUNT,
};

struct python_layout {
	uint64_t runtime, version; /* the addresses of variables */
	int minor_version;
	uint32_t offsets[PYTHON_OFFSET_COUNT];
};

enum script_recognition python_layout_recognise(struct elf_tables *file, void *layout);
bool python_layout_check(const struct script_fork *fork, struct buffer *why);

/*
 * Identifies the interpreter that a process runs by the symbols of its binaries, each of which is inspected
 * once.
 */
#pragma once
#include "base/map.h"
#include "script_reader.h"

/** A program or a shared library. */
struct interpreter {
	const struct script_reader *reader; /* NULL if the binary is not an interpreter */
	enum script_recognition recognition;
	void *layout;
	char *path;
	struct elf_summary file;
	uint64_t symbols[SCRIPT_MAX_SYMBOLS];
	bool is_checked;
	struct buffer why_unreadable; /* empty if it can be read */
};

/** All zeroes is an empty one. */
struct interpreters {
	struct map by_identity;
	struct buffer scratch;
};

void interpreters_deinit(struct interpreters *interpreters);
/** Returns the interpreter that a process runs, or NULL. `bias` receives its load address. */
struct interpreter *interpreters_find(struct interpreters *interpreters, pid_t pid, uint64_t *bias);
/**
 * The process is forking, and interpreters_find() found nothing. If it is an interpreter without a reader that
 * runs a script of the user's, it will get a note. `folder` is the one in which it started.
 */
void interpreters_note_if_unreadable(struct interpreters *interpreters, struct script_files *files, pid_t pid,
                                     struct slice folder);
/** Adds a note for each interpreter that forked and could not be read. */
void interpreters_add_notes(const struct interpreters *interpreters, struct strings *notes);

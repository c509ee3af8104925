/*
 * The file that a recording goes to.
 * Unlike other outputs it is written incrementally, so that it survives a killed recorder.
 */
#pragma once
#include <zstd.h>

#include "base/error.h"
#include "base/slice.h"

struct log_file {
	const char *path; /* borrowed */
	int descriptor;
	bool is_regular, is_new, has_begun;
	bool is_private;
	ZSTD_CCtx *compressor; /* NULL unless the name ends in .zst */
	int write_errno;       /* of the first failure; nothing is written after it */
};

/** Makes sure that the file can be written, and changes nothing in it yet. */
MUST_CHECK struct error *log_file_open(struct log_file *file, const char *path, bool is_private);
/** The first bytes replace what the file held. Even a compressed file can be read right after each write. */
void log_file_write(struct log_file *file, struct slice bytes);
/** Ends the log, and fails if any write has failed. */
MUST_CHECK struct error *log_file_finish(struct log_file *file);
/** Fails if the path no longer leads to the file that was written. */
MUST_CHECK struct error *log_file_check_path(const struct log_file *file);
/** Removes a file that log_file_open() created, unless it `was_used`. */
void log_file_close(struct log_file *file, bool was_used);

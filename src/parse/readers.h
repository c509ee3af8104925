/* The two ways of reading a run, and what they share. */
#pragma once
#include "assembler.h"
#include "input/blocks.h"
#include "parse/parser.h"

#define HOW_TO_RECORD "`strace -f -ttt -o trace.log COMMAND`"

/** One file or pipe, in log.c. */
MUST_CHECK struct error *read_log(const char *path, const struct parse_request *request,
                                  struct log_facts *facts);
/** A file per task, in task_files.c. */
MUST_CHECK struct error *read_task_files(const struct run *run, const struct parse_request *request,
                                         struct log_facts *facts);

/** Copies what is known from the layout into the facts. Fails if the request needs timestamps that it lacks. */
MUST_CHECK struct error *reader_adopt_layout(const struct layout *layout, const char *name,
                                             const struct parse_request *request, struct log_facts *facts);
/** Whether every system call has to be parsed. The layout has been adopted. */
bool reader_wants_calls(const struct parse_request *request, const struct log_facts *facts);
/** Notes how the block ended. Fails if the line after it, which has number `next_line`, is past the limit. */
MUST_CHECK struct error *reader_check_block(const struct block *block, const char *name, uint64_t next_line,
                                            struct log_facts *facts);
/** Ends the assembler's work and completes the facts. */
void reader_finish(struct assembler *assembler, enum clock_style clock, struct log_facts *facts);

/* not_a_log.c */

/** Fails on text that looks enough like a log to be misread as one; `start` is its first block. */
MUST_CHECK struct error *reader_refuse_lookalike(const char *name, struct slice start);
/** The error for input without a single strace line; `start` is its first block. */
MUST_CHECK struct error *reader_reject(const char *name, struct slice start);

/*
 * What a person would call an exec, the same from run to run: "cc1 parser.c", "python3 gen.py", "git status".
 * Labels are raw bytes from the log: escape them like any other such text.
 */
#pragma once
#include "base/buffer.h"
#include "model/exec.h"

/** Replaces the contents of `out` with the label, and returns them. */
struct slice label_of(const struct exec *exec, struct buffer *out);
/** Whether the two execs are equal in everything that label_of() reads. */
bool label_has_same_inputs(const struct exec *a, const struct exec *b);
/** Like label_of() for a call that is not an exec of the model. Each argument is followed by a NUL. */
struct slice label_of_call(struct slice path, struct slice arguments, struct buffer *out);
/** Like label_of() for the program alone, which is how the label starts. Cheap enough to call on every exec. */
struct slice label_program(const struct exec *exec, struct buffer *out);
/** The index of the argument that distinguishes this exec from others of its program, such as a source file;
 * else 0. */
size_t label_subject_index(const struct exec *exec);
/** The arguments from that index on, each followed by a NUL. */
struct slice label_subject_onwards(const struct exec *exec);
/** Whether the subject is what a compiler or an assembler translates, also through a wrapper such as ccache. */
bool label_names_source(const struct exec *exec);
/** Appends the base name of `path`, with * for each part that looks made up for one run. */
void label_add_name(struct buffer *out, struct slice path);

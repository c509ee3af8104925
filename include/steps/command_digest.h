/* A digest of a program's options, with which the gate detects that a step's arguments changed. */
#pragma once
#include "base/buffer.h"
#include "model/exec.h"

/**
 * Leaves out whatever differs between two runs of one command: secrets, folders, the names of files, and words
 * that look generated. It errs towards "the same". Stored baselines hold these digests, so the method must not
 * change.
 */
uint32_t command_digest(const struct exec *exec, struct buffer *scratch);

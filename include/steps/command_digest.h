/* A digest of how a program was told to work, by which a baseline tells that a step's arguments changed. */
#pragma once
#include "base/buffer.h"
#include "model/exec.h"

/**
 * Leaves out whatever differs between two runs of one command: secrets, folders, the names of files, and words
 * that look generated. It errs towards "the same". Stored baselines hold these digests, so the method must not
 * change.
 */
uint32_t command_digest(const struct exec *exec, struct buffer *scratch);

/*
 * Recognises the call and system call instructions that precede the addresses in a valid stack, on x86 and
 * 64-bit Arm.
 */
#pragma once
#include "symbol/elf.h"

bool code_is_supported(const struct elf_file *file);

/* These return false for an unsupported architecture. */
bool code_follows_call(const struct elf_file *file, uint64_t address);
bool code_follows_system_call(const struct elf_file *file, uint64_t address);
/** Whether this is the stub to which a signal handler returns. */
bool code_is_signal_return(const struct elf_file *file, uint64_t address);

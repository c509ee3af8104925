/* Recognises the few instructions that stand next to the addresses of a true stack: x86 and 64-bit Arm. */
#pragma once
#include "symbol/elf.h"

bool code_is_understood(const struct elf_file *file);

/* All of these are false for a machine that is not understood. */
bool code_follows_call(const struct elf_file *file, uint64_t address);
bool code_follows_system_call(const struct elf_file *file, uint64_t address);
/** Whether this is the stub to which a signal handler returns. */
bool code_is_signal_return(const struct elf_file *file, uint64_t address);

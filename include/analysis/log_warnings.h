/* Warnings about what a log lacks, each with the strace flags to use next time. */
#pragma once
#include "base/vector.h"
#include "model/model.h"

/** The cheapest strace command that records all that is needed. It is escaped for a printf format. */
#define ADVICE_LEAN_STRACE "`strace -f -ttt --seccomp-bpf -e trace=%%process -s 4096 -o LOG COMMAND`"

void log_warnings_collect(const struct summary *summary, struct strings *warnings);
/** Only the warnings that are about lines and times, and not about execs. */
void log_warnings_collect_on_reading(const struct log_facts *log, struct strings *warnings);

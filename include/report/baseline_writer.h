/* Writes a baseline file, sorted and a line for each run and each label. docs/gate-files.md describes it. */
#pragma once
#include <stdio.h>

#include "steps/run_set.h"

void baseline_write(const struct run_set *set, FILE *out);

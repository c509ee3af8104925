/*
 * Reads a stored baseline. docs/gate-files.md describes the file;
 * every version that was ever written must load.
 */
#pragma once
#include "steps/run_set.h"

#define BASELINE_KIND "exectime baseline"
#define BASELINE_VERSION 1

/** Whether a file that starts with these bytes is meant as a baseline rather than a log. */
bool baseline_is_likely(struct slice start);
/** A stricter test, which no other JSON passes. */
bool baseline_names_its_kind(struct slice start);
/** Adds the file's runs to `set`, which after a failure is only fit for run_set_deinit(). */
MUST_CHECK struct error *baseline_parse(const char *name, struct slice text, struct run_set *set);

/* The JSON document of `report` and `tree`. docs/formats.md describes it. */
#pragma once
#include "format/json.h"
#include "launch/resolved_launches.h"
#include "model/model.h"

/** Writes the totals and the warnings, and opens the array `key`. */
struct json_stream exec_json_begin(FILE *out, const struct summary *summary, const struct strings *warnings,
                                   const char *key);
/** One exec, without `launch`. Every time is null unless the log is `timed`. `launches` may be NULL. */
json_t *exec_json_create(const struct exec *exec, bool timed, const struct resolved_launches *launches);
/** "exit", "signal", "exec" or "unknown". */
const char *exec_end_name(struct fate fate);

/* Causes of time as people read them, and as JSON. */
#pragma once
#include "analysis/cause_times.h"
#include "format/escape.h"
#include "format/json.h"

/** Appends "network 127.0.0.1:5432", or just "timer". A file is named as from `home`. Raw bytes. */
void cause_text_add(struct buffer *out, enum cause cause, struct slice on, struct slice home);

/**
 * Appends "CPU 70%, network 127.0.0.1:53 28%", for a sorted list. Each cause comes once, with the file or peer
 * that has most of its time, and small ones are left out. `add_quoted` is buffer_add(), or one of escape.h.
 */
void cause_text_add_shares(struct buffer *out, const struct cause_times *times, struct slice home,
                           escape_function *add_quoted);
/** Appends the largest of those that is known, with its share unless that is nearly all. Raw bytes. */
void cause_text_add_main(struct buffer *out, const struct cause_times *times, struct slice home);
/** An array of objects, in which the time has the name `time_key`. */
json_t *cause_text_json(const struct cause_times *times, const char *time_key);

/* Reads the recorder's `wait` and `blocked` lines, which say what a process was blocked on. */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"
#include "event/event.h"

/**
 * `cur` holds the line's keys. False if the line is damaged. `*pid` is TID_UNNAMED for a kind of wait that only
 * a later release knows, which the caller skips.
 */
bool wait_notes_parse(struct cursor cur, int32_t *pid, struct wait_evidence *evidence);
/** Fills in an EVENT_BLOCKED, whose `on` is kept in `text`. False if the line is damaged. */
bool wait_notes_parse_blocked(struct cursor cur, struct buffer *text, struct event *event);

/*
 * The places that a new process may have come from, kept from its fork to its exec.
 *
 * At a fork an interpreter often has several commands left that the child could go on to run. Each is a choice,
 * with evidence to hold against the exec's arguments. A site is logged only if all choices that fit agree.
 */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "event/script.h"

#define SITE_MAX_CHOICES 256

struct site_choice {
	size_t evidence_start, frames_start, end; /* in `bytes` */
	bool is_fallback;
};

/** All zeroes is an empty one. Frames are kept as the ends of their log lines. */
struct site_choices {
	VECTOR(struct site_choice) list;
	struct buffer bytes;
	struct buffer callers; /* the outer frames, which are the same for all */
	bool is_overfull;      /* some were lost, so there is no site */
};

typedef bool site_evidence_test(struct slice evidence, struct slice arguments);

void site_choices_deinit(struct site_choices *choices);

/** Starts a choice. If it fits but has no frames, there is no site. */
void site_choices_add(struct site_choices *choices, struct slice evidence);
/** Starts a choice that counts only if no other fits. */
void site_choices_add_fallback(struct site_choices *choices, struct slice evidence);
/** Adds a frame to the latest choice, innermost first. */
void site_choices_add_frame(struct site_choices *choices, struct script_frame frame);
/** Adds a frame outside those of every choice, innermost first. */
void site_choices_add_caller(struct site_choices *choices, struct script_frame frame);

/** Appends the frames that the arguments settle on, if any, to `frames`. Without `fits`, every choice does. */
void site_choices_settle(const struct site_choices *choices, site_evidence_test *fits, struct slice arguments,
                         struct buffer *frames);

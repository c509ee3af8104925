/*
 * The places that a new process may have come from, kept from its fork to its exec.
 *
 * At a fork an interpreter often has several commands left that the child could go on to run. Each is a
 * candidate, with evidence to check against the exec's arguments. A site is logged only if all candidates that
 * match agree.
 */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "event/script.h"

#define SITE_MAX_CANDIDATES 256

struct site_candidate {
	size_t evidence_start, frames_start, end; /* in `bytes` */
	bool is_fallback;
};

/** All zeroes is an empty one. Frames are stored as log text, without the start of their lines. */
struct site_candidates {
	VECTOR(struct site_candidate) list;
	struct buffer bytes;
	struct buffer callers; /* the outer frames, which are the same for all */
	bool has_overflowed;   /* some candidates were dropped, so no site is certain */
};

typedef bool site_evidence_test(struct slice evidence, struct slice arguments);

void site_candidates_deinit(struct site_candidates *candidates);

/** Starts a candidate. If it matches but has no frames, the exec gets no site. */
void site_candidates_add(struct site_candidates *candidates, struct slice evidence);
/** Starts a candidate that is considered only if no ordinary one matches. */
void site_candidates_add_fallback(struct site_candidates *candidates, struct slice evidence);
/** Adds a frame to the latest candidate, innermost first. */
void site_candidates_add_frame(struct site_candidates *candidates, struct script_frame frame);
/** Adds an outer frame that all candidates share, innermost first. */
void site_candidates_add_caller(struct site_candidates *candidates, struct script_frame frame);

/**
 * Appends to `frames` the frames of the candidates that match the arguments, if they all agree. If `matches`
 * is NULL, every candidate matches.
 */
void site_candidates_select(const struct site_candidates *candidates, site_evidence_test *matches,
                            struct slice arguments, struct buffer *frames);

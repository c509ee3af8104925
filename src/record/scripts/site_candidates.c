#include "site_candidates.h"

#include "../log_lines.h"

#define MAX_BYTES (4 << 20)

void site_candidates_deinit(struct site_candidates *candidates)
{
	VECTOR_FREE(&candidates->list);
	buffer_deinit(&candidates->bytes);
	buffer_deinit(&candidates->callers);
	*candidates = (struct site_candidates){0};
}

static void add_candidate(struct site_candidates *candidates, struct slice evidence, bool is_fallback)
{
	size_t start = candidates->bytes.length, end = start + evidence.length;
	candidates->has_overflowed |= candidates->list.count == SITE_MAX_CANDIDATES || end > MAX_BYTES;
	if (candidates->has_overflowed)
		return;
	buffer_add(&candidates->bytes, evidence);
	VECTOR_PUSH(&candidates->list, {start, end, end, is_fallback});
}

void site_candidates_add(struct site_candidates *candidates, struct slice evidence)
{
	add_candidate(candidates, evidence, false);
}

void site_candidates_add_fallback(struct site_candidates *candidates, struct slice evidence)
{
	add_candidate(candidates, evidence, true);
}

void site_candidates_add_frame(struct site_candidates *candidates, struct script_frame frame)
{
	if (candidates->has_overflowed)
		return;
	log_lines_describe_script_frame(&candidates->bytes, &frame);
	candidates->list.items[candidates->list.count - 1].end = candidates->bytes.length;
}

void site_candidates_add_caller(struct site_candidates *candidates, struct script_frame frame)
{
	log_lines_describe_script_frame(&candidates->callers, &frame);
}

static struct slice part(const struct site_candidates *candidates, size_t start, size_t end)
{
	return slice_drop(slice_take(buffer_slice(&candidates->bytes), end), start);
}

void site_candidates_select(const struct site_candidates *candidates, site_evidence_test *matches,
                            struct slice arguments, struct buffer *frames)
{
	struct slice agreed = SLICE("");
	bool has_match = candidates->has_overflowed;
	for (int wants_fallback = 0; wants_fallback <= 1 && !has_match; wants_fallback++) {
		VECTOR_EACH(candidate, &candidates->list) {
			if (candidate->is_fallback != wants_fallback ||
			    (matches &&
			     !matches(part(candidates, candidate->evidence_start, candidate->frames_start), arguments)))
				continue;
			struct slice own = part(candidates, candidate->frames_start, candidate->end);
			if (has_match && !slice_equals(own, agreed))
				return;
			agreed = own;
			has_match = true;
		}
	}
	if (agreed.length) {
		buffer_add(frames, agreed);
		buffer_add(frames, buffer_slice(&candidates->callers));
	}
}

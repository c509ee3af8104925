/* The fixed words of each kind of finding. */
#pragma once
#include "tree/findings.h"

struct finding_words {
	const char *name; /* in JSON */
	/* The sentence that follows the finding's time. The count and its noun go between `before` and `after`. */
	const char *before, *one, *many, *after;
	/* A template for finding_remedy.c; NULL where that file chooses one. */
	const char *remedy;
};

extern const struct finding_words finding_words[FINDING_KIND_COUNT];

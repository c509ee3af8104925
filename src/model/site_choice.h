/* Chooses an exec's site and target from its frames. docs/scripts.md describes the rules. */
#pragma once
#include "event/script.h"

/** Returns the frame that is the site, or NULL if `inherited`, which may be NULL too, is better than all. */
const struct script_frame *site_choice_frame(const struct script_stack *stack,
                                             const struct script_frame *inherited);
/** Returns the target that the frames name, or else `inherited`. */
struct slice site_choice_target(const struct script_stack *stack, struct slice inherited);

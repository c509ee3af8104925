/* Cuts a forest down to one exec, those that replaced it, and all that they started. */
#pragma once
#include "tree/forest.h"

/** Leaves the lists of children, siblings and successors stale. */
void forest_narrow(struct forest *forest, uint32_t exec);

/* Gives each exec of a forest its label, on several cores where there are many. */
#pragma once
#include "tree/forest.h"

/** Fills in `labels`, `label_text` and each exec's `label`. */
void forest_labels_assign(struct forest *forest);

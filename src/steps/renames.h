/* Joins each step that has vanished with the new step that it became. */
#pragma once
#include "steps/match.h"

/** Each match has one side or both. A joined step takes the place of its new side. */
void renames_join(struct matches *matches, enum match_purpose purpose);

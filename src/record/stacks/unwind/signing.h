/*
 * Hides from libunwind the unwind rules that say that a return address is signed, as on 64-bit Arm.
 *
 * Release 1.6 fails on such a rule and then guesses, and later ones need a callback whose place in the
 * interface varies. Without the rule, every release returns the signed address, which the walk then masks.
 */
#pragma once
#include "library.h"

/** Adds the addresses of such rules in the entry that libunwind has just decoded with its rules. */
void signing_find_rules(struct memory *memory, const unw_proc_info_t *entry, struct addresses *rules);
/** Replaces those of the rules that lie in a word, which was read at `address`, with rules that do nothing. */
void signing_hide_rules(const struct addresses *rules, uint64_t address, unw_word_t *word);

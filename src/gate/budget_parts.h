/* What budget.c and budget_limits.c share. */
#pragma once
#include "gate/budget.h"

static inline bool budget_rule_is_limit(const struct budget_rule *rule)
{
	return rule->kind <= BUDGET_FORBID;
}

/** Also notes in the rule that it has matched. */
bool budget_rule_matches(struct budget *budget, struct budget_rule *rule, const struct budget_subject *subject);
/** NULL does nothing. */
void budget_tally_destroy(struct budget_tally *tally);

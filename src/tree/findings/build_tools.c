/* Finds work inside build tools that their user can avoid: configure checks, bookkeeping, uncached
 * dependencies. */
#include "ownership.h"
#include "tally.h"
#include "tools/paths.h"
#include "tools/tool_options.h"

/* Even with a full cache, a configure script compiles three or four programs to try the compiler. */
#define MIN_CHECKS 5

/* Appends the checks that the exec ran, and returns the span from the start of the first to the end of the
 * last. */
static struct span list_checks(const struct forest *forest, uint32_t exec, const struct tool *tool,
                               struct indexes *checks)
{
	struct span span = {0};
	for (uint32_t child = forest->execs.items[exec].first_child; child != FOREST_NONE;
	     child = forest->execs.items[child].next_sibling) {
		const struct tool *checker = forest_tool(forest, child);
		bool can_compile = checker->label == LABEL_COMPILER || checker->label == LABEL_WRAPPER ||
		                   tool_has_role(checker, ROLE_HAS_TARGETS);
		if (!can_compile || !forest_starts_process(forest, child) ||
		    !tool_has_any_mark(exec_arguments(forest->execs.items[child].exec), tool->check_marks))
			continue;
		struct span life = forest_life_of(forest, child);
		span = (struct span){checks->count ? span.start_ns : life.start_ns, life.end_ns};
		VECTOR_PUSH(checks, child);
	}
	return span;
}

void find_configure(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct indexes checks = {0};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (forest->execs.items[i].first_child == FOREST_NONE)
			continue;
		const struct tool *tool = ownership_tool_of(forest, i);
		if (!tool->check_marks)
			continue;
		checks.count = 0;
		struct span span = list_checks(forest, i, tool, &checks);
		search->is_explained[i] |= checks.count > 0;
		if (checks.count < MIN_CHECKS)
			continue;
		struct tally *tally = tally_for(search, FINDING_CONFIGURE, tool);
		uint32_t key = tally_group(search, i);
		tally_count_parts(tally, key, i, &checks);
		tally_add_span(tally, key, span);
	}
	VECTOR_FREE(&checks);
	finders_explain_descendants(search);
}

static struct tally *choose_overhead(struct finding_search *search, uint32_t exec)
{
	const struct tool *tool = forest_tool(search->forest, exec);
	struct slice arguments = exec_arguments(search->forest->execs.items[exec].exec);
	if (search->is_explained[exec])
		return NULL;
	if (tool_has_any_mark(arguments, tool->bookkeeping_marks))
		return tally_for(search, FINDING_GENERATOR, tool);
	struct slice folder = exec_context(search->forest->execs.items[exec].exec)->cwd;
	bool is_in_dependency = tool->dependency_marks && (path_is_installed(folder) || path_is_in_package(folder));
	return is_in_dependency || tool_has_any_mark(arguments, tool->dependency_marks)
	           ? tally_for(search, FINDING_DEPENDENCIES, tool)
	           : NULL;
}

void find_build_overheads(struct finding_search *search)
{
	tally_path(search, choose_overhead);
}

/* Names the group of each exec and each segment of the path, by label, phase, folder or site. */
#include "tree/grouping.h"

#include "../indexes.h"
#include "build_jobs.h"
#include "phases.h"
#include "tree/shims.h"

/* Phases that share a label are named with their arguments if they take over 1/N of the run. */
#define LONG_PHASE_DIVISOR 20
/* A tree may be 100,000 wrappers deep. */
#define MAX_WRAPPERS_NAMED 1000

static uint32_t group_named(struct grouping *grouping, struct slice name, enum blame_kind kind)
{
	uint32_t *number = map_obtain(&grouping->numbers, name, sizeof(*number)); /* from 1 */
	if (!*number) {
		VECTOR_PUSH(&grouping->named, {map_key(number), kind});
		*number = (uint32_t)grouping_count(grouping);
	}
	return *number - 1;
}

uint32_t grouping_add_leftovers(struct grouping *grouping, struct slice name)
{
	VECTOR_PUSH(&grouping->named, {name, BLAME_OTHER});
	return (uint32_t)grouping_count(grouping) - 1;
}

static bool has_long_self_time(const struct forest *forest, uint32_t exec)
{
	return forest->execs.items[exec].exec->self_ns > forest_elapsed_ns(forest) / LONG_PHASE_DIVISOR;
}

/* For the own time of an exec whose children have groups of their own. */
static uint32_t group_of_itself(struct grouping *grouping, uint32_t exec, struct buffer *name)
{
	if (grouping->named.count >= MAX_WRAPPERS_NAMED && !has_long_self_time(grouping->forest, exec))
		return group_named(grouping, SLICE("(other wrappers)"), BLAME_OTHER);
	name->length = 0;
	buffer_add_char(name, '(');
	buffer_add(name, forest_exec_label(grouping->forest, exec));
	buffer_add_string(name, " itself)");
	return group_named(grouping, buffer_slice(name), BLAME_OTHER);
}

static uint32_t group_of_shim(struct grouping *grouping, uint32_t shim, struct buffer *name)
{
	const struct forest *forest = grouping->forest;
	name->length = 0;
	buffer_add(name, shims_manager(forest, shim));
	buffer_add_string(name, name->length ? " shim, before " : "shim, before ");
	buffer_add(name, forest_program(forest, forest->execs.items[shim].label));
	buffer_add_string(name, " started");
	return group_named(grouping, buffer_slice(name), BLAME_SHIM);
}

/* A shim inside a phase stays in it. */
static void regroup_shims(struct grouping *grouping, struct buffer *name)
{
	const uint32_t *shim_of = grouping->forest->attribution.shim;
	for (uint32_t i = 0; i < grouping->forest->execs.count; i++) {
		uint32_t shim = shim_of[i];
		if (shim != FOREST_NONE && (!grouping->phase_of || grouping->phase_of[shim] == FOREST_NONE))
			grouping->group_of[i] = shim == i ? group_of_shim(grouping, shim, name) : grouping->group_of[shim];
	}
}

static void group_by_label(struct grouping *grouping, struct buffer *name)
{
	for (uint32_t i = 0; i < grouping->forest->execs.count; i++)
		grouping->group_of[i] = grouping->forest->execs.items[i].label;
	regroup_shims(grouping, name);
}

static bool lasts_long(const struct forest *forest, uint32_t exec)
{
	return span_length(forest_life_of(forest, exec)) > forest_elapsed_ns(forest) / LONG_PHASE_DIVISOR;
}

static uint32_t group_of_phase(struct grouping *grouping, uint32_t head, bool shares_label, struct buffer *name)
{
	const struct forest *forest = grouping->forest;
	struct slice target = build_jobs_own_target(forest, head);
	if (target.length)
		return group_named(grouping, target, BLAME_PHASE);
	name->length = 0;
	buffer_add(name, forest_exec_label(forest, head));
	if (exec_has_role(forest, head, ROLE_HAS_TARGETS) || (shares_label && lasts_long(forest, head)))
		phases_add_words(forest, head, name);
	return name->length == forest_exec_label(forest, head).length
	           ? forest->execs.items[head].label
	           : group_named(grouping, buffer_slice(name), BLAME_PHASE);
}

static void group_by_phase(struct grouping *grouping, const struct critical_path *path, struct buffer *name)
{
	const struct forest *forest = grouping->forest;
	const uint32_t *head_of = grouping->phase_of = phases_find(forest, path);
	AUTO_FREE uint32_t *long_phases = xcalloc(forest->labels.count, sizeof(*long_phases));
	for (uint32_t i = 0; i < forest->execs.count; i++)
		long_phases[forest->execs.items[i].label] += head_of[i] == i && lasts_long(forest, i);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (head_of[i] == i)
			grouping->group_of[i] =
			    group_of_phase(grouping, i, long_phases[forest->execs.items[i].label] > 1, name);
		else if (head_of[i] == FOREST_NONE)
			grouping->group_of[i] = group_of_itself(grouping, i, name);
	}
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (head_of[i] != FOREST_NONE)
			grouping->group_of[i] = grouping->group_of[head_of[i]];
	regroup_shims(grouping, name);
}

static void group_by_folder(struct grouping *grouping)
{
	for (uint32_t i = 0; i < grouping->forest->execs.count; i++) {
		struct slice folder = exec_context(grouping->forest->execs.items[i].exec)->cwd;
		grouping->is_informative |= folder.length > 0;
		grouping->group_of[i] = folder.length ? group_named(grouping, folder, BLAME_FOLDER)
		                                      : group_named(grouping, SLICE("(folder not known)"), BLAME_OTHER);
	}
}

static void group_by_site(struct grouping *grouping, struct resolved_launches *launches, struct buffer *name)
{
	const struct forest *forest = grouping->forest;
	AUTO_FREE uint32_t *with_native = launches ? attribution_find_sites(forest, launches) : NULL;
	const uint32_t *site_of = launches ? with_native : forest->attribution.site;
	struct slice home = forest_home(forest);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (site_of[i] == i) {
			struct exec_site site = exec_site_of(launches, forest->execs.items[i].exec);
			name->length = 0;
			exec_site_add_name(name, &site, home);
			grouping->group_of[i] = group_named(grouping, buffer_slice(name), BLAME_SITE);
			grouping->is_informative = true;
		} else if (site_of[i] != FOREST_NONE) {
			grouping->group_of[i] = grouping->group_of[site_of[i]];
		} else {
			grouping->group_of[i] = group_named(grouping, SLICE("(no script line)"), BLAME_OTHER);
		}
	}
	/* No line started the outermost script, so its own time gets a row with its name. */
	for (uint32_t i = 0; grouping->is_informative && i < forest->execs.count; i++)
		if (forest->execs.items[i].parent == FOREST_NONE &&
		    grouping_get(grouping, grouping->group_of[i]).kind == BLAME_OTHER)
			grouping->group_of[i] = group_of_itself(grouping, i, name);
}

/* The outermost compiler decides, because the assembler that it runs is given a temporary file. */
static void group_by_source(struct grouping *grouping, struct buffer *name)
{
	const struct forest *forest = grouping->forest;
	struct slice home = forest_home(forest);
	uint32_t none = group_named(grouping, SLICE("(not compiling)"), BLAME_OTHER);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		uint32_t above = forest->attribution.above[i];
		uint32_t *group = &grouping->group_of[i];
		*group = above == FOREST_NONE ? none : grouping->group_of[above];
		if (*group == none && build_jobs_source_folder(forest, i, home, name))
			*group = group_named(grouping, buffer_slice(name), BLAME_SOURCE);
		grouping->is_informative |= *group != none;
	}
}

static void group_by_target(struct grouping *grouping)
{
	const struct forest *forest = grouping->forest;
	uint32_t none = group_named(grouping, SLICE("(no target)"), BLAME_OTHER);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct exec_context *context = exec_context(forest->execs.items[i].exec);
		uint32_t above = forest->attribution.above[i];
		struct slice target = build_jobs_own_target(forest, i);
		/* cargo's unit is the package. It is nearer than any target, unless that is an npm script. */
		if (!target.length)
			target = context->package.length && !context->hook.length ? context->package : context->target;
		grouping->group_of[i] = target.length          ? group_named(grouping, target, BLAME_TARGET)
		                        : above == FOREST_NONE ? none
		                                               : grouping->group_of[above];
		grouping->is_informative |= target.length > 0;
	}
}

static void group_by_program(struct grouping *grouping)
{
	const struct forest *forest = grouping->forest;
	AUTO_FREE uint32_t *by_label = indexes_create_unset(forest->labels.count);
	for (uint32_t label = 0; label < forest->labels.count; label++)
		by_label[label] = group_named(grouping, forest_program(forest, label), BLAME_PROGRAM);
	for (uint32_t i = 0; i < forest->execs.count; i++)
		grouping->group_of[i] = by_label[forest->execs.items[i].label];
}

static bool goes_by_labels(enum grouping_key key)
{
	return key == GROUP_BY_LABEL || key == GROUP_BY_PHASE;
}

void grouping_init(struct grouping *grouping, const struct forest *forest, const struct critical_path *path,
                   enum grouping_key key, struct resolved_launches *launches)
{
	*grouping = (struct grouping){forest, key, indexes_create_unset(forest->execs.count),
	                              .is_informative = goes_by_labels(key) || key == GROUP_BY_PROGRAM,
	                              .label_count = goes_by_labels(key) ? (uint32_t)forest->labels.count : 0};
	AUTO_BUFFER struct buffer name = {0};
	switch (key) {
	case GROUP_BY_LABEL:
		group_by_label(grouping, &name);
		break;
	case GROUP_BY_PHASE:
		group_by_phase(grouping, path, &name);
		break;
	case GROUP_BY_FOLDER:
		group_by_folder(grouping);
		break;
	case GROUP_BY_SITE:
		group_by_site(grouping, launches, &name);
		break;
	case GROUP_BY_SOURCE:
		group_by_source(grouping, &name);
		break;
	case GROUP_BY_TARGET:
		group_by_target(grouping);
		break;
	case GROUP_BY_PROGRAM:
		group_by_program(grouping);
		break;
	}
}

void grouping_deinit(struct grouping *grouping)
{
	free(grouping->group_of);
	free(grouping->phase_of);
	VECTOR_FREE(&grouping->named);
	map_deinit(&grouping->numbers);
	*grouping = (struct grouping){0};
}

struct group grouping_get(const struct grouping *grouping, uint32_t group)
{
	if (group >= grouping->label_count)
		return grouping->named.items[group - grouping->label_count];
	return (struct group){forest_label(grouping->forest, group),
	                      grouping->key == GROUP_BY_PHASE ? BLAME_PHASE : BLAME_LABEL};
}

/* Appends "sed | grep". */
static void add_pipeline_name(struct buffer *out, const struct forest *forest,
                              const struct path_pipeline *pipeline)
{
	uint32_t stage = pipeline->first_process;
	for (uint32_t i = 0; i < pipeline->stage_count; i++, stage = forest->processes.items[stage].next_sibling) {
		uint32_t exec = forest_last_exec(forest, stage);
		buffer_add_string(out, i ? " | " : "");
		buffer_add(out, exec == FOREST_NONE ? SLICE("(subshell)") : forest_exec_label(forest, exec));
	}
}

static bool holds_every_stage(const struct grouping *grouping, uint32_t group,
                              const struct path_pipeline *pipeline)
{
	const struct forest *forest = grouping->forest;
	uint32_t stage = pipeline->first_process;
	for (uint32_t i = 0; i < pipeline->stage_count; i++, stage = forest->processes.items[stage].next_sibling) {
		uint32_t exec = forest_final_program(forest, stage);
		if (exec == FOREST_NONE || grouping->group_of[exec] != group)
			return false;
	}
	return true;
}

uint32_t grouping_of_segment(struct grouping *grouping, const struct critical_path *path, size_t segment)
{
	const struct path_segment *charged = &path->segments.items[segment];
	if (charged->pipeline == PATH_BETWEEN_ROOTS)
		return group_named(grouping, SLICE("(between runs)"), BLAME_OTHER);
	uint32_t group = charged->exec == FOREST_NONE ? FOREST_NONE : grouping->group_of[charged->exec];
	bool names_pipelines = goes_by_labels(grouping->key) || grouping->key == GROUP_BY_PROGRAM;
	if (charged->pipeline != PATH_NO_PIPELINE && names_pipelines &&
	    !holds_every_stage(grouping, group, &path->pipelines.items[charged->pipeline])) {
		AUTO_BUFFER struct buffer name = {0};
		add_pipeline_name(&name, grouping->forest, &path->pipelines.items[charged->pipeline]);
		return group_named(grouping, buffer_slice(&name), BLAME_PIPELINE);
	}
	return group != FOREST_NONE ? group
	                            : group_named(grouping, SLICE("(started before the trace)"), BLAME_OTHER);
}

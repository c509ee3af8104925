#include "steps/sampler.h"

#include "base/duration.h"
#include "base/utf8.h"
#include "label/label.h"
#include "steps/command_digest.h"
#include "steps/sources.h"
#include "tree/causes.h"

#define ANCESTORS_SHOWN 5
#define ANCESTORS_VISITED 32

struct sampler {
	struct run_set *set;
	const struct forest *forest;
	struct recording recording;
	struct step **step_of; /* by exec; NULL for one that was left out */
	struct buffer label, ancestry, scratch;
	struct cause_times causes;
	bool has_folders;
};

struct sampler *sampler_create(struct run_set *set, const struct forest *forest)
{
	struct sampler *sampler = xmalloc(sizeof(*sampler));
	*sampler = (struct sampler){set, forest, .step_of = xcalloc(forest->execs.count, sizeof(struct step *))};
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	free(sampler->step_of);
	VECTOR_FREE(&sampler->causes);
	buffer_deinit(&sampler->label);
	buffer_deinit(&sampler->ancestry);
	buffer_deinit(&sampler->scratch);
	free(sampler);
}

struct slice sampler_label(struct sampler *sampler, const struct exec *exec, size_t *program_length)
{
	const struct forest *forest = sampler->forest;
	uint32_t label = forest->execs.items[forest_index_of(forest, exec)].label;
	struct slice program = forest_program(forest, label);
	sampler->label.length = 0;
	utf8_repair(&sampler->label, program);
	if (program_length)
		*program_length = sampler->label.length;
	utf8_repair(&sampler->label, slice_drop(forest_label(forest, label), program.length));
	return buffer_slice(&sampler->label);
}

struct slice sampler_ancestry(struct sampler *sampler, const struct exec *exec)
{
	const struct forest *forest = sampler->forest;
	const struct forest_exec *execs = forest->execs.items;
	uint32_t labels[ANCESTORS_SHOWN], above = execs[forest_index_of(forest, exec)].parent;
	size_t count = 0;
	/* A recursion, as of make, shows once. */
	for (size_t i = 0; above != FOREST_NONE && i < ANCESTORS_VISITED && count < ANCESTORS_SHOWN; i++) {
		if (count == 0 || execs[above].label != labels[count - 1])
			labels[count++] = execs[above].label;
		above = execs[above].parent;
	}

	struct buffer *out = &sampler->ancestry;
	out->length = 0;
	buffer_add_string(out, above != FOREST_NONE ? "..." : "");
	while (count)
		ancestry_add_label(out, forest_label(forest, labels[--count]));
	return buffer_slice(out);
}

const struct script_frame *sampler_line(const struct sampler *sampler, const struct exec *exec)
{
	return attribution_line(sampler->forest, forest_index_of(sampler->forest, exec));
}

static void note_arguments(struct recording *recording, const struct exec *exec)
{
	struct slice rest = exec_arguments(exec), argument;
	for (size_t i = 0;
	     recording->longest_argument < RUN_SET_LONG_ARGUMENT && slice_split(&rest, '\0', &argument); i++) {
		int64_t length = (int64_t)MIN(argument.length, RUN_SET_LONG_ARGUMENT);
		recording->longest_argument = MAX(recording->longest_argument, length);
		recording->cuts_arguments |= exec_argument_is_cut(exec, i);
	}
}

static void split_self_time(struct sampler *sampler, const struct exec *exec, struct sample *sample)
{
	sample->of[METRIC_TIMER] = sample->of[METRIC_CORE_WAIT] = 0;
	sampler->causes.count = 0;
	if (sample->of[METRIC_SELF] > 0)
		causes_add_exec(&sampler->causes, sampler->forest, forest_index_of(sampler->forest, exec));
	VECTOR_EACH(time, &sampler->causes)
		if (time->cause == CAUSE_TIMER || time->cause == CAUSE_CORE)
			sample->of[time->cause == CAUSE_TIMER ? METRIC_TIMER : METRIC_CORE_WAIT] += time->ns;
}

static struct sample sample_of(struct sampler *sampler, const struct exec *exec)
{
	struct sample sample = {0};
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		sample.of[metric] = metric_of(exec, metric);
	if (sampler->forest->attribution.is_server[forest_index_of(sampler->forest, exec)] &&
	    exec->self_ns != UNKNOWN) {
		sample.left_running_ms = (int32_t)MIN(sample.of[METRIC_SELF] / NS_PER_MS + 1, INT32_MAX);
		sample.of[METRIC_SELF] = 0;
	}
	if (causes_are_known(sampler->forest))
		split_self_time(sampler, exec, &sample);
	return sample;
}

/* The first release did not name a step's package, and often not the command after a shell's -c. */
static struct slice step_label(struct sampler *sampler, const struct exec *exec, size_t *program_length)
{
	struct slice label = sampler_label(sampler, exec, program_length),
	             coarse = step_label_without_package(label);
	const struct run_set *baseline = sampler->set->first_release;
	if (!baseline || map_find(&baseline->steps, label))
		return label;
	const char *option = slice_find(coarse, " -c ");
	if (option && !map_find(&baseline->steps, coarse))
		coarse = slice_between(coarse.data, option + strlen(" -c"));
	return map_find(&baseline->steps, coarse) ? coarse : label;
}

void sampler_leave_out(struct sampler *sampler, const struct exec *exec)
{
	map_intern(&sampler->set->left_out, step_label(sampler, exec, NULL));
	int64_t self_ns = MAX(sample_of(sampler, exec).of[METRIC_SELF], 0);
	sampler->recording.left_out_ns = duration_add(sampler->recording.left_out_ns, self_ns);
}

void sampler_add(struct sampler *sampler, const struct exec *exec)
{
	size_t run = sampler->set->runs.count, program_length;
	struct step *step = run_set_step(sampler->set, step_label(sampler, exec, &program_length), run + 1);
	sampler->step_of[forest_index_of(sampler->forest, exec)] = step;
	step->program_length = (uint32_t)program_length;
	if (step->start_ns == UNKNOWN)
		step->names_source = label_names_source(exec);
	step->start_ns = step->start_ns == UNKNOWN ? exec->start_ns : MIN(step->start_ns, exec->start_ns);

	struct sample sample = sample_of(sampler, exec);
	if (sampler->set->first_release && exec->fate.kind == END_EXEC)
		sample.of[METRIC_MEMORY] = UNKNOWN; /* that release did not know it */
	sample.arguments_digest = command_digest(exec, &sampler->scratch);
	sample_add(&step->samples.items[run], &sample);
	int64_t self_ns = MAX(sample.of[METRIC_SELF], 0);

	run_set_add_place(sampler->set, step, sampler_ancestry(sampler, exec), 1, self_ns);
	script_lines_add(&step->lines, sampler_line(sampler, exec), self_ns);
	sources_add_exec(sampler->set, step, exec);
	note_arguments(&sampler->recording, exec);
	sampler->has_folders |= exec_context(exec)->cwd.length > 0;
}

static void link_waiting_steps(struct sampler *sampler)
{
	const struct forest *forest = sampler->forest;
	for (size_t i = 0; i < forest->execs.count; i++) {
		uint32_t other = forest->attribution.waited_for[i];
		struct step *step = sampler->step_of[i];
		if (other == FOREST_NONE || !step || !sampler->step_of[other] || sampler->step_of[other] == step)
			continue;
		struct step_extras *extras = step_obtain_extras(step);
		extras->first_stage_to_end = sampler->step_of[other];
		extras->in_step_ns = duration_add(
		    extras->in_step_ns, MAX(sample_of(sampler, forest->execs.items[i].exec).of[METRIC_SELF], 0));
	}
}

/* The first release did not count an exec's forks in its CPU time and memory, so those do not compare. */
static void forget_usage_of_forkers(struct sampler *sampler, size_t run)
{
	VECTOR_EACH(process, &sampler->forest->processes) {
		struct step *step = process->owner == FOREST_NONE ? NULL : sampler->step_of[process->owner];
		if (step)
			step->samples.items[run].of[METRIC_CPU] = step->samples.items[run].of[METRIC_MEMORY] = UNKNOWN;
	}
}

void sampler_finish(struct sampler *sampler, const char *name, const struct log_facts *facts, int64_t total_ns,
                    bool is_attach)
{
	struct recording *run = VECTOR_ADD(&sampler->set->runs);
	*run = sampler->recording;
	recording_set_facts(run, facts);
	run->name = xstrdup(name);
	run->total_ns = MAX(total_ns, 0);
	run->start = is_attach ? RUN_START_MISSED : RUN_START_SEEN;
	run->cuts_arguments &= run->longest_argument < RUN_SET_LONG_ARGUMENT;
	run_set_pad(sampler->set);
	link_waiting_steps(sampler);
	sources_finish_run(sampler->set);

	const struct run_set *baseline = sampler->set->first_release;
	/* The first release counted chdir among the calls beyond %process. */
	if (baseline && sampler->has_folders && !facts->from_recorder)
		run->has_other_calls |= baseline->runs.items[0].has_other_calls;
	if (baseline && run->measures_version > 1)
		forget_usage_of_forkers(sampler, sampler->set->runs.count - 1);
}

#include "steps/sampler.h"

#include "analysis/in_step.h"
#include "base/duration.h"
#include "base/utf8.h"
#include "label/label.h"
#include "steps/command_digest.h"

#define REMEMBERED_LABELS 256
#define ANCESTORS_SHOWN 5
#define ANCESTORS_VISITED 32
#define REMEMBERED_SPANS 16
#define REMEMBERED_PARENTS 256

struct long_exec {
	uint32_t parent_id;
	struct in_step_span span;
	const struct step *first_stage;
};

/* The last to be forked among the children of one exec that have ended. */
struct youngest {
	uint32_t parent_id, serial;
};

struct remembered_label {
	uint32_t id;
	size_t program_length;
	struct buffer text;
};

struct sampler {
	struct run_set *set;
	struct recording recording;
	/* Each exec asks for the labels of its ancestors, which are mostly those that the last one asked for. */
	struct remembered_label labels[REMEMBERED_LABELS];
	struct buffer raw, ancestry;
	struct long_exec spans[REMEMBERED_SPANS]; /* a ring of the long execs that ended last */
	size_t span_count;
	bool tells_folders;
	struct map forkers; /* labels, kept only for a set with a `first_release` */
	struct youngest youngest[REMEMBERED_PARENTS];
};

struct sampler *sampler_create(struct run_set *set)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	sampler->set = set;
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	for (size_t i = 0; i < REMEMBERED_LABELS; i++)
		buffer_deinit(&sampler->labels[i].text);
	buffer_deinit(&sampler->raw);
	buffer_deinit(&sampler->ancestry);
	map_deinit(&sampler->forkers);
	free(sampler);
}

struct slice sampler_label(struct sampler *sampler, const struct exec *exec, size_t *program_length)
{
	struct remembered_label *label = &sampler->labels[exec->id % REMEMBERED_LABELS];
	if (label->id != exec->id) {
		label->id = exec->id;
		label->text.length = 0;
		size_t raw_length = label_program(exec, &sampler->raw).length;
		struct slice raw = label_of(exec, &sampler->raw);
		utf8_repair(&label->text, slice_take(raw, raw_length));
		label->program_length = label->text.length;
		utf8_repair(&label->text, slice_drop(raw, raw_length));
	}
	if (program_length)
		*program_length = label->program_length;
	return buffer_slice(&label->text);
}

struct slice sampler_ancestry(struct sampler *sampler, const struct exec *exec)
{
	struct buffer *out = &sampler->ancestry;
	const struct exec *shown[ANCESTORS_SHOWN], *above = exec_parent(exec);
	size_t count = 0;
	/* A recursion, as of make, shows once. */
	for (size_t i = 0; above && i < ANCESTORS_VISITED && count < ANCESTORS_SHOWN; i++) {
		struct slice label = sampler_label(sampler, above, NULL);
		if (count == 0 || !slice_equals(label, buffer_slice(out))) {
			shown[count++] = above;
			out->length = 0;
			buffer_add(out, label);
		}
		above = exec_parent(above);
	}

	out->length = 0;
	buffer_add_string(out, above ? "..." : "");
	while (count) {
		buffer_add_string(out, out->length ? RUN_SET_ANCESTRY_SEPARATOR : "");
		buffer_add(out, sampler_label(sampler, shown[--count], NULL));
	}
	return buffer_slice(out);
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

static void note_pipeline(struct sampler *sampler, const struct exec *exec, struct step *step, int64_t self_ns)
{
	const struct exec *parent = exec_parent(exec);
	if (!parent || exec->duration_ns < IN_STEP_MIN_ROUGH_NS)
		return;
	struct long_exec own = {
	    parent->id, {exec->start_ns, duration_add(exec->start_ns, exec->duration_ns)}, step};
	for (const struct long_exec *other = sampler->spans; other < sampler->spans + REMEMBERED_SPANS; other++)
		if (other->parent_id == own.parent_id &&
		    in_step_roughly(other->span, exec->start_ns, exec->duration_ns))
			own.first_stage = other->first_stage;
	if (own.first_stage != step) {
		struct step_extras *extras = step_obtain_extras(step);
		extras->first_stage_to_end = own.first_stage;
		extras->in_step_ns = duration_add(extras->in_step_ns, self_ns);
	}
	sampler->spans[sampler->span_count++ % REMEMBERED_SPANS] = own;
}

/* Notes an exec's end, and tells whether a sibling that was forked after it has ended already. */
static bool outlived_a_sibling(struct sampler *sampler, const struct exec *exec)
{
	const struct exec *parent = exec_parent(exec);
	if (!parent || exec->fate.kind == END_EXEC || exec->fate.kind == END_UNKNOWN)
		return false;
	struct youngest *youngest = &sampler->youngest[parent->id % REMEMBERED_PARENTS];
	if (youngest->parent_id == parent->id && youngest->serial > exec->process->serial)
		return true;
	*youngest = (struct youngest){parent->id, exec->process->serial};
	return false;
}

/* A server lasts until the run ends or kills it, so its time would stand for that of the steps beside it. */
static bool is_background_server(struct sampler *sampler, const struct exec *exec)
{
	return (outlived_a_sibling(sampler, exec) && fate_is_stop(exec->fate)) || exec->fate.kind == END_UNKNOWN;
}

static struct sample sample_of(struct sampler *sampler, const struct exec *exec)
{
	struct sample sample = {0};
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		sample.of[metric] = metric_of(exec, metric);
	if (is_background_server(sampler, exec) && exec->self_ns != UNKNOWN) {
		sample.left_running_ms = (int32_t)MIN(sample.of[METRIC_SELF] / NS_PER_MS + 1, INT32_MAX);
		sample.of[METRIC_SELF] = 0;
	}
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
	step->program_length = (uint32_t)program_length;
	if (step->start_ns == UNKNOWN)
		step->names_source = label_names_source(exec);
	step->start_ns = step->start_ns == UNKNOWN ? exec->start_ns : MIN(step->start_ns, exec->start_ns);

	struct sample sample = sample_of(sampler, exec);
	if (sampler->set->first_release && exec->fate.kind == END_EXEC)
		sample.of[METRIC_MEMORY] = UNKNOWN; /* that release did not know it */
	sample.arguments_digest = command_digest(exec, &sampler->raw);
	sample_add(&step->samples.items[run], &sample);
	int64_t self_ns = MAX(sample.of[METRIC_SELF], 0);

	run_set_add_place(sampler->set, step, sampler_ancestry(sampler, exec), 1, self_ns);
	script_lines_add(&step->lines, exec, self_ns);
	note_pipeline(sampler, exec, step, self_ns);
	note_arguments(&sampler->recording, exec);
	sampler->tells_folders |= exec_context(exec)->cwd.length > 0;
}

void sampler_note_fork(struct sampler *sampler, const struct exec *exec)
{
	if (sampler->set->first_release)
		map_intern(&sampler->forkers, step_label(sampler, exec, NULL));
}

/* The first release did not count an exec's forks in its CPU time and memory, so those do not compare. */
static void forget_usage_of_forkers(struct sampler *sampler, size_t run)
{
	for (const void *label = map_first(&sampler->forkers); label; label = map_next(label)) {
		struct step *step = map_find(&sampler->set->steps, map_key(label));
		if (step && step->samples.items[run].of[METRIC_COUNT])
			step->samples.items[run].of[METRIC_CPU] = step->samples.items[run].of[METRIC_MEMORY] = UNKNOWN;
	}
}

void sampler_finish(struct sampler *sampler, const char *name, const struct log_facts *facts, int64_t total_ns,
                    bool is_attach)
{
	struct recording *run = VECTOR_ADD(&sampler->set->runs);
	*run = sampler->recording;
	run->name = xstrdup(name);
	run->started_at = facts->epoch_ns < 0 ? UNKNOWN : facts->epoch_ns / NS_PER_SECOND;
	run->total_ns = MAX(total_ns, 0);
	run->millicores = facts->millicores;
	run->start = is_attach ? RUN_START_MISSED : RUN_START_SEEN;
	run->cuts_arguments &= run->longest_argument < RUN_SET_LONG_ARGUMENT;
	run->from_recorder = facts->from_recorder;
	run->has_other_calls = facts->has_other_calls;
	/* To the first release, chdir was such a call. */
	if (sampler->set->first_release && sampler->tells_folders && !facts->from_recorder)
		run->has_other_calls |= sampler->set->first_release->runs.items[0].has_other_calls;
	run->has_stacks = facts->has_stacks;
	run_set_pad(sampler->set);
	if (!recording_is_of_first_release(run))
		forget_usage_of_forkers(sampler, sampler->set->runs.count - 1);
}

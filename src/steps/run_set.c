#include "steps/run_set.h"

/* Steps that are met together mostly share an ancestry, so only the latest few are looked at. */
#define ANCESTRIES_SEARCHED 16

const char *metric_key(enum metric metric)
{
	static const char *const keys[] = {"count",    "self_ns",      "cpu_ns",     "max_rss_bytes",
	                                   "timer_ns", "core_wait_ns", "duration_ns"};
	return keys[metric];
}

int64_t metric_of(const struct exec *exec, enum metric metric)
{
	const int64_t values[] = {1,       exec->self_ns, exec->cpu_ns,     exec->max_rss_bytes,
	                          UNKNOWN, UNKNOWN,       exec->duration_ns};
	return values[metric] == UNKNOWN ? UNKNOWN : MAX(values[metric], 0);
}

void sample_add(struct sample *sum, const struct sample *part)
{
	int64_t path_ns = sum->path_ns + part->path_ns;
	if (!sum->of[METRIC_COUNT]) {
		*sum = *part;
	} else if (part->of[METRIC_COUNT]) {
		for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++) {
			int64_t a = sum->of[metric], b = part->of[metric];
			if (metric == METRIC_MEMORY)
				sum->of[metric] = MAX(a, b);
			else
				sum->of[metric] = duration_add_known(a, b);
		}
		sum->left_running_ms =
		    (int32_t)MIN((int64_t)MAX(sum->left_running_ms, 0) + MAX(part->left_running_ms, 0), INT32_MAX);
		sum->arguments_digest += part->arguments_digest;
	}
	sum->path_ns = path_ns;
}

uint32_t step_arguments_digest(const struct step *step)
{
	const struct sample *first = NULL;
	VECTOR_EACH(sample, &step->samples) {
		if (!sample->of[METRIC_COUNT])
			continue;
		if (first && sample->arguments_digest != first->arguments_digest)
			return 0;
		first = sample;
	}
	return first ? first->arguments_digest : 0;
}

struct step_extras *step_obtain_extras(struct step *step)
{
	if (!step->extras)
		step->extras = xcalloc(1, sizeof(*step->extras));
	return step->extras;
}

const struct step_place *step_next_place(const struct step *step, const struct step_place *place)
{
	if (!place)
		return step->first_place.under ? &step->first_place : NULL;
	if (place == &step->first_place)
		return step->extras ? map_first(&step->extras->places) : NULL;
	return map_next(place);
}

const struct step_place *step_find_place(const struct step *step, const char *under)
{
	if (step->first_place.under && strcmp(step->first_place.under, under) == 0)
		return &step->first_place;
	return step->extras ? map_find(&step->extras->places, slice_from_string(under)) : NULL;
}

struct slice step_label_without_package(struct slice label)
{
	const char *tail = slice_ends_with(label, ")") ? slice_find_last(label, " (") : NULL;
	return tail ? slice_between(label.data, tail) : label;
}

void recording_set_facts(struct recording *run, const struct log_facts *facts)
{
	run->started_at = facts->epoch_ns < 0 ? UNKNOWN : facts->epoch_ns / NS_PER_SECOND;
	run->millicores = facts->millicores;
	run->from_recorder = facts->from_recorder;
	run->has_other_calls = facts->has_other_calls;
	run->has_stacks = facts->has_stacks;
	/* Only the first release's recorder did not log the cores. */
	run->measures_version = facts->from_recorder && facts->millicores == UNKNOWN ? 1 : MEASURES_VERSION;
}

void run_set_deinit(struct run_set *set)
{
	for (struct step *step = map_first(&set->steps); step; step = map_next(step)) {
		free(step->samples.items);
		if (step->extras)
			map_deinit(&step->extras->places);
		free(step->extras);
		free(step->source_path);
		script_lines_deinit(&step->lines);
	}
	map_deinit(&set->left_out);
	map_deinit(&set->objects);
	strings_deinit(&set->ancestries);
	strings_deinit(&set->match);
	strings_deinit(&set->exclude);
	map_deinit(&set->steps);
	VECTOR_EACH(run, &set->runs)
		free(run->name);
	VECTOR_FREE(&set->runs);
}

static void pad_step(struct step *step, size_t run_count)
{
	if (step->samples.count >= run_count)
		return;
	step->samples.items = xreallocarray(step->samples.items, run_count, sizeof(*step->samples.items));
	while (step->samples.count < run_count)
		step->samples.items[step->samples.count++] = (struct sample){0};
}

struct step *run_set_step(struct run_set *set, struct slice label, size_t run_count)
{
	struct step *step = map_obtain(&set->steps, label, sizeof(*step));
	if (!step->samples.count)
		step->start_ns = UNKNOWN;
	pad_step(step, run_count);
	return step;
}

static const char *keep_ancestry(struct strings *kept, struct slice under)
{
	for (size_t i = kept->count; i > 0 && kept->count - i < ANCESTRIES_SEARCHED; i--)
		if (slice_is(under, kept->items[i - 1]))
			return kept->items[i - 1];
	VECTOR_PUSH(kept, slice_dup(under));
	return kept->items[kept->count - 1];
}

void run_set_add_place(struct run_set *set, struct step *step, struct slice under, int64_t count,
                       int64_t self_ns)
{
	struct step_place *place = &step->first_place;
	if (!place->under) {
		place->under = keep_ancestry(&set->ancestries, under);
	} else if (!slice_is(under, place->under)) {
		place = map_obtain(&step_obtain_extras(step)->places, under, sizeof(*place));
		place->under = map_key(place).data;
	}
	place->count = duration_add(place->count, count);
	place->self_ns = duration_add(place->self_ns, self_ns);
}

void run_set_pad(struct run_set *set)
{
	for (struct step *step = map_first(&set->steps); step; step = map_next(step))
		pad_step(step, set->runs.count);
}

int64_t run_set_work_ns(const struct run_set *set, size_t run)
{
	int64_t sum = set->runs.items[run].left_out_ns;
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step))
		sum = duration_add(sum, MAX(step->samples.items[run].of[METRIC_SELF], 0));
	return sum;
}

#include "report/baseline_writer.h"

#include "format/json.h"
#include "gate/baseline.h"

#define MOST_PLACES 8

/* Values of a map. */
struct entries VECTOR_OF(const void *);

static int compare_keys(const void *a, const void *b)
{
	return slice_compare(map_key(*(const void *const *)a), map_key(*(const void *const *)b));
}

static int compare_busiest_first(const void *a, const void *b)
{
	const struct step_place *const *one = a, *const *other = b;
	return (*one)->count != (*other)->count ? COMPARE((*other)->count, (*one)->count) : compare_keys(a, b);
}

static struct entries sorted_entries(const struct map *map, int (*compare)(const void *, const void *))
{
	struct entries entries = {0};
	for (const void *value = map_first(map); value; value = map_next(value))
		VECTOR_PUSH(&entries, value);
	VECTOR_SORT(&entries, compare);
	return entries;
}

static json_t *run_json(const struct recording *run)
{
	json_t *object = json_object();
	json_set(object, "started_at", json_from_measure(run->started_at));
	json_set(object, "total_ns", json_integer(run->total_ns));
	json_set(object, "from_recorder", json_boolean(run->from_recorder));
	json_set(object, "other_calls", json_boolean(run->has_other_calls));
	json_set(object, "stacks", json_boolean(run->has_stacks));
	json_set(object, "longest_argument", json_integer(run->longest_argument));
	json_set(object, "cuts_arguments", json_boolean(run->cuts_arguments));
	return object;
}

static json_t *places_json(const struct step *step)
{
	struct entries places = sorted_entries(&step->places, compare_busiest_first);
	json_t *object = json_object();
	for (size_t i = 0; i < MIN(places.count, MOST_PLACES); i++) {
		const struct step_place *place = places.items[i];
		json_set(object, map_key(place).data, json_integer(place->count));
	}
	VECTOR_FREE(&places);
	return object;
}

static json_t *step_json(const struct step *step)
{
	json_t *object = json_object();
	struct slice label = map_key(step);
	json_set(object, "label", json_from_slice(label));
	if (step->program_length != strcspn(label.data, " "))
		json_set(object, "program", json_from_slice(slice_take(label, step->program_length)));
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++) {
		json_auto_t *column = json_array();
		bool is_needed = metric == METRIC_SELF;
		VECTOR_EACH(sample, &step->samples) {
			json_push(column, json_from_measure(sample->of[metric]));
			is_needed |= sample->of[METRIC_COUNT] && sample->of[metric] != UNKNOWN;
		}
		if (is_needed || metric == METRIC_COUNT)
			json_set(object, metric_key(metric), json_incref(column));
	}
	json_set(object, "under", places_json(step));
	return object;
}

void baseline_write(const struct run_set *set, FILE *out)
{
	fprintf(out, "{\"kind\": \"" BASELINE_KIND "\", \"format_version\": %d, \"runs\": [", BASELINE_VERSION);
	struct json_stream stream = {out};
	VECTOR_EACH(run, &set->runs)
		json_stream_add(&stream, run_json(run));

	fputs("\n], \"steps\": [", out);
	stream.has_elements = false;
	struct entries steps = sorted_entries(&set->steps, compare_keys);
	VECTOR_EACH(step, &steps)
		json_stream_add(&stream, step_json(*step));
	VECTOR_FREE(&steps);
	json_stream_end(&stream);
}

/* Writes a baseline file, a step at a time. */
#include "report/baseline_writer.h"

#include <inttypes.h>

#include "format/json.h"
#include "gate/baseline.h"
#include "steps/sources.h"

#define MAX_PLACES 8

/* Values of a map. */
struct baseline_entries VECTOR_OF(const void *);

static int compare_keys(const void *a, const void *b)
{
	return slice_compare(map_key(*(const void *const *)a), map_key(*(const void *const *)b));
}

static int compare_busiest_first(const void *a, const void *b)
{
	const struct step_place *const *one = a, *const *other = b;
	int order = COMPARE((*other)->count, (*one)->count);
	return order ? order : strcmp((*one)->under, (*other)->under);
}

static struct baseline_entries sorted_entries(const struct map *map, int (*compare)(const void *, const void *))
{
	struct baseline_entries entries = {0};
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
	json_set(object, "measures_version", json_integer(run->measures_version));
	if (run->start != RUN_START_UNKNOWN)
		json_set(object, "attach", json_boolean(run->start == RUN_START_MISSED));
	if (run->millicores != UNKNOWN)
		json_set(object, "millicores", json_integer(run->millicores));
	if (run->left_out_ns)
		json_set(object, "left_out_ns", json_integer(run->left_out_ns));
	return object;
}

static json_t *places_json(const struct step *step)
{
	struct baseline_entries places = {0};
	for (const struct step_place *place = NULL; (place = step_next_place(step, place));)
		VECTOR_PUSH(&places, place);
	VECTOR_SORT(&places, compare_busiest_first);
	json_t *object = json_object();
	for (size_t i = 0; i < MIN(places.count, MAX_PLACES); i++) {
		const struct step_place *place = places.items[i];
		AUTO_FREE char *under = ancestry_to_text(slice_from_string(place->under));
		json_set(object, under, json_integer(place->count));
	}
	VECTOR_FREE(&places);
	return object;
}

static int compare_heaviest_first(const void *a, const void *b)
{
	const struct script_line *const *one = a, *const *other = b;
	return (*one)->weight != (*other)->weight ? COMPARE((*other)->weight, (*one)->weight) : compare_keys(a, b);
}

static json_t *lines_json(const struct step *step)
{
	struct baseline_entries lines = sorted_entries(&step->lines.by_name, compare_heaviest_first);
	json_t *array = json_array();
	for (size_t i = 0; i < MIN(lines.count, MAX_PLACES); i++) {
		const struct script_line *line = lines.items[i];
		json_t *entry = json_array();
		json_push(entry, json_from_slice(map_key(line)));
		json_push(entry, json_integer(line->count));
		json_push(entry, json_integer(line->weight));
		json_push(array, entry);
	}
	VECTOR_FREE(&lines);
	return array;
}

/* The keys that the first release did not write. */
static void set_additions(json_t *object, const struct step *step)
{
	json_auto_t *left_running = json_array();
	bool is_server = false;
	VECTOR_EACH(sample, &step->samples) {
		json_push(left_running, json_integer(MAX(sample->left_running_ms, 0)));
		is_server |= sample->left_running_ms > 0;
	}
	if (is_server)
		json_set(object, "left_running_ms", json_incref(left_running));
	if (step->start_ns != UNKNOWN)
		json_set(object, "start_ns", json_integer(MAX(step->start_ns, 0)));
	uint32_t digest = step_arguments_digest(step);
	if (digest)
		json_set(object, "arguments_digest", json_sprintf("%08" PRIx32, digest));
	if (map_count(&step->lines.by_name))
		json_set(object, "lines", lines_json(step));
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
	set_additions(object, step);
	return object;
}

static void set_unless_empty(json_t *object, const char *key, const struct strings *strings)
{
	if (strings->count)
		json_set(object, key, json_from_strings(strings));
}

static void set_reused_objects(json_t *head, const struct run_set *set)
{
	CLEANUP(strings_deinit) struct strings names = {0};
	struct baseline_entries objects = sorted_entries(&set->objects, compare_keys);
	VECTOR_EACH(object, &objects)
		if (!((const struct object_file *)*object)->was_compiled)
			VECTOR_PUSH(&names, slice_dup(map_key(*object)));
	VECTOR_FREE(&objects);
	set_unless_empty(head, "reused_objects", &names);
}

void baseline_write(const struct run_set *set, FILE *out)
{
	json_t *head = json_pack("{s: s, s: i}", "kind", BASELINE_KIND, "format_version", BASELINE_VERSION);
	set_unless_empty(head, "match", &set->match);
	set_unless_empty(head, "exclude", &set->exclude);
	set_reused_objects(head, set);
	struct json_stream stream = json_stream_begin(out, head, "runs");
	VECTOR_EACH(run, &set->runs)
		json_stream_add(&stream, run_json(run));

	json_stream_next_array(&stream, "steps");
	struct baseline_entries steps = sorted_entries(&set->steps, compare_keys);
	VECTOR_EACH(step, &steps)
		json_stream_add(&stream, step_json(*step));
	VECTOR_FREE(&steps);
	json_stream_end(&stream);
}

#include "gate/baseline.h"

#include <jansson.h>

#include "typed_text.h"

#define REMEDY "; save it again with exectime baseline"

bool baseline_is_likely(struct slice start)
{
	AUTO_BUFFER struct buffer text = {0};
	start = slice_trim(typed_text_decode(start, &text));
	/* One with a comment or a conflict marker on top should be refused as a baseline, not as a log. */
	return slice_starts_with(start, "{") || slice_find(start, "\"kind\": \"" BASELINE_KIND "\"");
}

/* A tool that rewrites JSON may turn 1 into 1.0. */
static bool read_measure(const json_t *value, bool may_be_null, int64_t *out)
{
	if (json_is_null(value)) {
		*out = UNKNOWN;
		return may_be_null;
	}
	double real = json_number_value(value);
	if (!json_is_number(value) || real < 0 || (json_is_real(value) && real >= 0x1p63))
		return false;
	*out = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
	return (double)*out == real;
}

static struct error *read_run(const char *name, json_t *object, size_t number, struct run_set *set)
{
	json_t *started_at, *total_ns, *longest_argument;
	int cuts_arguments, from_recorder, has_other_calls, has_stacks;
	json_error_t why;
	if (json_unpack_ex(object, &why, 0, "{so so so sb sb sb sb}", "started_at", &started_at, "total_ns",
	                   &total_ns, "longest_argument", &longest_argument, "cuts_arguments", &cuts_arguments,
	                   "from_recorder", &from_recorder, "other_calls", &has_other_calls, "stacks",
	                   &has_stacks) != 0)
		return error_format("%s: run %zu: %s" REMEDY, name, number, why.text);

	struct recording run = {.cuts_arguments = cuts_arguments,
	                        .from_recorder = from_recorder,
	                        .has_other_calls = has_other_calls,
	                        .has_stacks = has_stacks};
	if (!read_measure(started_at, true, &run.started_at) || !read_measure(total_ns, false, &run.total_ns) ||
	    !read_measure(longest_argument, false, &run.longest_argument))
		return error_format("%s: run %zu has a time or length that is not a whole number" REMEDY, name, number);
	run.name = xstrdup(name);
	VECTOR_PUSH(&set->runs, run);
	return NULL;
}

static bool read_column(const json_t *column, enum metric metric, struct sample *samples, size_t count)
{
	bool is_optional = metric == METRIC_CPU || metric == METRIC_MEMORY;
	if (column ? json_array_size(column) != count : !is_optional)
		return false;
	for (size_t i = 0; i < count; i++) {
		int64_t *value = &samples[i].of[metric];
		if (!read_measure(column ? json_array_get(column, i) : json_null(), metric != METRIC_COUNT, value))
			return false;
		if (samples[i].of[METRIC_COUNT] == 0)
			*value = 0;
	}
	return true;
}

static bool read_places(json_t *places, struct step *step)
{
	for (void *at = json_object_iter(places); at; at = json_object_iter_next(places, at)) {
		int64_t count;
		if (!read_measure(json_object_iter_value(at), false, &count))
			return false;
		struct step_place *place =
		    map_obtain(&step->places, slice_from_string(json_object_iter_key(at)), sizeof(*place));
		place->count = duration_add(place->count, count);
	}
	return !places || json_is_object(places);
}

struct step_reader {
	const char *name;
	struct run_set *set;
	size_t first_run;
	struct map seen;
};

static struct error *read_step(struct step_reader *reader, json_t *object, size_t number)
{
	const char *label = json_string_value(json_object_get(object, "label"));
	if (!label || !*label)
		return error_format("%s: step %zu has no label" REMEDY, reader->name, number);
	if (map_find(&reader->seen, slice_from_string(label)))
		return error_format("%s: '%s' is there twice" REMEDY, reader->name, label);
	map_intern(&reader->seen, slice_from_string(label));

	size_t run_count = reader->set->runs.count - reader->first_run;
	struct step *step = run_set_step(reader->set, slice_from_string(label), reader->set->runs.count);
	const char *program = json_string_value(json_object_get(object, "program"));
	bool names_program = program && slice_starts_with(slice_from_string(label), program);
	step->program_length = names_program ? strlen(program) : strcspn(label, " ");

	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		if (!read_column(json_object_get(object, metric_key(metric)), metric,
		                 step->samples.items + reader->first_run, run_count))
			return error_format("%s: \"%s\" of '%s' must list a whole number for each of the %zu runs" REMEDY,
			                    reader->name, metric_key(metric), label, run_count);
	if (!read_places(json_object_get(object, "under"), step))
		return error_format("%s: \"under\" of '%s' must map ancestries to counts" REMEDY, reader->name, label);
	return NULL;
}

static struct error *check_version(const char *name, const json_t *root)
{
	int64_t version;
	bool has_version = read_measure(json_object_get(root, "format_version"), false, &version) && version > 0;
	if (has_version && version > BASELINE_VERSION)
		return error_format(
		    "%s has format version %lld, newer than this exectime reads (%d); upgrade exectime, or "
		    "save the baseline again with this one",
		    name, (long long)version, BASELINE_VERSION);
	const char *kind = json_string_value(json_object_get(root, "kind"));
	if (!has_version || !kind || strcmp(kind, BASELINE_KIND) != 0)
		return error_format("%s is JSON, but not a baseline; give a log, or a file from exectime baseline",
		                    name);
	return NULL;
}

struct error *baseline_parse(const char *name, struct slice text, struct run_set *set)
{
	AUTO_BUFFER struct buffer decoded = {0};
	text = typed_text_decode(text, &decoded);
	json_error_t why;
	json_auto_t *root = json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &why);
	if (!root)
		return error_format("%s:%d: %s" REMEDY, name, why.line, why.text);
	TRY(check_version(name, root));

	json_t *runs = json_object_get(root, "runs"), *steps = json_object_get(root, "steps");
	if (!json_array_size(runs) || !json_array_size(steps))
		return error_format("%s has no runs or no steps" REMEDY, name);
	struct step_reader reader = {name, set, set->runs.count};
	for (size_t i = 0; i < json_array_size(runs); i++)
		TRY(read_run(name, json_array_get(runs, i), i + 1, set));
	struct error *error = NULL;
	for (size_t i = 0; !error && i < json_array_size(steps); i++)
		error = read_step(&reader, json_array_get(steps, i), i + 1);
	map_deinit(&reader.seen);
	run_set_pad(set);
	return error;
}

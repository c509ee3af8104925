#include "gate/baseline.h"

#include <jansson.h>

#include "base/cursor.h"
#include "steps/sources.h"

#define REMEDY "; save it again with exectime baseline"

bool baseline_names_its_kind(struct slice start)
{
	return slice_find(start, "\"kind\": \"" BASELINE_KIND "\"");
}

bool baseline_is_likely(struct slice start)
{
	start = slice_trim(start);
	/* A baseline with a comment or a conflict marker on top should be refused as a baseline, not as a log. */
	return slice_starts_with(start, "{") || baseline_names_its_kind(start);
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

/* For a key that may be absent, which leaves `out` as it is. */
static bool read_optional(const json_t *object, const char *key, int64_t *out)
{
	const json_t *value = json_object_get(object, key);
	return !value || read_measure(value, false, out);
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
	                        .has_stacks = has_stacks,
	                        .millicores = UNKNOWN};
	const json_t *attach = json_object_get(object, "attach");
	run.start = json_is_true(attach)    ? RUN_START_MISSED
	            : json_is_false(attach) ? RUN_START_SEEN
	                                    : RUN_START_UNKNOWN;
	if (!read_measure(started_at, true, &run.started_at) || !read_measure(total_ns, false, &run.total_ns) ||
	    !read_measure(longest_argument, false, &run.longest_argument) ||
	    !read_optional(object, "millicores", &run.millicores) ||
	    !read_optional(object, "left_out_ns", &run.left_out_ns))
		return error_format("%s: run %zu has a time or length that is not a whole number" REMEDY, name, number);
	/* Without the key, the first release is recognised by what it did not save or record. */
	run.measures_version =
	    run.start == RUN_START_UNKNOWN || (from_recorder && run.millicores == UNKNOWN) ? 1 : 2;
	if (!read_optional(object, "measures_version", &run.measures_version) || !run.measures_version ||
	    run.measures_version > MEASURES_VERSION)
		return error_format("%s: run %zu has a \"measures_version\" that this exectime does not know; upgrade "
		                    "exectime, or save the baseline again with this one",
		                    name, number);
	run.name = xstrdup(name);
	VECTOR_PUSH(&set->runs, run);
	return NULL;
}

static bool read_column(const json_t *column, enum metric metric, struct sample *samples, size_t count)
{
	bool is_optional = metric != METRIC_COUNT && metric != METRIC_SELF;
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

static bool read_places(json_t *places, struct run_set *set, struct step *step)
{
	AUTO_BUFFER struct buffer under = {0};
	for (void *at = json_object_iter(places); at; at = json_object_iter_next(places, at)) {
		int64_t count;
		if (!read_measure(json_object_iter_value(at), false, &count))
			return false;
		run_set_add_place(set, step, ancestry_from_text(slice_from_string(json_object_iter_key(at)), &under),
		                  count, 0);
	}
	return !places || json_is_object(places);
}

struct step_reader {
	const char *name;
	struct run_set *set;
	size_t first_run;
};

static bool read_lines(const json_t *lines, struct step *step)
{
	for (size_t i = 0; i < json_array_size(lines); i++) {
		const json_t *entry = json_array_get(lines, i);
		const char *name = json_string_value(json_array_get(entry, 0));
		int64_t count, self_ns;
		if (!name || !read_measure(json_array_get(entry, 1), false, &count) ||
		    !read_measure(json_array_get(entry, 2), false, &self_ns))
			return false;
		struct script_line *line = map_obtain(&step->lines.by_name, slice_from_string(name), sizeof(*line));
		line->count = duration_add(line->count, count);
		line->weight = duration_add(line->weight, self_ns);
	}
	return !lines || json_is_array(lines);
}

static bool read_digest(const json_t *value, uint64_t *digest)
{
	struct cursor cur = cursor_from_slice((struct slice){json_string_value(value), json_string_length(value)});
	return !value || (cursor_hex(&cur, digest) && cursor_at_end(&cur) && *digest <= UINT32_MAX);
}

/* Reads the keys that the first release did not write. Returns one that is damaged, or NULL. */
static const char *read_additions(const struct step_reader *reader, const json_t *object, struct step *step)
{
	uint64_t digest = 0;
	if (!read_digest(json_object_get(object, "arguments_digest"), &digest))
		return "arguments_digest";
	const json_t *left_running = json_object_get(object, "left_running_ms");
	for (size_t run = reader->first_run; run < reader->set->runs.count; run++) {
		struct sample *sample = &step->samples.items[run];
		sample->arguments_digest = (uint32_t)digest;
		int64_t ms = reader->set->runs.items[run].start == RUN_START_UNKNOWN ? -1 : 0;
		if (left_running && !read_measure(json_array_get(left_running, run - reader->first_run), false, &ms))
			return "left_running_ms";
		sample->left_running_ms = (int32_t)MIN(ms, INT32_MAX);
	}
	if (!read_optional(object, "start_ns", &step->start_ns))
		return "start_ns";
	return read_lines(json_object_get(object, "lines"), step) ? NULL : "lines";
}

static struct error *read_step(struct step_reader *reader, json_t *object, size_t number)
{
	const char *label = json_string_value(json_object_get(object, "label"));
	if (!label || !*label)
		return error_format("%s: step %zu has no label" REMEDY, reader->name, number);
	const struct step *known = map_find(&reader->set->steps, slice_from_string(label));
	if (known && known->samples.count > reader->first_run)
		return error_format("%s: '%s' is there twice" REMEDY, reader->name, label);

	size_t run_count = reader->set->runs.count - reader->first_run;
	struct step *step = run_set_step(reader->set, slice_from_string(label), reader->set->runs.count);
	const char *program = json_string_value(json_object_get(object, "program"));
	bool names_program = program && slice_starts_with(slice_from_string(label), program);
	step->program_length = (uint32_t)(names_program ? strlen(program) : strcspn(label, " "));

	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		if (!read_column(json_object_get(object, metric_key(metric)), metric,
		                 step->samples.items + reader->first_run, run_count))
			return error_format("%s: \"%s\" of '%s' must list a whole number for each of the %zu runs" REMEDY,
			                    reader->name, metric_key(metric), label, run_count);
	if (!read_places(json_object_get(object, "under"), reader->set, step))
		return error_format("%s: \"under\" of '%s' must map ancestries to counts" REMEDY, reader->name, label);
	const char *damaged = read_additions(reader, object, step);
	return damaged ? error_format("%s: \"%s\" of '%s' is damaged" REMEDY, reader->name, damaged, label) : NULL;
}

static struct error *read_strings(const char *name, const json_t *root, const char *key, struct strings *out)
{
	const json_t *list = json_object_get(root, key);
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *text = json_string_value(json_array_get(list, i));
		if (!text)
			return error_format("%s: \"%s\" must list strings" REMEDY, name, key);
		strings_addf(out, "%s", text);
	}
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

/* Passes over the string that starts at the cursor. */
static void skip_string(struct cursor *cur)
{
	for (cur->at++; !cursor_at_end(cur) && !cursor_skip_char(cur, '"'); cur->at++)
		cur->at += *cur->at == '\\' && cur->at + 1 < cur->end;
}

/* What stands between the brackets of the document's "steps"; empty if that is not found. */
static struct slice find_steps(struct slice text)
{
	struct slice key = SLICE("");
	const char *start = NULL;
	long depth = 0;
	for (struct cursor cur = cursor_from_slice(text); !cursor_at_end(&cur);) {
		const char *at = cur.at;
		if (*at == '"') {
			skip_string(&cur);
			key = slice_between(at, cur.at);
			continue;
		}
		cur.at++;
		depth += is_one_of(*at, "[{") - is_one_of(*at, "]}");
		if (!start && *at == '[' && depth == 2 && slice_is(key, "\"steps\""))
			start = cur.at;
		else if (start && depth == 1)
			return slice_trim(slice_between(start, at));
	}
	return slice_take(text, 0);
}

/* For text that failed to parse in pieces: parsing it whole gives the line and the cause. */
static struct error *explain_syntax(const char *name, struct slice text)
{
	json_error_t why = {.line = 1, .text = "invalid JSON"};
	json_decref(json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES, &why));
	return error_format("%s:%d: %s" REMEDY, name, why.line, why.text);
}

/* Parses one step at a time, since a JSON tree of all of them takes ten times the memory of the file. */
static struct error *read_steps(struct step_reader *reader, struct slice steps, struct slice text)
{
	for (size_t number = 1;; number++) {
		json_error_t why;
		json_auto_t *step =
		    json_loadb(steps.data, steps.length, JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK, &why);
		if (!step)
			return explain_syntax(reader->name, text);
		TRY(read_step(reader, step, number));
		steps = slice_trim(slice_drop(steps, (size_t)why.position));
		if (!steps.length)
			return NULL;
		if (steps.data[0] != ',')
			return explain_syntax(reader->name, text);
		steps = slice_drop(steps, 1);
	}
}

struct error *baseline_parse(const char *name, struct slice text, struct run_set *set)
{
	struct slice steps = find_steps(text);
	AUTO_BUFFER struct buffer rest = {0};
	buffer_add(&rest, slice_between(text.data, steps.data));
	buffer_add(&rest, slice_between(slice_end(steps), slice_end(text)));
	json_auto_t *root = json_loadb(buffer_slice(&rest).data, rest.length, JSON_REJECT_DUPLICATES, NULL);
	if (!root)
		return explain_syntax(name, text);
	TRY(check_version(name, root));
	TRY(read_strings(name, root, "match", &set->match));
	TRY(read_strings(name, root, "exclude", &set->exclude));
	CLEANUP(strings_deinit) struct strings objects = {0};
	TRY(read_strings(name, root, "reused_objects", &objects));
	VECTOR_EACH(object, &objects)
		map_obtain(&set->objects, slice_from_string(*object), sizeof(struct object_file));

	json_t *runs = json_object_get(root, "runs");
	if (!json_array_size(runs) || !steps.length)
		return error_format("%s has no runs or no steps" REMEDY, name);
	set->has_stored_runs = true;
	struct step_reader reader = {name, set, set->runs.count};
	for (size_t i = 0; i < json_array_size(runs); i++)
		TRY(read_run(name, json_array_get(runs, i), i + 1, set));
	TRY(read_steps(&reader, steps, text));
	run_set_pad(set);
	return NULL;
}

#include "report/cause_text.h"

#include "launch/exec_site.h"

#define MIN_LISTED_PERCENT 3
#define MIN_MAIN_PERCENT 20
#define NEARLY_ALL_PERCENT 90

/* One entry for each cause, largest first. Those that had no time come last. */
struct cause_totals {
	struct cause_time items[CAUSE_COUNT];
	int64_t ns;
};

static const char *word_for(enum cause cause)
{
	static const char *const words[CAUSE_COUNT] = {[CAUSE_CPU] = "CPU",
	                                               [CAUSE_CORE] = "no free core",
	                                               [CAUSE_TRACER] = "strace",
	                                               [CAUSE_INPUT] = "terminal"};
	return words[cause] ? words[cause] : cause_name(cause);
}

static void add_cause(struct buffer *out, struct cause_time time, struct slice home,
                      escape_function *add_quoted)
{
	buffer_add_string(out, word_for(time.cause));
	if (!time.on.length)
		return;
	AUTO_BUFFER struct buffer name = {0};
	if (time.cause != CAUSE_NETWORK && home.length && slice_starts_with(time.on, "/"))
		exec_site_add_path(&name, time.on, home);
	else
		buffer_add(&name, time.on);
	buffer_add_char(out, ' ');
	add_quoted(out, buffer_slice(&name));
}

void cause_text_add(struct buffer *out, enum cause cause, struct slice on, struct slice home)
{
	add_cause(out, (struct cause_time){cause, on}, home, buffer_add);
}

static struct cause_totals total_by_cause(const struct cause_times *times)
{
	struct cause_totals totals = {0};
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		totals.items[cause].cause = cause;
	VECTOR_EACH(time, times) {
		totals.items[time->cause].ns = duration_add(totals.items[time->cause].ns, time->ns);
		totals.ns = duration_add(totals.ns, time->ns);
	}
	VECTOR_EACH(time, times)
		if (time->ns > totals.items[time->cause].ns / 2)
			totals.items[time->cause].on = time->on;
	struct cause_times list = {totals.items, CAUSE_COUNT};
	causes_sort(&list);
	for (size_t i = list.count; i < CAUSE_COUNT; i++)
		totals.items[i].ns = 0;
	return totals;
}

static double percent_of(const struct cause_totals *totals, size_t index)
{
	return duration_percent(totals->items[index].ns, totals->ns);
}

void cause_text_add_shares(struct buffer *out, const struct cause_times *times, struct slice home,
                           escape_function *add_quoted)
{
	struct cause_totals totals = total_by_cause(times);
	for (size_t i = 0; i < CAUSE_COUNT && percent_of(&totals, i) >= MIN_LISTED_PERCENT; i++) {
		buffer_add_string(out, i ? ", " : "");
		add_cause(out, totals.items[i], home, add_quoted);
		buffer_addf(out, " %.0f%%", percent_of(&totals, i));
	}
}

void cause_text_add_main(struct buffer *out, const struct cause_times *times, struct slice home)
{
	struct cause_totals totals = total_by_cause(times);
	size_t main = totals.items[0].cause == CAUSE_UNKNOWN;
	if (percent_of(&totals, main) < MIN_MAIN_PERCENT)
		return;
	add_cause(out, totals.items[main], home, buffer_add);
	if (percent_of(&totals, main) < NEARLY_ALL_PERCENT)
		buffer_addf(out, " (%.0f%%)", percent_of(&totals, main));
}

json_t *cause_text_json(const struct cause_times *times, const char *time_key)
{
	json_t *array = json_array();
	VECTOR_EACH(time, times) {
		json_t *object = json_object();
		json_set(object, "cause", json_string(cause_name(time->cause)));
		json_set(object, "on", time->on.length ? json_from_slice(time->on) : json_null());
		json_set(object, time_key, json_integer(time->ns));
		json_push(array, object);
	}
	return array;
}

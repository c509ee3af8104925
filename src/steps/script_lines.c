#include "steps/script_lines.h"

#include <inttypes.h>
#include <math.h>

#include "base/duration.h"
#include "base/vector.h"
#include "label/label.h"

/* Only this many of a side's busiest lines are compared, each with each. */
#define LINES_COMPARED 256

/* What a line started in one run. */
struct line_share {
	const struct script_line *line;
	double count, weight;
	bool is_paired;
};

struct line_shares VECTOR_OF(struct line_share);

struct script_line script_line_copy(const struct script_line *line)
{
	return line && line->file ? (struct script_line){xstrdup(line->file), xstrdup(line->function), line->number}
	                          : (struct script_line){0};
}

void script_line_deinit(struct script_line *line)
{
	free(line->file);
	free(line->function);
}

struct script_frame script_line_frame(const struct script_line *line)
{
	return (struct script_frame){
	    .line = line->number, slice_from_string(line->file), slice_from_string(line->function)};
}

void script_lines_deinit(struct script_lines *lines)
{
	for (struct script_line *line = map_first(&lines->by_name); line; line = map_next(line))
		script_line_deinit(line);
	map_deinit(&lines->by_name);
}

void script_lines_add(struct script_lines *lines, const struct script_frame *site, int64_t weight)
{
	if (!site)
		return;
	AUTO_BUFFER struct buffer name = {0};
	label_add_name(&name, site->file);
	buffer_addf(&name, ":%" PRIu32, site->line);
	struct script_line *line = map_obtain(&lines->by_name, buffer_slice(&name), sizeof(*line));
	/* Files in several folders can share a name. One whose exec outweighs the average takes it over. */
	if (!line->file || (weight > line->weight / MAX(line->count, 1) && !slice_is(site->file, line->file))) {
		script_line_deinit(line);
		line->file = slice_dup(site->file);
		line->function = slice_dup(site->function);
		line->number = site->line;
	}
	line->count = duration_add(line->count, 1);
	line->weight = duration_add(line->weight, weight);
}

static int compare_busiest_first(const void *a, const void *b)
{
	const struct line_share *one = a, *other = b;
	int order = COMPARE(other->weight, one->weight);
	return order ? order : slice_compare(map_key(one->line), map_key(other->line));
}

static struct line_shares shares_of(struct script_lines_over_runs side)
{
	struct line_shares shares = {0};
	double runs = (double)side.run_count;
	for (const struct script_line *line = side.lines ? map_first(&side.lines->by_name) : NULL; line;
	     line = map_next(line))
		VECTOR_PUSH(&shares, {line, (double)line->count / runs, (double)line->weight / runs});
	VECTOR_SORT(&shares, compare_busiest_first);
	shares.count = MIN(shares.count, LINES_COMPARED);
	return shares;
}

static struct slice file_name(const struct line_share *share)
{
	struct slice name = map_key(share->line);
	uint32_t number;
	slice_drop_line_number(&name, &number);
	return name;
}

static bool has_same_number(const struct line_share *old, const struct line_share *new)
{
	return slice_equals(map_key(old->line), map_key(new->line));
}

static bool has_same_count(const struct line_share *old, const struct line_share *new)
{
	return fabs(old->count - new->count) < 0.5 && slice_equals(file_name(old), file_name(new));
}

static bool is_untouched(const struct line_share *old, const struct line_share *new)
{
	return has_same_number(old, new) && has_same_count(old, new);
}

/* Subtracts from each new line the count and weight of the old line that it matches. */
static void subtract_matching(struct line_shares *old, struct line_shares *new,
                              bool (*is_same)(const struct line_share *, const struct line_share *))
{
	VECTOR_EACH(share, new) {
		for (size_t i = 0; !share->is_paired && i < old->count; i++) {
			struct line_share *former = &old->items[i];
			if (former->is_paired || !is_same(former, share))
				continue;
			former->is_paired = share->is_paired = true;
			share->count -= former->count;
			share->weight -= former->weight;
		}
	}
}

/* The count or weight, per run, of the execs with no known line. */
static double sum_without_line(struct script_lines_over_runs side, bool by_count)
{
	double rest = (double)(by_count ? side.count : side.weight);
	for (const struct script_line *line = side.lines ? map_first(&side.lines->by_name) : NULL; line;
	     line = map_next(line))
		rest -= (double)(by_count ? line->count : line->weight);
	return fmax(rest, 0) / (double)MAX(side.run_count, 1);
}

const struct script_line *script_lines_most_grown(struct script_lines_over_runs old,
                                                  struct script_lines_over_runs new, bool by_count)
{
	struct line_shares before = shares_of(old), after = shares_of(new);
	subtract_matching(&before, &after, is_untouched);
	subtract_matching(&before, &after, has_same_count);
	subtract_matching(&before, &after, has_same_number);
	const struct line_share *best = NULL;
	VECTOR_EACH(share, &after)
		if (!best || (by_count ? share->count > best->count : share->weight > best->weight))
			best = share;
	double elsewhere = sum_without_line(new, by_count) - sum_without_line(old, by_count);
	const struct script_line *line =
	    best && (elsewhere < 1 || (by_count ? best->count : best->weight) >= elsewhere) ? best->line : NULL;
	VECTOR_FREE(&before);
	VECTOR_FREE(&after);
	return line;
}

const struct script_line *script_lines_heaviest(const struct script_lines *lines)
{
	return script_lines_most_grown((struct script_lines_over_runs){0},
	                               (struct script_lines_over_runs){lines, 1}, false);
}

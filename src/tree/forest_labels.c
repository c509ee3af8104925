/* Gives each exec of a forest its label, on several cores where there are many. */
#include "forest_parts.h"

#include "base/hash.h"
#include "base/side_task.h"
#include "label/label.h"

#define MAX_THREADS 8
/* Fewer labels than this take less time than starting a thread for them. */
#define MIN_SHARE 2000
#define RECENT_COMMANDS 4096

/** Distinct labels in order of first use. Only the labels of `list` are in use. */
struct label_set {
	struct forest list;
	struct index_set numbers;
};

/* One thread's part of the execs. It sets their `label` to a number in its own set. */
struct label_share {
	struct forest_exec *execs;
	size_t count;
	struct label_set labels;
	struct side_task task;
};

static void add_label(struct forest *forest, struct slice label, size_t program_length)
{
	buffer_add(&forest->label_text, label);
	VECTOR_PUSH(&forest->labels, {forest->label_text.length, MIN(program_length, UINT16_MAX)});
}

/* Gives the label's number, which is the count of labels if it is new. The caller then adds it. */
static uint32_t find_label(struct label_set *set, struct slice label)
{
	struct index_slot *slot = index_set_first(&set->numbers, hash_add(0, label));
	while (slot->index != FOREST_NONE && !slice_equals(forest_label(&set->list, slot->index), label))
		slot = index_set_next(&set->numbers, slot);
	if (slot->index == FOREST_NONE)
		index_set_fill(&set->numbers, slot, (uint32_t)set->list.labels.count);
	return slot->index;
}

/* A build runs the same commands over and over, and comparing two costs a tenth of making a label. */
static void label_share(void *context)
{
	struct label_share *share = context;
	AUTO_BUFFER struct buffer label = {0};
	AUTO_BUFFER struct buffer program = {0};
	const struct forest_exec *recent[RECENT_COMMANDS] = {0};
	for (struct forest_exec *node = share->execs; node < share->execs + share->count; node++) {
		const struct forest_exec **earlier = &recent[hash_add(0, exec_arguments(node->exec)) % RECENT_COMMANDS];
		if (*earlier && label_has_same_inputs((*earlier)->exec, node->exec)) {
			node->label = (*earlier)->label;
			continue;
		}
		*earlier = node;
		node->label = find_label(&share->labels, label_of(node->exec, &label));
		if (node->label == share->labels.list.labels.count)
			add_label(&share->labels.list, buffer_slice(&label), label_program(node->exec, &program).length);
	}
}

static void label_set_deinit(struct label_set *set)
{
	forest_deinit(&set->list);
	index_set_deinit(&set->numbers);
}

static void renumber(struct forest_exec *execs, size_t count, const uint32_t *numbers)
{
	for (size_t i = 0; i < count; i++)
		execs[i].label = numbers[execs[i].label];
}

static void merge_share(struct label_set *all, struct label_share *share)
{
	const struct forest *list = &share->labels.list;
	AUTO_FREE uint32_t *numbers = indexes_create_unset(list->labels.count);
	for (uint32_t i = 0; i < list->labels.count; i++) {
		numbers[i] = find_label(all, forest_label(list, i));
		if (numbers[i] == all->list.labels.count)
			add_label(&all->list, forest_label(list, i), forest_program(list, i).length);
	}
	renumber(share->execs, share->count, numbers);
	label_set_deinit(&share->labels);
}

static int compare_labels(const void *a, const void *b, void *forest)
{
	return slice_compare(forest_label(forest, *(const uint32_t *)a),
	                     forest_label(forest, *(const uint32_t *)b));
}

static void store_sorted(struct forest *forest, const struct forest *list)
{
	AUTO_FREE uint32_t *order = indexes_create_sorted(list->labels.count, compare_labels, list);
	AUTO_FREE uint32_t *numbers = indexes_create_unset(list->labels.count);
	for (uint32_t i = 0; i < list->labels.count; i++) {
		add_label(forest, forest_label(list, order[i]), forest_program(list, order[i]).length);
		numbers[order[i]] = i;
	}
	renumber(forest->execs.items, forest->execs.count, numbers);
}

/* The labels of one program are neighbours. */
static void note_tools(struct forest *forest)
{
	forest->tools = xcalloc(forest->labels.count, sizeof(const struct tool *));
	for (uint32_t i = 0; i < forest->labels.count; i++) {
		struct slice program = forest_program(forest, i);
		bool is_as_before = i > 0 && slice_equals(program, forest_program(forest, i - 1));
		forest->tools[i] = is_as_before ? forest->tools[i - 1] : tool_find(program);
	}
}

void forest_labels_assign(struct forest *forest)
{
	size_t total = forest->execs.count;
	if (!total)
		return;
	size_t count = MAX(MIN(MIN(forest->threads, MAX_THREADS), total / MIN_SHARE + 1), 1);
	struct label_share shares[MAX_THREADS] = {0};
	for (size_t i = 0; i < count; i++) {
		shares[i].execs = forest->execs.items + total * i / count;
		shares[i].count = total * (i + 1) / count - total * i / count;
		side_task_start(&shares[i].task, label_share, &shares[i], i > 0);
	}
	for (size_t i = 0; i < count; i++) {
		side_task_finish(&shares[i].task);
		if (i > 0)
			merge_share(&shares[0].labels, &shares[i]);
	}
	index_set_deinit(&shares[0].labels.numbers);
	store_sorted(forest, &shares[0].labels.list);
	label_set_deinit(&shares[0].labels);
	note_tools(forest);
}

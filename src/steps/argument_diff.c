#include "steps/argument_diff.h"

#include "base/cursor.h"

enum {
	IN_OLD = 1,
	IN_NEW = 2,
	IN_BOTH = IN_OLD | IN_NEW,
};

/* The words of a step's commands in both runs. */
struct word_tally {
	const struct checkouts *checkouts;
	struct map raw;   /* from a word as it was given to its entry in `words` */
	struct map words; /* from "WORD" or "NUMBER\0OPTION", normalised, to the sides that have it */
	struct buffer key;
};

/* What strace cut from one side. The other side may only seem to have gained such arguments. */
struct unseen {
	size_t shortest_cut; /* the length of a cut argument; SIZE_MAX if there is none */
	bool list_cut;
};

static void add_word(struct word_tally *tally, struct slice word, struct slice before, unsigned side)
{
	/* A number or a switch means nothing without its option, and the same one may follow several. */
	bool is_value = slice_starts_with(before, "-") &&
	                (is_digit(word.data[0]) ? slice_span(word, "0123456789.") == word.length
	                                        : word.length <= strlen("false") &&
	                                              slice_is_in_list(word, "true false on off yes no"));
	unsigned **known = is_value ? NULL : map_obtain(&tally->raw, word, sizeof(*known));
	unsigned *sides = known ? *known : NULL;
	if (!sides) {
		tally->key.length = 0;
		checkouts_add_normalised(tally->checkouts, word, &tally->key);
		if (is_value) {
			buffer_add_char(&tally->key, '\0');
			checkouts_add_normalised(tally->checkouts, before, &tally->key);
		}
		sides = map_obtain(&tally->words, buffer_slice(&tally->key), sizeof(*sides));
	}
	if (known)
		*known = sides;
	*sides |= side;
}

static bool precedes_a_script(struct slice option)
{
	return slice_ends_with(option, "c") && slice_is_in_list(option, "-c -ec -lc -xc -exc -euc");
}

static void add_exec(struct word_tally *tally, const struct exec *exec, unsigned side, struct unseen *unseen)
{
	struct slice rest = exec_arguments(exec), argument, before = SLICE(""), word;
	unseen->list_cut |= exec->list_cut;
	for (size_t i = 0; slice_split(&rest, '\0', &argument); i++) {
		if (exec_argument_is_cut(exec, i)) {
			unseen->shortest_cut = MIN(unseen->shortest_cut, argument.length);
			continue;
		}
		const char *stops = precedes_a_script(before) ? " \t\n" : "";
		for (; i > 0 && argument.length; argument = slice_drop(argument, word.length + 1)) {
			word = *stops ? slice_until(argument, stops) : argument;
			if (!word.length)
				continue;
			add_word(tally, word, before, side);
			before = word;
		}
	}
}

/* Lists the words that only `side` has, apart from those that the other side may have had in a part that strace
 * cut. */
static struct argument_list list_words(const struct word_tally *tally, unsigned side, struct unseen other)
{
	struct argument_list list = {0};
	const unsigned *last_shared = NULL;
	for (const unsigned *sides = map_first(&tally->words); other.list_cut && sides; sides = map_next(sides))
		last_shared = *sides == IN_BOTH ? sides : last_shared;
	for (const unsigned *sides = map_first(&tally->words); sides && sides != last_shared;
	     sides = map_next(sides)) {
		struct slice key = map_key(sides);
		size_t length = strlen(key.data);
		if (*sides != side || length >= other.shortest_cut ||
		    (other.shortest_cut != SIZE_MAX && strstr(key.data, CHECKOUT_MARK)))
			continue;
		strings_addf(&list.words, "%s", key.data);
		strings_addf(&list.options, "%s", slice_drop(key, length + 1).data);
	}
	return list;
}

static void compare_programs(struct argument_diff *diff, struct slice old, struct slice new,
                             const struct checkouts *checkouts)
{
	if (slice_equals(old, new) || !slice_starts_with(old, "/") || !slice_starts_with(new, "/") ||
	    !slice_equals(slice_basename(old), slice_basename(new)))
		return;
	AUTO_BUFFER struct buffer before = {0};
	AUTO_BUFFER struct buffer after = {0};
	checkouts_add_normalised(checkouts, old, &before);
	checkouts_add_normalised(checkouts, new, &after);
	if (slice_equals(buffer_slice(&before), buffer_slice(&after)))
		return;
	diff->old_program = slice_dup(buffer_slice(&before));
	diff->new_program = slice_dup(buffer_slice(&after));
}

static bool ran_the_same_commands(const struct exec_list *old, const struct exec_list *new)
{
	for (size_t i = 0; old->count == new->count &&i < old->count; i++)
		if (!slice_equals(exec_arguments(old->items[i]), exec_arguments(new->items[i])))
			return false;
	return old->count == new->count;
}

static bool has_program(const struct exec_list *execs, struct slice path)
{
	VECTOR_EACH(exec, execs)
		if (slice_equals(exec_path(*exec), path))
			return true;
	return false;
}

struct argument_diff argument_diff_of(const struct exec_list *old, const struct exec_list *new,
                                      const struct checkouts *checkouts)
{
	struct argument_diff diff = {0};
	if (!has_program(new, exec_path(old->items[0])))
		compare_programs(&diff, exec_path(old->items[0]), exec_path(new->items[0]), checkouts);
	if (ran_the_same_commands(old, new))
		return diff;

	/* Each list is in its own side's order, which decides what lies beyond the end of a cut one. */
	struct word_tally tally = {checkouts};
	struct unseen in_old = {SIZE_MAX}, in_new = {SIZE_MAX};
	VECTOR_EACH(exec, old)
		add_exec(&tally, *exec, IN_OLD, &in_old);
	VECTOR_EACH(exec, new)
		add_exec(&tally, *exec, IN_NEW, &in_new);
	diff.removed = list_words(&tally, IN_OLD, in_new);
	if (in_old.list_cut) {
		map_deinit(&tally.raw);
		map_deinit(&tally.words);
		VECTOR_EACH(exec, new)
			add_exec(&tally, *exec, IN_NEW, &in_new);
		VECTOR_EACH(exec, old)
			add_exec(&tally, *exec, IN_OLD, &in_old);
	}
	diff.added = list_words(&tally, IN_NEW, in_old);
	map_deinit(&tally.raw);
	map_deinit(&tally.words);
	buffer_deinit(&tally.key);
	return diff;
}

struct argument_diff argument_diff_select(const struct argument_diff *diff,
                                          bool (*keeps)(const void *context, const char *word,
                                                        const char *option),
                                          const void *context)
{
	struct argument_diff copy = {0};
	const struct argument_list *from[] = {&diff->removed, &diff->added};
	struct argument_list *to[] = {&copy.removed, &copy.added};
	for (size_t side = 0; side < COUNT_OF(from); side++) {
		for (size_t i = 0; i < from[side]->words.count; i++) {
			if (!keeps(context, from[side]->words.items[i], from[side]->options.items[i]))
				continue;
			strings_addf(&to[side]->words, "%s", from[side]->words.items[i]);
			strings_addf(&to[side]->options, "%s", from[side]->options.items[i]);
		}
	}
	return copy;
}

void argument_diff_deinit(struct argument_diff *diff)
{
	strings_deinit(&diff->removed.words);
	strings_deinit(&diff->removed.options);
	strings_deinit(&diff->added.words);
	strings_deinit(&diff->added.options);
	free(diff->old_program);
	free(diff->new_program);
	*diff = (struct argument_diff){0};
}

static struct slice stem_of(struct slice path)
{
	return slice_until(slice_basename(path), ".");
}

static bool has_other_stem(const void *stem, const char *word, const char *option)
{
	(void)option;
	return !slice_equals(stem_of(slice_from_string(word)), *(const struct slice *)stem);
}

void argument_diff_drop_own_files(struct argument_diff *diff, struct slice subject)
{
	struct slice stem = stem_of(subject);
	if (!stem.length)
		return;
	struct argument_diff all = {diff->removed, diff->added},
	                     kept = argument_diff_select(&all, has_other_stem, &stem);
	diff->removed = kept.removed;
	diff->added = kept.added;
	argument_diff_deinit(&all);
}

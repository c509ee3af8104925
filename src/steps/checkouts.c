#include "steps/checkouts.h"

#include "label/label.h"
#include "steps/sources.h"

#define MAX_PAIRS 8
/* What separates an option from its value, or the items of a list. */
#define SEPARATORS "=,:;\"'()<>|& "
/* The time in seconds since 1970 has this many digits. Shorter numbers are kept as real arguments. */
#define TIMESTAMP_DIGITS 10

void checkouts_deinit(struct checkouts *checkouts)
{
	VECTOR_FREE(&checkouts->pairs);
	map_deinit(&checkouts->candidates);
	buffer_deinit(&checkouts->key);
}

/* From the first slash, or the dots before it, so that "-I../a" gives "../a"; empty if there is none. */
static struct slice path_in(struct slice text)
{
	const char *start = text.data + slice_until(text, "/").length;
	while (start < slice_end(text) && start > text.data && start[-1] == '.')
		start--;
	return slice_between(start, slice_end(text));
}

static bool lies_in(struct slice path, struct slice folder)
{
	return slice_equals(slice_take(path, folder.length), folder) &&
	       (path.length == folder.length || path.data[folder.length] == '/');
}

/* Two folders of installed software are two versions of it, which is a change worth showing. */
static bool is_installed(struct slice path, bool is_sure)
{
	static const char *const folders[] = {"/usr", "/bin", "/sbin", "/lib", "/lib64",
	                                      "/etc", "/nix", "/snap", "/dev", "/proc"};
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (lies_in(path, slice_from_string(folders[i])))
			return !lies_in(path, SLICE("/usr/src"));
	return !is_sure && lies_in(path, SLICE("/opt"));
}

static void vote(struct checkouts *checkouts, struct slice old, struct slice new, bool is_sure)
{
	checkouts->key.length = 0;
	buffer_addf(&checkouts->key, "%.*s\n%.*s", SLICE_ARGS(old), SLICE_ARGS(new));
	struct checkout_pair *pair =
	    map_obtain(&checkouts->candidates, buffer_slice(&checkouts->key), sizeof(*pair));
	*pair = (struct checkout_pair){old, new, pair->votes + 1, pair->is_sure || is_sure};
	checkouts->has_sure_evidence |= is_sure;
}

/* Drops the common last components of two paths, but never the first one. Returns whether it dropped any. */
static bool drop_common_end(struct slice *old, struct slice *new)
{
	bool has_dropped = false;
	for (;; has_dropped = true) {
		struct slice name = slice_basename(*old);
		if (!slice_equals(name, slice_basename(*new)) || MIN(old->length, new->length) <= name.length + 1)
			return has_dropped;
		old->length -= name.length + 1;
		new->length -= name.length + 1;
	}
}

static void compare_paths(struct checkouts *checkouts, struct slice old, struct slice new, bool is_sure)
{
	if (!old.length || !new.length || is_installed(old, is_sure) || is_installed(new, is_sure))
		return;
	bool is_same = slice_equals(old, new);
	if (!is_same && !drop_common_end(&old, &new))
		return;
	checkouts->has_sure_evidence |= is_sure;
	if (!is_same)
		vote(checkouts, old, new, is_sure);
}

static struct slice outside_path(struct slice text)
{
	return slice_starts_with(text, "/") || slice_starts_with(text, "../") ? text : SLICE("");
}

void checkouts_add_roots(struct checkouts *checkouts, const struct exec *old, const struct exec *new)
{
	struct slice before = exec_context(old)->cwd, after = exec_context(new)->cwd;
	if (before.length > 1 && after.length > 1) {
		if (!slice_equals(before, after))
			drop_common_end(&before, &after);
		vote(checkouts, before, after, true);
	} else if (!slice_find(exec_path(old), "/bin/")) {
		compare_paths(checkouts, outside_path(exec_path(old)), outside_path(exec_path(new)), true);
	}
}

/* The folder that an option gives to make, git, cmake and similar tools. */
static struct slice project_folder_of(const struct exec *exec)
{
	struct slice rest = exec_arguments(exec), argument;
	for (bool is_next = false; slice_split(&rest, '\0', &argument);
	     is_next = slice_is_in_list(argument, "-C -S -B --directory --build"))
		if (is_next && outside_path(argument).length)
			return argument;
	return SLICE("");
}

static void compare_folders(struct checkouts *checkouts, struct slice old, struct slice new)
{
	if (old.length <= 1 || new.length <= 1 || slice_equals(old, new))
		return;
	drop_common_end(&old, &new);
	vote(checkouts, old, new, true);
}

void checkouts_add_step(struct checkouts *checkouts, const struct exec *old, const struct exec *new)
{
	compare_paths(checkouts, outside_path(sources_subject(old)), outside_path(sources_subject(new)), true);
	struct slice before = exec_arguments(old), after = exec_arguments(new), one, other;
	while (!checkouts->has_sure_evidence && slice_split(&before, '\0', &one) &&
	       slice_split(&after, '\0', &other))
		if (!slice_find(one, " "))
			compare_paths(checkouts, path_in(one), path_in(other), false);

	compare_folders(checkouts, project_folder_of(old), project_folder_of(new));
	compare_folders(checkouts, exec_context(old)->cwd, exec_context(new)->cwd);
}

static int compare_best_first(const void *a, const void *b)
{
	const struct checkout_pair *one = a, *other = b;
	int order = COMPARE(other->votes, one->votes);
	order = order ? order : slice_compare(one->old, other->old);
	return order ? order : slice_compare(one->new, other->new);
}

/* One label may run in several folders of a checkout, and in another order each time. */
static bool lies_in_better_pair(const struct checkouts *checkouts, size_t better_count,
                                const struct checkout_pair *pair)
{
	for (size_t i = 0; i < better_count; i++) {
		const struct checkout_pair *better = &checkouts->pairs.items[i];
		if (!slice_equals(better->old, better->new) && lies_in(pair->old, better->old) &&
		    lies_in(pair->new, better->new))
			return true;
	}
	return false;
}

void checkouts_finish(struct checkouts *checkouts)
{
	for (const struct checkout_pair *pair = map_first(&checkouts->candidates); pair; pair = map_next(pair))
		if (pair->is_sure || (!checkouts->has_sure_evidence && pair->votes > 1))
			VECTOR_PUSH(&checkouts->pairs, *pair);
	VECTOR_SORT(&checkouts->pairs, compare_best_first);
	size_t kept = 0;
	VECTOR_EACH(pair, &checkouts->pairs)
		if (kept < (checkouts->has_sure_evidence ? MAX_PAIRS : 1) &&
		    !lies_in_better_pair(checkouts, kept, pair))
			checkouts->pairs.items[kept++] = *pair;
	checkouts->pairs.count = kept;
}

/* Either run's checkout is recognised in both runs, since one may hold files that the two share. */
static size_t checkout_length(const struct checkouts *checkouts, struct slice path)
{
	size_t longest = 0;
	VECTOR_EACH(pair, &checkouts->pairs) {
		if (lies_in(path, pair->old))
			longest = MAX(longest, pair->old.length);
		if (lies_in(path, pair->new))
			longest = MAX(longest, pair->new.length);
	}
	return longest;
}

static void add_token(const struct checkouts *checkouts, struct slice token, struct buffer *out)
{
	struct slice path = path_in(token), head = slice_between(token.data, path.data);
	bool is_number = !path.length && slice_span(head, "0123456789.") == head.length;
	if (slice_starts_with(head, "-") || (is_number && head.length < TIMESTAMP_DIGITS))
		buffer_add(out, head);
	else
		label_add_name(out, head);

	size_t checkout = checkout_length(checkouts, path);
	buffer_add_string(out, checkout ? CHECKOUT_MARK : "");
	for (struct slice rest = slice_drop(path, checkout); rest.length;) {
		size_t slashes = slice_span(rest, "/");
		buffer_add(out, slice_take(rest, slashes));
		struct slice name = slice_until(slice_drop(rest, slashes), "/");
		/* The folders before a name decide whether it is temporary. */
		label_add_name(out, slice_between(token.data, slice_end(name)));
		rest = slice_drop(rest, slashes + name.length);
	}
}

void checkouts_add_normalised(const struct checkouts *checkouts, struct slice word, struct buffer *out)
{
	while (word.length) {
		struct slice token = slice_until(word, SEPARATORS);
		add_token(checkouts, token, out);
		buffer_add(out, slice_take(slice_drop(word, token.length), 1));
		word = slice_drop(word, token.length + 1);
	}
}

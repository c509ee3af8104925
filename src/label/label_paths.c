#include "label_paths.h"

#include "base/cursor.h"
#include "label/label.h"

#define TEMPORARY_FOLDERS "tmp temp _temp .tmp shm"
#define SOURCE_ROOTS "src source sources Source Sources"
#define SOURCE_FOLDERS "lib libs test tests include examples tools third_party vendor"
#define SCRIPT_ROOTS SOURCE_ROOTS " test tests scripts tools bin .bin node_modules site-packages dist-packages"
#define UUID_LENGTH 36

static bool is_hex(char c)
{
	return is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool is_identifier(char c)
{
	return is_alphanumeric(c) || c == '_';
}

/* How many bytes at the start of `text` are of one class. */
static size_t span(struct slice text, bool (*belongs)(char))
{
	size_t length = 0;
	while (length < text.length && belongs(text.data[length]))
		length++;
	return length;
}

static bool has_any(struct slice text, bool (*belongs)(char))
{
	for (size_t i = 0; i < text.length; i++)
		if (belongs(text.data[i]))
			return true;
	return false;
}

/* "parser", "README", "HttpClient", "Base64": what a person would write, unlike "UQn50D". */
static bool reads_as_words(struct slice word)
{
	if (!has_any(word, is_lower) || !has_any(word, is_upper))
		return true;
	while (word.length && !is_digit(word.data[0])) {
		word = slice_drop(word, is_upper(word.data[0]));
		size_t letters = span(word, is_lower);
		if (letters < 2)
			return false;
		word = slice_drop(word, letters);
	}
	return span(word, is_digit) == word.length;
}

static bool starts_with_uuid(struct slice text)
{
	if (text.length < UUID_LENGTH)
		return false;
	for (size_t i = 0; i < UUID_LENGTH; i++)
		if (i == 8 || i == 13 || i == 18 || i == 23 ? text.data[i] != '-' : !is_hex(text.data[i]))
			return false;
	return true;
}

/* The random part of a name in the fixed form of some tool, which may by chance read as a word; or nothing. */
static struct slice find_known_pattern(struct slice name, bool in_temporary_folder)
{
	size_t first = span(name, is_identifier);
	struct slice suffix = slice_drop(name, first);
	bool is_intermediate = slice_is_in_list(suffix, ".s .o .res") || slice_starts_with(suffix, ".lt");
	if (slice_starts_with(name, "cc") && first == 8 && (is_intermediate || in_temporary_folder))
		return (struct slice){name.data + 2, 6}; /* GCC */
	if (slice_starts_with(name, "tmp") && (first == 11 || first == 9) &&
	    (in_temporary_folder || span(name, is_lower) < first))
		return (struct slice){name.data + 3, first - 3}; /* Python, mkstemp */
	if (slice_starts_with(name, "tmp.") && span(slice_drop(name, 4), is_alphanumeric) >= 6)
		return (struct slice){name.data + 4, span(slice_drop(name, 4), is_alphanumeric)}; /* mktemp */
	if (slice_starts_with(name, "cmTC_"))
		return (struct slice){name.data + 5, first - 5}; /* CMake */
	if (slice_starts_with(name, "TryCompile-"))
		return slice_drop(name, strlen("TryCompile-")); /* CMake */
	const char *dash = slice_find_last(name, "-");
	struct slice tail = dash ? slice_between(dash + 1, slice_end(name)) : SLICE("");
	if (span(tail, is_hex) == 6 && slice_is_in_list(slice_drop(tail, 6), ".s .o .bc"))
		return slice_take(tail, 6); /* Clang */
	return (struct slice){0};
}

struct name_scan {
	struct slice name, rest;
	bool in_temporary_folder;
};

/* The part of `word`, a run of letters and digits within the name, that changes from run to run; or nothing. */
static struct slice find_in_word(const struct name_scan *scan, struct slice word)
{
	bool is_first = word.data == scan->name.data, is_last = slice_end(word) == slice_end(scan->name);
	size_t digits = 0;
	while (digits < word.length && is_digit(word.data[word.length - 1 - digits]))
		digits++;
	bool is_hash = has_any(word, is_digit) && word.length >= (span(word, is_hex) == word.length ? 8 : 32);
	bool is_pid = digits == word.length && digits >= 4 && word.data[0] != '0';
	bool fills_template = word.length == 6 || word.length == 8 || word.length == 10;
	if (is_hash || is_pid || (!is_first && fills_template && !reads_as_words(word)))
		return word;
	if (scan->in_temporary_folder && word.length >= 6) {
		bool is_suffix = !is_first && (is_last || span(word, is_lower) + digits < word.length);
		if (is_suffix || !reads_as_words(word))
			return word;
	}
	if (digits >= (scan->in_temporary_folder ? 2 : 7))
		return slice_drop(word, word.length - digits);
	return (struct slice){0};
}

/* The next part to mask, or nothing. */
static struct slice next_random_part(struct name_scan *scan)
{
	struct slice found = {0};
	if (scan->rest.data == scan->name.data)
		found = find_known_pattern(scan->name, scan->in_temporary_folder);
	while (!found.length && scan->rest.length) {
		struct slice word = slice_take(scan->rest, span(scan->rest, is_alphanumeric));
		found = starts_with_uuid(scan->rest) ? slice_take(scan->rest, UUID_LENGTH) : find_in_word(scan, word);
		scan->rest = slice_drop(scan->rest, word.length + 1);
	}
	if (found.length)
		scan->rest = slice_between(slice_end(found), slice_end(scan->name));
	return found;
}

/* Without its last component and the slashes before that. */
static struct slice parent_of(struct slice path)
{
	path.length -= slice_basename(path).length;
	while (slice_ends_with(path, "/"))
		path.length--;
	return path;
}

static struct name_scan scan_name(struct slice path)
{
	struct slice name = slice_basename(path), folder = slice_basename(parent_of(path));
	return (struct name_scan){name, name,
	                          slice_is_in_list(folder, TEMPORARY_FOLDERS) || slice_is(folder, "fd")};
}

void label_add_name(struct buffer *out, struct slice path)
{
	struct name_scan scan = scan_name(path);
	const char *written = scan.name.data;
	for (struct slice masked; (masked = next_random_part(&scan)).length; written = slice_end(masked)) {
		buffer_add(out, slice_between(written, masked.data));
		buffer_add_char(out, '*');
	}
	buffer_add(out, slice_between(written, slice_end(scan.name)));
}

bool label_is_temporary(struct slice path)
{
	struct name_scan scan = scan_name(path);
	return next_random_part(&scan).length;
}

/* Whether a folder such as "src" inside `parent` is where people keep checkouts, and so not part of one. */
static bool holds_checkouts(struct slice parent, bool is_source_root)
{
	return parent.length == 0 || slice_is_in_list(parent, "/usr /usr/local /var /opt /root /srv /mnt") ||
	       slice_is_in_list(parent_of(parent), "/home /Users /var/home") ||
	       slice_is(slice_basename(parent), "go") ||
	       (!is_source_root && (parent_of(parent).length == 0 || slice_is(parent, "/var/tmp")));
}

/* Whether the folder is generated or temporary. Nothing above it belongs in a label. */
static bool is_barrier(struct slice folder)
{
	struct slice name = slice_basename(folder);
	return slice_is(name, "..") || slice_ends_with(name, ".dir") || label_is_temporary(folder);
}

/* The tail of `path` below the innermost folder in `roots`, or from that in `kept`; else nothing. */
static struct slice from_landmark(struct slice path, const char *roots, const char *kept)
{
	for (struct slice folder = parent_of(path); folder.length && !is_barrier(folder);
	     folder = parent_of(folder)) {
		struct slice name = slice_basename(folder);
		if (!slice_is_in_list(name, roots) && !slice_is_in_list(name, kept))
			continue;
		if (path.data[0] == '/' && holds_checkouts(parent_of(folder), slice_is_in_list(name, SOURCE_ROOTS)))
			break;
		return slice_between(slice_is_in_list(name, kept) ? name.data : slice_end(name), slice_end(path));
	}
	return (struct slice){0};
}

/* The tail of `path` whose folders end those of `other` too. A relative `other` lies inside the build. */
static struct slice shared_with(struct slice path, struct slice other)
{
	const char *start = slice_basename(path).data;
	if (slice_starts_with(other, "/") || slice_starts_with(other, "../"))
		other.length = 0;
	struct slice folder = parent_of(path);
	for (other = parent_of(other); folder.length && !is_barrier(folder); other = parent_of(other)) {
		if (!slice_equals(slice_basename(folder), slice_basename(other)))
			break;
		start = slice_basename(folder).data;
		folder = parent_of(folder);
	}
	return slice_between(start, slice_end(path));
}

/* `tail` is an end of `path`. */
static void add_tail(struct buffer *out, struct slice path, struct slice tail)
{
	struct slice folders = parent_of(tail), folder;
	for (bool is_first = true; slice_split(&folders, '/', &folder);) {
		if (folder.length == 0 || slice_is(folder, "."))
			continue;
		if (!is_first || !slice_is_in_list(folder, SOURCE_ROOTS)) {
			buffer_add(out, folder);
			buffer_add_char(out, '/');
		}
		is_first = false;
	}
	label_add_name(out, path);
}

void label_add_source(struct buffer *out, struct slice path, struct slice output)
{
	struct slice tail = from_landmark(path, SOURCE_ROOTS, SOURCE_FOLDERS);
	struct slice shared = shared_with(path, output);
	if (!tail.data)
		tail = shared_with(path, path);
	add_tail(out, path, shared.length > tail.length ? shared : tail);
}

void label_add_script(struct buffer *out, struct slice path)
{
	struct slice tail = from_landmark(path, SCRIPT_ROOTS, NULL);
	add_tail(out, path, tail.data ? tail : slice_basename(path));
}

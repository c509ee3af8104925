#include "ninja_file.h"

#include "base/map.h"
#include "build_text.h"

/* All the text that is read or produced, with a charge for each variable and file. */
#define BUDGET_BYTES ((int64_t)512 << 20)
#define CHARGE_PER_LOOKUP 16
#define CHARGE_PER_FILE (16 << 10)
/* Linux passes no longer argument to a program, so a longer value cannot be part of a job. */
#define MAX_VALUE_BYTES (128 << 10)
#define MAX_STORED_BYTES (32 << 20)
#define MAX_BINDINGS 64
#define MAX_DEPTH 8
#define NAME_PUNCTUATION "_-."

/* The indented `name = value` lines of a rule or a build statement, not yet expanded. */
struct bindings {
	struct {
		struct slice name, value;
	} items[MAX_BINDINGS];
	size_t count;
};

struct statement {
	struct slice outputs, inputs; /* the text from where each list starts */
	struct bindings own, of_rule;
};

struct ninja_reader {
	struct build_files files;
	struct slice folder;
	ninja_visitor *visit;
	void *context;
	int64_t budget;
	size_t stored_bytes;
	struct map variables;  /* struct buffer */
	struct map rules;      /* struct slice: the text from the rule's first binding on */
	struct map deep_pools; /* bool: the pool lets several jobs run at once */
	struct buffer command, output, pool, object_folder;
};

/* Returns the next line together with its continuations, and counts the lines. */
static struct slice take_line(struct slice *text, uint32_t *line_count)
{
	struct slice whole = {text->data, 0}, part;
	for (size_t dollars = 1; dollars % 2 && slice_split(text, '\n', &part);) {
		++*line_count;
		part.length -= slice_ends_with(part, "\r");
		whole = slice_between(whole.data, slice_end(part));
		for (dollars = 0; dollars < part.length && part.data[part.length - 1 - dollars] == '$';)
			dollars++;
	}
	return whole;
}

static void skip_spaces(struct cursor *cur)
{
	while (cursor_skip_blanks(cur) || cursor_skip(cur, "$\n") || cursor_skip(cur, "$\r\n"))
		continue;
}

static bool split_binding(struct slice line, struct slice *name, struct slice *value)
{
	struct cursor cur = cursor_from_slice(line);
	skip_spaces(&cur);
	*name = cursor_take_name(&cur, NAME_PUNCTUATION);
	skip_spaces(&cur);
	bool is_binding = name->length && cursor_skip_char(&cur, '=');
	skip_spaces(&cur);
	*value = cursor_rest(&cur);
	return is_binding;
}

static void take_bindings(struct slice *text, uint32_t *line_count, struct bindings *bindings)
{
	for (bindings->count = 0; slice_starts_with(*text, " ") && bindings->count < MAX_BINDINGS;) {
		struct slice line = take_line(text, line_count);
		bindings->count += split_binding(line, &bindings->items[bindings->count].name,
		                                 &bindings->items[bindings->count].value);
	}
}

static const struct slice *find_binding(const struct bindings *bindings, struct slice name)
{
	for (size_t i = bindings->count; i--;)
		if (slice_equals(bindings->items[i].name, name))
			return &bindings->items[i].value;
	return NULL;
}

static void add_text(struct ninja_reader *reader, struct slice text, struct buffer *out)
{
	text = slice_take(text, MAX_VALUE_BYTES - MIN(out->length, MAX_VALUE_BYTES));
	reader->budget -= (int64_t)text.length;
	buffer_add(out, text);
}

static void add_variable(struct ninja_reader *reader, const struct statement *statement, struct slice name,
                         int depth, struct buffer *out);

/* Expands up to the end of the text or, for a path, to the first separator. `statement` may be NULL. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH levels
static void expand(struct ninja_reader *reader, const struct statement *statement, struct cursor *cur,
                   bool is_path, int depth, struct buffer *out)
{
	while (reader->budget > 0) {
		struct slice rest = cursor_rest(cur);
		struct slice plain = is_path ? slice_until(rest, "$ :|") : slice_until(rest, "$");
		add_text(reader, plain, out);
		reader->budget -= (int64_t)plain.length + CHARGE_PER_LOOKUP;
		cur->at += plain.length;
		if (!cursor_skip_char(cur, '$'))
			return;
		if (is_one_of(cursor_peek(cur), "$ :")) {
			add_text(reader, (struct slice){cur->at++, 1}, out);
		} else if (cursor_skip(cur, "\n") || cursor_skip(cur, "\r\n")) {
			cursor_skip_blanks(cur);
		} else {
			bool has_braces = cursor_skip_char(cur, '{');
			add_variable(reader, statement, cursor_take_name(cur, has_braces ? NAME_PUNCTUATION : "_-"),
			             depth + 1, out);
			if (has_braces)
				cursor_skip_char(cur, '}');
		}
	}
}

/* Replaces `out` with the next explicit path of a list, and returns it. It is empty at the end of the list. */
// NOLINTNEXTLINE(misc-no-recursion)
static struct slice take_path(struct ninja_reader *reader, struct cursor *cur, struct buffer *out)
{
	out->length = 0;
	skip_spaces(cur);
	expand(reader, NULL, cur, true, 0, out);
	return slice_drop(buffer_slice(out), slice_starts_with(buffer_slice(out), "./") ? 2 : 0);
}

static bool needs_quotes(struct slice path)
{
	for (size_t i = 0; i < path.length; i++)
		if (!is_alphanumeric(path.data[i]) && !is_one_of(path.data[i], "_+-./"))
			return true;
	return false;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_paths(struct ninja_reader *reader, struct slice list, struct buffer *out)
{
	AUTO_BUFFER struct buffer scratch = {0};
	struct cursor cur = cursor_from_slice(list);
	for (struct slice path, separator = SLICE(""); (path = take_path(reader, &cur, &scratch)).length;
	     separator = SLICE(" ")) {
		struct slice quote = needs_quotes(path) ? SLICE("'") : SLICE("");
		add_text(reader, separator, out);
		add_text(reader, quote, out);
		add_text(reader, path, out);
		add_text(reader, quote, out);
	}
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_variable(struct ninja_reader *reader, const struct statement *statement, struct slice name,
                         int depth, struct buffer *out)
{
	const struct slice *value;
	const struct buffer *global;
	if (depth > MAX_DEPTH)
		return;
	if (statement && (slice_is(name, "in") || slice_is(name, "out")))
		add_paths(reader, slice_is(name, "in") ? statement->inputs : statement->outputs, out);
	else if (statement && (value = find_binding(&statement->own, name)))
		expand(reader, NULL, &(struct cursor){value->data, slice_end(*value)}, false, depth, out);
	else if (statement && (value = find_binding(&statement->of_rule, name)))
		expand(reader, statement, &(struct cursor){value->data, slice_end(*value)}, false, depth, out);
	else if ((global = map_find(&reader->variables, name)))
		add_text(reader, buffer_slice(global), out);
}

static struct slice value_of(struct ninja_reader *reader, const struct statement *statement, struct slice name,
                             struct buffer *out)
{
	out->length = 0;
	add_variable(reader, statement, name, 0, out);
	return buffer_slice(out);
}

/* `cur` is after the word `build`, and `statement` has its own bindings. */
static void read_statement(struct ninja_reader *reader, struct cursor cur, struct statement *statement,
                           struct ninja_statement found)
{
	statement->outputs = cursor_rest(&cur);
	while (!cursor_at_end(&cur) && !cursor_skip_char(&cur, ':'))
		cur.at += *cur.at == '$' && cur.end - cur.at > 1 ? 2 : 1;
	skip_spaces(&cur);
	const struct slice *rule = map_find(&reader->rules, cursor_take_name(&cur, NAME_PUNCTUATION));
	if (!rule)
		return;
	statement->inputs = cursor_rest(&cur);
	struct slice rule_text = *rule;
	take_bindings(&rule_text, &(uint32_t){0}, &statement->of_rule);
	reader->budget -= (int64_t)rule->length;

	cur = cursor_from_slice(statement->outputs);
	found.first_output = take_path(reader, &cur, &reader->output);
	found.command = value_of(reader, statement, SLICE("command"), &reader->command);
	found.pool = value_of(reader, statement, SLICE("pool"), &reader->pool);
	if (map_find(&reader->deep_pools, found.pool))
		found.pool.length = 0;
	found.object_folder = value_of(reader, statement, SLICE("OBJECT_DIR"), &reader->object_folder);
	if (found.command.length && reader->budget > 0)
		reader->visit(reader->context, &found);
}

static void set_variable(struct ninja_reader *reader, struct slice name, struct slice text)
{
	struct buffer value = {0};
	expand(reader, NULL, &(struct cursor){text.data, slice_end(text)}, false, 0, &value);
	struct buffer *stored = map_obtain(&reader->variables, name, sizeof(*stored));
	reader->stored_bytes += value.capacity - stored->capacity;
	buffer_deinit(stored);
	*stored = value;
	if (reader->stored_bytes > MAX_STORED_BYTES)
		reader->budget = 0;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH levels
static void read_file(struct ninja_reader *reader, struct slice name, int depth)
{
	AUTO_BUFFER struct buffer path = {0}, included = {0};
	struct slice text = build_text_read(reader->files, reader->folder, name, &path), variable, value;
	reader->budget -= (int64_t)text.length + CHARGE_PER_FILE;
	struct statement statement;
	for (uint32_t line_count = 0; text.length && reader->budget > 0;) {
		struct ninja_statement found = {buffer_slice(&path), line_count + 1};
		struct slice line = take_line(&text, &line_count), after = text;
		take_bindings(&text, &line_count, &statement.own);
		struct cursor cur = cursor_from_slice(line);
		if (cursor_skip(&cur, "build ")) {
			read_statement(reader, cur, &statement, found);
		} else if (cursor_skip(&cur, "rule ")) {
			skip_spaces(&cur);
			*(struct slice *)map_obtain(&reader->rules, cursor_take_name(&cur, NAME_PUNCTUATION),
			                            sizeof(after)) = slice_take(after, after.length - text.length);
		} else if (cursor_skip(&cur, "pool ") && statement.own.count) {
			skip_spaces(&cur);
			statement.of_rule.count = 0;
			if (!slice_is(slice_trim(value_of(reader, &statement, SLICE("depth"), &reader->pool)), "1"))
				map_obtain(&reader->deep_pools, cursor_take_name(&cur, NAME_PUNCTUATION), sizeof(bool));
		} else if (cursor_skip(&cur, "include ") || cursor_skip(&cur, "subninja ")) {
			if (depth < MAX_DEPTH)
				read_file(reader, take_path(reader, &cur, &included), depth + 1);
		} else if (split_binding(line, &variable, &value)) {
			set_variable(reader, variable, value);
		}
	}
}

void ninja_file_read(struct build_files files, struct slice folder, struct slice name, ninja_visitor *visit,
                     void *context)
{
	struct ninja_reader reader = {files, folder, visit, context, BUDGET_BYTES};
	read_file(&reader, name, 0);
	for (struct buffer *value = map_first(&reader.variables); value; value = map_next(value))
		buffer_deinit(value);
	map_deinit(&reader.variables);
	map_deinit(&reader.rules);
	map_deinit(&reader.deep_pools);
	buffer_deinit(&reader.command);
	buffer_deinit(&reader.output);
	buffer_deinit(&reader.pool);
	buffer_deinit(&reader.object_folder);
}

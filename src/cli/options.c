#include "options.h"

#include <getopt.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/duration.h"
#include "format/document.h"

/* getopt's code for the option at index N of the flattened tables is this plus N. */
#define FIRST_CODE 256
#define HELP_COLUMN 28
#define HELP_WIDTH 100

struct bound_option {
	const struct option_spec *spec;
	void *field;
};

struct getopt_tables {
	VECTOR(struct bound_option) bound;
	VECTOR(struct option) names;
	struct buffer letters;
};

static const struct option_spec no_redact_spec = {"no-redact", 0,    OPTION_FLAG,
                                                  0,           NULL, "do not mask likely secrets"};
static const struct option_spec help_spec = {"help", 'h', OPTION_FLAG, 0, NULL, "show this help"};
static const struct option_spec version_spec = {"version", 0, OPTION_FLAG, 0, NULL, "show the version"};

static void tables_add(struct getopt_tables *tables, const struct option_spec *spec, void *field)
{
	int code = FIRST_CODE + (int)tables->bound.count;
	VECTOR_PUSH(&tables->bound, {spec, field});
	VECTOR_PUSH(&tables->names, {spec->name, spec->value ? required_argument : no_argument, NULL, code});
	if (spec->letter)
		buffer_addf(&tables->letters, "%c%s", spec->letter, spec->value ? ":" : "");
}

static void tables_deinit(struct getopt_tables *tables)
{
	VECTOR_FREE(&tables->bound);
	VECTOR_FREE(&tables->names);
	buffer_deinit(&tables->letters);
}

static const struct bound_option *tables_find(const struct getopt_tables *tables, int code)
{
	if (code >= FIRST_CODE)
		return &tables->bound.items[code - FIRST_CODE];
	VECTOR_EACH(option, &tables->bound)
		if (code && option->spec->letter == code)
			return option;
	return NULL;
}

static bool parse_number(const char *text, size_t *number)
{
	struct cursor cur = cursor_from_slice(slice_from_string(text));
	int64_t value;
	if (!cursor_decimal(&cur, &value) || !cursor_at_end(&cur) || (uint64_t)value >= SIZE_MAX)
		return false;
	*number = (size_t)value;
	return true;
}

static bool parse_choice(const char *choices, const char *text, int *index)
{
	struct slice rest = slice_from_string(choices), choice;
	for (int i = 0; slice_split(&rest, '|', &choice); i++) {
		if (slice_is(choice, text)) {
			*index = i;
			return true;
		}
	}
	return false;
}

/* Returns NULL, or what the value should have been. */
static const char *apply(const struct bound_option *option, const char *text)
{
	switch (option->spec->kind) {
	case OPTION_FLAG:
		*(bool *)option->field = true;
		return NULL;
	case OPTION_TEXT:
		*(const char **)option->field = text;
		return NULL;
	case OPTION_TEXTS:
		VECTOR_PUSH((struct arguments *)option->field, text);
		return NULL;
	case OPTION_CHOICE:
		return parse_choice(option->spec->value, text, option->field) ? NULL : option->spec->value;
	case OPTION_FORMAT: {
		int index;
		if (!parse_choice(option->spec->value, text, &index) || !parse_choice(FORMAT_NAMES, text, &index))
			return option->spec->value;
		*(enum format *)option->field = (enum format)index;
		return NULL;
	}
	case OPTION_NUMBER:
		return parse_number(text, option->field) ? NULL : "a whole number";
	case OPTION_LIMIT:
		if (strcmp(text, "all") != 0)
			return parse_number(text, option->field) ? NULL : "a whole number or 'all'";
		*(size_t *)option->field = SIZE_MAX;
		return NULL;
	case OPTION_DURATION:
		return duration_parse(slice_from_string(text), option->field) ? NULL
		                                                              : "a duration such as " DURATION_EXAMPLES;
	}
	return NULL;
}

static struct error *reject(const struct getopt_tables *tables, int code, const char *word)
{
	const struct bound_option *option = tables_find(tables, optopt);
	if (option && code == ':')
		return error_format("%s needs a value: %s", word, option->spec->value);
	if (option)
		return error_format("--%s takes no value", option->spec->name);
	if (optopt)
		return error_format("unknown option '-%c'; --help lists the options", optopt);
	return error_format("unknown option '%s'; --help lists the options", word);
}

/*
 * getopt takes any unique prefix of a name, which a script could rely on until a new option makes it ambiguous.
 */
static bool is_abbreviated(const struct option_spec *spec, const char *word)
{
	return strcspn(word + 2, "=") != strlen(spec->name);
}

struct error *options_parse(const struct option_group *groups, bool stop_at_operand, int argc, char **argv,
                            void *settings, struct parsed_options *out)
{
	*out = (struct parsed_options){0};
	CLEANUP(tables_deinit) struct getopt_tables tables = {0};
	buffer_add_string(&tables.letters, stop_at_operand ? "+:" : "-:");
	for (const struct option_group *group = groups; group->title; group++)
		for (const struct option_spec *spec = group->specs; spec->name; spec++)
			tables_add(&tables, spec, (char *)settings + group->offset + spec->offset);
	tables_add(&tables, &no_redact_spec, &out->no_redact);
	tables_add(&tables, &help_spec, &out->wants_help);
	tables_add(&tables, &version_spec, &out->wants_version);
	VECTOR_PUSH(&tables.names, {0});

	optind = 0;
	for (;;) {
		const char *word = argv[MAX(optind, 1)];
		int code = getopt_long(argc, argv, buffer_string(&tables.letters), tables.names.items, NULL);
		if (code == -1)
			break;
		if (code == 1) {
			VECTOR_PUSH(&out->operands, optarg);
			continue;
		}
		const struct bound_option *option = tables_find(&tables, code);
		if (!option)
			return reject(&tables, code, word);
		if (code >= FIRST_CODE && is_abbreviated(option->spec, word))
			return error_format("unknown option '%s'; did you mean --%s?", word, option->spec->name);
		const char *expected = apply(option, optarg);
		if (option->spec->kind == OPTION_FORMAT)
			out->wants_document = strcmp(optarg, "text") != 0;
		if (expected && code < FIRST_CODE)
			return error_format("-%c cannot be '%s'; give %s", code, optarg, expected);
		if (expected)
			return error_format("--%s cannot be '%s'; give %s", option->spec->name, optarg, expected);
	}
	if (optind < argc)
		out->before_dashes = out->operands.count;
	while (optind < argc)
		VECTOR_PUSH(&out->operands, argv[optind++]);
	return NULL;
}

void options_deinit(const struct option_group *groups, void *settings, struct parsed_options *parsed)
{
	for (const struct option_group *group = groups; group->title; group++)
		for (const struct option_spec *spec = group->specs; spec->name; spec++)
			if (spec->kind == OPTION_TEXTS)
				VECTOR_FREE((struct arguments *)((char *)settings + group->offset + spec->offset));
	VECTOR_FREE(&parsed->operands);
}

static void print_option(const struct option_spec *spec, FILE *out)
{
	int column = spec->letter ? fprintf(out, "  -%c, ", spec->letter) : fprintf(out, "      ");
	column += fprintf(out, "--%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
	bool own_line = column + 2 > HELP_COLUMN;

	struct slice rest = slice_from_string(spec->help), word;
	while (slice_split(&rest, ' ', &word)) {
		if (own_line || column + 1 + (int)word.length > HELP_WIDTH) {
			fputc('\n', out);
			column = 0;
			own_line = false;
		}
		column += fprintf(out, "%*s%.*s", MAX(HELP_COLUMN - column, 1), "", SLICE_ARGS(word));
	}
	fputc('\n', out);
}

void options_print_help(const struct option_group *groups, bool with_details, FILE *out)
{
	for (const struct option_group *group = groups; group->title; group++) {
		if (group->is_detail && !with_details)
			continue;
		fprintf(out, "\n%s:\n", group->title);
		for (const struct option_spec *spec = group->specs; spec->name; spec++)
			print_option(spec, out);
	}
	print_option(&no_redact_spec, out);
	print_option(&help_spec, out);
	print_option(&version_spec, out);
}

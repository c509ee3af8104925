/* The labels of compilers and linkers: the source file, or the output. */
#include "label_walk.h"

#define SOURCE_SUFFIXES                                                                                        \
	"c cc cp cpp cxx c++ C cppm ixx h hh hpp hxx i ii m mm s S sx asm cu f for f77 f90 f95 f03 f08 F F90 d "   \
	"adb ads ll java kt scala hs ml mli swift vala pyx proto y yy l"

static bool is_source(struct slice path)
{
	const char *dot = slice_find_last(path, ".");
	return dot && slice_is_in_list(slice_between(dot + 1, slice_end(path)), SOURCE_SUFFIXES);
}

/* The files named in a compiler's or linker's arguments. An index of 0 marks one that is missing or cut. */
struct compilation {
	struct argument source, output, target, dump_folder, dump_name;
};

static struct argument *field_for_option(struct compilation *found, struct slice option)
{
	if (slice_is(option, "-o"))
		return &found->output;
	if (slice_is(option, "-MT") || slice_is(option, "-MQ") || slice_is(option, "-auxbase-strip"))
		return &found->target;
	if (slice_is(option, "-dumpdir"))
		return &found->dump_folder;
	return slice_is(option, "-dumpbase") || slice_is(option, "-main-file-name") ? &found->dump_name : NULL;
}

static struct compilation read_compilation(struct labelling *work)
{
	struct argument none = {SLICE("")}, argument;
	struct compilation found = {none, none, none, none, none};
	while (label_walk_next(&work->walk, &argument)) {
		struct argument *field = field_for_option(&found, argument.text);
		if (field && !label_walk_next(&work->walk, &argument))
			break;
		if (!field && label_is_option(argument.text))
			label_skip_value(work, argument.text);
		else if (!field && is_source(argument.text))
			field = &found.source;
		bool is_usable = field == &found.dump_folder ? !argument.is_cut && slice_ends_with(argument.text, "/")
		                                             : field && label_is_name(&argument);
		if (is_usable && !field->index && !slice_starts_with(argument.text, "/dev/"))
			*field = argument;
	}
	return found;
}

/* CMake names an object "main.c.o", and GCC then calls its source "main.c.c". */
static struct slice without_second_suffix(struct slice path)
{
	const char *dot = slice_find_last(path, ".");
	return dot && is_source(slice_between(path.data, dot)) ? slice_between(path.data, dot) : path;
}

static bool has_stable_name(const struct argument *file)
{
	return file->index && !label_is_temporary(file->text);
}

void label_compiler(struct labelling *work)
{
	struct compilation found = read_compilation(work);
	size_t length = work->out->length;
	const struct argument *output = has_stable_name(&found.output) ? &found.output : &found.target;
	struct slice place = found.dump_folder.index ? found.dump_folder.text : output->text;
	if (found.source.index &&
	    (has_stable_name(&found.source) || (!has_stable_name(output) && found.dump_name.index))) {
		label_begin_subject(work, &found.source);
		label_add_source(work->out, found.source.text, place);
	} else if (has_stable_name(&found.dump_name)) {
		AUTO_BUFFER struct buffer path = {0};
		buffer_add(&path, slice_take(place, place.length - slice_basename(place).length));
		buffer_add(&path, without_second_suffix(slice_basename(found.dump_name.text)));
		label_begin_subject(work, &found.dump_name);
		label_add_source(work->out, buffer_slice(&path), place);
	} else if (has_stable_name(output) && slice_ends_with(output->text, ".o")) {
		label_begin_subject(work, output);
		label_add_source(work->out, without_second_suffix(output->text), place);
	} else if (output->index) {
		label_take_name(work, output);
		return;
	}
	work->names_source = work->out->length > length;
}

void label_linker(struct labelling *work)
{
	struct compilation found = read_compilation(work);
	if (found.output.index)
		label_take_name(work, &found.output);
}

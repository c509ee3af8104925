/* Warns about objects whose frames are unresolved or may be wrong, and gives the remedy. */
#include "base/name_list.h"
#include "object.h"

#define MAX_NAMES_IN_A_WARNING 8

/* GNU addr2line 2.40 cannot read gcc's 64-bit DWARF 5, and answers as if there were only symbols. */
static bool lost_lines_to_dwarf64(const struct object *object)
{
	return object->has_resolved_names && !object->has_resolved_lines &&
	       slice_starts_with(elf_file_section(object_file_with_lines(object), ".debug_info"),
	                         "\xff\xff\xff\xff");
}

/* Problems of an object that is still usable. */
enum caveat {
	CAVEAT_STRIPPED,
	CAVEAT_TOUCHED,
	CAVEAT_AMBIGUOUS,
	CAVEAT_DWARF64,
	CAVEAT_DWZ,
	CAVEAT_NONE,
};

static const struct {
	const char *before_names, *after_names;
} caveat_warnings[CAVEAT_NONE] = {
    [CAVEAT_STRIPPED] = {"no debug information for ",
                         " (stripped, or built without -g); install the debug packages, or pass --debug-dir"},
    [CAVEAT_TOUCHED] = {"", " may have changed since the trace: the code fits, but lines are right only for "
                            "the same build; if it is that, pass --sysroot /"},
    [CAVEAT_AMBIGUOUS] = {"some frames in ",
                          " have no lines, since those of code that the linker discarded overlap them; "
                          "link without --gc-sections, or with -no-pie"},
    [CAVEAT_DWARF64] = {"frames in ", " have no lines, since addr2line cannot read its 64-bit DWARF; "
                                      "pass --addr2line llvm-addr2line, or build without -gdwarf64"},
    [CAVEAT_DWZ] = {"frames in ", " have no lines, since the file that dwz split off its debug information is "
                                  "missing or unreadable; put the package's .dwz folder in a --debug-dir"},
};

static enum caveat caveat_of(const struct objects *objects, const struct object *object)
{
	if (!object_has_lines(object) && !object->has_resolved_lines)
		return CAVEAT_STRIPPED;
	if (elf_file_facts(object->file)->changed_ns > object_known_good_ns(objects, object))
		return CAVEAT_TOUCHED;
	if (object->has_dwarf && !object->dwarf)
		return CAVEAT_DWZ;
	if (object->has_ambiguous_lines)
		return CAVEAT_AMBIGUOUS;
	return lost_lines_to_dwarf64(object) ? CAVEAT_DWARF64 : CAVEAT_NONE;
}

void objects_add_warnings(const struct objects *objects, struct strings *warnings)
{
	struct map refused = {0}; /* reason -> struct name_list */
	struct name_list by_caveat[CAVEAT_NONE] = {0};
	for (const struct object *object = map_first(&objects->by_identity); object; object = map_next(object)) {
		if (!object->is_needed)
			continue;
		const char *reason = object_rejection_reason(objects, object);
		enum caveat caveat = reason ? CAVEAT_NONE : caveat_of(objects, object);
		if (reason)
			name_list_add(map_obtain(&refused, slice_from_string(reason), sizeof(struct name_list)),
			              slice_from_string(object->path), MAX_NAMES_IN_A_WARNING);
		else if (caveat != CAVEAT_NONE)
			name_list_add(&by_caveat[caveat], slice_from_string(object->path), MAX_NAMES_IN_A_WARNING);
	}

	for (struct name_list *list = map_first(&refused); list; list = map_next(list)) {
		struct slice reason = map_key(list);
		strings_addf(warnings, "frames in %s stay unresolved: %s%s", name_list_finish(list), reason.data,
		             slice_find(reason, ";") ? "" : "; point --sysroot at the files that were traced");
		name_list_deinit(list);
	}
	for (size_t i = 0; i < COUNT_OF(by_caveat); i++) {
		if (by_caveat[i].count)
			strings_addf(warnings, "%s%s%s", caveat_warnings[i].before_names, name_list_finish(&by_caveat[i]),
			             caveat_warnings[i].after_names);
		name_list_deinit(&by_caveat[i]);
	}
	map_deinit(&refused);
}

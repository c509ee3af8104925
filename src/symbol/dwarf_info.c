#include "dwarf_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <limits.h>

#include "base/map.h"

struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

struct dwarf_info {
	Dwarf *dwarf, *shared;
	VECTOR(struct unit_range) ranges; /* by start */
	struct map paths;
};

/* Reads a small LEB128 number. Returns 0 past the end. */
static unsigned take_number(struct slice *rest)
{
	size_t length = 0;
	while (length < rest->length && rest->data[length] & 0x80)
		length++;
	unsigned value = !rest->length ? 0 : length ? UINT_MAX : (unsigned char)rest->data[0];
	*rest = slice_drop(*rest, length + 1);
	return value;
}

bool dwarf_info_has_partial_unit(struct slice abbreviations)
{
	while (take_number(&abbreviations)) {
		if (take_number(&abbreviations) == DW_TAG_partial_unit)
			return true;
		take_number(&abbreviations); /* whether it has children */
		for (unsigned name = 1; name;) {
			name = take_number(&abbreviations);
			if (take_number(&abbreviations) == DW_FORM_implicit_const)
				take_number(&abbreviations);
		}
	}
	return false;
}

bool dwarf_info_is_from_dwz(struct elf_file *file)
{
	return elf_file_facts(file)->shared_link.length ||
	       dwarf_info_has_partial_unit(elf_file_section(file, ".debug_abbrev"));
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct unit_range *)a)->start, ((const struct unit_range *)b)->start);
}

/* dwarf_addrdie() needs .debug_aranges, which clang leaves out. Discarded code lies at address 0 or 1. */
static void list_ranges(struct dwarf_info *info)
{
	Dwarf_Die unit;
	for (Dwarf_CU *at = NULL; dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
		Dwarf_Addr base, start, end;
		for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;)
			if (start > 1 && start < end)
				VECTOR_PUSH(&info->ranges, {start, end, unit});
	}
	VECTOR_SORT(&info->ranges, compare_starts);
}

struct dwarf_info *dwarf_info_open(struct elf_file *file, struct elf_file *shared)
{
	struct dwarf_info *info = xcalloc(1, sizeof(*info));
	info->dwarf = dwarf_begin_elf(elf_file_handle(file), DWARF_C_READ, NULL);
	info->shared = shared ? dwarf_begin_elf(elf_file_handle(shared), DWARF_C_READ, NULL) : NULL;
	/* By default libdw would open whatever file the link names, without checking its build id. */
	if (!info->dwarf || (elf_file_facts(file)->shared_link.length && !info->shared)) {
		dwarf_info_close(info);
		return NULL;
	}
	if (info->shared)
		dwarf_setalt(info->dwarf, info->shared);
	list_ranges(info);
	return info;
}

void dwarf_info_close(struct dwarf_info *info)
{
	if (!info)
		return;
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	VECTOR_FREE(&info->ranges);
	map_deinit(&info->paths);
	free(info);
}

static struct slice text_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	const char *text = dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
	return slice_from_string(text ? text : "");
}

static bool number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;
	return dwarf_formudata(dwarf_attr(entry, name, &attribute), number) == 0;
}

/* A relative name is relative to the compilation folder, which libdw prepends to only some names. */
static struct slice path_of(struct dwarf_info *info, Dwarf_Die *unit, const char *name)
{
	struct slice file = slice_from_string(name ? name : ""), folder = text_of(unit, DW_AT_comp_dir);
	if (!name || name[0] == '/' || !folder.length ||
	    (slice_equals(slice_take(file, folder.length), folder) && name[folder.length] == '/'))
		return file;
	AUTO_FREE char *path = xasprintf("%.*s/%s", SLICE_ARGS(folder), name);
	return map_intern(&info->paths, slice_from_string(path));
}

static struct source_location call_site_of(struct dwarf_info *info, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;
	Dwarf_Word file, line;
	if (!number_of(inlined, DW_AT_call_file, &file) || !number_of(inlined, DW_AT_call_line, &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL) != 0)
		return (struct source_location){0};
	return (struct source_location){.file = path_of(info, unit, dwarf_filesrc(files, file, NULL, NULL)),
	                                .line = (uint32_t)line};
}

struct dwarf_entries VECTOR_OF(Dwarf_Die);

/* The function and the inlined calls that hold an address, outermost first. */
static struct dwarf_entries find_calls(Dwarf_Die *unit, uint64_t address)
{
	struct dwarf_entries calls = {0}, scopes = {0};
	VECTOR_PUSH(&scopes, *unit);
	while (scopes.count) {
		Dwarf_Die entry = scopes.items[--scopes.count];
		for (int status = dwarf_child(&entry, &entry); status == 0; status = dwarf_siblingof(&entry, &entry)) {
			int tag = dwarf_tag(&entry);
			bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
			if ((is_call || tag == DW_TAG_lexical_block) && dwarf_haspc(&entry, address) == 1) {
				if (is_call)
					VECTOR_PUSH(&calls, entry);
				scopes.count = 0;
				VECTOR_PUSH(&scopes, entry);
				break;
			}
			/* Namespaces and classes have no addresses, and a lambda is nested in another function. */
			if (!calls.count && dwarf_haschildren(&entry) == 1)
				VECTOR_PUSH(&scopes, entry);
		}
	}
	VECTOR_FREE(&scopes);
	return calls;
}

void dwarf_info_locate(struct dwarf_info *info, uint64_t address, struct dwarf_locations *out)
{
	out->count = 0;
	size_t below = VECTOR_COUNT_UP_TO(&info->ranges, start, address);
	if (!below || address >= info->ranges.items[below - 1].end)
		return;
	Dwarf_Die *unit = &info->ranges.items[below - 1].unit;
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int line;
	if (!row || dwarf_lineno(row, &line) != 0)
		return;

	struct source_location place = {.file = path_of(info, unit, dwarf_linesrc(row, NULL, NULL)),
	                                .line = (uint32_t)line};
	struct dwarf_entries calls = find_calls(unit, address);
	for (size_t i = calls.count; i-- > 0;) {
		place.function = text_of(&calls.items[i], DW_AT_name);
		place.inlined = i > 0;
		VECTOR_PUSH(out, place);
		place = call_site_of(info, unit, &calls.items[i]);
	}
	if (!calls.count)
		VECTOR_PUSH(out, place);
	VECTOR_FREE(&calls);
}

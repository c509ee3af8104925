#include "regions.h"

#include <elf.h>
#include <stdio.h>
#include <unistd.h>

#include "../elf_lookup.h"
#include "../proc.h"
#include "base/cursor.h"

#define DELETED " (deleted)"
#define MAX_SEGMENTS 64
#define MAX_NOTE_BYTES 4096

struct segments {
	size_t count;
	Elf64_Phdr items[MAX_SEGMENTS];
};

bool region_parse(struct slice line, struct region *region, bool *is_executable)
{
	*region = (struct region){0};
	struct cursor cur = cursor_from_slice(line);
	if (!cursor_hex(&cur, &region->start) || !cursor_skip_char(&cur, '-') || !cursor_hex(&cur, &region->end) ||
	    !cursor_skip_char(&cur, ' '))
		return false;
	struct slice permissions = slice_take(cursor_rest(&cur), 4);
	if (!cursor_skip_past(&cur, ' ') || !cursor_hex(&cur, &region->offset) || !cursor_skip_char(&cur, ' '))
		return false;
	const char *device = cur.at;
	if (!cursor_skip_past(&cur, ' '))
		return false;
	while (is_digit(cursor_peek(&cur)))
		cur.at++;
	region->file_identity = slice_between(device, cur.at);
	cursor_skip_blanks(&cur);
	region->path = cursor_rest(&cur);
	*is_executable = slice_starts_with(slice_drop(permissions, 2), "x");
	return true;
}

bool regions_refresh(struct regions *regions, pid_t tid)
{
	proc_read(tid, "maps", &regions->maps);
	AUTO_BUFFER struct buffer code_lines = {0};
	struct slice rest = buffer_slice(&regions->maps), line;
	struct region region;
	bool is_executable;
	while (slice_split(&rest, '\n', &line)) {
		if (region_parse(line, &region, &is_executable) && is_executable) {
			buffer_add(&code_lines, line);
			buffer_add_char(&code_lines, '\n');
		}
	}
	if (slice_equals(buffer_slice(&code_lines), buffer_slice(&regions->code_lines)))
		return false;

	regions->generation++;
	regions->code.count = regions->code_lines.length = 0;
	buffer_add(&regions->code_lines, buffer_slice(&code_lines));
	for (rest = buffer_slice(&regions->code_lines); slice_split(&rest, '\n', &line);)
		region_parse(line, VECTOR_ADD(&regions->code), &is_executable);
	return true;
}

void regions_deinit(struct regions *regions)
{
	VECTOR_FREE(&regions->code);
	buffer_deinit(&regions->maps);
	buffer_deinit(&regions->code_lines);
}

struct slice region_file_path(const struct region *region)
{
	return slice_take(region->path,
	                  region->path.length - (slice_ends_with(region->path, DELETED) ? strlen(DELETED) : 0));
}

char *region_reachable_path(const struct region *region, pid_t tid)
{
	/*
	 * /proc shows a path relative to the reader's root if it can, as under chroot, and otherwise to the
	 * task's.
	 */
	char *path = xasprintf("/proc/%d/root%.*s", (int)tid, SLICE_ARGS(region->path));
	if (access(path, F_OK) == 0)
		return path;
	free(path);
	return slice_dup(region->path);
}

static bool read_segments(struct memory *memory, uint64_t base, struct segments *segments)
{
	Elf64_Ehdr header;
	if (!memory_read(memory, base, &header, sizeof(header)) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_phentsize != sizeof(Elf64_Phdr))
		return false;
	segments->count = MIN(header.e_phnum, MAX_SEGMENTS);
	return memory_read(memory, base + header.e_phoff, segments->items, segments->count * sizeof(Elf64_Phdr));
}

static const Elf64_Phdr *find_segment(const struct segments *segments, uint32_t type)
{
	for (size_t i = 0; i < segments->count; i++)
		if (segments->items[i].p_type == type)
			return &segments->items[i];
	return NULL;
}

static uint64_t align_up(uint64_t size, uint64_t alignment)
{
	return (size + alignment - 1) / alignment * alignment;
}

static void read_build_id(struct memory *memory, uint64_t address, const Elf64_Phdr *notes, struct build_id *id)
{
	uint64_t alignment = notes->p_align == 8 ? 8 : 4;
	struct {
		Elf64_Nhdr head;
		char name[sizeof(ELF_NOTE_GNU)];
	} note;
	uint64_t at = 0;
	while (at + sizeof(note) <= MIN(notes->p_filesz, MAX_NOTE_BYTES) &&
	       memory_read(memory, address + at, &note, sizeof(note))) {
		uint64_t content = align_up(at + sizeof(note.head) + note.head.n_namesz, alignment);
		unsigned char bytes[sizeof(id->hexadecimal) / 2 - 1];
		if (note.head.n_type == NT_GNU_BUILD_ID && note.head.n_namesz == sizeof(note.name) &&
		    memcmp(note.name, ELF_NOTE_GNU, sizeof(note.name)) == 0 && note.head.n_descsz <= sizeof(bytes) &&
		    memory_read(memory, address + content, bytes, note.head.n_descsz)) {
			id->length = 2 * (size_t)note.head.n_descsz;
			for (size_t i = 0; i < note.head.n_descsz; i++)
				snprintf(id->hexadecimal + 2 * i, 3, "%02x", bytes[i]);
			return;
		}
		at = align_up(content + note.head.n_descsz, alignment);
	}
}

static struct unwind_section find_unwind_section(const struct region *region, const struct segments *segments,
                                                 pid_t tid)
{
	const Elf64_Phdr *header = find_segment(segments, PT_GNU_EH_FRAME);
	if (header)
		return (struct unwind_section){region->bias + header->p_vaddr, header->p_memsz, true};

	/* `gcc -static` leaves the header out, and only the file's section table says where the entries are. */
	AUTO_FREE char *path = region_reachable_path(region, tid);
	AUTO_ELF_TABLES struct elf_tables *tables = elf_tables_open(path);
	struct elf_span section = elf_tables_section(tables, ".eh_frame");
	return (struct unwind_section){section.address ? region->bias + section.address : 0, section.size, false};
}

/*
 * Tries a mapping of the start of the region's file as the object's header. There can be several: lld maps the
 * first page once for each segment in it, and node maps a second copy of some of its own code.
 */
static void try_header(struct region *region, struct memory *memory, uint64_t base)
{
	struct segments segments;
	const Elf64_Phdr *first = read_segments(memory, base, &segments) ? find_segment(&segments, PT_LOAD) : NULL;
	if (!first)
		return;
	region->is_elf = true;
	region->bias = base - (first->p_vaddr - first->p_offset);
	for (const Elf64_Phdr *segment = segments.items; segment < segments.items + segments.count; segment++) {
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			region->is_placed |=
			    region->start - region->offset == region->bias + segment->p_vaddr - segment->p_offset;
		if (segment->p_type == PT_NOTE && !region->build_id.length)
			read_build_id(memory, region->bias + segment->p_vaddr, segment, &region->build_id);
	}
	if (region->is_placed)
		region->unwind = find_unwind_section(region, &segments, memory->tid);
}

static void inspect(const struct regions *regions, struct region *region, struct memory *memory)
{
	region->is_inspected = true;
	if (!slice_starts_with(region->path, "/") && !slice_is(region->path, "[vdso]"))
		return;
	struct slice rest = buffer_slice(&regions->maps), line;
	while (!region->is_placed && slice_split(&rest, '\n', &line)) {
		struct region other;
		bool is_executable;
		if (region_parse(line, &other, &is_executable) && other.offset == 0 &&
		    slice_equals(other.file_identity, region->file_identity) && slice_equals(other.path, region->path))
			try_header(region, memory, other.start);
	}
}

const struct region *regions_find(struct regions *regions, struct memory *memory, uint64_t address)
{
	VECTOR_EACH(region, &regions->code) {
		if (address >= region->start && address < region->end) {
			if (!region->is_inspected)
				inspect(regions, region, memory);
			return region;
		}
	}
	return NULL;
}

#include "elf_lookup.h"

#include <fcntl.h>
#include <gelf.h>

#define MAX_TABLE_BYTES (4 << 20)

struct elf_tables {
	int descriptor;
	Elf *elf; /* NULL if the object cannot be read; libelf's functions accept that and find nothing */
};

struct elf_tables *elf_tables_open(const char *path)
{
	elf_version(EV_CURRENT);
	struct elf_tables *file = xmalloc(sizeof(*file));
	file->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	/* The file is read and not mapped, because a build may truncate it while it is open. */
	file->elf = file->descriptor < 0 ? NULL : elf_begin(file->descriptor, ELF_C_READ, NULL);
	return file;
}

struct elf_tables *elf_tables_open_image(struct buffer *image)
{
	elf_version(EV_CURRENT);
	struct elf_tables *file = xmalloc(sizeof(*file));
	*file = (struct elf_tables){-1, elf_memory(image->data, image->length)};
	return file;
}

void elf_tables_close(struct elf_tables *file)
{
	elf_end(file->elf);
	close_pointee(&file->descriptor);
	free(file);
}

static Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, header);) {
		const char *found = elf_strptr(elf, names, header->sh_name);
		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

struct elf_span elf_tables_section(struct elf_tables *file, const char *name)
{
	GElf_Shdr header;
	return section_named(file->elf, name, &header) ? (struct elf_span){header.sh_addr, header.sh_size}
	                                               : (struct elf_span){0};
}

static bool has_string(Elf_Scn *section, uint64_t size_limit, const char *text)
{
	GElf_Shdr header;
	const Elf_Data *data =
	    gelf_getshdr(section, &header) && header.sh_size <= size_limit ? elf_getdata(section, NULL) : NULL;
	return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text) + 1);
}

static bool find_symbol(Elf *elf, uint64_t size_limit, const char *name, bool is_defined, GElf_Sym *symbol)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		/* Most files do not have the name at all, which a search of the string table shows quickly. */
		if ((header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB) || header.sh_size > size_limit ||
		    !has_string(elf_getscn(elf, header.sh_link), size_limit, name))
			continue;
		Elf_Data *symbols = elf_getdata(section, NULL);
		for (int i = 0; gelf_getsym(symbols, i, symbol); i++) {
			const char *found = elf_strptr(elf, header.sh_link, symbol->st_name);
			if ((symbol->st_shndx != SHN_UNDEF) == is_defined && found && strcmp(found, name) == 0)
				return true;
		}
	}
	return false;
}

uint64_t elf_tables_variable(struct elf_tables *file, const char *name)
{
	GElf_Sym symbol;
	bool is_found = find_symbol(file->elf, UINT64_MAX, name, true, &symbol);
	return is_found && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT ? symbol.st_value : 0;
}

struct elf_layout elf_tables_layout(struct elf_tables *file)
{
	struct elf_layout layout = {.eh_frame = elf_tables_section(file, ".eh_frame")};
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);)
		if (header.sh_flags & SHF_EXECINSTR)
			VECTOR_PUSH(&layout.code, {header.sh_addr, header.sh_size});
	return layout;
}

struct elf_summary elf_tables_summary(struct elf_tables *file)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(file->elf, &header))
		return (struct elf_summary){0};
	struct elf_summary summary = {
	    .entry = header.e_entry,
	    .machine = header.e_ident[EI_CLASS] == ELFCLASS64 ? header.e_machine : EM_NONE,
	};
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD) {
			summary.first_address = segment.p_vaddr - segment.p_offset;
			break;
		}
	}
	return summary;
}

uint64_t elf_tables_address(struct elf_tables *file, const char *name)
{
	GElf_Sym symbol;
	return find_symbol(file->elf, MAX_TABLE_BYTES, name, true, &symbol) ? symbol.st_value : 0;
}

bool elf_tables_imports(struct elf_tables *file, const char *name)
{
	GElf_Sym symbol;
	return find_symbol(file->elf, MAX_TABLE_BYTES, name, false, &symbol);
}

uint64_t elf_tables_import_slot(struct elf_tables *file, const char *name)
{
	GElf_Shdr header, symbols_header;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
		Elf_Scn *symbols = elf_getscn(file->elf, header.sh_link);
		if (header.sh_type != SHT_RELA || header.sh_size > MAX_TABLE_BYTES ||
		    !gelf_getshdr(symbols, &symbols_header))
			continue;
		GElf_Rela relocation;
		GElf_Sym symbol;
		for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++) {
			const char *found =
			    gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol)
			        ? elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name)
			        : NULL;
			if (found && strcmp(found, name) == 0)
				return relocation.r_offset;
		}
	}
	return 0;
}

bool elf_tables_has_string(struct elf_tables *file, const char *text)
{
	GElf_Shdr header;
	return has_string(section_named(file->elf, ".rodata", &header), MAX_TABLE_BYTES, text);
}

bool elf_tables_find_text(struct elf_tables *file, const char *text)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_getdata(section_named(file->elf, ".rodata", &header), NULL);
	return data && data->d_buf && memmem(data->d_buf, data->d_size, text, strlen(text));
}

void elf_tables_add_needed(struct elf_tables *file, struct buffer *out)
{
	GElf_Shdr header = {0};
	Elf_Data *entries = elf_getdata(section_named(file->elf, ".dynamic", &header), NULL);
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
		const char *name =
		    entry.d_tag == DT_NEEDED ? elf_strptr(file->elf, header.sh_link, entry.d_un.d_val) : NULL;
		if (name)
			buffer_addf(out, "%s ", name);
	}
}

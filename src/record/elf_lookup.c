#include "elf_lookup.h"

#include <fcntl.h>
#include <gelf.h>

/* libelf's functions take NULL for an object that could not be read, and find nothing in it. */
static Elf *begin_file(int descriptor)
{
	elf_version(EV_CURRENT);
	return descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
}

static void end_elf(Elf **elf)
{
	elf_end(*elf);
}

static struct elf_span find_section(Elf *elf, const char *name)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names) != 0)
		return (struct elf_span){0};
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *found = elf_strptr(elf, names, header.sh_name);
		if (found && strcmp(found, name) == 0)
			return (struct elf_span){header.sh_addr, header.sh_size};
	}
	return (struct elf_span){0};
}

struct elf_span elf_lookup_section(const char *path, const char *name)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	CLEANUP(end_elf) Elf *elf = begin_file(descriptor);
	return find_section(elf, name);
}

static uint64_t find_variable(Elf *elf, Elf_Data *symbols, size_t names, const char *name)
{
	/* A process is kept waiting meanwhile, and most files do not have the name at all. */
	const Elf_Data *text = elf_getdata(elf_getscn(elf, names), NULL);
	if (!text || !text->d_buf || !memmem(text->d_buf, text->d_size, name, strlen(name) + 1))
		return 0;
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF)
			continue;
		const char *found = elf_strptr(elf, names, symbol.st_name);
		if (found && strcmp(found, name) == 0)
			return symbol.st_value;
	}
	return 0;
}

uint64_t elf_lookup_variable(const char *path, const char *name)
{
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	CLEANUP(end_elf) Elf *elf = begin_file(descriptor);
	uint64_t address = 0;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL;
	     !address && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)
			address = find_variable(elf, elf_getdata(section, NULL), header.sh_link, name);
	return address;
}

struct elf_layout elf_lookup_layout(struct buffer *image)
{
	elf_version(EV_CURRENT);
	CLEANUP(end_elf) Elf *elf = elf_memory(image->data, image->length);
	struct elf_layout layout = {.eh_frame = find_section(elf, ".eh_frame")};
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		if (header.sh_flags & SHF_EXECINSTR)
			VECTOR_PUSH(&layout.code, {header.sh_addr, header.sh_size});
	return layout;
}

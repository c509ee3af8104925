#include "symbol/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/duration.h"
#include "base/vector.h"

struct segment {
	uint64_t offset, address, size;
};

struct elf_file {
	Elf *elf;
	struct elf_facts facts;
	struct buffer build_id, shared_build_id;
	VECTOR(struct segment) code;
};

static void read_build_id(struct elf_file *file, Elf_Data *notes)
{
	GElf_Nhdr note;
	size_t name, value;
	for (size_t at = 0;
	     notes && !file->build_id.length && (at = gelf_getnote(notes, at, &note, &name, &value));) {
		const unsigned char *bytes = notes->d_buf;
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(bytes + name, "GNU", sizeof("GNU")) != 0)
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			buffer_addf(&file->build_id, "%02x", bytes[value + i]);
	}
}

/* A name, padding to four bytes, and a checksum in the file's byte order. */
static void read_debug_link(struct elf_file *file, const Elf_Data *data)
{
	if (!data || !data->d_buf || data->d_size < 8)
		return;
	const unsigned char *crc = (const unsigned char *)data->d_buf + data->d_size - 4;
	file->facts.debug_link = (struct slice){data->d_buf, strnlen(data->d_buf, data->d_size - 4)};
	for (int i = 0; i < 4; i++)
		file->facts.debug_link_crc =
		    file->facts.debug_link_crc << 8 | crc[file->facts.is_big_endian ? i : 3 - i];
}

/* A path, a NUL and a build id. */
static void read_shared_link(struct elf_file *file, const Elf_Data *data)
{
	if (!data || !data->d_buf || file->facts.shared_link.length)
		return;
	struct slice rest = {data->d_buf, data->d_size};
	slice_split(&rest, '\0', &file->facts.shared_link);
	for (size_t i = 0; i < rest.length; i++)
		buffer_addf(&file->shared_build_id, "%02x", (unsigned char)rest.data[i]);
	file->facts.shared_build_id = buffer_slice(&file->shared_build_id);
}

static void read_sections(struct elf_file *file)
{
	size_t names;
	if (elf_getshdrstrndx(file->elf, &names) != 0)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
		if (!name || header.sh_type == SHT_NOBITS)
			continue;
		if (header.sh_type == SHT_NOTE)
			read_build_id(file, elf_getdata(section, NULL));
		else if (header.sh_type == SHT_SYMTAB)
			file->facts.has_all_symbols = true;
		else if (strcmp(name, ".debug_line") == 0 || strcmp(name, ".zdebug_line") == 0)
			file->facts.has_lines = true;
		else if (strcmp(name, ".gnu_debuglink") == 0)
			read_debug_link(file, elf_getdata(section, NULL));
		else if (strcmp(name, ".gnu_debugaltlink") == 0)
			read_shared_link(file, elf_getdata(section, NULL));
	}
}

static void read_segments(struct elf_file *file)
{
	size_t count, file_size = file->facts.bytes.length;
	if (elf_getphdrnum(file->elf, &count) != 0)
		return;
	bool seen_load = false;
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &header); i++) {
		if (header.p_offset > file_size || header.p_filesz > file_size - header.p_offset)
			continue;
		if (header.p_type == PT_NOTE && !file->build_id.length)
			read_build_id(file, elf_getdata_rawchunk(file->elf, (int64_t)header.p_offset, header.p_filesz,
			                                         header.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
		if (header.p_type != PT_LOAD)
			continue;
		if (!seen_load)
			file->facts.first_address = header.p_vaddr - header.p_offset;
		seen_load = true;
		if (header.p_flags & PF_X)
			VECTOR_PUSH(&file->code, (struct segment){header.p_offset, header.p_vaddr, header.p_filesz});
	}
}

static struct error *system_reason(void)
{
	int code = errno;
	struct error *error = error_format("%s", strerror(code));
	error->system_code = code;
	return error;
}

struct error *elf_file_open(const char *path, struct elf_file **out)
{
	*out = NULL;
	/* The path comes from a log, and merely opening a device can have effects. */
	struct stat status;
	if (stat(path, &status) != 0)
		return system_reason();
	if (!S_ISREG(status.st_mode))
		return error_format("not a regular file");
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (descriptor < 0)
		return system_reason();

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	GElf_Ehdr header;
	struct slice bytes = {0};
	if (!elf || !gelf_getehdr(elf, &header) || !(bytes.data = elf_rawfile(elf, &bytes.length))) {
		elf_end(elf);
		return error_format("not an ELF file");
	}
	/* A log may name more objects than a process has descriptors. */
	elf_cntl(elf, ELF_C_FDDONE);

	struct elf_file *file = xcalloc(1, sizeof(*file));
	file->elf = elf;
	file->facts = (struct elf_facts){.bytes = bytes,
	                                 .machine = header.e_machine,
	                                 .is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
	                                 .is_relocated = header.e_type == ET_DYN,
	                                 .modified_ns = duration_from_timespec(status.st_mtim),
	                                 .changed_ns = duration_from_timespec(status.st_ctim)};
	read_sections(file);
	read_segments(file);
	file->facts.build_id = buffer_slice(&file->build_id);
	*out = file;
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	buffer_deinit(&file->build_id);
	buffer_deinit(&file->shared_build_id);
	VECTOR_FREE(&file->code);
	free(file);
}

const struct elf_facts *elf_file_facts(const struct elf_file *file)
{
	return &file->facts;
}

struct Elf *elf_file_handle(struct elf_file *file)
{
	return file->elf;
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	VECTOR_EACH(segment, &file->code) {
		if (offset >= segment->offset && offset - segment->offset <= segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool elf_file_code_at(const struct elf_file *file, uint64_t address, struct slice *before, struct slice *after)
{
	VECTOR_EACH(segment, &file->code) {
		if (address >= segment->address && address - segment->address <= segment->size) {
			struct slice code = {file->facts.bytes.data + segment->offset, segment->size};
			*before = slice_take(code, address - segment->address);
			*after = slice_drop(code, before->length);
			return true;
		}
	}
	return false;
}

struct slice elf_file_section(struct elf_file *file, const char *name)
{
	size_t names;
	if (elf_getshdrstrndx(file->elf, &names) != 0)
		return (struct slice){0};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		const char *own = gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;
		if (!own || strcmp(own, name) != 0)
			continue;
		bool is_packed = header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0;
		const Elf_Data *data = is_packed ? NULL : elf_getdata(section, NULL);
		if (data && data->d_buf)
			return (struct slice){data->d_buf, data->d_size};
	}
	return (struct slice){0};
}

void elf_file_each_symbol(const struct elf_file *file, void (*visit)(void *context, struct elf_symbol symbol),
                          void *context)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		GElf_Sym symbol;
		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			int type = GELF_ST_TYPE(symbol.st_info);
			if (symbol.st_shndx == SHN_UNDEF ||
			    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
				continue;
			/* On 32-bit Arm the lowest bit marks Thumb code. */
			uint64_t address = file->facts.machine == EM_ARM ? symbol.st_value & ~UINT64_C(1) : symbol.st_value;
			const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
			if (name && *name)
				visit(context, (struct elf_symbol){address, symbol.st_size, name});
		}
	}
}

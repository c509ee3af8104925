#include "tables.h"

/* DWARF's pointer encodings. */
#define UNSIGNED_4 0x03
#define SIGNED_4 0x0b
#define SIZE_BITS 0x0f
#define FROM_HEADER 0x30
#define HAS_LONG_LENGTH UINT32_MAX

/* .eh_frame_hdr, in the one layout that linkers write. Its rows follow. */
struct header {
	uint8_t version, pointer_encoding, count_encoding, row_encoding;
	int32_t pointer;
	uint32_t count;
};

struct row {
	int32_t code_offset, entry_offset;
};

struct unwind_entry {
	uint64_t code_start, address;
};

struct index VECTOR_OF(struct unwind_entry);

unw_word_t unwind_tables_row(void)
{
	unw_word_t word;
	memcpy(&word, &(struct row){INT32_MIN, 0}, sizeof(word));
	return word;
}

static int search_rows(struct unwind_tables *tables, unw_dyn_remote_table_info_t rows, uint64_t address,
                       unw_proc_info_t *out, int wants_rules)
{
	struct remote_table table = {.end_ip = UINT64_MAX, .format = UNW_INFO_FORMAT_REMOTE_TABLE};
	memcpy(&table.words[tables->library->rows_index], &rows, sizeof(rows));
	return tables->library->search_table(tables->space, address, &table, out, wants_rules, tables->argument);
}

/* libunwind decodes an entry only through a table. A synthetic row also reaches code more than 2 GB away. */
static int decode_entry(struct unwind_tables *tables, uint64_t entry, uint64_t address, unw_proc_info_t *out,
                        int wants_rules)
{
	unw_dyn_remote_table_info_t row = {.segbase = entry, .table_len = 1, .table_data = TABLES_ROW_ADDRESS};
	return search_rows(tables, row, address, out, wants_rules);
}

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct unwind_entry *)a)->code_start, ((const struct unwind_entry *)b)->code_start);
}

/* Static executables and generated code have no sorted table, so one is made. */
static struct index *make_index(struct unwind_tables *tables, struct unwind_section section)
{
	struct index *index = xcalloc(1, sizeof(*index));
	struct {
		uint32_t length, common_offset; /* the offset is 0 in a common entry (CIE), which covers no code */
	} head;
	for (uint64_t at = 0; at + sizeof(head) <= section.size; at += sizeof(head.length) + head.length) {
		if (!memory_read(tables->memory, section.address + at, &head, sizeof(head)) || head.length == 0 ||
		    head.length == HAS_LONG_LENGTH)
			break;
		/* The entry's range is filled in even though address 0 turns out to lie outside it. */
		unw_proc_info_t info = {0};
		if (head.common_offset)
			decode_entry(tables, section.address + at, 0, &info, 0);
		if (info.end_ip > info.start_ip)
			VECTOR_PUSH(index, {info.start_ip, section.address + at});
	}
	VECTOR_SORT(index, compare_entries);
	return index;
}

static int search_bare(struct unwind_tables *tables, struct unwind_section section, uint64_t address,
                       unw_proc_info_t *out, int wants_rules)
{
	struct index *index = idmap_get(&tables->indexes, (int64_t)section.address);
	if (!index)
		idmap_put(&tables->indexes, (int64_t)section.address, index = make_index(tables, section));

	size_t below = VECTOR_COUNT_UP_TO(index, code_start, address);
	return below ? decode_entry(tables, index->items[below - 1].address, address, out, wants_rules)
	             : -UNW_ENOINFO;
}

int unwind_tables_search(struct unwind_tables *tables, struct unwind_section section, uint64_t address,
                         unw_proc_info_t *out, int wants_rules)
{
	if (!section.address)
		return -UNW_ENOINFO;
	if (!section.is_header)
		return search_bare(tables, section, address, out, wants_rules);

	struct header header;
	if (!memory_read(tables->memory, section.address, &header, sizeof(header)) || header.version != 1 ||
	    (header.pointer_encoding & SIZE_BITS) != SIGNED_4 || header.count_encoding != UNSIGNED_4 ||
	    header.row_encoding != (FROM_HEADER | SIGNED_4))
		return -UNW_ENOINFO;
	unw_dyn_remote_table_info_t rows = {
	    .segbase = section.address,
	    .table_len = header.count * sizeof(struct row) / sizeof(unw_word_t),
	    .table_data = section.address + sizeof(header),
	};
	return search_rows(tables, rows, address, out, wants_rules);
}

static void destroy_index(void *index)
{
	VECTOR_FREE((struct index *)index);
	free(index);
}

void unwind_tables_forget(struct unwind_tables *tables)
{
	idmap_deinit(&tables->indexes, destroy_index);
}

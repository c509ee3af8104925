#include "symbol_table.h"

/* Labels without a size may lie between a function's start and an address in it. */
#define MAX_LABELS 64

static void add_symbol(void *context, struct elf_symbol symbol)
{
	VECTOR_PUSH((struct symbol_table *)context, symbol);
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct elf_symbol *)a)->address, ((const struct elf_symbol *)b)->address);
}

void symbol_table_load(struct symbol_table *table, const struct elf_file *file,
                       const struct elf_file *debug_file)
{
	elf_file_each_symbol(file, add_symbol, table);
	if (debug_file)
		elf_file_each_symbol(debug_file, add_symbol, table);
	VECTOR_SORT(table, compare_addresses);
}

bool symbol_is_mangled(struct slice name)
{
	return slice_starts_with(name, "_Z") || slice_starts_with(name, "_R");
}

bool symbol_is_demangled(struct slice name)
{
	return slice_find(name, "(") || slice_find(name, "::");
}

struct slice symbol_without_version(struct slice name)
{
	const char *at = slice_find(name, "@");
	return at ? slice_between(name.data, at) : name;
}

static struct slice name_of(const struct elf_symbol *symbol)
{
	return slice_between(symbol->name, strchrnul(symbol->name, '@'));
}

/* Among aliases such as "fork", "__fork" and "__libc_fork", the shortest is the best known. */
static bool is_better_known(const struct elf_symbol *a, const struct elf_symbol *b)
{
	struct slice first = name_of(a), second = name_of(b);
	return first.length != second.length ? first.length < second.length : slice_compare(first, second) < 0;
}

struct slice symbol_table_name_at(const struct symbol_table *table, uint64_t address)
{
	const struct elf_symbol *best = NULL;
	size_t end = VECTOR_COUNT_UP_TO(table, address, address);
	for (size_t i = end; i-- > 0 && end - i <= MAX_LABELS;) {
		const struct elf_symbol *symbol = &table->items[i];
		if (best && symbol->address != best->address)
			break;
		if (address - symbol->address < symbol->size && (!best || is_better_known(symbol, best)))
			best = symbol;
	}
	return best ? name_of(best) : (struct slice){0};
}

/* "f" of "void n::f<int>(int)", as a mangled name spells it. For the caller to free. */
static char *mangle_identifier(struct slice name)
{
	size_t end = slice_until(name, "(<[").length;
	size_t start = end;
	while (start && !strchr(": ~", name.data[start - 1]))
		start--;
	return xasprintf("%zu%.*s", end - start, (int)(end - start), name.data + start);
}

bool symbol_table_is_only_near(const struct symbol_table *table, uint64_t address, struct slice name)
{
	size_t end = VECTOR_COUNT_UP_TO(table, address, address);
	if (!end || !table->items[end - 1].size ||
	    address - table->items[end - 1].address < table->items[end - 1].size ||
	    symbol_table_name_at(table, address).length)
		return false;
	AUTO_FREE char *identifier = mangle_identifier(name);
	for (size_t i = end; i-- > 0 && table->items[i].address == table->items[end - 1].address;) {
		struct slice own = name_of(&table->items[i]);
		if (slice_equals(own, name) || (symbol_is_mangled(own) && slice_find(own, identifier)))
			return true;
	}
	return false;
}

bool symbol_table_starts(const struct symbol_table *table, uint64_t address, struct slice name)
{
	for (size_t i = VECTOR_COUNT_UP_TO(table, address, address);
	     i-- > 0 && table->items[i].address == address;) {
		struct slice own = name_of(&table->items[i]);
		if (slice_equals(own, name) || (symbol_is_mangled(own) && !symbol_is_mangled(name)))
			return true;
	}
	return false;
}

bool symbol_table_has(const struct symbol_table *table, struct slice name)
{
	VECTOR_EACH(symbol, table)
		if (slice_equals(name_of(symbol), name))
			return true;
	return false;
}

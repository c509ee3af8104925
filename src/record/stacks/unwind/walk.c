/*
 * Steps through a stack with libunwind. Its own ptrace accessors read a word per system call and parse the
 * memory map for each frame, which takes ten times as long as the ones here, and they stop at an object linked
 * by lld.
 */
#include "../arch.h"
#include "signing.h"
#include "tables.h"

/*
 * A system call stub and its caller, both in the C library, can be unwound without entries or frame pointers.
 */
#define MAX_STUB_FRAMES 2

struct unwind_cache {
	struct unwind_tables tables;
	/* The state of the current walk. */
	const struct unwind_target *target;
	struct registers start; /* where the cursor was last started */
	uint64_t signature_bits;
	struct addresses hidden_rules; /* of the entry that libunwind is reading */
	bool has_used_entry, has_followed_pointer;
};

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *out, int wants_rules,
                          void *argument)
{
	(void)space;
	struct unwind_cache *cache = argument;
	struct unwind_section section = cache->target->find_section(cache->target->context, address);
	/* If this reported a missing entry, libunwind would guess, and continue with a wrong stack pointer. */
	cache->hidden_rules.count = 0;
	if (unwind_tables_search(&cache->tables, section, address, out, wants_rules) < 0)
		return -UNW_ESTOPUNWIND;
	if (arch_layout.can_sign_returns && wants_rules)
		signing_find_rules(cache->target->memory, out, &cache->hidden_rules);
	return 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
	(void)space, (void)info, (void)argument;
}

static int find_dynamic_list(unw_addr_space_t space, unw_word_t *list, void *argument)
{
	(void)space, (void)list, (void)argument;
	return -UNW_ENOINFO;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                         void *argument)
{
	(void)space;
	struct unwind_cache *cache = argument;
	if (address == TABLES_ROW_ADDRESS) {
		*value = unwind_tables_row();
		return 0;
	}
	if (writes || !memory_read(cache->target->memory, address, value, sizeof(*value)))
		return -UNW_EINVAL;
	signing_hide_rules(&cache->hidden_rules, address, value);
	return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int writes,
                           void *argument)
{
	(void)space;
	struct unwind_cache *cache = argument;
	if (writes || number < 0 || number >= arch_layout.register_count)
		return -UNW_EBADREG;
	*value = cache->start.values[number];
	return 0;
}

static int access_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int writes,
                                 void *argument)
{
	(void)space, (void)number, (void)value, (void)writes, (void)argument;
	return -UNW_EBADREG;
}

struct unwind_cache *unwind_cache_create(const struct unwind_library *library)
{
	struct padded_accessors accessors = {{
	    .find_proc_info = find_procedure,
	    .put_unwind_info = release_procedure,
	    .get_dyn_info_list_addr = find_dynamic_list,
	    .access_mem = access_memory,
	    .access_reg = access_register,
	    .access_fpreg = access_float_register,
	}};
	struct unwind_cache *cache = xcalloc(1, sizeof(*cache));
	cache->tables = (struct unwind_tables){
	    .library = library, .space = library->create_space(&accessors.known, 0), .argument = cache};
	if (!cache->tables.space)
		alloc_failed();
	library->set_caching(cache->tables.space, UNW_CACHE_GLOBAL);
	return cache;
}

void unwind_cache_destroy(struct unwind_cache *cache)
{
	unwind_tables_forget(&cache->tables);
	cache->tables.library->destroy_space(cache->tables.space);
	VECTOR_FREE(&cache->hidden_rules);
	free(cache);
}

void unwind_cache_flush(struct unwind_cache *cache)
{
	unwind_tables_forget(&cache->tables);
	cache->tables.library->flush_cache(cache->tables.space, 0, 0);
}

static uint64_t code_address(const struct unwind_cache *cache, const struct registers *registers)
{
	return registers->values[arch_layout.instruction_pointer] & ~cache->signature_bits;
}

static bool is_return_address(const struct unwind_cache *cache, uint64_t address)
{
	return cache->target->is_code(cache->target->context, address - 1);
}

static struct registers registers_at(const struct unwind_cache *cache, unw_cursor_t *cursor)
{
	struct registers registers = {0};
	for (int number = 0; number < arch_layout.register_count; number++) {
		unw_word_t value;
		if (cache->tables.library->get_register(cursor, number, &value) == 0)
			registers.values[number] = value;
	}
	return registers;
}

/*
 * Returns the return address, or 0. A new cursor treats its address as exact, so it is started inside the
 * call.
 */
static uint64_t restart_in_caller(struct unwind_cache *cache, unw_cursor_t *cursor, struct registers caller)
{
	uint64_t address = code_address(cache, &caller);
	cache->start = caller;
	cache->start.values[arch_layout.instruction_pointer] = address - 1;
	return cache->tables.library->start(cursor, cache->tables.space, cache) == 0 ? address : 0;
}

/*
 * Unwinds a frame that has no unwind entry. The innermost such frame is a system call stub, such as glibc's
 * clone3 under posix_spawn. Any other is generated code or Go, and has a frame pointer.
 */
static uint64_t step_without_entry(struct unwind_cache *cache, unw_cursor_t *cursor, bool is_innermost)
{
	struct registers callee = registers_at(cache, cursor), caller = callee;
	struct memory *memory = cache->target->memory;
	if (is_innermost && arch_unwind_leaf(&caller, memory) &&
	    is_return_address(cache, code_address(cache, &caller)))
		return restart_in_caller(cache, cursor, caller);

	caller = callee;
	if (callee.values[arch_layout.frame_pointer] < callee.values[arch_layout.stack_pointer] ||
	    !arch_unwind_frame(&caller, memory))
		return 0;
	cache->has_followed_pointer = true;
	return restart_in_caller(cache, cursor, caller);
}

/* Returns the next return address, or 0 at the end. */
static uint64_t step(struct unwind_cache *cache, unw_cursor_t *cursor, bool is_innermost)
{
	const struct unwind_library *library = cache->tables.library;
	int status = library->step(cursor);
	if (status == -UNW_ESTOPUNWIND)
		return step_without_entry(cache, cursor, is_innermost);
	cache->has_used_entry = true;
	unw_word_t address;
	if (status <= 0 || library->get_register(cursor, UNW_REG_IP, &address) != 0)
		return 0;
	if (!(address & cache->signature_bits))
		return address;
	/* On Arm, libunwind keeps the return address in the link register, and never updates the program counter.
	 */
	struct registers caller = registers_at(cache, cursor);
	caller.values[arch_layout.instruction_pointer] = address;
	return restart_in_caller(cache, cursor, caller);
}

enum unwind_outcome unwind_walk(struct unwind_cache *cache, const struct unwind_target *target, size_t limit,
                                struct addresses *out)
{
	out->count = 0;
	cache->target = target;
	cache->tables.memory = target->memory;
	cache->signature_bits = arch_signature_bits(target->memory->tid);
	cache->hidden_rules.count = 0;
	cache->has_used_entry = cache->has_followed_pointer = false;
	unw_cursor_t cursor;
	if (!arch_read_registers(target->memory->tid, &cache->start) ||
	    cache->tables.library->start(&cursor, cache->tables.space, cache) != 0)
		return UNWIND_NO_REGISTERS;

	uint64_t address = code_address(cache, &cache->start);
	while (out->count < limit && address && is_return_address(cache, address)) {
		VECTOR_PUSH(out, address);
		bool is_guess = cache->has_followed_pointer && !cache->has_used_entry;
		address = step(cache, &cursor, out->count == 1);
		/*
		 * Go has no unwind entries, but keeps frame pointers. A C library without entries keeps no frame
		 * pointers either, so the pointer belonged to a caller, and following it has skipped that caller.
		 */
		if (is_guess && cache->has_used_entry) {
			out->count = 1;
			return UNWIND_NO_TABLES;
		}
	}
	if (cache->has_used_entry || out->count > MAX_STUB_FRAMES || out->count == limit)
		return UNWIND_DONE;
	out->count = MIN(out->count, 1);
	return UNWIND_NO_TABLES;
}

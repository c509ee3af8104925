#include "generated.h"

#include "symbol/perf_map.h"

struct process_names {
	struct perf_map *map; /* NULL if there is none */
	struct idmap found;   /* struct source_location, by address */
};

enum {
	NODE,
	JVM,
};

static const struct runtime {
	const char *objects[3]; /* how the base names of its files start */
	const char *hint;
} runtimes[] = {
    [NODE] = {{"node", "libnode.so"},
              "JavaScript functions have no names; set NODE_OPTIONS='--perf-basic-prof-only-functions "
              "--interpreted-frames-native-stack' and trace with `exectime record -k`"},
    [JVM] = {{"libjvm.so", "libjava.so"},
             "some Java methods have no names; run java with -Xcomp -XX:-Inline -XX:+PreserveFramePointer "
             "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"},
    {{"libcoreclr.so", "libSystem.Native.so"}, ".NET methods have no names; set DOTNET_PerfMapEnabled=1"},
    {{NULL},
     "generated code has no names; have its runtime write /tmp/perf-PID.map, or use GDB's JIT interface and "
     "trace with `exectime record -k`"},
};

static void free_process(void *value)
{
	struct process_names *process = value;
	perf_map_destroy(process->map);
	idmap_deinit(&process->found, free);
	free(process);
}

void generated_code_deinit(struct generated_code *code)
{
	idmap_deinit(&code->processes, free_process);
}

static struct process_names *obtain_process(struct generated_code *code, int32_t pid)
{
	struct process_names *process = idmap_get(&code->processes, pid);
	if (process)
		return process;
	const struct resolver_options *options = code->options;
	AUTO_FREE char *path = options->perf_map_dir
	                           ? xasprintf("%s/perf-%d.map", options->perf_map_dir, pid)
	                           : xasprintf("%s/tmp/perf-%d.map", options->sysroot ? options->sysroot : "", pid);
	process = xcalloc(1, sizeof(*process));
	process->map = perf_map_open(path);
	idmap_put(&code->processes, pid, process);
	return process;
}

struct source_locations generated_code_name(struct generated_code *code, int32_t pid, uint64_t address)
{
	struct process_names *process = obtain_process(code, pid);
	struct source_location location, *kept = idmap_get(&process->found, (int64_t)address);
	if (!kept && process->map && perf_map_find(process->map, address, SIZE_MAX, &location)) {
		kept = memcpy(xmalloc(sizeof(*kept)), &location, sizeof(location));
		idmap_put(&process->found, (int64_t)address, kept);
	}
	return (struct source_locations){kept, kept ? 1 : 0};
}

static bool is_part_of(const struct runtime *runtime, const struct resolved_frame *frame)
{
	for (const char *const *name = runtime->objects; *name; name++)
		if (slice_starts_with(slice_basename(frame->frame->object), *name))
			return true;
	return false;
}

static size_t runtime_of(const struct resolved_stack *stack)
{
	size_t index = 0;
	for (; runtimes[index].objects[0]; index++)
		for (uint32_t i = 0; i < stack->count; i++)
			if (is_part_of(&runtimes[index], &stack->frames[i]))
				return index;
	return index;
}

/*
 * Unless V8 is reported otherwise, all interpreted functions share one native frame. Debian's node is stripped,
 * and there that frame shows only by repeating.
 */
static bool is_v8_interpreter(const struct resolved_stack *stack, uint32_t index)
{
	const struct resolved_frame *frame = &stack->frames[index];
	if (frame->locations.count)
		return slice_is(frame->locations.items->function, "Builtins_InterpreterEntryTrampoline");
	return index > 0 && frame->frame->address == frame[-1].frame->address && is_part_of(&runtimes[NODE], frame);
}

void generated_code_review(struct generated_code *code, const struct resolved_stack *stack)
{
	bool is_nameless = false, has_name = false;
	for (uint32_t i = 0; i < stack->count; i++) {
		const struct resolved_frame *frame = &stack->frames[i];
		has_name |= frame->is_generated && frame->locations.count;
		/*
		 * The JVM's map names only compiled methods, and a build's own methods seldom run enough to be
		 * compiled.
		 */
		if (frame->is_generated && frame->locations.count &&
		    slice_is(frame->locations.items->function, "Interpreter"))
			code->hints |= 1U << JVM;
		/* An unmapped address right after the innermost frame means that unwinding failed. */
		is_nameless |= (frame->is_generated && i > 1) || is_v8_interpreter(stack, i);
	}
	if (is_nameless && !has_name)
		code->hints |= 1U << runtime_of(stack);
}

void generated_code_add_hints(const struct generated_code *code, struct strings *warnings)
{
	for (size_t i = 0; i < COUNT_OF(runtimes); i++)
		if (code->hints >> i & 1)
			strings_addf(warnings, "%s", runtimes[i].hint);
}

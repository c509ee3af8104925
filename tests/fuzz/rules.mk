# make fuzz              a short run of every libFuzzer target, the same each time
# make fuzz-NAME FUZZ_FLAGS=-max_total_time=600      a long run of one; what it finds is left in build/fuzz/
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SEEDS_log := tests/data/forms
FUZZ_SEEDS_script_text := tests/data/scripts

# With these sizes, a short input reaches what takes thousands of processes in a real log. The fuzzers link their
# own copy of the model ahead of the library.
SMALL_SIZES := -DCLOSED_QUEUE_SIZE=12 -DFOLD_THRESHOLD=4 -DTRIM_INTERVAL=3 -DMODEL_ANCESTORS_KEPT=1
SMALL_MODEL := $(patsubst %.c,$(BUILD)/tests/small/%.o,$(wildcard src/model/*.c))

$(BUILD)/tests/fuzz/%.o: ALL_CPPFLAGS += $(SMALL_SIZES)

$(SMALL_MODEL): $(BUILD)/tests/small/%.o: %.c | $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(SMALL_SIZES) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%): %: %.o $(SMALL_MODEL) $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

fuzzers:
	$(MAKE) $(ASAN_VARIABLES) $(FUZZ_TARGETS:%=$(ASAN_BUILD)/tests/fuzz/%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(ASAN_BUILD)/tests/fuzz/$* -verbosity=0 -print_funcs=0 -entropic=0 -max_len=4096 -timeout=20 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(or $(FUZZ_FLAGS),-seed=1 -runs=5000) $(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) $(FUZZ_SEEDS_$*)

.PHONY: fuzzers fuzz $(FUZZ_TARGETS:%=fuzz-%)

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
ADDRESS_SANITIZER := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Many tests mostly wait, so there is one worker more than there are cores. A file's tests share their fixtures.
PYTEST_WORKERS ?= -n $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1) --dist loadfile

# Unit tests may look behind a folder's public headers.
$(BUILD)/tests/%.o: ALL_CPPFLAGS += -Isrc

$(UNIT_TESTS): %: %.o $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

# One command-line test starts from the objects of the unit tests.
test: test-unit
	$(MAKE) test-cli

# Optimising across files would compile the library again for each unit test, so they then get a plain one.
test-unit: $(if $(LTO),,$(UNIT_TESTS))
	@$(if $(LTO),$(MAKE) BUILD=$(BUILD)/unit LTO= CFLAGS='-O0 -g1' $@,set -e; for program in $^; do $$program; done)

test-cli: $(BUILD)/exectime
	EXECTIME=$(abspath $<) EXECTIME_SANITIZED=$(if $(SANITIZE),1) $(PYTEST) -q $(PYTEST_WORKERS) tests/cli $(PYTEST_FLAGS)

# The build, the linters on what changed, and the tests that tests/cli/conftest.py does not list as slow.
quick: lint-changed test-unit
	$(MAKE) test-cli PYTEST_FLAGS='-m "not slow"'

# One build serves three checks: clang's warnings, the tests under the sanitizers, and a short run of the fuzzers.
# A long run also traces comparisons, which slows the program by half, so it has a build of its own.
ASAN_BUILD := $(BUILD)/$(if $(FUZZ_FLAGS),fuzz/asan,asan)
COVERAGE := -fsanitize=fuzzer-no-link $(if $(FUZZ_FLAGS),,-fno-sanitize-coverage=trace-cmp -fno-sanitize-coverage=stack-depth)
# The tests start the program thousands of times, and without PIE it has 150,000 fewer relocations to make.
ASAN_VARIABLES = BUILD=$(ASAN_BUILD) CC=clang CFLAGS='-O1 -gline-tables-only -fno-pie' LDFLAGS=-no-pie \
	SANITIZE='$(ADDRESS_SANITIZER) $(COVERAGE)'

sanitize:
	$(MAKE) $(ASAN_VARIABLES) test

.PHONY: test test-unit test-cli quick sanitize

# The tests in which several threads have work to do.
sanitize-threads:
	$(MAKE) BUILD=$(BUILD)/tsan SANITIZE=-fsanitize=thread CFLAGS='-O0 -g1' $(BUILD)/tsan/exectime
	TSAN_OPTIONS='halt_on_error=1' EXECTIME=$(abspath $(BUILD)/tsan/exectime) EXECTIME_SANITIZED=1 $(PYTEST) -q -n auto tests/cli \
		-k 'many_blocks or ctrl_c_on_a_pipe or damaged_compression or cannot_be_read or long-preamble or threads_do_not_change'

.PHONY: sanitize-threads

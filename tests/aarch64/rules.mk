# make test-aarch64: the recorder, the static program and the NEON search in an emulated aarch64 system.
AARCH64_PACKAGES := linux-image-cloud-arm64 busybox coreutils bash dash make zsh python3-minimal libpython3-stdlib \
	libpcre2-8-0 libjansson4 libzstd1 libdw1 libmd0 libunwind8
AARCH64_TESTED := $(addprefix $(AARCH64)/tested/,exectime static/exectime tests/aarch64/scan)

# apt's private state serves one download at a time.
$(AARCH64)/system.done: tests/aarch64/rules.mk | $(AARCH64)/sysroot.done
	scripts/build/aarch64-root $(AARCH64)/system $(AARCH64_PACKAGES)
	@touch $@

# Optimised, since the emulator is slow to compare the engines.
$(BUILD)/tests/aarch64/scan: tests/aarch64/scan.c $(wildcard src/input/scan*.[ch] tests/support/scan*.h)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -O2 $(LDFLAGS) -o $@ $(filter %.c,$^)

# Without optimisation, since the build takes longer than the tests.
aarch64-programs: $(AARCH64)/sysroot.done
	$(AARCH64_ENVIRONMENT) $(MAKE) $(AARCH64_VARIABLES) BUILD=$(AARCH64)/tested CFLAGS='-O0 -pipe' LTO= \
		$(AARCH64_TESTED)

test-aarch64: $(BUILD)/exectime aarch64-programs $(AARCH64)/system.done
	EXECTIME=$(abspath $<) EXECTIME_AARCH64=$(abspath $(AARCH64)) PYTHONPATH=tests/cli \
		$(PYTEST) -q tests/aarch64 $(PYTEST_FLAGS)

.PHONY: aarch64-programs test-aarch64

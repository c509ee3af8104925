# `record -k` needs a file for the processor and libunwind's headers. Without either, the rest is built as usual.
# To leave one out on purpose: make RECORD_ARCH=none, or make LIBUNWIND=no.
RECORD_ARCH := $(shell $(CC) $(CFLAGS) -dM -E - </dev/null 2>/dev/null | \
	awk '/ __LP64__ / {wide = 1} / __(x86_64|aarch64)__ / {name = substr($$2, 3, length($$2) - 4)} \
	     END {if (wide) print name}')
LIBUNWIND := $(shell $(PKG_CONFIG) --exists libunwind-generic 2>/dev/null && echo yes)

RECORD_ARCH_FILE := $(wildcard src/record/stacks/arch/$(RECORD_ARCH).c)
RECORD_UNWINDER := $(addprefix src/record/stacks/unwind/,library.c signing.c tables.c walk.c)

ifeq ($(and $(RECORD_ARCH_FILE),$(LIBUNWIND)),yes)
RECORD_CHOSEN := $(RECORD_ARCH_FILE) $(RECORD_UNWINDER)
$(RECORD_UNWINDER:%.c=$(BUILD)/%.o): ALL_CPPFLAGS += $(shell $(PKG_CONFIG) --cflags libunwind-generic)
else
RECORD_CHOSEN := src/record/stacks/unwind/none.c
TIDY_FOREIGN += $(RECORD_UNWINDER)
endif
SOURCES += $(RECORD_CHOSEN)
$(BUILD)/src/record/stacks/unwind/none.o: ALL_CPPFLAGS += $(if $(RECORD_ARCH_FILE),-DRECORD_HAS_ARCH)
# libunwind and libdebuginfod are loaded at run time.
ALL_LDLIBS += -ldl

# This file changes with the choice, so that installing libunwind later needs no `make clean`.
$(RECORD_CHOSEN:%.c=$(BUILD)/%.o): $(BUILD)/record-choice
$(BUILD)/record-choice: record-choose
	@mkdir -p $(@D)
	@choice='$(RECORD_ARCH) $(LIBUNWIND)'; echo "$$choice" | cmp -s - $@ || echo "$$choice" >$@

ifneq ($(RECORD_ARCH),x86_64)
TIDY_FOREIGN += src/record/stacks/arch/x86_64.c
endif

.PHONY: record-choose

# make            build/exectime                    make static     build/static/exectime, with no libraries
# make test       unit and command-line tests       make sanitize   the same under ASan and UBSan
# make quick      build, lint what changed, and run the fast tests
# make lint       formatting and static checks      make format     rewrite the C sources in place
VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTEST ?= pytest-3
# Optimising across files takes gcc's plugin for the archive. `make LTO=` links faster while you work.
LTO_PLUGIN := $(wildcard $(filter /%,$(shell $(CC) -print-file-name=liblto_plugin.so)))
LTO ?= $(if $(and $(LTO_PLUGIN),$(findstring Free Software,$(shell $(CC) --version))),$(if $(SANITIZE),,-flto=auto))

# Each entry is pkg-config's name, a colon, and Debian's package.
LIBRARIES := libpcre2-8:libpcre2-dev jansson:libjansson-dev zlib:zlib1g-dev libzstd:libzstd-dev \
	liblzma:liblzma-dev libelf:libelf-dev libdw:libdw-dev libmd:libmd-dev
MODULES = $(foreach entry,$(LIBRARIES),$(firstword $(subst :, ,$(entry))))

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef \
	-Wwrite-strings -Wno-missing-field-initializers $(if $(WERROR),-Werror)
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(MODULES)))$(LIBRARY_CFLAGS)
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DEXECTIME_VERSION='"$(VERSION)"' -Iinclude \
	$(LIBRARY_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS) $(LTO) $(SANITIZE)
ALL_LDLIBS = $(shell $(PKG_CONFIG) --libs $(MODULES)) -lm $(LDLIBS)

SOURCES := $(filter-out src/cli/main.c,$(wildcard src/*/*.c src/*/*/*.c))
ARCHIVE := $(BUILD)/libexectime.a

all: $(BUILD)/exectime

# A part with build rules of its own keeps them beside its sources.
include scripts/build/aarch64.mk $(wildcard src/*/rules.mk tests/rules.mk tests/*/rules.mk scripts/*/rules.mk)

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/exectime: $(BUILD)/src/cli/main.o $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS)

$(ARCHIVE): $(OBJECTS)
	@rm -f $@
	@$(AR) $(if $(LTO),--plugin $(LTO_PLUGIN)) qcs $@ $^

$(BUILD)/%.o: %.c | $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# These hold the version.
$(addprefix $(BUILD)/src/,cli/main.o export/html.o export/perfetto.o): Makefile

$(BUILD)/libraries-found:
	@CC='$(CC) $(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' scripts/build/find-libraries $(LIBRARIES)
	@mkdir -p $(@D) && touch $@

static: $(BUILD)/static/exectime

# A static program cannot load libunwind, so the stand-in for the unwinder is linked ahead of the library.
$(BUILD)/static/exectime: $(BUILD)/src/cli/main.o $(BUILD)/src/record/stacks/unwind/none.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -static -s -Wl,--gc-sections $(LDFLAGS) -o $@ $^ \
		$(shell $(PKG_CONFIG) --static --libs $(MODULES)) $(ALL_LDLIBS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/src $(BUILD)/tests -name "*.d" 2>/dev/null)

.PHONY: all static clean
.DELETE_ON_ERROR:

# Cross-builds for aarch64, with Debian's arm64 libraries unpacked under build/aarch64. It needs gcc-aarch64-linux-gnu.
AARCH64 := $(BUILD)/aarch64
AARCH64_CC ?= aarch64-linux-gnu-gcc
AARCH64_SYSROOT = $(abspath $(AARCH64))/sysroot
AARCH64_LIBRARIES = $(foreach entry,$(LIBRARIES),$(lastword $(subst :, ,$(entry)))) \
	libc6-dev libbz2-dev libunwind-dev uthash-dev

# Put these before and after $(MAKE).
AARCH64_ENVIRONMENT = PKG_CONFIG_SYSROOT_DIR=$(AARCH64_SYSROOT) \
	PKG_CONFIG_LIBDIR=$(AARCH64_SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig
AARCH64_VARIABLES = CC='$(AARCH64_CC) --sysroot=$(AARCH64_SYSROOT)' AR=aarch64-linux-gnu-ar

$(AARCH64)/sysroot.done:
	scripts/build/aarch64-root $(AARCH64_SYSROOT) $(AARCH64_LIBRARIES)
	@touch $@

# make install, make uninstall    under PREFIX, staged in DESTDIR
# make dist, make deb             a source archive, a Debian package; both in build/
# make release                    those, static programs for x86-64 and aarch64, and checksums; in build/release
# make manuals                    bring the man page and the completions in step with --help
# make test-install               use the package, a clone and the static program as their users would
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/exectime
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETION_DIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

DOCUMENTS = $(wildcard README.md CHANGELOG.md CONTRIBUTING.md docs/*.md docs/*.png)
SOURCE_ARCHIVE = $(BUILD)/exectime-$(VERSION).tar.gz

# Calls $(1) with the mode, the source and the destination of each installed file.
define each_installed
$(call $(1),755,$(BUILD)/exectime,$(BINDIR)/exectime)
$(call $(1),644,docs/exectime.1,$(MANDIR)/man1/exectime.1)
$(call $(1),644,scripts/package/completions/exectime.bash,$(BASH_COMPLETION_DIR)/exectime)
$(call $(1),644,scripts/package/completions/exectime.zsh,$(ZSH_COMPLETION_DIR)/_exectime)
$(call $(1),644,scripts/package/completions/exectime.fish,$(FISH_COMPLETION_DIR)/exectime.fish)
$(foreach file,$(DOCUMENTS),$(call $(1),644,$(file),$(DOCDIR)/$(file))
)
endef
install_file = $(INSTALL) -D -m $(1) $(2) "$(DESTDIR)$(3)"
remove_file = rm -f "$(DESTDIR)$(3)"

install: $(BUILD)/exectime
	$(call each_installed,install_file)

uninstall:
	$(call each_installed,remove_file)
	for folder in "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

dist:
	@mkdir -p $(BUILD)
	scripts/package/make-archive exectime-$(VERSION) $(SOURCE_ARCHIVE)

deb: dist
	scripts/package/make-deb $(VERSION) $(SOURCE_ARCHIVE)

# The static programs have build folders of their own, so that no object of a development build gets into them.
release-x86_64:
	$(MAKE) BUILD=$(BUILD)/x86_64 static

release-aarch64: $(AARCH64)/sysroot.done
	$(AARCH64_ENVIRONMENT) $(MAKE) $(AARCH64_VARIABLES) BUILD=$(AARCH64)/release static

release: deb release-x86_64 release-aarch64
	scripts/package/make-release $(VERSION) $(BUILD)/release $(SOURCE_ARCHIVE) $(BUILD)/exectime_$(VERSION)-1_amd64.deb \
		$(BUILD)/x86_64/static/exectime $(AARCH64)/release/static/exectime

test-install: deb static
	scripts/package/test-install $(BUILD)/exectime_$(VERSION)-1_$$(dpkg --print-architecture).deb $(BUILD)/static/exectime

manuals: $(BUILD)/exectime
	scripts/package/sync-manuals $<
	scripts/lint/file-map

lint: lint-manuals

lint-manuals:
	mandoc -T lint -W style docs/exectime.1
	shellcheck --shell=bash scripts/package/completions/exectime.bash
	zsh -n scripts/package/completions/exectime.zsh
	fish --no-execute scripts/package/completions/exectime.fish

.PHONY: install uninstall dist deb release release-x86_64 release-aarch64 test-install manuals lint-manuals

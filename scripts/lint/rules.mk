C_FILES = $(shell find include src tests scripts -name '*.[ch]')
TIDY_FILES = $(filter-out $(TIDY_FOREIGN),$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS = $(shell grep -rlIE '^\#!.*[/ ](ba)?sh$$' .ci scripts tests)
PYTHON_SCRIPTS = $(sort $(shell grep -rlIE '^\#!.*python3$$' scripts; find scripts -name '*.py'))

# The static analyser takes nine tenths of clang-tidy's time, so `make quick` leaves it to `make lint`.
TIDY = clang-tidy --quiet $(1) -- -std=gnu11 $(ALL_CPPFLAGS) -Isrc $(TIDY_FLAGS)
# What differs from BASE, committed or not.
BASE ?= $(shell git merge-base HEAD '@{upstream}' 2>/dev/null || echo HEAD)
CHANGED = $(wildcard $(shell git diff --name-only $(BASE); git ls-files --others --exclude-standard))

lint: lint-format lint-tidy lint-scripts lint-includes lint-names

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_FILES:%.c=$(BUILD)/tidy/%.ok)

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	$(call TIDY,$<)
	@mkdir -p $(@D) && touch $@

lint-changed: lint-format lint-includes lint-names
	$(if $(filter $(TIDY_FILES),$(CHANGED)),$(call TIDY,--checks='-clang-analyzer-*' $(filter $(TIDY_FILES),$(CHANGED))))
	$(if $(filter $(SHELL_SCRIPTS) $(PYTHON_SCRIPTS) %.py,$(CHANGED)),$(MAKE) lint-scripts)
	$(if $(filter %.js,$(CHANGED)),$(MAKE) lint-page)

lint-names:
	scripts/lint/file-map --check

lint-scripts:
	shellcheck $(SHELL_SCRIPTS)
	flake8 tests $(PYTHON_SCRIPTS)
	$(if $(PYTHON_SCRIPTS),MYPYPATH=scripts/bench:scripts/measure mypy --scripts-are-modules $(PYTHON_SCRIPTS))

lint-includes:
	scripts/lint/check-includes

format:
	clang-format -i $(C_FILES)

.PHONY: lint lint-changed lint-names lint-format lint-tidy lint-scripts lint-includes format

C_FILES = $(shell find include src tests scripts -name '*.[ch]')
TIDY_FILES = $(filter-out $(TIDY_FOREIGN),$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS = $(shell grep -rlIE '^\#!.*[/ ](ba)?sh$$' .ci scripts tests)
PYTHON_SCRIPTS = $(sort $(shell grep -rlIE '^\#!.*python3$$' scripts; find scripts -name '*.py'))

lint: lint-format lint-tidy lint-scripts lint-includes

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_FILES:%.c=$(BUILD)/tidy/%.ok)

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	clang-tidy --quiet $< -- -std=gnu11 $(ALL_CPPFLAGS) -Isrc $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

lint-scripts:
	shellcheck $(SHELL_SCRIPTS)
	flake8 tests $(PYTHON_SCRIPTS)
	$(if $(PYTHON_SCRIPTS),MYPYPATH=scripts mypy --scripts-are-modules $(PYTHON_SCRIPTS))

lint-includes:
	scripts/check-includes

format:
	clang-format -i $(C_FILES)

.PHONY: lint lint-format lint-tidy lint-scripts lint-includes format

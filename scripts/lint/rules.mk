C_FILES = $(shell find include src tests scripts -name '*.[ch]')
TIDY_FILES = $(filter-out $(TIDY_FOREIGN),$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS = $(shell grep -rlIE '^\#!.*[/ ](ba)?sh$$' .ci scripts tests)
PYTHON_SCRIPTS = $(sort $(shell grep -rlIE '^\#!.*python3$$' scripts; find scripts -name '*.py'))

# How many states the static analyser explores in each function. Its own default of 225000 takes ten times as long,
# and reached no more of the code in a sample of the sources. The GitHub workflow has the time for it.
ANALYZER_NODES ?= 15000
COMPILE_FLAGS = -std=gnu11 $(ALL_CPPFLAGS) -Isrc
# What differs from BASE, committed or not.
BASE ?= $(shell git merge-base HEAD '@{upstream}' 2>/dev/null || echo HEAD)
CHANGED = $(if $(wildcard .git),$(wildcard $(shell git diff --name-only $(BASE); git ls-files --others --exclude-standard)))

lint: lint-format lint-tidy lint-scripts lint-includes lint-names

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

# Starting clang-tidy costs a third as much as checking a file, so it takes a folder at a time.
lint-tidy: $(addprefix tidy/,$(sort $(patsubst %/,%,$(dir $(TIDY_FILES)))))

# The name is that of a file or of a folder.
tidy/%:
	scripts/lint/cached-tidy $(BUILD)/tidy $(ANALYZER_NODES) $(filter $* $(wildcard $*/*.c),$(TIDY_FILES)) -- $(COMPILE_FLAGS)

lint-changed: lint-format lint-includes lint-names $(addprefix tidy/,$(filter $(TIDY_FILES),$(CHANGED)))
	$(if $(filter $(SHELL_SCRIPTS) $(PYTHON_SCRIPTS) %.py,$(CHANGED)),$(MAKE) lint-scripts)
	$(if $(filter %.js,$(CHANGED)),$(MAKE) lint-page)

lint-names:
	scripts/lint/file-map --check

lint-scripts:
	shellcheck $(SHELL_SCRIPTS)
	$(if $(shell command -v actionlint),actionlint .github/workflows/*.yml)
	flake8 tests $(PYTHON_SCRIPTS)
	$(if $(PYTHON_SCRIPTS),MYPYPATH=scripts/bench:scripts/measure mypy --scripts-are-modules $(PYTHON_SCRIPTS))

lint-includes:
	scripts/lint/check-includes

format:
	clang-format -i $(C_FILES)

# For clangd and other editors' tools.
compile_commands.json:
	scripts/build/compile-commands $(CC) $(WARNINGS) $(COMPILE_FLAGS) -- $(TIDY_FILES) >$@

.PHONY: compile_commands.json lint lint-changed lint-names lint-format lint-tidy lint-scripts lint-includes format

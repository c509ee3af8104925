UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
ADDRESS_SANITIZER := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Unit tests may look behind a folder's public headers.
$(BUILD)/tests/%.o: ALL_CPPFLAGS += -Isrc

$(UNIT_TESTS): %: %.o $(ARCHIVE)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LDLIBS) $(shell $(PKG_CONFIG) --libs cmocka)

test: test-unit test-cli

test-unit: $(UNIT_TESTS)
	@set -e; for program in $^; do $$program; done

test-cli: $(BUILD)/exectime
	EXECTIME=$(abspath $<) EXECTIME_SANITIZED=$(if $(SANITIZE),1) $(PYTEST) -q $(PYTEST_FLAGS)

sanitize:
	$(MAKE) BUILD=$(BUILD)/asan SANITIZE='$(ADDRESS_SANITIZER)' CFLAGS='-O1 -g' test

.PHONY: test test-unit test-cli sanitize

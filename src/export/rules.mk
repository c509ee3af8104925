# The page of `export --format html` is compiled in.
$(ARCHIVE): $(BUILD)/page.o

$(BUILD)/page.c: $(wildcard src/export/assets/*) scripts/build/embed-page
	@mkdir -p $(@D)
	scripts/build/embed-page src/export/assets/page.html >$@

$(BUILD)/page.o: $(BUILD)/page.c
	$(CC) $(CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

lint: lint-page

# Debian's eslint keeps its modules where only Debian's build of Node.js looks by itself. Its default
# format needs packages that it only recommends.
lint-page:
	NODE_PATH=/usr/share/nodejs eslint --format unix --max-warnings 0 src/export/assets

.PHONY: lint-page

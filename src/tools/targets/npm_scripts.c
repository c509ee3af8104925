/* npm, pnpm and Yarn 1 run a script of package.json through `sh -c`, in the folder of that file. */
#include "build_text.h"

void targets_find_for_npm(struct build_files files, struct slice folder, struct slice script,
                          struct slice command, struct target_definition *out)
{
	AUTO_BUFFER struct buffer path = {0}, decoded = {0};
	struct slice text = build_text_read(files, folder, SLICE("package.json"), &path);
	struct cursor cur = cursor_from_slice(text);
	bool is_in_scripts = false;
	for (struct json_word word = {0}; json_word_next(&cur, &word);) {
		if (word.is_key && word.depth == 1)
			is_in_scripts = slice_is(word.quoted, "\"scripts\"");
		if (!word.is_key || word.depth != 2 || !is_in_scripts ||
		    !slice_equals(json_word_text(&word, &decoded), script))
			continue;
		const char *key = word.quoted.data;
		/* Arguments after `--` are appended. Any other command only inherited the script's environment. */
		struct slice value =
		    json_word_next(&cur, &word) ? slice_trim(json_word_text(&word, &decoded)) : SLICE("");
		if (!value.length || !slice_equals(slice_take(slice_trim(command), value.length), value))
			return;
		out->language = SCRIPT_NPM;
		buffer_add(&out->name, script);
		buffer_add(&out->file, buffer_slice(&path));
		out->line = build_text_line_of(text, key);
		return;
	}
}

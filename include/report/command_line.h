/* An exec's command line and its ending, as people read them. */
#pragma once
#include "base/buffer.h"
#include "format/document.h"
#include "model/exec.h"

/**
 * Appends the arguments as one would type them,
 * quoted where needed, with "..." where strace cut. Raw bytes.
 */
void command_line_add(struct buffer *out, const struct exec *exec);
/** The same in at most `width` columns and escaped for a terminal, keeping the arguments that distinguish the
 * exec. */
void command_line_add_fitted(struct buffer *out, const struct exec *exec, size_t width);

/** Appends one word, quoted as those of command_line_add() are. */
void command_line_add_word(struct buffer *out, struct slice word);
/**
 * Appends what must replace the first word of command_line_add() for bash to run the same file under the same
 * name: "/usr/bin/cc", or "exec -a sh /bin/busybox". Appends nothing if the log does not show the path.
 */
void command_line_add_program(struct buffer *out, const struct exec *exec);

struct fate_text {
	char text[24];
	enum style style;
};

/** "exit 2", "SIGKILL", "exec" or "no end"; empty for a plain success. */
struct fate_text fate_describe(struct fate fate);

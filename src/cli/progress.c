#include "progress.h"

#include <unistd.h>

#include "base/duration.h"
#include "format/document.h"

#define FIRST_DELAY_NS (500 * NS_PER_MS)
#define INTERVAL_NS (100 * NS_PER_MS)
#define WIDEST_BAR 40
#define WIPE_LINE "\r\033[K"

struct progress progress_begin(void)
{
	const char *type = getenv("TERM");
	return (struct progress){duration_now() + FIRST_DELAY_NS,
	                         isatty(STDERR_FILENO) && !(type && strcmp(type, "dumb") == 0)};
}

void progress_update(void *context, uint64_t done, uint64_t total)
{
	struct progress *progress = context;
	if (!progress->is_wanted || duration_now() < progress->due_ns)
		return;
	progress->due_ns = duration_now() + INTERVAL_NS;
	progress->is_drawn = true;
	if (!total) {
		fprintf(stderr, WIPE_LINE "reading: %.0f MB", (double)done / 1e6);
		return;
	}
	double part = (double)MIN(done, total) / (double)total;
	size_t width =
	    MIN(document_for(stderr, FORMAT_TEXT, COLOR_NEVER).width - strlen("reading [] 100% "), WIDEST_BAR);
	char bar[WIDEST_BAR + 1] = "";
	memset(bar, '#', (size_t)(part * (double)width));
	fprintf(stderr, WIPE_LINE "reading [%-*s] %3.0f%%", (int)width, bar, part * 100);
}

void progress_end(struct progress *progress)
{
	if (progress->is_drawn)
		fputs(WIPE_LINE, stderr);
	progress->is_drawn = false;
}

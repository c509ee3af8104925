/* The output of `exectime predict`. */
#pragma once
#include "format/document.h"
#include "report/finding_text.h"
#include "tree/prediction.h"

struct predict_report {
	const struct forest *forest;
	const struct question *question;
	const struct prediction *prediction;
	const struct strings *warnings;
};

void predict_report_write(const struct predict_report *report, const struct document *document);
void predict_report_write_json(const struct predict_report *report, FILE *out);

/** Adds a warning, with a remedy, for each gap in the recording. */
void predict_report_add_warnings(const struct forest *forest, const struct prediction *prediction,
                                 struct strings *warnings);

/* These append whole sentences. */
void predict_report_add_answer(const struct wording *wording, const struct question *question,
                               const struct prediction *prediction);
void predict_report_add_basis(const struct wording *wording, const struct prediction *prediction,
                              bool has_more_jobs);
void predict_report_add_conclusion(struct buffer *out, const struct prediction *prediction);

/** Appends "1.20s to 1.90s". */
void predict_report_add_range(struct buffer *out, struct estimate estimate);
/** The `curve` of the JSON document. */
json_t *predict_report_curve_json(const struct prediction *prediction);

/* exectime predict: what more jobs, more cores or a faster step would save. */
#include "../command.h"
#include "../reading.h"
#include "base/cursor.h"
#include "report/predict_report.h"

#define MAX_COUNT 1000000
#define NOT_GIVEN (SIZE_MAX - 1)

struct predict_settings {
	size_t jobs, cores, limit;
	struct arguments faster;
	enum format format;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"jobs", 'j', OPTION_NUMBER, offsetof(struct predict_settings, jobs), "N",
     "run this many jobs at once (default: as recorded)"},
    {"cores", 0, OPTION_NUMBER, offsetof(struct predict_settings, cores), "N",
     "on this many cores (default: as recorded)"},
    {"faster", 0, OPTION_TEXTS, offsetof(struct predict_settings, faster), "RE=PERCENT",
     "the execs that match, and all that they start, take this much less time; 100% removes them"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct predict_settings, limit), "N|all",
     "how many steps of the chain, and how many savings, to show (default: 10)"},
    {"format", 0, OPTION_FORMAT, offsetof(struct predict_settings, format), "text|json|markdown",
     "how to write the result (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"General", general_option_specs, offsetof(struct predict_settings, general)},
    {0},
};

static struct error *add_speedup(struct question *question, const char *text)
{
	const char *equals = strrchr(text, '=');
	char *end = NULL;
	double percent = equals && is_digit(equals[1]) ? strtod(equals + 1, &end) : -1;
	if (!end || equals == text || percent > 100 || (*end && strcmp(end, "%") != 0))
		return error_format("--faster takes a pattern and a percentage up to 100, as in 'cc1 .*parser=50%%', "
		                    "not '%s'",
		                    text);
	struct speedup *speedup = VECTOR_ADD(&question->speedups);
	*speedup = (struct speedup){.pattern = slice_between(text, equals), .factor = (float)(1 - percent / 100)};
	AUTO_FREE char *pattern = slice_dup(speedup->pattern);
	return filter_add_pattern(&speedup->filter, pattern, true);
}

static struct error *check_count(const char *option, size_t count)
{
	if (count != NOT_GIVEN && (count < 1 || count > MAX_COUNT))
		return error_format("%s takes a number from 1 to %d", option, MAX_COUNT);
	return NULL;
}

static struct error *make_question(const struct predict_settings *settings, struct question *question)
{
	TRY(check_count("--jobs", settings->jobs));
	TRY(check_count("--cores", settings->cores));
	question->jobs = settings->jobs == NOT_GIVEN ? 0 : (uint32_t)settings->jobs;
	question->millicores = settings->cores == NOT_GIVEN ? 0 : (int64_t)settings->cores * 1000;
	VECTOR_EACH(text, &settings->faster)
		TRY(add_speedup(question, *text));
	question->wants_overview = settings->format == FORMAT_JSON || !question_is_asked(question);
	question->saving_count = question->wants_overview ? settings->limit : 0;
	return NULL;
}

static void question_deinit(struct question *question)
{
	VECTOR_EACH(speedup, &question->speedups)
		filter_deinit(&speedup->filter);
	VECTOR_FREE(&question->speedups);
}

static struct error *write_report(const struct predict_settings *settings, const struct predict_report *report)
{
	struct document document = document_for(stdout, settings->format, settings->general.color);
	if (settings->format == FORMAT_JSON)
		predict_report_write_json(report, stdout);
	else
		predict_report_write(report, &document);
	return shared_flush_stdout();
}

static struct error *run_predict(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct predict_settings *settings = untyped;
	CLEANUP(question_deinit) struct question question = {0};
	TRY(make_question(settings, &question));
	CLEANUP(reading_deinit) struct reading reading = {0};
	CLEANUP(forest_deinit) struct forest forest = {.threads = shared_thread_count(&settings->general)};
	TRY(reading_read_one(operands, &(struct reading_request){&settings->general, forest_consumer(&forest)},
	                     &reading));
	forest_finish(&forest);

	CLEANUP(prediction_deinit) struct prediction prediction;
	TRY(prediction_init(&prediction, &forest, &reading.summary, &question));
	predict_report_add_warnings(&forest, &prediction, &reading.warnings);
	struct error *error =
	    write_report(settings, &(struct predict_report){&forest, &question, &prediction, &reading.warnings});
	shared_print_warnings(&reading.warnings);
	return error;
}

const struct command predict_command = {
    .name = "predict",
    .usage = "[OPTIONS] [RUN]",
    .summary = "what more jobs, more cores or a faster step would save",
    .description =
        "Plays the run again in a simulator. Shows its elapsed time on other machines, the chain of steps\n"
        "that no machine can shorten, and the steps whose removal would save most.\n"
        "--jobs, --cores and --faster ask one question. Record a parallel build for the best answers.\n",
    .options = groups,
    .defaults =
        &(const struct predict_settings){.jobs = NOT_GIVEN, .cores = NOT_GIVEN, .limit = DEFAULT_STEP_COUNT},
    .settings_size = sizeof(struct predict_settings),
    .run = run_predict,
};

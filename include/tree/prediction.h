/*
 * What a run would take with other numbers of jobs and cores, or with some steps faster. The run is played
 * again in a simulator; docs/predict.md has its rules.
 */
#pragma once
#include "analysis/filter.h"
#include "event/job_limit.h"
#include "tree/forest.h"

/** The execs that a filter accepts, and all that they start, take this share of their time. */
struct speedup {
	struct filter filter;
	struct slice pattern; /* as the user gave it */
	float factor;
};

struct question {
	uint32_t jobs;      /* 0 for those of the recording */
	int64_t millicores; /* 0 for those of the recording */
	VECTOR(struct speedup) speedups;
	size_t saving_count; /* how many steps to find whose removal would save most */
	bool wants_overview; /* the curve, the chain and `enough_jobs` */
	bool wants_files;
};

static inline bool question_is_asked(const struct question *question)
{
	return question->jobs || question->millicores || question->speedups.count;
}

struct estimate {
	int64_t ns, low_ns, high_ns;
};

struct curve_point {
	uint32_t jobs; /* and as many cores; JOBS_UNLIMITED in the last */
	struct estimate elapsed;
};

/** A job, or a step of a script, with all that it started. */
struct chain_step {
	uint32_t exec;
	uint32_t costliest; /* the exec below it with the most time on the chain */
	int64_t duration_ns;
};

struct step_saving {
	uint32_t label;
	int64_t own_ns;
	struct estimate saving;
};

/** The first execs of a job that read a file, and of the job that wrote it. */
struct job_file {
	uint32_t reader, writer;
	struct slice path;
};

struct job_inputs VECTOR_OF(struct job_file);

/** What the recording lacks. Each widens the ranges. */
enum prediction_gap {
	GAP_NO_CPU_TIMES = 1 << 0,   /* an strace log */
	GAP_NO_CORE_WAITS = 1 << 1,  /* an earlier recorder, or a kernel without scheduler statistics */
	GAP_CROWDED = 1 << 2,        /* the steps spent much of their time waiting for a core */
	GAP_SERIAL = 1 << 3,         /* no slot was ever free, so only files show the dependencies */
	GAP_UNKNOWN_RUNNER = 1 << 4, /* a program that is not a known job runner ran many children at once */
};

#define CURVE_POINTS 6
#define DEFAULT_STEP_COUNT 10

struct prediction {
	struct estimate answer;
	int64_t replay_ns; /* with nothing changed: it shows how well the simulation fits the recording */
	struct curve_point curve[CURVE_POINTS];
	uint32_t enough_jobs; /* more jobs and cores than this gain under ENOUGH_PERCENT */
	VECTOR(struct chain_step) chain;
	VECTOR(struct step_saving) savings; /* largest first */
	struct job_inputs files;

	/* What it rests on. */
	uint32_t runner;         /* the exec of the longest runner that --jobs applies to, or FOREST_NONE */
	uint32_t recorded_jobs;  /* its limit */
	uint32_t unknown_runner; /* the exec, for GAP_UNKNOWN_RUNNER */
	int64_t recorded_millicores;
	size_t job_count, file_dependency_count, slot_dependency_count;
	double core_wait_share;
	unsigned gaps; /* enum prediction_gap */
};

#define ENOUGH_PERCENT 5

/** With more jobs than were recorded, a dependency that never showed can only make the run slower. */
static inline bool prediction_is_best_case(const struct prediction *prediction, uint32_t jobs)
{
	return prediction->runner != FOREST_NONE && jobs > prediction->recorded_jobs;
}

/** Fails if the recording cannot support an answer. prediction_deinit() is due either way. */
MUST_CHECK struct error *prediction_init(struct prediction *prediction, const struct forest *forest,
                                         const struct summary *summary, struct question *question);
void prediction_deinit(struct prediction *prediction);

/** How long a step of the chain must be to be shown, so that at most `limit` are and none is negligible. */
int64_t prediction_min_step_ns(const struct prediction *prediction, size_t limit);

#include "steps/diff_run.h"

#include "label/label.h"
#include "tree/blame.h"
#include "tree/parallelism.h"

static void add_activity(void *context, const struct parallelism_step *step)
{
	struct diff_run *run = context;
	if (step->segment)
		run->parallelism += step->active * (double)span_length(step->span) / (double)run->total_ns;
}

static struct step *add_step(struct diff_run *run, const struct blame *blame, const struct blame_row *row)
{
	struct slice label = blame_row_label(blame, row);
	struct step *step = run_set_step(&run->set, label, 1);
	step->kind = row->kind == BLAME_PIPELINE ? STEP_PIPELINE
	             : row->kind == BLAME_OTHER  ? STEP_OTHER
	                                         : STEP_EXECS;
	step->program_length = row->program_length ? row->program_length : (uint32_t)label.length;
	step->first_exec = FOREST_NONE;
	sample_add(step->samples.items,
	           &(struct sample){{row->count, row->self_ns, row->cpu_ns, UNKNOWN}, .path_ns = row->path_ns});
	return step;
}

static void add_steps(struct diff_run *run, const struct blame *blame)
{
	AUTO_FREE struct step **by_group = xcalloc(grouping_count(&blame->grouping) + 1, sizeof(void *));
	VECTOR_EACH(row, &blame->rows) {
		struct step *step = add_step(run, blame, row);
		if (step->kind == STEP_EXECS)
			by_group[row->group] = step;
	}
	run->next_exec = xcalloc(run->forest->execs.count, sizeof(*run->next_exec));
	for (uint32_t i = (uint32_t)run->forest->execs.count; i-- > 0;) {
		struct step *step = blame->is_selected[i] ? by_group[blame->grouping.group_of[i]] : NULL;
		if (step) {
			run->next_exec[i] = step->first_exec;
			step->first_exec = i;
		}
	}
	for (struct step *step = map_first(&run->set.steps); step; step = map_next(step))
		step->names_source =
		    step->first_exec != FOREST_NONE && label_names_source(diff_run_exec(run, step->first_exec));
}

void diff_run_init(struct diff_run *run, const struct forest *forest, const struct summary *summary,
                   struct filter *filter, struct strings *warnings)
{
	*run = (struct diff_run){
	    .forest = forest, .total_ns = forest_elapsed_ns(forest), .is_cut_off = summary->cut_off};
	VECTOR_PUSH(&run->set.runs, {0});
	recording_set_facts(run->set.runs.items, &summary->log);
	CLEANUP(critical_path_deinit) struct critical_path path;
	critical_path_init(&path, forest);
	CLEANUP(blame_deinit) struct blame blame;
	blame_init(&blame, forest, &path, filter);
	add_steps(run, &blame);
	parallelism_sweep(forest, &path, add_activity, run);
	if (path.doubts.count)
		strings_addf(warnings,
		             "what the run waited for during %s is a guess; exectime blame names the other candidates",
		             duration_format(path.doubtful_ns).text);
}

void diff_run_deinit(struct diff_run *run)
{
	run_set_deinit(&run->set);
	free(run->next_exec);
}

void diff_run_warn_of_tracers(const struct diff_run *old, const struct diff_run *new, struct strings *warnings)
{
	const struct recording *before = old->set.runs.items, *after = new->set.runs.items;
	if (before->from_recorder != after->from_recorder || before->has_other_calls != after->has_other_calls ||
	    before->has_stacks != after->has_stacks || before->measures_version != after->measures_version)
		strings_addf(warnings, "the two runs were not recorded the same way, so some of the difference is the "
		                       "tracer's; record both alike");
}

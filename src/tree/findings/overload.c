/* The finding that the run waited for a free core, because of its own jobs or of other load on the machine. */
#include "finders.h"
#include "tree/causes.h"

/* Some waiting for a core is usual on any machine. */
#define MIN_SHARE_DIVISOR 4
#define MIN_WAIT_NS (250 * NS_PER_MS)
/* A run that itself keeps the cores this busy is not held up by others. */
#define SATURATED_PERCENT 70
/* One or two jobs more than there are cores is good practice. */
#define MIN_JOBS_PER_CORE 2.5
#define MIN_OTHER_LOAD 0.2

static void add_core_wait(void *sum_ns, size_t segment, struct cause_time time)
{
	(void)segment;
	*(int64_t *)sum_ns += time.cause == CAUSE_CORE ? time.ns : 0;
}

/* FINDING_KIND_COUNT if the log does not show that either had the cores. */
static enum finding_kind find_culprit(const struct finding_search *search)
{
	const struct machine_load *load = &search->findings.load;
	double offered_ns = (double)load->elapsed_ns * (double)load->millicores / 1000;
	if (machine_load_percent(load) < SATURATED_PERCENT)
		return (double)search->summary->log.other_cpu_ns >= MIN_OTHER_LOAD * offered_ns ? FINDING_OTHER_LOAD
		                                                                                : FINDING_KIND_COUNT;
	double wanted_ns = (double)load->known_cpu_ns + (double)load->core_wait_ns;
	return wanted_ns >= MIN_JOBS_PER_CORE * offered_ns ? FINDING_TOO_MANY_JOBS : FINDING_KIND_COUNT;
}

void find_overload(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	/* The rest of the run would pass for other load. */
	if (forest->is_narrowed || !causes_are_known(forest) ||
	    machine_load_percent(&search->findings.load) == UNKNOWN)
		return;
	enum finding_kind kind = find_culprit(search);
	if (kind == FINDING_KIND_COUNT)
		return;
	/* It has no examples, since no exec is to blame. */
	struct blame_finding finding = {kind, .count = (uint64_t)(search->findings.load.millicores + 999) / 1000};
	causes_visit_path(forest, search->path, add_core_wait, &finding.ns);
	/* With fewer jobs the cores have just as much to do. */
	finding.max_gain_ns = kind == FINDING_TOO_MANY_JOBS ? UNKNOWN : finding.ns;
	if (finding.ns >= MAX(forest_elapsed_ns(forest) / MIN_SHARE_DIVISOR, MIN_WAIT_NS))
		findings_add(search, finding);
}

#include "tree/machine_load.h"

struct machine_load machine_load_of(const struct forest *forest, const struct summary *summary)
{
	struct machine_load load = {forest_elapsed_ns(forest), forest->execs.count ? 0 : UNKNOWN, 0,
	                            summary->log.millicores > 0 ? summary->log.millicores : UNKNOWN};
	VECTOR_EACH(node, &forest->execs) {
		load.cpu_ns = duration_add_known(load.cpu_ns, node->exec->cpu_ns);
		load.known_cpu_ns = duration_add(load.known_cpu_ns, MAX(node->exec->cpu_ns, 0));
		load.core_wait_ns = duration_add(load.core_wait_ns, MAX(node->exec->core_wait_ns, 0));
	}
	return load;
}

int64_t machine_load_percent(const struct machine_load *load)
{
	if (load->millicores == UNKNOWN || !load->elapsed_ns)
		return UNKNOWN;
	double offered_ns = (double)load->elapsed_ns * (double)load->millicores / 1000;
	return (int64_t)MIN(100.0, 100 * (double)load->known_cpu_ns / offered_ns + 0.5);
}

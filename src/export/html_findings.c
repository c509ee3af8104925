/* The findings of a run and the doubts about its critical path, in blame's words, as JSON for the page. */
#include "html_data.h"
#include "report/finding_text.h"

static json_t *id_json(const struct forest *forest, uint32_t exec)
{
	return json_integer(page_id_of(forest, exec));
}

/* A `#!/usr/bin/env` script is counted at its first exec, but its time is in that of its interpreter. */
static uint32_t working_exec(const struct forest *forest, uint32_t exec)
{
	uint32_t next = forest->execs.items[exec].successor;
	return next != FOREST_NONE && exec_env_script(forest->execs.items[next].exec) ? next : exec;
}

static json_t *describe_examples(const struct wording *wording, const struct blame_finding *finding)
{
	json_t *examples = json_array();
	for (size_t i = 0; i < finding->example_count; i++) {
		json_t *example = json_object();
		finding_text_add_example(wording, finding, i);
		json_set(example, "text", export_take_text(wording->out));
		json_set(example, "ns", json_integer(finding->examples[i].ns));
		json_set(example, "exec",
		         id_json(wording->forest, working_exec(wording->forest, finding->examples[i].exec)));
		json_push(examples, example);
	}
	return examples;
}

/* It lists those that are not on the page too, so that the page can say how many it lacks. */
static void write_counted_execs(struct export_writer *writer, const struct timeline *timeline,
                                const struct blame_finding *finding)
{
	const struct forest *forest = timeline->forest;
	struct page_list execs = page_list_begin(writer, "execs");
	VECTOR_EACH(mark, &timeline->finding_marks)
		if (mark->kind == finding->kind && mark->tool == finding->tool)
			page_list_add_number(&execs, page_id_of(forest, working_exec(forest, mark->exec)));
	page_list_end(&execs);
}

static void write_finding(struct export_writer *writer, const struct wording *wording,
                          const struct timeline *timeline, const struct blame_finding *finding)
{
	export_add(writer, "{\"ns\": ");
	buffer_add_integer(&writer->out, finding->ns);
	export_add_member(writer, "gain", json_from_measure(finding->max_gain_ns));
	finding_text_add_sentence(wording, finding);
	export_add_member(writer, "text", export_take_text(wording->out));
	finding_text_add_remedy(wording, finding);
	export_add_member(writer, "remedy", export_take_text(wording->out));
	export_add_member(writer, "examples", describe_examples(wording, finding));
	write_counted_execs(writer, timeline, finding);
	export_add(writer, "}");
}

void page_write_findings(struct export_writer *writer, const struct timeline *timeline)
{
	const struct forest *forest = timeline->forest;
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {forest, &text, buffer_add};

	struct page_list list = page_list_begin(writer, "findings");
	for (size_t i = 0; i < timeline->findings.count; i++)
		write_finding(page_list_next(&list), &wording, timeline, &timeline->findings.items[i]);
	page_list_end(&list);

	list = page_list_begin(writer, "doubts");
	for (size_t i = 0; timeline->path && i < MIN(timeline->path->doubts.count, FINDING_TEXT_DOUBTS_SHOWN);
	     i++) {
		const struct path_doubt *doubt = &timeline->path->doubts.items[i];
		finding_text_add_doubt(&wording, doubt, timeline->summary->log.from_recorder);
		json_add(&page_list_next(&list)->out,
		         json_pack("{s: o, s: [o, o]}", "text", export_take_text(&text), "execs",
		                   id_json(forest, doubt->charged), id_json(forest, doubt->other)));
	}
	page_list_end(&list);
}

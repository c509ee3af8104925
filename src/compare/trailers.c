#include "trailers.h"

#include "base/cursor.h"

#define SHORT_ID_LENGTH 7

struct logged_commit {
	struct slice id, parents, message;
	int64_t time;
};

#define LOG_FORMAT "--format=%H%n%ct%n%P%n%B"

static bool take_commit(struct slice *rest, struct logged_commit *commit)
{
	struct slice time;
	*commit = (struct logged_commit){.parents = SLICE("")};
	if (!slice_split(rest, '\0', &commit->message) || !slice_split(&commit->message, '\n', &commit->id) ||
	    !slice_split(&commit->message, '\n', &time))
		return false;
	slice_split(&commit->message, '\n', &commit->parents);
	struct cursor cur = cursor_from_slice(time);
	cursor_decimal(&cur, &commit->time);
	return true;
}

/* Any line counts, since a squash merge leaves the trailers of its commits in the middle of the message. */
static void add_trailers(const struct logged_commit *commit, struct acceptances *out)
{
	for (struct slice rest = commit->message, line, key; slice_split(&rest, '\n', &line);)
		if (slice_split(&line, ':', &key) && slice_is_any_case(key, ACCEPT_TRAILER) && slice_trim(line).length)
			VECTOR_PUSH(&out->list,
			            {xasprintf("commit %.*s", SLICE_ARGS(slice_take(commit->id, SHORT_ID_LENGTH))),
			             slice_dup(slice_trim(line))});
}

/*
 * In a shallow clone the range may include commits that are really ancestors of the base, and their trailers
 * must not excuse this change. A commit is certainly not one if it is newer, or if HEAD merges it into the
 * base.
 */
static bool is_certainly_new(const struct logged_commit *commit, const struct logged_commit *head,
                             const struct logged_commit *base)
{
	AUTO_FREE char *parents = slice_dup(head->parents);
	return commit->time > base->time || slice_equals(commit->id, head->id) ||
	       (slice_is_in_list(base->id, parents) && slice_is_in_list(commit->id, parents));
}

struct error *trailers_read(struct git_runner *git, const char *repository, const char *base_id,
                            struct acceptances *out)
{
	TRY(GIT(git, repository, "rev-parse", "--is-shallow-repository"));
	bool is_shallow = slice_is(buffer_slice(&git->output), "true");
	TRY(GIT(git, repository, "-c", "log.showSignature=false", "log", "-z", LOG_FORMAT, "-1", base_id, "--"));
	AUTO_BUFFER struct buffer base_text = git_take_output(git);
	/* An unborn HEAD is reported when the working tree is copied. */
	TRY(GIT(git, repository, "-c", "log.showSignature=false", "log", "-z", LOG_FORMAT, "--topo-order",
	        "--ignore-missing", "HEAD", "--not", base_id, "--"));

	struct slice all = buffer_slice(&git->output), rest = buffer_slice(&base_text);
	struct logged_commit base, head, commit;
	take_commit(&rest, &base);
	rest = all;
	take_commit(&rest, &head);
	for (rest = all; is_shallow && take_commit(&rest, &commit);)
		out->may_be_incomplete |= !commit.parents.length;
	for (rest = all; take_commit(&rest, &commit);)
		if (!out->may_be_incomplete || is_certainly_new(&commit, &head, &base))
			add_trailers(&commit, out);
	return NULL;
}

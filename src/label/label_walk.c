#include "label_walk.h"

#include <strings.h>

#include "base/hash.h"
#include "secret/secrets.h"

#define SWITCH_SLOTS 1024

bool label_walk_next(struct label_walk *walk, struct argument *argument)
{
	if (!slice_split(&walk->rest, '\0', &argument->text))
		return false;
	argument->index = walk->index++;
	/*
	 * One bit covers every argument from index 63 on. strace has one limit for the length of a string and of a
	 * list, so an argument that is shorter than the list was not cut.
	 */
	argument->is_cut = exec_argument_is_cut(walk->exec, argument->index) &&
	                   (argument->index < 63 || argument->text.length >= walk->exec->argument_count);
	return true;
}

bool label_is_option(struct slice text)
{
	return text.length > 1 && (text.data[0] == '-' || text.data[0] == '+');
}

/* No table knows every option, and the value of one such as --token must never be taken for an operand. */
static bool takes_secret_value(struct slice option)
{
	static const char *const endings[] = {"pass", "key", "auth", "otp"};
	/* In --token=***, the value is there and has been masked. */
	if (slice_ends_with(option, "*"))
		return false;
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		size_t length = strlen(endings[i]);
		if (option.length > length && strncasecmp(slice_end(option) - length, endings[i], length) == 0)
			return true;
	}
	return secrets_may_follow(option);
}

/* A build repeats its options, and the lists are long, so those that take no value are remembered. */
void label_skip_value(struct labelling *work, struct slice option)
{
	static _Thread_local uint64_t switches[SWITCH_SLOTS];
	uint64_t hash = hash_add(hash_add_word(0, (uintptr_t)work->tool->valued), option) | UINT64_C(1) << 63;
	struct argument value;
	if (switches[hash % SWITCH_SLOTS] == hash)
		return;
	if (slice_is_in_list(option, work->tool->valued) || takes_secret_value(option))
		label_walk_next(&work->walk, &value);
	else
		switches[hash % SWITCH_SLOTS] = hash;
}

bool label_is_name(const struct argument *argument)
{
	struct slice name = slice_basename(argument->text);
	for (size_t i = 0; i < name.length; i++)
		if (is_one_of(name.data[i], "=$`\"'(){};<>|*?\n"))
			return false;
	return !argument->is_cut && name.length && !is_one_of(name.data[0], "-@") && !slice_is(name, ".") &&
	       !slice_is(name, "..") && !slice_find(argument->text, "://") && !slice_find(argument->text, " -");
}

void label_begin_subject(struct labelling *work, const struct argument *argument)
{
	buffer_add_char(work->out, ' ');
	work->subject = argument->index;
}

void label_take_verbatim(struct labelling *work, const struct argument *argument)
{
	label_begin_subject(work, argument);
	buffer_add(work->out, argument->text);
}

/* A label is stored and shown without the option that marks a value as secret, so it must never hold one. */
static bool is_secret(const struct labelling *work, const struct argument *argument)
{
	struct slice arguments = exec_arguments(work->walk.exec), name = slice_basename(argument->text), program;
	arguments.length = (size_t)(slice_end(name) - arguments.data);
	struct slice before = slice_between(arguments.data, argument->text.data);
	slice_split(&before, '\0', &program);
	/* Most subjects come first, where nothing can have announced a secret. */
	if (!before.length || slice_equals(before, SLICE("-c\0")))
		return false;
	AUTO_FREE bool *marks = secrets_find_in_arguments(arguments, 0);
	return marks && memchr(marks + (name.data - arguments.data), true, name.length);
}

void label_take_name(struct labelling *work, const struct argument *argument)
{
	if (!label_is_name(argument) || is_secret(work, argument))
		return;
	label_begin_subject(work, argument);
	label_add_name(work->out, argument->text);
}

void label_take_script(struct labelling *work, struct label_walk walk)
{
	struct argument script;
	if (!label_walk_next(&walk, &script) || !label_is_name(&script) || is_secret(work, &script))
		return;
	label_begin_subject(work, &script);
	label_add_script(work->out, script.text);
}

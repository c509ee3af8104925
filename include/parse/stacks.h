/* Owns every stack of one run, and what the recorder's extra lines say about the objects and code in them. */
#pragma once
#include "event/stack.h"

struct stack_table;

struct stack_table *stack_table_create(void);
void stack_table_destroy(struct stack_table *table);

/** `lines` is the text after "> " of each frame line, each followed by a newline. */
const struct stack *stack_table_intern(struct stack_table *table, struct slice lines);
/** The text after " * exectime object ". It applies to the stacks that follow. False if it is malformed. */
bool stack_table_note_object(struct stack_table *table, struct slice text);
/** The text after " * exectime name ". It applies to the stacks before it too. False if it is malformed. */
bool stack_table_note_name(struct stack_table *table, struct slice text);
/** Call after the last line: puts the noted names into the stacks. */
void stack_table_finish(struct stack_table *table);

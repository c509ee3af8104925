/* Writes a long list with several threads, each of which makes a batch of it at a time. */
#pragma once
#include "export_shared.h"

/** Appends one item to the writer's `out`. It runs on any thread, so it only reads, and never flushes. */
typedef void batch_item_adder(struct export_writer *writer, const void *context, size_t index);

/** Flushes `writer`, then writes the items from 0 to `count`, in order. Stops early if the file fails. */
void batches_write(struct export_writer *writer, size_t threads, size_t count, batch_item_adder *add,
                   const void *context);
